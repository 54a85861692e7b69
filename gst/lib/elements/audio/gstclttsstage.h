/* Processes one utterance's samples on their way from the model to the timeline. In this order, the
 * samples are time-stretched, resampled, levelled, amplified, and faded out if they must end early.
 */
#pragma once

#include "gst/lib/elements/common/gstclttsqueue.h"

/* The length of a fade, here and at an interruption. */
#define GST_CLTTS_FADE (5 * GST_MSECOND)

typedef struct {
  guint64 from;   /* a sample of the model's */
  gdouble factor; /* for the tempo, up to the next change */
} GstClttsTempoChange;

typedef struct {
  const gchar *voice; /* a name for the log */
  guint model_rate, output_rate;
  gdouble tempo;         /* the speed that the model did not give, times a cue's compression */
  const GArray *changes; /* nullable; GstClttsTempoChange, in order */
  GstClttsSound sound;
  guint64 max_length; /* in samples of the output */
} GstClttsStageParams;

typedef struct _GstClttsStage GstClttsStage;

GstClttsStage *gst_cltts_stage_new (const GstClttsStageParams *params);
void gst_cltts_stage_free (GstClttsStage *self);

/* Replaces @audio, mono floats at the model's rate, by those that are ready at the output's rate.
 * @is_last: also flush the delayed samples */
void gst_cltts_stage_process (GstClttsStage *self, GArray *audio, gboolean is_last);
/* Whether any audio was left out for lack of room. */
gboolean gst_cltts_stage_has_cut (const GstClttsStage *self);
