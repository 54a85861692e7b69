#include "opencl/ops/signal.h"

#include <math.h>

#include "opencl/plan/launch.h"

struct _ClttsHarmonicSource {
  ClttsSourceArgs args;
  ClttsBuffer *weights;
};

struct _ClttsStft {
  gint size, hop, bins;
  gint padded_bins; /* rounded up to whole vectors, which load far faster than parts of one */
  ClttsBuffer *forward, *inverse; /* the tables of stft.cl and inverse-stft.cl */
};

const ClttsHarmonicSource *
cltts_harmonic_source_new (ClttsWeights *weights, const ClttsHarmonicSourceSpec *spec)
{
  ClttsHarmonicSource *self = cltts_weights_alloc (weights, sizeof (ClttsHarmonicSource));
  gdouble squares = 0;

  self->weights = cltts_weights_upload_array (weights, spec->mix, spec->amplitude);
  if (!self->weights)
    return NULL;
  for (guint h = 0; h < spec->mix.size[0]; h++)
    squares += pow (cltts_array_get (&spec->mix, h, 0, 0), 2);
  self->args = (ClttsSourceArgs){
    .harmonics = (gint) spec->mix.size[0],
    .samples = (gint) spec->samples,
    .sample_rate = (gfloat) spec->sample_rate,
    .least_pitch = spec->least_pitch,
    .voiced_noise = (gfloat) (spec->voiced_noise * sqrt (squares)),
    .unvoiced_noise = (gfloat) (spec->unvoiced_noise * sqrt (squares)),
    .bias = spec->bias,
  };
  return self;
}

ClttsTensor *
cltts_harmonic_source (
    ClttsPlan *plan, ClttsTensor *pitch, const ClttsHarmonicSource *source, guint setting)
{
  ClttsSourceArgs args;
  ClttsTensor *y;

  cltts_plan_expect_whole (plan);
  if (!cltts_plan_expect (plan,
          source && pitch->view.channels == 1 && pitch->view.fixed == 0 &&
              setting < CLTTS_ROW_VALUES,
          "one channel of pitch") ||
      !source)
    return pitch;
  args = source->args;
  args.setting = (gint) setting;
  y = cltts_plan_temporary (plan, &(ClttsView){ .rate = pitch->view.rate * args.samples }, 1);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "harmonic-source",
          .tile = args.samples,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (pitch), CLTTS_BUFFER (source->weights),
              CLTTS_VALUE (args) } });
  return y;
}

const ClttsStft *
cltts_stft_new (ClttsWeights *weights, guint size, guint hop)
{
  ClttsStft *self = cltts_weights_alloc (weights, sizeof (ClttsStft));
  gsize bins = size / 2 + 1, padded = CLTTS_ROUND_UP (bins, weights->device->vector_width);
  gsize count = 2 * padded * size;
  g_autofree gfloat *forward = cltts_weights_stage (weights, count);
  g_autofree gfloat *inverse = cltts_weights_stage (weights, count + size);

  if (!forward || !inverse)
    return NULL;
  for (gsize i = 0; i < size; i++) {
    gdouble window = 0.5 - 0.5 * cos (2 * G_PI * (gdouble) i / size);

    for (gsize bin = 0; bin < bins; bin++) {
      gboolean is_real = bin == 0 || bin == bins - 1;
      gdouble angle = 2 * G_PI * (gdouble) (i * bin % size) / size;
      gdouble real = window * cos (angle), imaginary = is_real ? 0 : -window * sin (angle);
      /* Each of the other bins stands for its mirror image too. */
      gdouble share = (is_real ? 1.0 : 2.0) / size;

      forward[2 * i * padded + bin] = (gfloat) real;
      forward[(2 * i + 1) * padded + bin] = (gfloat) imaginary;
      inverse[2 * i * padded + bin] = (gfloat) (share * real);
      inverse[(2 * i + 1) * padded + bin] = (gfloat) (share * imaginary);
    }
    inverse[count + i] = (gfloat) (window * window);
  }
  *self = (ClttsStft){
    .size = (gint) size, .hop = (gint) hop, .bins = (gint) bins, .padded_bins = (gint) padded
  };
  self->forward = cltts_weights_upload (weights, g_steal_pointer (&forward), count);
  self->inverse = cltts_weights_upload (weights, g_steal_pointer (&inverse), count + size);
  return self->inverse ? self : NULL;
}

ClttsTensor *
cltts_stft (ClttsPlan *plan, ClttsTensor *samples, const ClttsStft *stft)
{
  const ClttsView *view = &samples->view;
  ClttsTensor *y;

  cltts_plan_expect_whole (plan);
  if (!cltts_plan_expect (plan,
          stft && view->channels == 1 && view->fixed == 0 && view->rate % stft->hop == 0,
          "whole hops of one channel") ||
      !stft)
    return samples;
  y = cltts_plan_temporary (
      plan, &(ClttsView){ .rate = view->rate / stft->hop, .fixed = 1 }, 2 * stft->bins);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "stft",
          .across = stft->bins,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (samples), CLTTS_BUFFER (stft->forward),
              CLTTS_VALUE (stft->size), CLTTS_VALUE (stft->hop) } });
  return y;
}

ClttsTensor *
cltts_inverse_stft (ClttsPlan *plan, ClttsTensor *frames, const ClttsStft *stft)
{
  const ClttsView *view = &frames->view;
  ClttsTensor *spectrum, *y;
  ClttsView axis;

  if (!cltts_plan_expect (plan,
          stft && view->channels == 2 * stft->bins && view->fixed + view->tail == 1,
          "the frames of an STFT") ||
      !stft)
    return frames;
  spectrum = cltts_plan_temporary (plan, view, 2 * stft->padded_bins);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "spectrum",
          .across = stft->bins,
          .args = { CLTTS_TENSOR (spectrum), CLTTS_TENSOR (frames) } });

  axis = (ClttsView){ .rate = view->rate * stft->hop };
  if (cltts_plan_streams (plan)) {
    /* A sample is finished by the last frame that overlaps it, and also needs those before. */
    axis.lag = view->lag * stft->hop + stft->size / 2;
    spectrum->view.depth = (stft->size - 1) / stft->hop;
  }
  y = cltts_plan_temporary (plan, &axis, 1);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "inverse-stft",
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (spectrum), CLTTS_BUFFER (stft->inverse),
              CLTTS_VALUE (stft->size), CLTTS_VALUE (stft->hop) } });
  return y;
}
