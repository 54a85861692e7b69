/* The "twin" of each op: a reference implementation in plain C, in doubles, written from the op's
 * definition. The self-test and the tests compare the kernels with them. They are very slow. */
#pragma once

#include "opencl/ops/signal.h"
#include "opencl/ops/voxcpm.h"

/* Positions by channels. */
typedef struct {
  guint length;
  guint channels;
  gfloat values[];
} ClttsMatrix;

#define CLTTS_AT(m, position, channel) ((m)->values[(gsize) (position) * (m)->channels + (channel)])

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsMatrix, g_free)

ClttsMatrix *cltts_matrix_new (guint length, guint channels);
/* Returns: the relative L2 error; NaN if @actual holds a NaN, and infinite if the shapes differ */
gdouble cltts_matrix_error (const ClttsMatrix *actual, const ClttsMatrix *expected);

typedef struct {
  gdouble slope;
  const ClttsMatrix *row_bias;
  const ClttsMatrix *residual;
  const ClttsMatrix *addend;
  gdouble scale;
} ClttsTwinOptions;

ClttsMatrix *cltts_twin_conv (
    const ClttsMatrix *x, const ClttsConvSpec *spec, const ClttsTwinOptions *options);
ClttsMatrix *cltts_twin_layer_norm (const ClttsMatrix *x, const ClttsMatrix *gamma,
    const ClttsMatrix *beta, gdouble epsilon, gboolean gelu, const ClttsMatrix *residual);
ClttsMatrix *cltts_twin_relative_attention (const ClttsMatrix *q, const ClttsMatrix *k,
    const ClttsMatrix *v, const ClttsMatrix *keys, const ClttsMatrix *values);
ClttsMatrix *cltts_twin_gather (const ClttsMatrix *table, const ClttsMatrix *index);
ClttsMatrix *cltts_twin_sample (const ClttsMatrix *moments, const ClttsRow *row, guint setting);
void cltts_twin_philox (guint32 counter[4], const guint32 key[2]);
/* The forward spline, so that the kernel's inverse is checked without repeating its algebra. */
ClttsMatrix *cltts_twin_spline (
    const ClttsMatrix *x, const ClttsMatrix *knots, gdouble scale, gdouble bound);

ClttsMatrix *cltts_twin_linear (
    const ClttsMatrix *x, const ClttsLinearSpec *spec, const ClttsMatrix *residual);
ClttsMatrix *cltts_twin_rms_norm (
    const ClttsMatrix *x, const ClttsMatrix *weights, gdouble epsilon);
ClttsMatrix *cltts_twin_attention (
    const ClttsMatrix *qkv, const ClttsMatrix *rope, const ClttsAttention *a, guint first);
ClttsMatrix *cltts_twin_select (gboolean choose, const ClttsMatrix *chosen,
    const ClttsMatrix *addend, const ClttsMatrix *other);
/* cltts_voxcpm_join() with two sequences. */
ClttsMatrix *cltts_twin_join (
    const ClttsMatrix *guided, const ClttsMatrix *rest, const ClttsMatrix *addend);
ClttsMatrix *cltts_twin_guided_step (
    const ClttsMatrix *x, const ClttsMatrix *v, gdouble dt, gdouble guidance);
ClttsMatrix *cltts_twin_snake (const ClttsMatrix *x, const ClttsMatrix *alpha,
    const ClttsMatrix *scale, const ClttsMatrix *bias);

/* These twins take a whole sequence. An @affine holds gamma, then beta. */
ClttsMatrix *cltts_twin_instance_norm (
    const ClttsMatrix *x, const ClttsMatrix *affine, gdouble epsilon);
ClttsMatrix *cltts_twin_gelu (const ClttsMatrix *x);
ClttsMatrix *cltts_twin_pad (const ClttsMatrix *x, guint mirrored, guint zeros);
/* @recurrent: a position for each gate of each direction */
ClttsMatrix *cltts_twin_lstm (const ClttsMatrix *gates, const ClttsMatrix *recurrent);
ClttsMatrix *cltts_twin_harmonic_source (const ClttsMatrix *pitch,
    const ClttsHarmonicSourceSpec *spec, const ClttsRow *row, guint setting);
ClttsMatrix *cltts_twin_stft (const ClttsMatrix *samples, guint size, guint hop);
ClttsMatrix *cltts_twin_inverse_stft (const ClttsMatrix *frames, guint hop);
