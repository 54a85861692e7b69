/* Ops on tensors with a fixed number of positions in each row. */
#pragma once

#include "opencl/ops/ops.h"

typedef struct _ClttsLinear ClttsLinear;

#define CLTTS_LINEAR_PARTS 3

typedef enum {
  CLTTS_PRECISION_AUTO, /* bfloat16 stays so */
  CLTTS_PRECISION_F32,
  CLTTS_PRECISION_Q8, /* 8 bits, with a scale for each 32 inputs of an output */
} ClttsPrecision;

/* y = residual + scale activation (W norm (x) + bias). Zero means none. */
typedef struct {
  /* [out, in] each, one after the other: for SwiGLU the gate and the value, and
   * for a rotation queries, keys and values. */
  ClttsArray parts[CLTTS_LINEAR_PARTS];
  ClttsArray bias;
  ClttsActivation activation;
  gfloat levels; /* of CLTTS_ACT_QUANTIZE */
  gfloat scale;
  ClttsPrecision precision;
  guint head_size; /* of CLTTS_ACT_ROTATE */
  ClttsArray norm; /* the weights of an RMS norm */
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

/* row.value[@setting] ? @chosen + @addend : @other; NULL is zero for the last two. */
ClttsTensor *cltts_select (
    ClttsPlan *plan, guint setting, ClttsTensor *chosen, ClttsTensor *addend, ClttsTensor *other);

/* The positions of all parts, in @sequences interleaved copies. In all copies
 * but the first, @guided leading positions are zero. Then @addend is added at
 * position 0. Any tensor but the last part may be NULL. */
typedef struct {
  ClttsTensor *parts[5];
  ClttsTensor *addend;
  gint sequences;
  gint guided;
} ClttsJoin;

ClttsTensor *cltts_join (ClttsPlan *plan, const ClttsJoin *join);

/* x - dt v, where v is guided by row.value[@setting] if @velocities has an
 * unconditional sequence after the conditional one. */
ClttsTensor *cltts_guided_step (
    ClttsPlan *plan, ClttsTensor *x, ClttsTensor *velocities, ClttsTensor *dt, guint setting);
