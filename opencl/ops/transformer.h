/* The ops of a transformer. Their tensors have a fixed number of positions in each row. */
#pragma once

#include "opencl/base/precision.h"
#include "opencl/ops/ops.h"

typedef struct _ClttsLinear ClttsLinear;

#define CLTTS_LINEAR_PARTS 3

/* y = residual + scale activation (W norm (x) + bias). Fields that are zero are left out. */
typedef struct {
  /* The matrices that are stacked to make W, each [out, in]. For SwiGLU they are the gate and the
   * value; for CLTTS_ACT_ROTATE the queries, keys and values. */
  ClttsArray parts[CLTTS_LINEAR_PARTS];
  ClttsArray bias;
  ClttsActivation activation;
  gfloat levels; /* of CLTTS_ACT_VOXCPM_FSQ */
  gfloat scale;
  ClttsPrecision precision;
  gboolean allows_integers; /* only with CLTTS_PRECISION_AUTO; see opencl/ops/dot.h */
  guint head_size;          /* of CLTTS_ACT_ROTATE */
  ClttsArray norm;          /* the weights of an RMS norm */
  gfloat epsilon;
} ClttsLinearSpec;

/* Whether bfloat16 weights go to tensor cores. It may run their self-test. */
gboolean cltts_linear_uses_tensor_cores (ClttsDevice *device);

const ClttsLinear *cltts_linear_new (ClttsWeights *weights, const ClttsLinearSpec *spec);
/* Reads the weights once for the whole batch. @residual: (nullable) */
ClttsTensor *cltts_linear (
    ClttsPlan *plan, ClttsTensor *x, const ClttsLinear *linear, ClttsTensor *residual);

typedef struct _ClttsUpsampler ClttsUpsampler;

/* A causal transposed convolution for an input with one position for each frame. cltts_conv() reads
 * its weights once for each row, which is slow for so few positions; this op reads them once for
 * the whole batch. @weight: [in, out, twice the stride] */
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
  /* With a KV cache, which is a per-slot tensor, each row is the single position row.position of
   * its slot, and attends to itself and the earlier ones. Without a cache, each row holds
   * `sequences` interleaved sequences, and a position attends to all of its own sequence. */
  ClttsTensor *cache;
  guint sequences;
} ClttsAttention;

typedef struct {
  ClttsTensor *queries;
  ClttsTensor *keys_and_values; /* the cache, or a temporary */
} ClttsHeads;

/* Projects @x to queries, keys and values, with the rotary embedding. @qkv has CLTTS_ACT_ROTATE.
 * Only the @count queries from position @first on are guaranteed to be computed. */
ClttsHeads cltts_project_heads (ClttsPlan *plan, ClttsTensor *x, const ClttsLinear *qkv,
    const ClttsAttention *attention, guint first, guint count);

/* Whether it pays to project only the positions that changed, with more launches. Not on a GPU. */
gboolean cltts_heads_repay_parts (ClttsPlan *plan);
/* Empty heads, whose positions cltts_project_part() then fills, and may later overwrite. */
ClttsHeads cltts_heads_new (ClttsPlan *plan, const ClttsAttention *attention, guint positions);
/* Projects @x into @heads from position @first on, repeating each position @copies times. */
void cltts_project_part (ClttsPlan *plan, ClttsHeads heads, ClttsTensor *x, const ClttsLinear *qkv,
    const ClttsAttention *attention, guint first, guint copies);

/* Computes attention for the @count queries from position @first on. */
ClttsTensor *cltts_attention (
    ClttsPlan *plan, ClttsHeads heads, const ClttsAttention *attention, guint first, guint count);
