/* The tensor operations that model code records in a plan. Each has a reference implementation in
 * plain C, its "twin", in opencl/check.
 *
 * An op never returns NULL, even after the plan has failed, so model code needs no error checks. A
 * constructor's result belongs to its ClttsWeights, and is NULL once that has failed. */
#pragma once

#include "opencl/ops/conv.h"

/* y[position] = table[index[position]] + addend[position], with indices held as floats.
 * @addend: (nullable) */
ClttsTensor *cltts_gather (
    ClttsPlan *plan, ClttsTensor *table, ClttsTensor *index, ClttsTensor *addend);

/* GELU in its tanh form. */
ClttsTensor *cltts_gelu (ClttsPlan *plan, ClttsTensor *x);

/* Gaussian noise, seeded by the row's key and multiplied by the row's value[@setting]. @setting
 * also selects the random stream, so noises with different settings are independent. */
ClttsTensor *cltts_noise (ClttsPlan *plan, guint channels, guint setting);
/* mean + cltts_noise() * exp (log scale). @moments has the means, then the log scales. */
ClttsTensor *cltts_sample (ClttsPlan *plan, ClttsTensor *moments, guint setting);

/* The inverse rational-quadratic spline on [-@bound, @bound] of one channel.
 * @knots: n widths and n heights, both logits times @scale, then n - 1 slopes. */
ClttsTensor *cltts_inverse_spline (
    ClttsPlan *plan, ClttsTensor *x, ClttsTensor *knots, gfloat scale, gfloat bound);

/* z = x scale + bias;  y = z + sin² (alpha z) / (alpha + epsilon), all by channel.
 * @scale and @bias are optional. */
const ClttsBuffer *cltts_snake_new (
    ClttsWeights *weights, ClttsArray alpha, ClttsArray scale, ClttsArray bias, gfloat epsilon);
ClttsTensor *cltts_snake (ClttsPlan *plan, ClttsTensor *x, const ClttsBuffer *snake);

typedef struct _ClttsLayerNorm ClttsLayerNorm;

const ClttsLayerNorm *cltts_layer_norm_new (
    ClttsWeights *weights, ClttsArray gamma, ClttsArray beta, gfloat epsilon);
ClttsTensor *cltts_layer_norm (ClttsPlan *plan, ClttsTensor *x, const ClttsLayerNorm *norm);
/* residual + GELU (norm (x)). @residual: (nullable) */
ClttsTensor *cltts_layer_norm_gelu (
    ClttsPlan *plan, ClttsTensor *x, const ClttsLayerNorm *norm, ClttsTensor *residual);

/* A layer norm whose weights differ by row. @affine: one position, with gamma and then beta */
ClttsTensor *cltts_adaptive_layer_norm (
    ClttsPlan *plan, ClttsTensor *x, ClttsTensor *affine, gfloat epsilon);

typedef struct _ClttsRelativeAttention ClttsRelativeAttention;

/* @keys, @values: [1, 2 window + 1, head size], the relative position embeddings of all heads */
const ClttsRelativeAttention *cltts_relative_attention_new (
    ClttsWeights *weights, ClttsArray keys, ClttsArray values);

/* The ops below need a whole sequence at once, so they fail in a plan that streams. */

/* Unmasked self-attention with relative position embeddings, as in VITS. */
ClttsTensor *cltts_relative_attention (ClttsPlan *plan, ClttsTensor *q, ClttsTensor *k,
    ClttsTensor *v, const ClttsRelativeAttention *attention);
/* Unmasked self-attention with no position embeddings. */
ClttsTensor *cltts_self_attention (
    ClttsPlan *plan, ClttsTensor *q, ClttsTensor *k, ClttsTensor *v, guint head_size);

/* Concatenates @parts along the channel axis. */
ClttsTensor *cltts_concatenate (ClttsPlan *plan, ClttsTensor *const *parts, guint n_parts);
/* Pads @x with @mirrored reflected positions at its start, and @zeros zero positions at its end. */
ClttsTensor *cltts_pad (ClttsPlan *plan, ClttsTensor *x, guint mirrored, guint zeros);

/* Computes the scale and shift that normalise each channel of @x over time. It does not apply them:
 * pass the result to a convolution of @x as ClttsConvOptions.norm.
 * @affine: one position for each row, with gamma and then beta
 * Returns: one position, with the scales and then the shifts */
ClttsTensor *cltts_instance_norm (
    ClttsPlan *plan, ClttsTensor *x, ClttsTensor *affine, gfloat epsilon);

typedef struct _ClttsLstm ClttsLstm;

/* @recurrent: [direction, gate times hidden unit, hidden unit], the gates in ONNX's order of
 * input, output, forget and cell */
const ClttsLstm *cltts_lstm_new (ClttsWeights *weights, ClttsArray recurrent);
/* A bidirectional LSTM whose state starts at zero. The forward direction's channels come first.
 * @gates: the input's projection plus the biases, for each gate in the order of @recurrent */
ClttsTensor *cltts_lstm (ClttsPlan *plan, ClttsTensor *gates, const ClttsLstm *lstm);
