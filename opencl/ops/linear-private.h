/* The internals of a matrix product, shared by the code that packs its weights and launches it. */
#pragma once

#include "opencl/ops/transformer.h"
#include "opencl/plan/launch.h"

#define CLTTS_WARP 32

typedef enum {
  CLTTS_LINEAR_CPU,
  CLTTS_LINEAR_GPU,
  CLTTS_LINEAR_TENSOR,      /* NVIDIA's tensor cores */
  CLTTS_LINEAR_TENSOR_TWIN, /* a portable emulation of the tensor cores, for tests */
} ClttsLinearVariant;

struct _ClttsLinear {
  ClttsLinearVariant variant;
  guint inputs;
  guint outputs;
  guint bits;
  guint dot; /* CLTTS_DOT_NONE unless the weights are 16-bit integers */
  /* The items or warps that share a sum. It depends on the matrix and the device alone. */
  guint split;
  ClttsLinearArgs args;
  ClttsBuffer *weights;
};

/* Tensor cores take only bfloat16; other weights then get CLTTS_LINEAR_GPU instead of @variant. */
const ClttsLinear *cltts_linear_new_variant (
    ClttsWeights *weights, const ClttsLinearSpec *spec, ClttsLinearVariant variant);

/* Where an output (a row of the weight matrix) lies: in one lane of a panel's two vectors. */
typedef struct {
  gsize panel;
  gsize second;
  gsize lane;
} ClttsLinearColumn;

/* @row counts the outputs within @part, and @column counts them over all parts. */
static inline ClttsLinearColumn
cltts_linear_place_column (
    const ClttsLinearSpec *spec, guint width, guint part, guint row, guint column)
{
  guint middle = spec->head_size / 2;

  if (spec->activation == CLTTS_ACT_SWIGLU)
    return (ClttsLinearColumn){ .panel = row / width, .second = part, .lane = row % width };
  if (spec->activation == CLTTS_ACT_ROTATE)
    return (ClttsLinearColumn){ .panel = column / spec->head_size * CLTTS_DIV_UP (middle, width) +
          column % middle / width,
      .second = column / middle % 2,
      .lane = column % middle % width };
  return (ClttsLinearColumn){
    .panel = column / (2 * width), .second = column / width % 2, .lane = column % width
  };
}

/* Packs the integer weights, their scales and the balance, at the offsets in self->args. */
void cltts_linear_pack_integers (
    const ClttsLinear *self, const ClttsLinearSpec *spec, guint width, gfloat *packed);

typedef struct {
  ClttsTensor *y, *x;
  ClttsTensor *extra; /* the residual, or with attention the keys and values */
  const ClttsBuffer *rope;
  ClttsAttentionArgs attention;
  guint first_panel, panels; /* a CPU may compute only these; zero means all */
} ClttsProduct;

void cltts_linear_launch (ClttsPlan *plan, const ClttsLinear *linear, const ClttsProduct *product);
