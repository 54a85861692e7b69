#include "gst/lib/elements/common/gstclttsresampler.h"

#include <gst/audio/audio.h>

#define QUALITY 6

struct _GstClttsResampler {
  GstAudioResampler *resampler; /* NULL between equal rates */
  guint from, to;
  guint64 taken, given;
};

GstClttsResampler *
gst_cltts_resampler_new (guint from, guint to)
{
  GstClttsResampler *self = g_new0 (GstClttsResampler, 1);
  g_autoptr (GstStructure) options = gst_structure_new_empty ("options");

  self->from = from;
  self->to = to;
  if (from != to) {
    gst_audio_resampler_options_set_quality (
        GST_AUDIO_RESAMPLER_METHOD_KAISER, QUALITY, (gint) from, (gint) to, options);
    self->resampler = gst_audio_resampler_new (GST_AUDIO_RESAMPLER_METHOD_KAISER, 0,
        GST_AUDIO_FORMAT_F32, 1, (gint) from, (gint) to, options);
  }
  return self;
}

void
gst_cltts_resampler_free (GstClttsResampler *self)
{
  g_clear_pointer (&self->resampler, gst_audio_resampler_free);
  g_free (self);
}

/* @in: (nullable): NULL for silence */
static void
append_resampled (GstClttsResampler *self, gpointer in, gsize n_in, GArray *output)
{
  gsize n_out = gst_audio_resampler_get_out_frames (self->resampler, n_in);
  g_autofree gpointer out = g_new (gfloat, n_out);

  gst_audio_resampler_resample (self->resampler, in ? &in : NULL, n_in, &out, n_out);
  n_out =
      MIN (n_out, gst_util_uint64_scale_round (self->taken, self->to, self->from) - self->given);
  self->given += n_out;
  g_array_append_vals (output, out, n_out);
}

void
gst_cltts_resampler_process (GstClttsResampler *self, GArray *samples, gboolean is_last)
{
  gsize n_in = 0;
  g_autofree gpointer in = self->resampler ? g_array_steal (samples, &n_in) : NULL;

  self->taken += n_in;
  if (n_in > 0)
    append_resampled (self, in, n_in, samples);
  /* Silence pushes out what the filter still holds. */
  if (self->resampler && is_last)
    append_resampled (
        self, NULL, 2 * gst_audio_resampler_get_max_latency (self->resampler), samples);
}
