/* Convolutions over positions, channels last. With one tap, the matrix product. */
#pragma once

#include "opencl/plan/plan.h"

typedef struct _ClttsConv ClttsConv;

typedef enum {
  CLTTS_CONV_PLAIN,
  CLTTS_CONV_GATED,      /* tanh of the first half of the outputs, times sigmoid of the second */
  CLTTS_CONV_TRANSPOSED, /* makes `stride` positions of each; the weight is [in, out, taps] */
  CLTTS_CONV_STRIDED,    /* makes one position of each whole `stride` */
  CLTTS_CONV_DEPTHWISE,  /* the weight is [channels, 1, taps] */
  CLTTS_CONV_DEPTHWISE_TRANSPOSED, /* both of those, over whole sequences */
  CLTTS_CONV_WAVEFORM,             /* to one channel, then tanh */
} ClttsConvKind;

/* Zero means the default. */
typedef struct {
  ClttsConvKind kind;
  ClttsArray weight; /* [out, in, taps] */
  ClttsArray bias;   /* optional */
  guint dilation;
  guint stride;
  /* The zeros before a sequence; enough follow it to keep its length. Of a
   * transposed convolution, the outputs that are cut from its start. */
  guint padding;
  gfloat scale; /* of weight and bias */
  /* Allows Winograd's form on a CPU, for about half the multiplies. Its rounding
   * depends on where a sequence is cut into runs. */
  gboolean fast;
  /* Allows 16-bit integers, if the weights do; see opencl/device/dot.h. Their form is the same in
   * every run. Winograd's takes about as much memory as floats do, and the direct one half of that.
   */
  gboolean allows_integers;
  gboolean is_compact; /* integers take the direct form even if `fast` is set */
  gboolean large;      /* runs outside the batched step, so CLBlast may serve it */
} ClttsConvSpec;

/* Whether `fast` gives the same bits wherever a sequence is cut, for a causal
 * convolution with no dilation and @rate positions in a frame. */
gboolean cltts_conv_is_fast_uncut (guint rate);

/* Packs the weights as the device's variant of the op reads them.
 * Returns: (transfer none) (nullable): owned by @weights */
const ClttsConv *cltts_conv_new (ClttsWeights *weights, const ClttsConvSpec *given);

/* y = scale (residual + addend + conv (activation (norm (x))) + row_bias). A gate comes
 * after row_bias. Zero means none. A depthwise convolution takes only the snake of its result,
 * a waveform one only the leaky ReLU, and a transposed one only the norm and the activation. */
typedef struct {
  ClttsTensor *norm; /* from cltts_instance_norm() */
  /* The activation is one of these two. */
  const ClttsBuffer *input_snake; /* from cltts_snake_new(), with no scale or bias */
  gboolean rectify;               /* a leaky ReLU with this slope */
  gfloat slope;
  ClttsTensor *row_bias; /* one position a row */
  ClttsTensor *residual;
  ClttsTensor *addend;
  gfloat scale;
  ClttsTensor *into;        /* a tensor for each slot, to hold a whole sequence's y */
  const ClttsBuffer *snake; /* the result is cltts_snake() of y */
  gboolean with_moments;    /* measures y as it is written, for cltts_instance_norm() */
} ClttsConvOptions;

#define CLTTS_WITH(...) (&(const ClttsConvOptions){ __VA_ARGS__ })

/* @options: (nullable) */
ClttsTensor *cltts_conv (
    ClttsPlan *plan, ClttsTensor *x, const ClttsConv *conv, const ClttsConvOptions *options);
