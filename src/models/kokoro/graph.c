#include "src/models/kokoro/graph.h"

#include "src/error.h"

/* The most positions that a convolution's taps may span. That is far above any real model, and low
 * enough that no position overflows. */
#define MAX_REACH 256

#define name_of cltts_reader_name

gboolean
cltts_kokoro_graph_open (
    ClttsReader *self, const gchar *path, ClttsWeights *weights, GError **error)
{
  if (!cltts_reader_open_onnx (self, path, weights, error))
    return FALSE;
  if (cltts_onnx_is_quantised (self->onnx))
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The file %s is a quantised Kokoro, and only the 32-bit onnx/model.onnx can be read. "
        "Download that with `cltts pull kokoro`.",
        path);
  return TRUE;
}

/* Input 1 of @node (nullable), which is the weight of the layer @prefix. */
static ClttsArray
get_weight (ClttsReader *self, const ClttsOnnxNode *node, const gchar *prefix, guint size0,
    guint size1, guint size2)
{
  ClttsArray weight = cltts_onnx_get_array (self->onnx, node ? node->inputs[1] : "");

  return cltts_reader_check (
      self, weight, name_of (self, "%s.weight", prefix), size0, size1, size2);
}

static const ClttsOnnxNode *
find_add (const ClttsReader *self, const gchar *value)
{
  const ClttsOnnxNode *add = cltts_onnx_find_consumer (self->onnx, "Add", 0, value);

  return add ? add : cltts_onnx_find_consumer (self->onnx, "Add", 1, value);
}

/* Returns: (nullable): the @op node whose result is added to @value */
static const ClttsOnnxNode *
find_other_term (const ClttsReader *self, const gchar *value, const gchar *op)
{
  const ClttsOnnxNode *add = find_add (self, value), *node;

  if (!add)
    return NULL;
  node = cltts_onnx_find_producer (
      self->onnx, add->inputs[g_str_equal (add->inputs[0], value) ? 1 : 0]);
  return node && g_str_equal (node->op, op) ? node : NULL;
}

const ClttsOnnxNode *
cltts_kokoro_graph_find_bias_node (ClttsReader *self, const gchar *prefix)
{
  return find_add (self, name_of (self, "%s.bias", prefix));
}

ClttsConvSpec
cltts_kokoro_graph_find_linear (ClttsReader *self, const gchar *prefix, guint outputs, guint inputs)
{
  const ClttsOnnxNode *product =
      find_other_term (self, name_of (self, "%s.bias", prefix), "MatMul");
  ClttsArray weight = get_weight (self, product, prefix, inputs, outputs, 1);

  return (ClttsConvSpec){
    .weight = cltts_array_swap (weight, 0, 1),
    .bias = cltts_reader_get (self, prefix, "bias", weight.size[1], 1, 1),
  };
}

/* Whether @node makes exactly `stride` positions of each, or one of each `stride`. */
static gboolean
has_whole_rate (const ClttsOnnxNode *node, ClttsConvKind kind, guint64 taps)
{
  guint64 reach = (taps - 1) * MIN (node->dilation, MAX_REACH + 1);

  if (node->dilation == 0 || node->stride == 0 || node->stride > taps || reach > MAX_REACH ||
      node->padding > reach)
    return FALSE;
  if (kind == CLTTS_CONV_PLAIN)
    return node->stride == 1 && 2 * node->padding == reach;
  /* An odd excess of taps leaves one more at the end, or drops it. */
  return reach == taps - 1 && node->padding == (taps - node->stride + 1) / 2;
}

ClttsConvSpec
cltts_kokoro_graph_find_conv (
    ClttsReader *self, const gchar *prefix, ClttsConvKind kind, guint outputs, guint inputs)
{
  gboolean is_transposed = kind == CLTTS_CONV_TRANSPOSED;
  const gchar *op =
      is_transposed || kind == CLTTS_CONV_DEPTHWISE_TRANSPOSED ? "ConvTranspose" : "Conv";
  const ClttsOnnxNode *node =
      cltts_onnx_find_consumer (self->onnx, op, 2, name_of (self, "%s.bias", prefix));
  ClttsConvSpec spec = { .kind = kind };

  spec.weight = get_weight (self, node, prefix, is_transposed ? inputs : outputs,
      is_transposed ? outputs : inputs, CLTTS_ANY);
  spec.bias = cltts_reader_get (self, prefix, "bias", spec.weight.size[is_transposed], 1, 1);
  if (!node || !spec.weight.data ||
      !cltts_reader_require (self, has_whole_rate (node, kind, spec.weight.size[2]), prefix,
          "has a stride or padding that does not keep the sequence's length"))
    return (ClttsConvSpec){ 0 };
  spec.dilation = spec.weight.size[2] > 1 ? node->dilation : 1;
  spec.stride = node->stride;
  spec.padding = node->padding;
  return spec;
}

ClttsConvSpec
cltts_kokoro_graph_find_shortcut (
    ClttsReader *self, const gchar *prefix, guint outputs, guint inputs)
{
  const ClttsOnnxNode *conv =
      cltts_onnx_find_consumer (self->onnx, "Conv", 2, name_of (self, "%s.bias", prefix));
  const ClttsOnnxNode *shortcut = conv ? find_other_term (self, conv->output, "Conv") : NULL;

  return (ClttsConvSpec){ .weight = get_weight (self, shortcut,
                              name_of (self, "the shortcut of %s", prefix), outputs, inputs, 1) };
}
