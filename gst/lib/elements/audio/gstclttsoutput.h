/* What goes out of the source pad of cltts: caps, segments, the timeline's buffers at the pace of
 * a live pipeline, and the messages that go with them. For the pad's task. Positions are those of
 * the timeline. */
#pragma once

#include "gst/lib/elements/audio/gstclttstimeline.h"
#include "gst/lib/elements/common/gstclttsshared.h"

/* Something to do when a position is pushed. It owns its fields, and has one of the last three. */
typedef struct {
  guint64 position;
  GstStructure *message; /* to post; it gets a "running-time" unless it has one */
  GstBufferList *metas;  /* to copy to the buffer that holds the position */
  GstClttsHeard heard;   /* to note as how far the speech has got */
} GstClttsAction;

void gst_cltts_action_free (GstClttsAction *self);
/* Takes the fields of @action, and puts it after those at its position. */
void gst_cltts_actions_insert (GQueue *actions, const GstClttsAction *action);

typedef struct _GstClttsOutput GstClttsOutput;

typedef struct {
  /* These two outlive the output. */
  GstClttsShared *shared;
  GstPad *pad;

  guint32 seqnum;          /* of its first segment */
  GstClockTime origin;     /* the running time of its first sample */
  gboolean time_was_reset; /* by a flush */
} GstClttsOutputParams;

GstClttsOutput *gst_cltts_output_new (const GstClttsOutputParams *params);
void gst_cltts_output_free (GstClttsOutput *self);

/* A live output waits for the clock before each buffer. */
void gst_cltts_output_set_live (GstClttsOutput *self, gboolean is_live);

/* These send the audio's own version of upstream's STREAM_START or SEGMENT. */
void gst_cltts_output_start_stream (GstClttsOutput *self, GstEvent *event);
void gst_cltts_output_set_segment (GstClttsOutput *self, GstEvent *event);

/* Returns: (transfer none) (nullable): NULL until it has negotiated, and valid until it does again
 */
const GstClttsTimeline *gst_cltts_output_get_timeline (const GstClttsOutput *self);
/* Sends the caps, or renews them if nothing is waiting to go out. A live output then pushes the
 * silence that it owes, so that its position can be heard. It must come before all below. */
GstFlowReturn gst_cltts_output_prepare (GstClttsOutput *self, guint model_rate);

/* Returns: how many samples last @duration */
guint64 gst_cltts_output_to_samples (const GstClttsOutput *self, GstClockTime duration);

/* What is written from now on belongs to @epoch. Once that is cancelled, it fades out, and its
 * actions are dropped. */
void gst_cltts_output_set_epoch (GstClttsOutput *self, GstClttsEpoch *epoch);
/* Mixes @samples (nullable) in at @position, which must not have gone out. */
void gst_cltts_output_write (GstClttsOutput *self, guint64 position, GBytes *samples);
/* The end of all that was written, which may have gone out long ago. */
guint64 gst_cltts_output_get_end (const GstClttsOutput *self);
/* Takes the fields of @action. */
void gst_cltts_output_schedule (GstClttsOutput *self, const GstClttsAction *action);
/* Sets the monotonic time from which the times in the stats count, unless it is set. */
void gst_cltts_output_set_busy (GstClttsOutput *self, gint64 since);

/* Pushes one buffer that ends by @position. If there is none, a live output pushes silence, which
 * puts off all that was written. */
GstFlowReturn gst_cltts_output_step (GstClttsOutput *self, guint64 position);
/* Returns early when the epoch is cancelled. */
GstFlowReturn gst_cltts_output_push_until (GstClttsOutput *self, guint64 position);
/* Pushes all that was written. */
GstFlowReturn gst_cltts_output_drain (GstClttsOutput *self);
/* The same, and then the element's "trailing-silence", unless nothing was ever written. */
GstFlowReturn gst_cltts_output_drain_with_silence (GstClttsOutput *self);
/* Pushes all that was written, if anything was, and waits until downstream has drained too. */
GstFlowReturn gst_cltts_output_drain_downstream (GstClttsOutput *self);
/* To be called before EOS is pushed. */
void gst_cltts_output_end_stream (GstClttsOutput *self);
