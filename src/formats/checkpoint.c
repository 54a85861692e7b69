

#include "src/error.h"
#include "src/formats/checkpoint-private.h"
#include "src/formats/file.h"

/* Tensors may share their data, but a small file must not stand for a huge model. */
#define MAX_SHARING 4

ClttsCheckpoint *
cltts_checkpoint_open (const gchar *path, GError **error)
{
  g_autoptr (GBytes) bytes = cltts_file_map (path, error);

  return bytes ? cltts_checkpoint_new (bytes, path, error) : NULL;
}

ClttsCheckpoint *
cltts_checkpoint_new (GBytes *bytes, const gchar *path, GError **error)
{
  g_autoptr (ClttsCheckpoint) self = g_new0 (ClttsCheckpoint, 1);
  gboolean zipped;

  self->path = g_strdup (path);
  self->arrays = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->bytes = g_bytes_ref (bytes);
  zipped = g_bytes_get_size (self->bytes) > 4 &&
      memcmp (g_bytes_get_data (self->bytes, NULL), "PK\3\4", 4) == 0;
  if (zipped ? cltts_torch_read (self, error) : cltts_safetensors_read (self, error))
    return g_steal_pointer (&self);
  cltts_fail (error, CLTTS_ERROR_FORMAT,
      "The file %s is truncated, damaged, or neither a safetensors nor a torch ZIP "
      "file. " CLTTS_FETCH_AGAIN,
      path);
  return NULL;
}

void
cltts_checkpoint_free (ClttsCheckpoint *self)
{
  g_clear_pointer (&self->header, json_node_unref);
  g_bytes_unref (self->bytes);
  g_hash_table_unref (self->arrays);
  g_free (self->path);
  g_free (self);
}

gboolean
cltts_checkpoint_add (ClttsCheckpoint *self, const gchar *name, const ClttsStoredTensor *tensor)
{
  guint64 item = tensor->type == CLTTS_F32 ? 4 : 2, available = tensor->bytes / item,
          last = tensor->offset, count = 1;
  ClttsArray array = { .size = { 1, 1, 1 }, .type = tensor->type };
  guint first = 0;

  while (tensor->rank - first > CLTTS_ARRAY_AXES && tensor->shape[first] == 1)
    first++;
  for (guint i = first; i < tensor->rank; i++) {
    guint64 reach;

    /* No model has a use for these. */
    if (tensor->shape[i] == 0 || tensor->rank - first > CLTTS_ARRAY_AXES)
      return TRUE;
    if (tensor->shape[i] > G_MAXINT32 || !g_uint64_checked_mul (&count, count, tensor->shape[i]) ||
        !g_uint64_checked_mul (&reach, tensor->shape[i] - 1, tensor->strides[i]) ||
        !g_uint64_checked_add (&last, last, reach))
      return FALSE;
    array.size[i - first] = tensor->shape[i];
    array.stride[i - first] = reach > 0 ? (gssize) (tensor->strides[i] * item) : 0;
  }
  if (last >= available || count > available)
    return FALSE;
  self->claimed += count * item;
  if (self->claimed / MAX_SHARING > g_bytes_get_size (self->bytes))
    return FALSE;

  array.data = tensor->data + tensor->offset * item;
  g_hash_table_insert (self->arrays, g_strdup (name), g_memdup2 (&array, sizeof (array)));
  return TRUE;
}

const gchar *
cltts_checkpoint_get_path (const ClttsCheckpoint *self)
{
  return self->path;
}

ClttsArray
cltts_checkpoint_get (const ClttsCheckpoint *self, const gchar *name)
{
  const ClttsArray *array = g_hash_table_lookup (self->arrays, name);

  return array ? *array : (ClttsArray){ 0 };
}

const gchar *
cltts_checkpoint_get_metadata (const ClttsCheckpoint *self, const gchar *key)
{
  return cltts_json_string (
      cltts_json_member (cltts_json_member (self->header, "__metadata__"), key), NULL);
}

void
cltts_checkpoint_drop_pages (ClttsCheckpoint *self)
{
  cltts_file_drop_pages (self->bytes);
}
