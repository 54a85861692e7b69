/* What the packing and the launching of matrix products share. */
#pragma once

#include "opencl/ops/transformer.h"
#include "opencl/plan/launch.h"

#define CLTTS_WARP 32

typedef enum {
  CLTTS_LINEAR_CPU,
  CLTTS_LINEAR_GPU,
  CLTTS_LINEAR_TENSOR,      /* NVIDIA's tensor cores */
  CLTTS_LINEAR_TENSOR_TWIN, /* the same fragments, on any device */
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

/* Only bfloat16 goes to a variant for tensor cores; the rest then takes the GPU's. */
const ClttsLinear *cltts_linear_new_variant (
    ClttsWeights *weights, const ClttsLinearSpec *spec, ClttsLinearVariant variant);

/* A row of a matrix is one lane of one of a panel's two vectors. */
typedef struct {
  gsize panel;
  gsize second;
  gsize lane;
} ClttsLinearColumn;

/* @column counts over all parts, and @row within its own. */
ClttsLinearColumn cltts_linear_place_column (
    const ClttsLinearSpec *spec, guint width, guint part, guint row, guint column);

/* Writes the words, their scales and the balance, at the offsets in the arguments of @self. */
void cltts_linear_pack_integers (
    const ClttsLinear *self, const ClttsLinearSpec *spec, guint width, gfloat *packed);

/* The best variant that the device has. Tensor cores must pass a self-test, once. */
ClttsLinearVariant cltts_linear_choose_variant (ClttsWeights *weights);

typedef struct {
  ClttsTensor *y, *x;
  ClttsTensor *extra; /* the residual, or with attention the keys and values */
  const ClttsBuffer *rope;
  ClttsAttentionArgs attention;
  guint first_panel, panels; /* a CPU may compute only these; zero means all */
} ClttsProduct;

void cltts_linear_launch (ClttsPlan *plan, const ClttsLinear *linear, const ClttsProduct *product);
