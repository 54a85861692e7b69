/* Reads the weights and the edges of an ONNX graph. It runs nothing.
 *
 * Weights are views into the file, which a protobuf library would copy.
 * All that is returned belongs to the ClttsOnnx. */
#pragma once

#include "src/formats/file.h"

typedef struct _ClttsOnnx ClttsOnnx;

#define CLTTS_ONNX_INPUTS 4

typedef struct {
  const gchar *op;
  const gchar *inputs[CLTTS_ONNX_INPUTS]; /* the first few; "" for none */
  const gchar *output;                    /* the first */
  /* A convolution's attributes, on its first axis. */
  guint64 stride;
  guint64 dilation;
  guint64 padding;
} ClttsOnnxNode;

ClttsOnnx *cltts_onnx_new (ClttsFile *file, GError **error);
void cltts_onnx_free (ClttsOnnx *self);

/* Whether the graph uses quantised ops, whose integer weights this reader does not support. */
gboolean cltts_onnx_is_quantised (const ClttsOnnx *self);

/* Reads the initializer or constant that @value names, directly or through Identity and Cast nodes.
 * The result's data is NULL unless that is a tensor of f32 or f16 with up to three axes. */
ClttsArray cltts_onnx_get_array (const ClttsOnnx *self, const gchar *value);

/* Returns: the single int64 in the initializer or constant @value, or else @fallback */
gint64 cltts_onnx_get_integer (const ClttsOnnx *self, const gchar *value, gint64 fallback);

/* Returns: (nullable): node number @index, from 0, among the nodes of type @op */
const ClttsOnnxNode *cltts_onnx_find_node (const ClttsOnnx *self, const gchar *op, guint index);
/* The node that makes @value. Returns: (nullable) */
const ClttsOnnxNode *cltts_onnx_find_producer (const ClttsOnnx *self, const gchar *value);
/* The first @op node that takes @value as its input @index, directly or through Cast nodes.
 * Returns: (nullable) */
const ClttsOnnxNode *cltts_onnx_find_consumer (
    const ClttsOnnx *self, const gchar *op, guint index, const gchar *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsOnnx, cltts_onnx_free)
