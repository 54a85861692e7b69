/* Pushes on the source pad of cltts: caps, segments and the timeline's buffers. It also posts each
 * bus message when the audio that the message is about is pushed. Call these functions only on the
 * pad's task. A position is the index of a sample on the timeline. */
#pragma once

#include "gst/lib/elements/audio/gstclttstimeline.h"
#include "gst/lib/elements/common/gstclttsshared.h"

/* Something to do when @position is pushed. An action owns its fields, and one of the last three is
 * set. */
typedef struct {
  guint64 position;
  GstStructure *message; /* to post; it gets a "running-time" unless it has one */
  GstBufferList *metas;  /* to copy to the buffer that holds the position */
  GstClttsHeard heard;   /* the place in the text that an interruption will report */
} GstClttsAction;

void gst_cltts_action_free (GstClttsAction *self);
/* Takes over the fields of @action, and inserts it after all actions whose position is not later.
 */
void gst_cltts_actions_insert (GQueue *actions, const GstClttsAction *action);

typedef struct _GstClttsOutput GstClttsOutput;

typedef struct {
  /* Not owned; both outlive the output. */
  GstClttsShared *shared;
  GstPad *pad;

  guint32 seqnum;          /* for the first segment event */
  GstClockTime origin;     /* the running time of the first sample */
  gboolean time_was_reset; /* a flush has just reset the running time */
} GstClttsOutputParams;

GstClttsOutput *gst_cltts_output_new (const GstClttsOutputParams *params);
void gst_cltts_output_free (GstClttsOutput *self);

/* A live output waits for the clock before each buffer. */
void gst_cltts_output_set_live (GstClttsOutput *self, gboolean is_live);

/* These send the audio's own version of upstream's STREAM_START or SEGMENT. */
void gst_cltts_output_start_stream (GstClttsOutput *self, GstEvent *event);
void gst_cltts_output_set_segment (GstClttsOutput *self, GstEvent *event);

/* Returns: (transfer none) (nullable): NULL until caps are negotiated; valid until they are again
 */
const GstClttsTimeline *gst_cltts_output_get_timeline (const GstClttsOutput *self);
/* Call before any function below. Negotiates caps, or renegotiates them if no audio is waiting. A
 * live output that is behind the clock then pushes silence until it has caught up. */
GstFlowReturn gst_cltts_output_prepare (GstClttsOutput *self, guint model_rate);

/* Returns: how many samples last @duration */
guint64 gst_cltts_output_to_samples (const GstClttsOutput *self, GstClockTime duration);

/* Audio that is written from now on belongs to @epoch. When the epoch is cancelled, that audio
 * fades out, and its actions are dropped. */
void gst_cltts_output_set_epoch (GstClttsOutput *self, GstClttsEpoch *epoch);
/* Mixes @samples (nullable) in at @position, which must not have been pushed yet. */
void gst_cltts_output_write (GstClttsOutput *self, guint64 position, const GArray *samples);
/* Returns: the position after the last sample written, which may have been pushed long ago */
guint64 gst_cltts_output_get_end (const GstClttsOutput *self);
/* Takes the fields of @action. */
void gst_cltts_output_schedule (GstClttsOutput *self, const GstClttsAction *action);
/* Sets the monotonic time from which the statistic "first-audio-time" counts. Only the first call
 * on an output has an effect.
 */
void gst_cltts_output_set_busy (GstClttsOutput *self, gint64 since);

/* Says that a live output has no speech although speech is due. It posts one QoS message for that,
 * until the next write. */
void gst_cltts_output_report_dry (GstClttsOutput *self);

/* Pushes one buffer, with samples from before @position. If @position is already reached, a live
 * output pushes silence instead, which delays all the audio that was written. */
GstFlowReturn gst_cltts_output_step (GstClttsOutput *self, guint64 position);
/* Pushes buffers up to @position, or until the epoch is cancelled. */
GstFlowReturn gst_cltts_output_push_until (GstClttsOutput *self, guint64 position);
/* Pushes all that was written. */
GstFlowReturn gst_cltts_output_drain (GstClttsOutput *self);
/* The same, and then the element's "trailing-silence", unless nothing was ever written. */
GstFlowReturn gst_cltts_output_drain_with_silence (GstClttsOutput *self);
/* Pushes all that was written, if anything was, and waits until downstream has drained too. */
GstFlowReturn gst_cltts_output_drain_downstream (GstClttsOutput *self);
/* To be called before EOS is pushed. */
void gst_cltts_output_end_stream (GstClttsOutput *self);
