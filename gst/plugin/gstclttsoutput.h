/* What goes out of the source pad of cltts: caps, segments, the timeline's
 * buffers at the pace of a live pipeline, and the messages that go with them.
 * For the pad's task. Positions are those of the timeline. */
#pragma once

#include "gst/plugin/gstcltts.h"
#include "gst/plugin/gstclttstimeline.h"

#define GST_CLTTS_FADE (5 * GST_MSECOND)

/* Something to do when a position is pushed: one of three. */
typedef struct {
  guint64 position;
  GstStructure *message; /* gets a "running-time" unless it has one */
  GstBufferList *metas;
  GstClttsHeard heard;
} GstClttsMoment;

void gst_cltts_moment_free (GstClttsMoment *self);
/* Takes the fields of @moment, and puts it after those at its position. */
void gst_cltts_moments_insert (GQueue *moments, const GstClttsMoment *moment);

typedef struct _GstClttsOutput GstClttsOutput;

typedef struct {
  guint32 seqnum;
  GstClockTime origin;
  gboolean time_was_reset; /* by a flush */
} GstClttsStart;

/* @element: (transfer none): outlives the output */
GstClttsOutput *gst_cltts_output_new (GstCltts *element, const GstClttsStart *start);
void gst_cltts_output_free (GstClttsOutput *self);

/* Before all below. Sends or renews the caps, if nothing is waiting to go out. */
GstFlowReturn gst_cltts_output_negotiate (GstClttsOutput *self, guint model_rate);
/* Returns: (transfer none) (nullable): valid until it negotiates again */
const GstClttsTimeline *gst_cltts_output_get_timeline (const GstClttsOutput *self);
/* Sends the audio's own version of upstream's STREAM_START or SEGMENT. These
 * need no negotiation before them. */
void gst_cltts_output_start_stream (GstClttsOutput *self, GstEvent *event);
void gst_cltts_output_set_segment (GstClttsOutput *self, GstEvent *event);

/* What is written from now on belongs to @turn. Once that is cancelled, it
 * fades out, and its moments are dropped. */
void gst_cltts_output_set_turn (GstClttsOutput *self, GstClttsTurn *turn);
/* Returns: (transfer none) (nullable) */
GstClttsTurn *gst_cltts_output_get_turn (const GstClttsOutput *self);
/* Mixes @samples in at @position, which must not have gone out. */
void gst_cltts_output_write (GstClttsOutput *self, guint64 position, GBytes *samples);
/* The end of all that was written, which may have gone out long ago. */
guint64 gst_cltts_output_get_end (const GstClttsOutput *self);
/* Takes the fields of @moment. */
void gst_cltts_output_schedule (GstClttsOutput *self, const GstClttsMoment *moment);
/* From when the stats' times count, unless that is set. */
void gst_cltts_output_set_busy (GstClttsOutput *self, gint64 since);

/* Pushes one buffer before @position. If there is none, and the pipeline is
 * live, it pushes silence and puts off all that was written. */
GstFlowReturn gst_cltts_output_step (GstClttsOutput *self, guint64 position);
/* Returns early when the turn is cancelled. */
GstFlowReturn gst_cltts_output_push_until (GstClttsOutput *self, guint64 position);
/* Pushes all that was written. */
GstFlowReturn gst_cltts_output_drain (GstClttsOutput *self);
/* Pushes what a live pipeline has missed, so that the position can be heard. */
GstFlowReturn gst_cltts_output_catch_up (GstClttsOutput *self);
