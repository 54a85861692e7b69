/* The self-tests of the ops on sequences, other than convolutions. */
#include <math.h>

#include "opencl/check/trial.h"
#include "opencl/ops/fold.h"

#define EPSILON 1e-5f
#define NOISE_SETTING 1

/* Starts a plan that does not stream. Returns: the sequence's length */
static guint
begin (ClttsTrial *trial)
{
  guint length = trial->is_large ? 256 : 75;

  cltts_trial_begin (trial, length, FALSE);
  trial->row.value[NOISE_SETTING] = 0.7f;
  return length;
}

static guint
choose_channels (const ClttsTrial *trial)
{
  return trial->is_large ? 512 : 21;
}

void
cltts_check_gather (ClttsTrial *trial, guint unused)
{
  enum { ENTRIES = 11 };
  guint length = begin (trial);
  const ClttsMatrix *table = cltts_trial_random (trial, ENTRIES, choose_channels (trial), 1);
  ClttsMatrix *index = cltts_trial_random (trial, length, 1, ENTRIES - 1);
  ClttsTensor *entries = cltts_trial_fixed_input (trial, table);
  ClttsTensor *y = cltts_gather (trial->plan, entries, cltts_trial_input (trial, index), NULL);

  for (guint p = 0; p < length; p++)
    index->values[p] = rintf (fabsf (index->values[p]));
  cltts_trial_check (trial, y, cltts_twin_gather (table, index));
}

void
cltts_check_copy (ClttsTrial *trial, guint unused)
{
  const ClttsMatrix *x = cltts_trial_random (trial, begin (trial), choose_channels (trial), 1);
  ClttsTensor *y = cltts_pad (trial->plan, cltts_trial_input (trial, x), 2, 3);

  cltts_trial_check (trial, y, cltts_twin_pad (x, 2, 3));
}

void
cltts_check_gelu (ClttsTrial *trial, guint unused)
{
  const ClttsMatrix *x = cltts_trial_random (trial, begin (trial), choose_channels (trial), 6);
  ClttsTensor *y = cltts_gelu (trial->plan, cltts_trial_input (trial, x));

  cltts_trial_check (trial, y, cltts_twin_gelu (x));
}

void
cltts_check_layer_norm (ClttsTrial *trial, guint channels)
{
  const ClttsMatrix *x = cltts_trial_random (trial, begin (trial), channels, 3);
  const ClttsMatrix *gamma = cltts_trial_random (trial, 1, channels, 2);
  const ClttsMatrix *beta = cltts_trial_random (trial, 1, channels, 1);
  const ClttsLayerNorm *norm = cltts_layer_norm_new (
      trial->weights, cltts_matrix_as_vector (gamma), cltts_matrix_as_vector (beta), EPSILON);
  ClttsTensor *input = cltts_trial_input (trial, x);
  ClttsTensor *y = cltts_layer_norm_gelu (trial->plan, input, norm, input);

  cltts_trial_check (trial, y, cltts_twin_layer_norm (x, gamma, beta, EPSILON, TRUE, x));
}

void
cltts_check_relative_attention (ClttsTrial *trial, guint head_size)
{
  enum { HEADS = 2, OFFSETS = 9 };
  guint length = begin (trial);
  const ClttsMatrix *q = cltts_trial_random (trial, length, HEADS * head_size, 3);
  const ClttsMatrix *kv = cltts_trial_random (trial, length, HEADS * head_size, 2);
  const ClttsMatrix *keys = cltts_trial_random (trial, OFFSETS, head_size, 1);
  const ClttsMatrix *values = cltts_trial_random (trial, OFFSETS, head_size, 1);
  const ClttsRelativeAttention *attention = cltts_relative_attention_new (trial->weights,
      cltts_array (keys->values, 1, OFFSETS, head_size),
      cltts_array (values->values, 1, OFFSETS, head_size));
  ClttsTensor *queries = cltts_trial_input (trial, q);
  ClttsTensor *others = cltts_trial_input (trial, kv);
  ClttsTensor *y = cltts_relative_attention (trial->plan, queries, others, others, attention);

  cltts_trial_check (trial, y, cltts_twin_relative_attention (q, kv, kv, keys, values));
}

void
cltts_check_noise (ClttsTrial *trial, guint unused)
{
  const ClttsMatrix *moments =
      cltts_trial_random (trial, begin (trial), 2 * choose_channels (trial), 1);
  ClttsTensor *y = cltts_sample (trial->plan, cltts_trial_input (trial, moments), NOISE_SETTING);

  cltts_trial_check (trial, y, cltts_twin_sample (moments, &trial->row, NOISE_SETTING));
}

/* The op is the inverse of the twin, so it must lead back to the twin's input. */
void
cltts_check_spline (ClttsTrial *trial, guint unused)
{
  enum { BINS = 10, BOUND = 5 };
  guint length = begin (trial);
  const ClttsMatrix *x = cltts_trial_random (trial, length, 1, BOUND + 1);
  const ClttsMatrix *knots = cltts_trial_random (trial, length, 3 * BINS - 1, 2);
  const ClttsMatrix *bent = cltts_trial_keep (trial, cltts_twin_spline (x, knots, 0.5, BOUND));
  ClttsTensor *input = cltts_trial_input (trial, bent);
  ClttsTensor *y =
      cltts_inverse_spline (trial->plan, input, cltts_trial_input (trial, knots), 0.5f, BOUND);

  cltts_trial_check (trial, y, cltts_twin_pad (x, 0, 0));
}

void
cltts_check_lstm (ClttsTrial *trial, guint unused)
{
  guint hidden = trial->is_large ? 256 : 19;
  const ClttsMatrix *gates = cltts_trial_random (trial, begin (trial), 8 * hidden, 3);
  const ClttsMatrix *recurrent = cltts_trial_random (trial, 8 * hidden, hidden, 2 / sqrt (hidden));
  const ClttsLstm *lstm =
      cltts_lstm_new (trial->weights, cltts_array (recurrent->values, 2, 4 * hidden, hidden));
  ClttsTensor *y = cltts_lstm (trial->plan, cltts_trial_input (trial, gates), lstm);

  cltts_trial_check (trial, y, cltts_twin_lstm (gates, recurrent));
}

void
cltts_check_harmonic_source (ClttsTrial *trial, guint unused)
{
  ClttsMatrix *pitch = cltts_trial_random (trial, begin (trial), 1, 200);
  const ClttsHarmonicSourceSpec spec = {
    .mix = cltts_matrix_as_vector (cltts_trial_random (trial, 1, 9, 2)),
    .bias = 0.1f,
    /* Dividing by a power of two is exact. Otherwise the driver's rounding of each quotient would
     * add up in the phase, over the whole sequence. */
    .sample_rate = 1 << 15,
    .samples = 30,
    .amplitude = 0.1f,
    .least_pitch = 10,
    .voiced_noise = 0.03f,
    .unvoiced_noise = 0.1f,
  };
  ClttsTensor *y = cltts_harmonic_source (trial->plan, cltts_trial_input (trial, pitch),
      cltts_harmonic_source_new (trial->weights, &spec), NOISE_SETTING);

  for (guint p = 0; p < pitch->length; p++)
    pitch->values[p] += 150;
  cltts_trial_check (
      trial, y, cltts_twin_harmonic_source (pitch, &spec, &trial->row, NOISE_SETTING));
}

enum { STFT_SIZE = 20, STFT_HOP = 5, STFT_BINS = STFT_SIZE / 2 + 1 };

/* Turns magnitudes and angles into real and imaginary parts, in which pi and -pi are the same. */
static ClttsMatrix *
make_cartesian (ClttsMatrix *frames)
{
  for (guint p = 0; p < frames->length; p++) {
    for (guint bin = 0; bin < STFT_BINS; bin++) {
      gfloat size = CLTTS_AT (frames, p, bin), angle = CLTTS_AT (frames, p, STFT_BINS + bin);

      CLTTS_AT (frames, p, bin) = size * cosf (angle);
      CLTTS_AT (frames, p, STFT_BINS + bin) = size * sinf (angle);
    }
  }
  return frames;
}

void
cltts_check_stft (ClttsTrial *trial, guint unused)
{
  const ClttsMatrix *hops = cltts_trial_random (trial, begin (trial), STFT_HOP, 1);
  ClttsMatrix *samples = cltts_trial_keep (trial, cltts_matrix_new (hops->length * STFT_HOP, 1));
  ClttsTensor *x = cltts_plan_reshape (trial->plan, cltts_trial_input (trial, hops), 1);
  ClttsTensor *y =
      cltts_stft (trial->plan, x, cltts_stft_new (trial->weights, STFT_SIZE, STFT_HOP));

  memcpy (samples->values, hops->values, sizeof (gfloat) * samples->length);
  cltts_trial_compare (trial, make_cartesian (cltts_trial_run (trial, y)),
      make_cartesian (cltts_twin_stft (samples, STFT_SIZE, STFT_HOP)));
}

/* There is one frame more than there are hops. */
void
cltts_check_inverse_stft (ClttsTrial *trial, guint unused)
{
  const ClttsMatrix *x = cltts_trial_random (trial, begin (trial), 2 * STFT_BINS, 3);
  const ClttsMatrix *frames = cltts_trial_keep (trial, cltts_twin_pad (x, 1, 0));
  ClttsTensor *padded = cltts_pad (trial->plan, cltts_trial_input (trial, x), 1, 0);
  ClttsTensor *y = cltts_inverse_stft (
      trial->plan, padded, cltts_stft_new (trial->weights, STFT_SIZE, STFT_HOP));

  cltts_trial_check (trial, y, cltts_twin_inverse_stft (frames, STFT_HOP));
}

/* Each figure is about as large as the others, so that an error in any of them shows. */
static ClttsMatrix *
list_figures (const ClttsFoldStats *stats, guint length)
{
  const gdouble figures[] = { (gdouble) stats->count / length, (gdouble) stats->non_finite,
    stats->min, stats->max, stats->mean, stats->variance };
  ClttsMatrix *list = cltts_matrix_new (1, G_N_ELEMENTS (figures));

  for (guint i = 0; i < list->channels; i++)
    list->values[i] = (gfloat) figures[i];
  return list;
}

void
cltts_check_fold (ClttsTrial *trial, guint unused)
{
  ClttsMatrix *x = cltts_trial_random (trial, begin (trial), 1, 1);
  ClttsFoldStats expected = { .count = x->length - 1, .non_finite = 1, .min = 1, .max = -1 };
  ClttsFoldStats actual;

  x->values[0] = INFINITY;
  for (guint p = 1; p < x->length; p++) {
    expected.min = MIN (expected.min, x->values[p]);
    expected.max = MAX (expected.max, x->values[p]);
    expected.mean += x->values[p] / (gdouble) expected.count;
  }
  for (guint p = 1; p < x->length; p++)
    expected.variance += pow (x->values[p] - expected.mean, 2) / (gdouble) expected.count;

  cltts_trial_run (trial, cltts_fold_record (trial->plan, cltts_trial_input (trial, x)));
  if (trial->error)
    return;
  actual = cltts_fold_read (trial->plan, 0, 0);
  cltts_trial_compare (trial, cltts_trial_keep (trial, list_figures (&actual, x->length)),
      list_figures (&expected, x->length));
}
