/* Merges 1x1 convolutions on the host while a voice loads. On a CPU, the launch of such a
 * convolution costs about as much as its arithmetic, so a few large ones beat many small ones. */
#pragma once

#include "opencl/ops/conv.h"

/* y = weights x + bias, in host memory. */
typedef struct {
  guint outputs, inputs;
  gfloat *weights; /* [output][input]; NULL if memory was short */
  gfloat *bias;
} ClttsPiperMatrix;

/* Returns: a matrix of zeros. If memory runs out, @weights fails and the other calls do nothing. */
ClttsPiperMatrix cltts_piper_matrix_new (ClttsWeights *weights, guint outputs, guint inputs);
void cltts_piper_matrix_clear (ClttsPiperMatrix *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsPiperMatrix, cltts_piper_matrix_clear)

/* Sets the outputs from @first on to those of @conv. */
void cltts_piper_matrix_copy (ClttsPiperMatrix *self, guint first, const ClttsConvSpec *conv);
/* Multiplies the weights, but not the bias, by @factor. */
void cltts_piper_matrix_scale_weights (ClttsPiperMatrix *self, gfloat factor);
/* Subtracts outer.weight (inner (x)) from the outputs from @first on. @outer's bias is not used. */
void cltts_piper_matrix_subtract_product (
    ClttsPiperMatrix *self, guint first, const ClttsConvSpec *outer, const ClttsPiperMatrix *inner);

/* Returns: a view of @self */
ClttsConvSpec cltts_piper_matrix_get_spec (const ClttsPiperMatrix *self);
