#include "src/formats/onnx.h"

#include "src/error.h"
#include "src/formats/cursor.h"

/* A Piper voice has under 7,000 nodes. */
#define MAX_ENTRIES 50000
#define MAX_NAME 1024
#define MAX_FIELD_HEADER 20
#define MAX_COPIES 16

/* Field numbers, from onnx.proto. */
enum { MODEL_GRAPH = 7 };
enum { GRAPH_NODE = 1, GRAPH_INITIALIZER = 5 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_OP = 4, NODE_ATTRIBUTE = 5 };
enum { ATTRIBUTE_NAME = 1, ATTRIBUTE_TENSOR = 5, ATTRIBUTE_INTS = 8 };
enum {
  TENSOR_DIMS = 1,
  TENSOR_TYPE = 2,
  TENSOR_FLOATS = 4,
  TENSOR_INT64S = 7,
  TENSOR_NAME = 8,
  TENSOR_RAW = 9
};
enum { TYPE_FLOAT = 1, TYPE_INT64 = 7, TYPE_FLOAT16 = 10 };
enum { WIRE_VARINT = 0, WIRE_64 = 1, WIRE_BYTES = 2, WIRE_32 = 5 };

struct _ClttsOnnx {
  ClttsFile *file;
  GStringChunk *names;
  GArray *nodes;
  GHashTable *arrays;   /* name to ClttsArray */
  GHashTable *integers; /* name to gint64 */
  guint n_entries;
  gboolean damaged;
};

typedef struct {
  guint64 number;
  guint wire;
  guint64 value;
  ClttsCursor bytes;
} Field;

static gboolean
read_varint (ClttsCursor *span, guint64 *value)
{
  *value = 0;
  for (guint shift = 0; shift < 64 && span->size > 0; shift += 7) {
    guint8 byte = *cltts_cursor_take (span, 1).data;

    *value |= (guint64) (byte & 0x7F) << shift;
    if (byte < 0x80)
      return TRUE;
  }
  return FALSE;
}

static gboolean
read_field (ClttsCursor *span, Field *field)
{
  guint64 tag, size = 0;

  if (!read_varint (span, &tag))
    return FALSE;
  *field = (Field){ .number = tag >> 3, .wire = tag & 7 };
  if (field->wire == WIRE_VARINT)
    return read_varint (span, &field->value);
  if (field->wire == WIRE_64 || field->wire == WIRE_32)
    size = field->wire == WIRE_64 ? 8 : 4;
  else if (field->wire != WIRE_BYTES || !read_varint (span, &size))
    return FALSE;
  field->bytes = cltts_cursor_take (span, size);
  return !span->failed;
}

static gboolean
next_field (ClttsOnnx *self, ClttsCursor *span, Field *field)
{
  if (span->size == 0 || self->damaged)
    return FALSE;
  /* A field that is longer than a name is a tensor's data, or is fetched part by part. */
  cltts_file_fetch (self->file, span->data, MIN (span->size, MAX_FIELD_HEADER + MAX_NAME));
  self->damaged = !read_field (span, field);
  return !self->damaged;
}

/* Repeated integers come one to a field, or packed into one. */
static gboolean
next_int (Field *field, guint64 *value)
{
  if (field->wire != WIRE_VARINT)
    return read_varint (&field->bytes, value);
  *value = field->value;
  field->wire = WIRE_BYTES;
  return TRUE;
}

static const gchar *
keep_name (ClttsOnnx *self, const Field *field)
{
  if (field->bytes.size == 0 || field->bytes.size > MAX_NAME)
    return "";
  return g_string_chunk_insert_len (
      self->names, (const gchar *) field->bytes.data, (gssize) field->bytes.size);
}

static gboolean
is_name (ClttsCursor span, const gchar *name)
{
  return span.size == strlen (name) && memcmp (span.data, name, span.size) == 0;
}

/* @tensor: (out): is set if the attribute holds one */
static void
read_attribute (ClttsOnnx *self, ClttsCursor span, ClttsOnnxNode *node, ClttsCursor *tensor)
{
  gboolean found = FALSE;
  guint64 first = 0;
  ClttsCursor name = { 0 };
  Field field;

  while (next_field (self, &span, &field)) {
    if (field.number == ATTRIBUTE_NAME)
      name = field.bytes;
    else if (field.number == ATTRIBUTE_TENSOR)
      *tensor = field.bytes;
    else if (field.number == ATTRIBUTE_INTS && !found)
      found = next_int (&field, &first);
  }
  if (is_name (name, "strides"))
    node->stride = first;
  else if (is_name (name, "dilations"))
    node->dilation = first;
  else if (is_name (name, "pads"))
    node->padding = first;
}

static ClttsArray
view_halves (ClttsArray array)
{
  array.type = CLTTS_F16;
  for (guint axis = 0; axis < CLTTS_ARRAY_AXES; axis++)
    array.stride[axis] /= 2;
  return array;
}

/* @name: "" for an initializer, which has a name of its own */
static void
read_tensor (ClttsOnnx *self, ClttsCursor span, const gchar *name)
{
  guint64 size[CLTTS_ARRAY_AXES] = { 1, 1, 1 }, bytes = sizeof (gfloat), type = 0, dim;
  guint64 integer = 0;
  ClttsCursor data = { 0 };
  guint rank = 0;
  ClttsArray array;
  Field field;

  while (next_field (self, &span, &field)) {
    while (field.number == TENSOR_DIMS && next_int (&field, &dim)) {
      if (rank == CLTTS_ARRAY_AXES || dim == 0 || dim > G_MAXINT32 ||
          !g_uint64_checked_mul (&bytes, bytes, dim))
        return;
      size[rank++] = dim;
    }
    if (field.number == TENSOR_TYPE)
      type = field.value;
    else if (field.number == TENSOR_NAME && !*name)
      name = keep_name (self, &field);
    else if (field.number == TENSOR_RAW || field.number == TENSOR_FLOATS)
      data = field.bytes;
    else if (field.number == TENSOR_INT64S)
      next_int (&field, &integer);
  }
  if (type == TYPE_INT64 && size[0] * size[1] * size[2] == 1) {
    if (data.size == sizeof (integer))
      memcpy (&integer, data.data, sizeof (integer));
    g_hash_table_insert (self->integers, (gpointer) name, g_memdup2 (&integer, sizeof (integer)));
  }
  array = cltts_array (data.data, size[0], size[1], size[2]);
  if (type == TYPE_FLOAT16 && data.size == bytes / 2)
    array = view_halves (array);
  else if (type != TYPE_FLOAT || data.size != bytes)
    return;
  g_hash_table_insert (self->arrays, (gpointer) name, g_memdup2 (&array, sizeof (array)));
}

static void
read_node (ClttsOnnx *self, ClttsCursor span)
{
  ClttsOnnxNode node = {
    .op = "", .inputs = { "", "", "", "" }, .output = "", .stride = 1, .dilation = 1
  };
  ClttsCursor tensor = { 0 };
  guint n_inputs = 0;
  Field field;

  while (next_field (self, &span, &field)) {
    if (field.number == NODE_INPUT && n_inputs < CLTTS_ONNX_INPUTS)
      node.inputs[n_inputs++] = keep_name (self, &field);
    else if (field.number == NODE_OUTPUT && !*node.output)
      node.output = keep_name (self, &field);
    else if (field.number == NODE_OP && !*node.op)
      node.op = keep_name (self, &field);
    else if (field.number == NODE_ATTRIBUTE)
      read_attribute (self, field.bytes, &node, &tensor);
  }
  if (g_str_equal (node.op, "Constant") && *node.output)
    read_tensor (self, tensor, node.output);
  g_array_append_val (self->nodes, node);
}

static void
read_graph (ClttsOnnx *self, ClttsCursor span)
{
  Field field;

  while (next_field (self, &span, &field)) {
    if (field.number == GRAPH_NODE)
      read_node (self, field.bytes);
    else if (field.number == GRAPH_INITIALIZER)
      read_tensor (self, field.bytes, "");
    if (++self->n_entries > MAX_ENTRIES)
      self->damaged = TRUE;
  }
}

ClttsOnnx *
cltts_onnx_new (ClttsFile *file, GError **error)
{
  g_autoptr (ClttsOnnx) self = g_new0 (ClttsOnnx, 1);
  ClttsCursor span = { .data = file->data, .size = file->size };
  Field field;

  self->file = cltts_file_ref (file);
  self->names = g_string_chunk_new (65536);
  self->nodes = g_array_new (FALSE, FALSE, sizeof (ClttsOnnxNode));
  self->arrays = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  self->integers = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  while (next_field (self, &span, &field)) {
    if (field.number == MODEL_GRAPH)
      read_graph (self, field.bytes);
  }
  cltts_file_drop_all (file);
  if (self->damaged || self->nodes->len == 0) {
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The file %s is truncated, damaged or not an ONNX model. " CLTTS_FETCH_AGAIN, file->path);
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
cltts_onnx_free (ClttsOnnx *self)
{
  g_hash_table_unref (self->arrays);
  g_hash_table_unref (self->integers);
  g_array_unref (self->nodes);
  g_string_chunk_free (self->names);
  cltts_file_unref (self->file);
  g_free (self);
}

/* Whether the node's result stands for the same numbers as its input. */
static gboolean
is_copy (const ClttsOnnxNode *node)
{
  return g_str_equal (node->op, "Identity") || g_str_equal (node->op, "Cast");
}

gboolean
cltts_onnx_is_quantised (const ClttsOnnx *self)
{
  static const gchar *const ops[] = { "ConvInteger", "MatMulInteger", "MatMulNBits", "MatMulBnb4",
    "DequantizeLinear", "DynamicQuantizeLSTM", "QLinearConv" };

  for (guint i = 0; i < G_N_ELEMENTS (ops); i++) {
    if (cltts_onnx_find_node (self, ops[i], 0))
      return TRUE;
  }
  return FALSE;
}

ClttsArray
cltts_onnx_get_array (const ClttsOnnx *self, const gchar *value)
{
  for (guint i = 0; i < MAX_COPIES; i++) {
    const ClttsArray *array = g_hash_table_lookup (self->arrays, value);
    const ClttsOnnxNode *node;

    if (array)
      return cltts_file_fetch_array (self->file, *array);
    node = cltts_onnx_find_producer (self, value);
    if (!node || !is_copy (node))
      break;
    value = node->inputs[0];
  }
  return (ClttsArray){ 0 };
}

gint64
cltts_onnx_get_integer (const ClttsOnnx *self, const gchar *value, gint64 fallback)
{
  const gint64 *integer = g_hash_table_lookup (self->integers, value);

  return integer ? *integer : fallback;
}

const ClttsOnnxNode *
cltts_onnx_find_node (const ClttsOnnx *self, const gchar *op, guint index)
{
  for (guint i = 0; i < self->nodes->len; i++) {
    const ClttsOnnxNode *node = &g_array_index (self->nodes, ClttsOnnxNode, i);

    if (g_str_equal (node->op, op) && index-- == 0)
      return node;
  }
  return NULL;
}

const ClttsOnnxNode *
cltts_onnx_find_producer (const ClttsOnnx *self, const gchar *value)
{
  for (guint i = 0; *value && i < self->nodes->len; i++) {
    const ClttsOnnxNode *node = &g_array_index (self->nodes, ClttsOnnxNode, i);

    if (g_str_equal (node->output, value))
      return node;
  }
  return NULL;
}

const ClttsOnnxNode *
cltts_onnx_find_consumer (const ClttsOnnx *self, const gchar *op, guint index, const gchar *value)
{
  for (guint copies = 0; *value && copies < MAX_COPIES; copies++) {
    const gchar *copy = "";

    for (guint i = 0; i < self->nodes->len; i++) {
      const ClttsOnnxNode *node = &g_array_index (self->nodes, ClttsOnnxNode, i);

      if (g_str_equal (node->inputs[index], value) && g_str_equal (node->op, op))
        return node;
      if (g_str_equal (node->inputs[0], value) && g_str_equal (node->op, "Cast"))
        copy = node->output;
    }
    value = copy;
  }
  return NULL;
}
