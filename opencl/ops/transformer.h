/* Ops on tensors with a fixed number of positions in each row. */
#pragma once

#include "opencl/base/precision.h"
#include "opencl/ops/ops.h"

typedef struct _ClttsLinear ClttsLinear;

#define CLTTS_LINEAR_PARTS 3

/* y = residual + scale activation (W norm (x) + bias). Zero means none. */
typedef struct {
  /* [out, in] each, one after the other: for SwiGLU the gate and the value, and
   * for a rotation queries, keys and values. */
  ClttsArray parts[CLTTS_LINEAR_PARTS];
  ClttsArray bias;
  ClttsActivation activation;
  gfloat levels; /* of CLTTS_ACT_VOXCPM_FSQ */
  gfloat scale;
  ClttsPrecision precision;
  gboolean
      allows_integers; /* with CLTTS_PRECISION_AUTO, if the weights do; see opencl/device/dot.h */
  guint head_size;     /* of CLTTS_ACT_ROTATE */
  ClttsArray norm;     /* the weights of an RMS norm */
  gfloat epsilon;
} ClttsLinearSpec;

/* Whether bfloat16 weights go to tensor cores. It may run their self-test. */
gboolean cltts_linear_uses_tensor_cores (ClttsDevice *device);

const ClttsLinear *cltts_linear_new (ClttsWeights *weights, const ClttsLinearSpec *spec);
/* Reads the weights once for the whole batch. @residual: (nullable) */
ClttsTensor *cltts_linear (
    ClttsPlan *plan, ClttsTensor *x, const ClttsLinear *linear, ClttsTensor *residual);

typedef struct _ClttsUpsampler ClttsUpsampler;

/* A causal transposed convolution for an input with one position a frame. That is too
 * few to repay reading the weights for each row, so it reads them once for the batch.
 * @weight: [in, out, twice the stride] */
const ClttsUpsampler *cltts_upsampler_new (
    ClttsWeights *weights, ClttsArray weight, ClttsArray bias);
ClttsTensor *cltts_upsample (ClttsPlan *plan, ClttsTensor *x, const ClttsUpsampler *upsampler);

/* @weights: one for each channel */
ClttsTensor *cltts_rms_norm (
    ClttsPlan *plan, ClttsTensor *x, const ClttsBuffer *weights, gfloat epsilon);

typedef struct {
  guint heads;
  guint kv_heads;
  guint head_size;
  /* For each position, head_size / 2 cosines and as many sines. */
  const ClttsBuffer *rope;
  gboolean rotary;
  /* With a cache, which is a tensor for each slot, a row is the one position
   * row.position of its slot, and sees those before it. Without, a row holds
   * this many interleaved sequences, in which every position sees all. */
  ClttsTensor *cache;
  guint sequences;
} ClttsAttention;

typedef struct {
  ClttsTensor *queries;
  ClttsTensor *keys_and_values; /* the cache, or a temporary */
} ClttsHeads;

/* @qkv has CLTTS_ACT_ROTATE. Channel j of a head turns with j + head_size / 2.
 * Only the @count queries from position @first on are sure to be made. */
ClttsHeads cltts_project_heads (ClttsPlan *plan, ClttsTensor *x, const ClttsLinear *qkv,
    const ClttsAttention *attention, guint first, guint count);

/* Whether projecting fewer positions is worth more launches. On a GPU it is not. */
gboolean cltts_heads_repay_parts (ClttsPlan *plan);
/* Heads to be made, and made anew, part by part. */
ClttsHeads cltts_heads_new (ClttsPlan *plan, const ClttsAttention *attention, guint positions);
/* Projects @x to the positions from @first on, each of its own to @copies neighbours. */
void cltts_project_part (ClttsPlan *plan, ClttsHeads heads, ClttsTensor *x, const ClttsLinear *qkv,
    const ClttsAttention *attention, guint first, guint copies);

/* For @count queries from position @first on. */
ClttsTensor *cltts_attention (
    ClttsPlan *plan, ClttsHeads heads, const ClttsAttention *attention, guint first, guint count);
