/* One-dimensional convolutions over time, channels last. With one tap, this is a matrix product. */
#pragma once

#include "opencl/plan/plan.h"

typedef struct _ClttsConv ClttsConv;

typedef enum {
  CLTTS_CONV_PLAIN,
  CLTTS_CONV_GATED,      /* tanh of the first half of the outputs, times sigmoid of the second */
  CLTTS_CONV_TRANSPOSED, /* upsamples by `stride`; the weight is [in, out, taps] */
  CLTTS_CONV_STRIDED,    /* downsamples by `stride`, rounding the length down */
  CLTTS_CONV_DEPTHWISE,  /* the weight is [channels, 1, taps] */
  CLTTS_CONV_DEPTHWISE_TRANSPOSED, /* depthwise and transposed; cannot stream */
  CLTTS_CONV_WAVEFORM,             /* one output channel, no dilation, and then tanh */
} ClttsConvKind;

/* Describes a convolution's weights. A field that is zero takes its default. */
typedef struct {
  ClttsConvKind kind;
  ClttsArray weight; /* [out, in, taps] */
  ClttsArray bias;   /* optional */
  guint dilation;
  guint stride;
  /* The zeros put before the input; enough are put after it to keep its length. For a transposed
   * convolution, the positions dropped from the start of the output. */
  guint padding;
  gfloat scale; /* multiplies the weight and the bias */
  /* Allows Winograd's algorithm on a CPU, which needs about half the multiplies. Its rounding
   * depends on where a sequence is cut into runs; see cltts_conv_fast_ignores_cuts(). */
  gboolean fast;
  /* Allows 16-bit integer products, if the ClttsWeights is set to use integers; see
   * opencl/ops/dot.h. Integer weights in Winograd's form take about as much memory as floats, and
   * otherwise half. */
  gboolean allows_integers;
  /* If the ClttsWeights is set to use integers and the products stay in floats, allows storing the
   * weights in 16 bits. Unlike integer products, that leaves the inputs unrounded. */
  gboolean allows_short_weights;
  gboolean is_compact; /* saves memory: integers skip Winograd's form even if `fast` is set */
  gboolean large;      /* is one long job outside the batch, so CLBlast may compute it */
} ClttsConvSpec;

/* Returns: whether `fast` in floats gives the same bits wherever a sequence is cut into runs, for a
 * causal convolution with no dilation and @rate positions in a frame */
gboolean cltts_conv_fast_ignores_cuts (guint rate);

/* Packs the weights in the layout of the device's kernel, and uploads them.
 * Returns: (transfer none) (nullable): owned by @weights */
const ClttsConv *cltts_conv_new (ClttsWeights *weights, const ClttsConvSpec *given);

/* The operations that are fused into a convolution. Fields that are zero are left out.
 *   y = scale (residual + addend + conv (activation (norm (x))) + row_bias)
 * A gate is applied after row_bias. A depthwise convolution supports only `snake`, the periodic
 * activation that is applied last, a waveform one only the leaky ReLU, and a transposed one only
 * the norm and the activation. */
typedef struct {
  ClttsTensor *norm; /* from cltts_instance_norm() */
  /* The input's activation is a snake or a leaky ReLU, not both. */
  const ClttsBuffer *input_snake; /* from cltts_snake_new(), with no scale or bias */
  gboolean rectify;               /* applies a leaky ReLU with `slope` */
  gfloat slope;
  ClttsTensor *row_bias; /* a bias for each row of the batch */
  ClttsTensor *residual;
  ClttsTensor *addend;
  gfloat scale;
  ClttsTensor *into;        /* per-slot tensor to write y to, as long as a whole sequence */
  const ClttsBuffer *snake; /* applies cltts_snake() to y */
  gboolean with_moments;    /* gathers y's mean and variance, for cltts_instance_norm() */
} ClttsConvOptions;

#define CLTTS_WITH(...) (&(const ClttsConvOptions){ __VA_ARGS__ })

/* @options: (nullable) */
ClttsTensor *cltts_conv (
    ClttsPlan *plan, ClttsTensor *x, const ClttsConv *conv, const ClttsConvOptions *options);
