/* A safetensors file: the length of a JSON header, the header, then the data. */
#include "src/formats/checkpoint-private.h"
#include "src/formats/cursor.h"

static const gchar *const types[] = {
  [CLTTS_F32] = "F32", [CLTTS_BF16] = "BF16", [CLTTS_F16] = "F16"
};

static gboolean
add_entry (ClttsCheckpoint *self, const gchar *name, JsonNode *entry, ClttsCursor data)
{
  JsonNode *shape = cltts_json_member (entry, "shape"),
           *offsets = cltts_json_member (entry, "data_offsets");
  guint64 start = cltts_json_int (cltts_json_element (offsets, 0), -1),
          end = cltts_json_int (cltts_json_element (offsets, 1), -1);
  ClttsStoredTensor tensor = { .rank = cltts_json_length (shape) };
  guint64 stride = 1;

  if (start > end || end > data.size)
    return FALSE;
  if (!cltts_stored_tensor_set_type (
          &tensor, types, cltts_json_string (cltts_json_member (entry, "dtype"), "")) ||
      tensor.rank > CLTTS_MAX_RANK)
    return TRUE;

  tensor.data = data.data + start;
  tensor.bytes = end - start;
  for (guint i = tensor.rank; i-- > 0;) {
    tensor.shape[i] = cltts_json_int (cltts_json_element (shape, i), -1);
    tensor.strides[i] = stride;
    stride *= tensor.shape[i];
  }
  return cltts_checkpoint_add (self, name, &tensor);
}

gboolean
cltts_safetensors_read (ClttsCheckpoint *self, GError **error)
{
  ClttsCursor rest = { .data = self->file->data, .size = self->file->size, .file = self->file };
  ClttsCursor header = cltts_cursor_take (&rest, cltts_cursor_read (&rest, sizeof (guint64)));
  JsonObjectIter iter;
  const gchar *name;
  JsonNode *entry;

  if (header.size <= CLTTS_JSON_MAX_BYTES)
    self->header =
        cltts_json_parse ((const gchar *) cltts_cursor_fetch (header), header.size, NULL);
  if (!cltts_json_iterate (self->header, &iter))
    return FALSE;

  while (json_object_iter_next (&iter, &name, &entry)) {
    if (!g_str_equal (name, "__metadata__") && !add_entry (self, name, entry, rest))
      return FALSE;
  }
  return TRUE;
}
