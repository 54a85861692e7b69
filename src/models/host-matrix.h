/* Merges 1x1 convolutions on the host while a model loads. On a CPU, the launch of such a
 * convolution costs about as much as its arithmetic, so a few large ones beat many small ones. */
#pragma once

#include "src/formats/reader.h"

/* y = weights x + bias, in host memory. */
typedef struct {
  guint outputs, inputs;
  gfloat *weights; /* [output][input]; NULL if memory was short */
  gfloat *bias;
} ClttsHostMatrix;

/* Returns: a matrix of zeros. If memory runs out, @weights fails and the other calls do nothing. */
ClttsHostMatrix cltts_host_matrix_new (ClttsWeights *weights, guint outputs, guint inputs);
/* Returns: one layer for @parts, which have the same input. Their results follow each other. */
ClttsHostMatrix cltts_host_matrix_join (
    ClttsReader *reader, const ClttsConvSpec *parts, guint n_parts);
void cltts_host_matrix_clear (ClttsHostMatrix *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsHostMatrix, cltts_host_matrix_clear)

/* Sets the outputs from @first on to those of @conv. */
void cltts_host_matrix_copy (ClttsHostMatrix *self, guint first, const ClttsConvSpec *conv);
/* Multiplies the weights, but not the bias, by @factor. */
void cltts_host_matrix_scale_weights (ClttsHostMatrix *self, gfloat factor);
/* Subtracts outer.weight (inner (x)) from the outputs from @first on. @outer's bias is not used. */
void cltts_host_matrix_subtract_product (
    ClttsHostMatrix *self, guint first, const ClttsConvSpec *outer, const ClttsHostMatrix *inner);

/* Returns: a view of @self */
ClttsConvSpec cltts_host_matrix_get_spec (const ClttsHostMatrix *self);
