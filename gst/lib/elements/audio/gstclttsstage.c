#include "gst/lib/elements/audio/gstclttsstage.h"

#include <math.h>

#include "gst/lib/elements/audio/gstclttsstretcher.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsresampler.h"
#include "src/audio/limiter.h"

#define GST_CAT_DEFAULT gst_cltts_audio_debug

struct _GstClttsStage {
  GstClttsStretcher *stretcher; /* NULL at a tempo of 1 */
  GstClttsResampler *resampler;
  ClttsLeveller *leveller; /* NULL without a target loudness */
  gfloat volume;
  ClttsLimiter *limiter; /* for a volume that would raise the leveller's peaks again; else NULL */
  gdouble fade;          /* in samples */
  guint64 room;          /* the samples that may still be given */
  gboolean has_cut;
};

GstClttsStage *
gst_cltts_stage_new (const GstClttsStageParams *params)
{
  const GstClttsSound *sound = &params->sound;
  /* To play audio at a higher rate raises its pitch. The stretcher undoes the change in speed. */
  guint played_rate = (guint) lround (params->model_rate * exp2 (sound->pitch / 12));
  gdouble tempo = params->tempo * ((gdouble) params->model_rate / played_rate);
  GstClttsStage *self;

  g_return_val_if_fail (played_rate > 0 && params->output_rate > 0 && params->tempo > 0, NULL);

  GST_DEBUG ("%s: from %u to %u Hz, with a tempo of %.3f, a pitch of %+.1f and a volume of %.3f",
      GST_STR_NULL (params->voice), params->model_rate, params->output_rate, params->tempo,
      sound->pitch, sound->volume);
  self = g_new0 (GstClttsStage, 1);
  if (tempo != 1 || params->changes)
    self->stretcher = gst_cltts_stretcher_new (params->model_rate, tempo);
  for (guint i = 0; params->changes && i < params->changes->len; i++) {
    const GstClttsTempoChange *change = &g_array_index (params->changes, GstClttsTempoChange, i);

    gst_cltts_stretcher_change_tempo (self->stretcher, change->from, tempo * change->factor);
  }
  self->resampler = gst_cltts_resampler_new (played_rate, params->output_rate);
  if (sound->level)
    self->leveller = cltts_leveller_new (sound->level, params->output_rate, sound->teaches_level);
  self->volume = (gfloat) sound->volume;
  if (sound->level && sound->volume > 1)
    self->limiter = cltts_limiter_new (params->output_rate);
  self->fade = (gdouble) GST_CLTTS_FADE * params->output_rate / GST_SECOND;
  self->room = params->max_length;
  return self;
}

void
gst_cltts_stage_free (GstClttsStage *self)
{
  g_clear_pointer (&self->stretcher, gst_cltts_stretcher_free);
  gst_cltts_resampler_free (self->resampler);
  g_clear_pointer (&self->leveller, cltts_leveller_free);
  g_clear_pointer (&self->limiter, cltts_limiter_free);
  g_free (self);
}

static void
fade_at_limit (GstClttsStage *self, GArray *audio)
{
  if (audio->len > self->room) {
    GST_DEBUG ("the room has run out");
    self->has_cut = TRUE;
    g_array_set_size (audio, self->room);
  }
  for (guint i = 0; i < audio->len; i++) {
    gdouble after = (gdouble) (self->room - i - 1);

    g_array_index (audio, gfloat, i) *= (gfloat) MIN (after / self->fade, 1);
  }
  self->room -= audio->len;
}

void
gst_cltts_stage_process (GstClttsStage *self, GArray *audio, gboolean is_last)
{
  if (self->stretcher)
    gst_cltts_stretcher_process (self->stretcher, audio, is_last);
  gst_cltts_resampler_process (self->resampler, audio, is_last);
  if (self->leveller)
    cltts_leveller_process (self->leveller, audio, is_last);
  for (guint i = 0; i < audio->len; i++)
    g_array_index (audio, gfloat, i) *= self->volume;
  if (self->limiter)
    cltts_limiter_process (self->limiter, audio, is_last);
  fade_at_limit (self, audio);
}

gboolean
gst_cltts_stage_has_cut (const GstClttsStage *self)
{
  return self->has_cut;
}
