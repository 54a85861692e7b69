#include "src/models/kokoro/graph.h"

#include "src/error.h"
#include "src/formats/file.h"

/* The most positions that a convolution's taps may span. That is far above any real model, and low
 * enough that no position overflows. */
#define MAX_REACH 256

#define name_of(self, ...) cltts_reader_name (&(self)->reader, __VA_ARGS__)
#define require(self, ...) cltts_reader_require (&(self)->reader, __VA_ARGS__)

static gboolean
is_quantised (const ClttsOnnx *onnx)
{
  static const gchar *const ops[] = { "ConvInteger", "MatMulInteger", "MatMulNBits", "MatMulBnb4",
    "DequantizeLinear", "DynamicQuantizeLSTM" };

  for (guint i = 0; i < G_N_ELEMENTS (ops); i++) {
    if (cltts_onnx_find_node (onnx, ops[i], 0))
      return TRUE;
  }
  return FALSE;
}

gboolean
cltts_kokoro_graph_open (
    ClttsKokoroGraph *self, const gchar *path, ClttsWeights *weights, GError **error)
{
  *self = (ClttsKokoroGraph){ .reader = CLTTS_READER_INIT (weights, path) };
  self->file = cltts_file_open (path, error);
  self->onnx = self->file ? cltts_onnx_new (self->file, error) : NULL;
  if (!self->onnx)
    return FALSE;
  if (is_quantised (self->onnx))
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The file %s is a quantised Kokoro, and only the 32-bit onnx/model.onnx can be read. "
        "Download that with `cltts pull kokoro`.",
        path);
  return TRUE;
}

void
cltts_kokoro_graph_clear (ClttsKokoroGraph *self)
{
  cltts_reader_clear (&self->reader);
  g_clear_pointer (&self->onnx, cltts_onnx_free);
  g_clear_pointer (&self->file, cltts_file_unref);
}

gboolean
cltts_kokoro_graph_has (ClttsKokoroGraph *self, const gchar *prefix, const gchar *suffix)
{
  return cltts_onnx_get_array (self->onnx, name_of (self, "%s.%s", prefix, suffix)).data != NULL;
}

ClttsArray
cltts_kokoro_graph_get (ClttsKokoroGraph *self, const gchar *prefix, const gchar *suffix,
    guint size0, guint size1, guint size2)
{
  const gchar *name = name_of (self, "%s.%s", prefix, suffix);

  return cltts_reader_check (
      &self->reader, cltts_onnx_get_array (self->onnx, name), name, size0, size1, size2);
}

/* Input 1 of @node (nullable), which is the weight of the layer @prefix. */
static ClttsArray
get_weight (ClttsKokoroGraph *self, const ClttsOnnxNode *node, const gchar *prefix, guint size0,
    guint size1, guint size2)
{
  ClttsArray weight = cltts_onnx_get_array (self->onnx, node ? node->inputs[1] : "");

  return cltts_reader_check (
      &self->reader, weight, name_of (self, "%s.weight", prefix), size0, size1, size2);
}

static const ClttsOnnxNode *
find_add (const ClttsKokoroGraph *self, const gchar *value)
{
  const ClttsOnnxNode *add = cltts_onnx_find_consumer (self->onnx, "Add", 0, value);

  return add ? add : cltts_onnx_find_consumer (self->onnx, "Add", 1, value);
}

/* Returns: (nullable): the @op node whose result is added to @value */
static const ClttsOnnxNode *
find_other_term (const ClttsKokoroGraph *self, const gchar *value, const gchar *op)
{
  const ClttsOnnxNode *add = find_add (self, value), *node;

  if (!add)
    return NULL;
  node = cltts_onnx_find_producer (
      self->onnx, add->inputs[g_str_equal (add->inputs[0], value) ? 1 : 0]);
  return node && g_str_equal (node->op, op) ? node : NULL;
}

const ClttsOnnxNode *
cltts_kokoro_graph_find_bias_node (ClttsKokoroGraph *self, const gchar *prefix)
{
  return find_add (self, name_of (self, "%s.bias", prefix));
}

ClttsConvSpec
cltts_kokoro_graph_find_linear (
    ClttsKokoroGraph *self, const gchar *prefix, guint outputs, guint inputs)
{
  const ClttsOnnxNode *product =
      find_other_term (self, name_of (self, "%s.bias", prefix), "MatMul");
  ClttsArray weight = get_weight (self, product, prefix, inputs, outputs, 1);

  return (ClttsConvSpec){
    .weight = cltts_array_swap (weight, 0, 1),
    .bias = cltts_kokoro_graph_get (self, prefix, "bias", weight.size[1], 1, 1),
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
    ClttsKokoroGraph *self, const gchar *prefix, ClttsConvKind kind, guint outputs, guint inputs)
{
  gboolean is_transposed = kind == CLTTS_CONV_TRANSPOSED;
  const gchar *op =
      is_transposed || kind == CLTTS_CONV_DEPTHWISE_TRANSPOSED ? "ConvTranspose" : "Conv";
  const ClttsOnnxNode *node =
      cltts_onnx_find_consumer (self->onnx, op, 2, name_of (self, "%s.bias", prefix));
  ClttsConvSpec spec = { .kind = kind };

  spec.weight = get_weight (self, node, prefix, is_transposed ? inputs : outputs,
      is_transposed ? outputs : inputs, CLTTS_ANY);
  spec.bias = cltts_kokoro_graph_get (self, prefix, "bias", spec.weight.size[is_transposed], 1, 1);
  if (!node || !spec.weight.data ||
      !require (self, has_whole_rate (node, kind, spec.weight.size[2]), prefix,
          "has a stride or padding that does not keep the sequence's length"))
    return (ClttsConvSpec){ 0 };
  spec.dilation = spec.weight.size[2] > 1 ? node->dilation : 1;
  spec.stride = node->stride;
  spec.padding = node->padding;
  return spec;
}

ClttsConvSpec
cltts_kokoro_graph_find_shortcut (
    ClttsKokoroGraph *self, const gchar *prefix, guint outputs, guint inputs)
{
  const ClttsOnnxNode *conv =
      cltts_onnx_find_consumer (self->onnx, "Conv", 2, name_of (self, "%s.bias", prefix));
  const ClttsOnnxNode *shortcut = conv ? find_other_term (self, conv->output, "Conv") : NULL;

  return (ClttsConvSpec){ .weight = get_weight (self, shortcut,
                              name_of (self, "the shortcut of %s", prefix), outputs, inputs, 1) };
}

const ClttsConv *
cltts_kokoro_graph_make_conv (ClttsKokoroGraph *self, ClttsConvSpec spec)
{
  /* Layers may share a tensor, so a small crafted file could otherwise fill the memory. */
  self->n_weights += cltts_array_count (&spec.weight);
  require (self, self->n_weights <= cltts_file_get_size (self->file), "its layers",
      "repeat too many weights");
  spec.fast = TRUE;
  return cltts_reader_make_conv (&self->reader, self->file, &spec);
}
