/* Ops on tensors with a fixed number of positions in each row. */
#pragma once

#include "opencl/ops/ops.h"

typedef struct _ClttsLinear ClttsLinear;

#define CLTTS_LINEAR_PARTS 3

/* y = residual + scale activation (W x + bias). Zero means none. */
typedef struct {
  /* [out, in] each, one after the other; for SwiGLU, the gate and the value.
   * If all are bfloat16 they stay so, unless @widen is set. */
  ClttsArray parts[CLTTS_LINEAR_PARTS];
  ClttsArray bias;
  ClttsActivation activation;
  gfloat levels; /* of CLTTS_ACT_QUANTIZE */
  gfloat scale;
  gboolean widen;
} ClttsLinearSpec;

const ClttsLinear *cltts_linear_new (ClttsWeights *weights, const ClttsLinearSpec *spec);
/* Reads the weights once for the whole batch. @residual: (nullable) */
ClttsTensor *cltts_linear (
    ClttsPlan *plan, ClttsTensor *x, const ClttsLinear *linear, ClttsTensor *residual);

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

/* Rotates and stores the keys and values of @qkv, which has the queries first.
 * Returns: the cache, or a temporary */
ClttsTensor *cltts_rope_append (ClttsPlan *plan, ClttsTensor *qkv, const ClttsAttention *attention);
/* For @count queries from position @first of @qkv on. */
ClttsTensor *cltts_attention (ClttsPlan *plan, ClttsTensor *qkv, ClttsTensor *kv,
    const ClttsAttention *attention, guint first, guint count);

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
