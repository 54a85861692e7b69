/* The ops that model code records. Each has a plain C twin in the tests.
 *
 * An op returns a tensor even after the plan has failed, never NULL. Constructors
 * return NULL once their ClttsWeights has failed, which owns all that they make. */
#pragma once

#include "opencl/ops/conv.h"

/* y[position] = table[index[position]], with indices held as floats. */
ClttsTensor *cltts_gather (ClttsPlan *plan, ClttsTensor *table, ClttsTensor *index);

/* Normal noise from the row's key, times the row's value[@setting], which also
 * tells this noise from the row's others. */
ClttsTensor *cltts_noise (ClttsPlan *plan, guint channels, guint setting);
/* mean + that noise * exp (log scale); @moments has the means, then the log scales. */
ClttsTensor *cltts_sample (ClttsPlan *plan, ClttsTensor *moments, guint setting);

/* The inverse rational-quadratic spline on [-@bound, @bound] of one channel.
 * @knots: n widths and n heights, both logits times @scale, then n - 1 slopes. */
ClttsTensor *cltts_inverse_spline (
    ClttsPlan *plan, ClttsTensor *x, ClttsTensor *knots, gfloat scale, gfloat bound);

/* z = x scale + bias;  y = z + sin² (alpha z) / (alpha + 1e-9), all by channel.
 * @scale and @bias are optional. */
const ClttsBuffer *cltts_snake_new (
    ClttsWeights *weights, ClttsArray alpha, ClttsArray scale, ClttsArray bias);
ClttsTensor *cltts_snake (ClttsPlan *plan, ClttsTensor *x, const ClttsBuffer *snake);

typedef struct _ClttsLayerNorm ClttsLayerNorm;

const ClttsLayerNorm *cltts_layer_norm_new (
    ClttsWeights *weights, ClttsArray gamma, ClttsArray beta, gfloat epsilon);
ClttsTensor *cltts_layer_norm (ClttsPlan *plan, ClttsTensor *x, const ClttsLayerNorm *norm);
/* residual + GELU (norm (x)). @residual: (nullable) */
ClttsTensor *cltts_layer_norm_gelu (
    ClttsPlan *plan, ClttsTensor *x, const ClttsLayerNorm *norm, ClttsTensor *residual);

typedef struct _ClttsRelativeAttention ClttsRelativeAttention;

/* @keys, @values: [1, 2 window + 1, head size], offsets that all heads share */
const ClttsRelativeAttention *cltts_relative_attention_new (
    ClttsWeights *weights, ClttsArray keys, ClttsArray values);
/* Every position attends to the whole sequence, so the plan must not stream. */
ClttsTensor *cltts_relative_attention (ClttsPlan *plan, ClttsTensor *q, ClttsTensor *k,
    ClttsTensor *v, const ClttsRelativeAttention *attention);
