/* A trial: one run of a few ops on random data, whose result is compared with their twins'.
 *
 * A check records its ops in the trial's plan, and gives their output and the twins' result to
 * cltts_trial_check(). The trial keeps the first error. */
#pragma once

#include "opencl/check/checks.h"
#include "opencl/check/twins.h"

typedef struct {
  ClttsWeights *weights;
  ClttsPlan *plan;
  ClttsRow row;      /* its length is the positions of the data */
  gboolean is_large; /* use a real model's shapes, and time the run */
  ClttsCheckResult result;
  GError *error;
  /*< private >*/
  GRand *random;
  GPtrArray *matrices;
  GArray *inputs;
} ClttsTrial;

/* @load: (transfer none): gives the device, the kernels' limits and the choice of integers */
ClttsTrial *cltts_trial_new (const ClttsWeights *load, gboolean is_large);
void cltts_trial_free (ClttsTrial *self);

/* Starts the plan, for a sequence of @length frames. If it @streams, the sequence takes several
 * runs. Returns: (transfer none) */
ClttsPlan *cltts_trial_begin (ClttsTrial *self, guint length, gboolean streams);

/* @matrix: (transfer full). Returns: (transfer none): the same, which now lives as long as @self */
ClttsMatrix *cltts_trial_keep (ClttsTrial *self, ClttsMatrix *matrix);
/* Returns: (transfer none): uniform in [-@scale, @scale], and the same in every process */
ClttsMatrix *cltts_trial_random (ClttsTrial *self, guint length, guint channels, gdouble scale);

/* These add an input: with one position for each frame, or with a fixed number of positions. */
ClttsTensor *cltts_trial_input (ClttsTrial *self, const ClttsMatrix *values);
ClttsTensor *cltts_trial_fixed_input (ClttsTrial *self, const ClttsMatrix *values);

/* Finishes the plan with @y as its output, and runs it over the whole sequence.
 * Returns: (transfer none): the values of @y; zeros after an error */
ClttsMatrix *cltts_trial_run (ClttsTrial *self, ClttsTensor *y);
/* Runs the finished plan once more, with the inputs and the row as they are now. */
ClttsMatrix *cltts_trial_run_again (ClttsTrial *self);

/* @expected: (transfer full) */
void cltts_trial_compare (ClttsTrial *self, const ClttsMatrix *actual, ClttsMatrix *expected);

static inline void
cltts_trial_check (ClttsTrial *self, ClttsTensor *y, ClttsMatrix *expected)
{
  cltts_trial_compare (self, cltts_trial_run (self, y), expected);
}

/* The values of @matrix as weights: in its own shape, as one vector, and as [out, in, @taps]. */
static inline ClttsArray
cltts_matrix_as_array (const ClttsMatrix *matrix)
{
  return cltts_array (matrix->values, matrix->length, matrix->channels, 1);
}

static inline ClttsArray
cltts_matrix_as_vector (const ClttsMatrix *matrix)
{
  return cltts_array (matrix->values, matrix->length * matrix->channels, 1, 1);
}

static inline ClttsArray
cltts_matrix_as_taps (const ClttsMatrix *matrix, guint taps)
{
  return cltts_array (matrix->values, matrix->length, matrix->channels / taps, taps);
}

/* The checks. If the op's program is specialised by a define, the second argument is its value. */

/* checks-conv.c */
void cltts_check_conv (ClttsTrial *trial, guint unused);
void cltts_check_gated_conv (ClttsTrial *trial, guint unused);
void cltts_check_large_conv (ClttsTrial *trial, guint unused);
void cltts_check_normed_conv (ClttsTrial *trial, guint unused);
void cltts_check_depthwise (ClttsTrial *trial, guint with_snake);
void cltts_check_depthwise_transposed (ClttsTrial *trial, guint unused);
void cltts_check_waveform (ClttsTrial *trial, guint channels);
void cltts_check_snake (ClttsTrial *trial, guint unused);

/* checks-sequence.c */
void cltts_check_gather (ClttsTrial *trial, guint unused);
void cltts_check_copy (ClttsTrial *trial, guint unused);
void cltts_check_gelu (ClttsTrial *trial, guint unused);
void cltts_check_layer_norm (ClttsTrial *trial, guint channels);
void cltts_check_relative_attention (ClttsTrial *trial, guint head_size);
void cltts_check_noise (ClttsTrial *trial, guint unused);
void cltts_check_spline (ClttsTrial *trial, guint unused);
void cltts_check_lstm (ClttsTrial *trial, guint unused);
void cltts_check_harmonic_source (ClttsTrial *trial, guint unused);
void cltts_check_stft (ClttsTrial *trial, guint unused);
void cltts_check_inverse_stft (ClttsTrial *trial, guint unused);
void cltts_check_fold (ClttsTrial *trial, guint unused);

/* checks-transformer.c */
void cltts_check_linear (ClttsTrial *trial, guint bits);
void cltts_check_attention (ClttsTrial *trial, guint head_size);
void cltts_check_cached_attention (ClttsTrial *trial, guint head_size);
void cltts_check_rms_norm (ClttsTrial *trial, guint unused);
void cltts_check_select (ClttsTrial *trial, guint unused);
void cltts_check_join (ClttsTrial *trial, guint unused);
void cltts_check_guided_step (ClttsTrial *trial, guint unused);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsTrial, cltts_trial_free)
