/* Finds the layers of a PyTorch model in its ONNX export, and checks their shapes.
 *
 * Biases keep their PyTorch names. The exporter has folded or transposed most weights, and
 * numbered them, so those are found from their biases by the graph's edges. The first error is kept
 * in the reader, and later calls return empty arrays and specs, so a caller checks only at the end.
 */
#pragma once

#include "opencl/ops/conv.h"
#include "src/formats/onnx.h"
#include "src/formats/reader.h"

typedef struct {
  ClttsReader reader;
  ClttsFile *file;
  ClttsOnnx *onnx;
  gsize n_weights; /* of its convolutions so far */
} ClttsKokoroGraph;

/* Refuses a file that is no graph, or a quantised one.
 * @weights: (nullable): NULL for a caller that only looks at the graph, and checks no shapes */
gboolean cltts_kokoro_graph_open (
    ClttsKokoroGraph *self, const gchar *path, ClttsWeights *weights, GError **error);
void cltts_kokoro_graph_clear (ClttsKokoroGraph *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsKokoroGraph, cltts_kokoro_graph_clear)

/* A layer is named by the @prefix of its parameters' names. Sizes may be CLTTS_ANY. */

gboolean cltts_kokoro_graph_has (ClttsKokoroGraph *self, const gchar *prefix, const gchar *suffix);
ClttsArray cltts_kokoro_graph_get (ClttsKokoroGraph *self, const gchar *prefix, const gchar *suffix,
    guint size0, guint size1, guint size2);

/* The node that gives the linear layer @prefix its bias. Returns: (nullable) */
const ClttsOnnxNode *cltts_kokoro_graph_find_bias_node (
    ClttsKokoroGraph *self, const gchar *prefix);
ClttsConvSpec cltts_kokoro_graph_find_linear (
    ClttsKokoroGraph *self, const gchar *prefix, guint outputs, guint inputs);
/* A plain convolution must be centred, and any other must change the rate by its stride. */
ClttsConvSpec cltts_kokoro_graph_find_conv (
    ClttsKokoroGraph *self, const gchar *prefix, ClttsConvKind kind, guint outputs, guint inputs);
/* The convolution of one tap and no bias that is added to the convolution @prefix. */
ClttsConvSpec cltts_kokoro_graph_find_shortcut (
    ClttsKokoroGraph *self, const gchar *prefix, guint outputs, guint inputs);

/* Packs and uploads @spec. Returns: (transfer none) (nullable) */
const ClttsConv *cltts_kokoro_graph_make_conv (ClttsKokoroGraph *self, ClttsConvSpec spec);
