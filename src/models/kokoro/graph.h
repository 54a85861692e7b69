/* Finds the layers of a PyTorch model in its ONNX export, and checks their shapes.
 *
 * Biases keep their PyTorch names. The exporter has folded or transposed most weights, and
 * numbered them, so those are found from their biases by the graph's edges. The first error is kept
 * in the reader, and later calls return empty arrays and specs, so a caller checks only at the end.
 */
#pragma once

#include "src/formats/reader.h"

/* Refuses a file that is no graph, or a quantised one.
 * @weights: (nullable): NULL for a caller that only looks at the graph, and checks no shapes */
gboolean cltts_kokoro_graph_open (
    ClttsReader *self, const gchar *path, ClttsWeights *weights, GError **error);

/* A layer is named by the @prefix of its parameters' names. Sizes may be CLTTS_ANY. */

/* The node that gives the linear layer @prefix its bias. Returns: (nullable) */
const ClttsOnnxNode *cltts_kokoro_graph_find_bias_node (ClttsReader *self, const gchar *prefix);
ClttsConvSpec cltts_kokoro_graph_find_linear (
    ClttsReader *self, const gchar *prefix, guint outputs, guint inputs);
/* A plain convolution must be centred, and any other must change the rate by its stride. */
ClttsConvSpec cltts_kokoro_graph_find_conv (
    ClttsReader *self, const gchar *prefix, ClttsConvKind kind, guint outputs, guint inputs);
/* The convolution of one tap and no bias that is added to the convolution @prefix. */
ClttsConvSpec cltts_kokoro_graph_find_shortcut (
    ClttsReader *self, const gchar *prefix, guint outputs, guint inputs);
