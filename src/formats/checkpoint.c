#include "src/error.h"
#include "src/formats/checkpoint-private.h"

ClttsCheckpoint *
cltts_checkpoint_open (const gchar *path, GError **error)
{
  g_autoptr (ClttsFile) file = cltts_file_open (path, error);

  return file ? cltts_checkpoint_new (file, error) : NULL;
}

ClttsCheckpoint *
cltts_checkpoint_new (ClttsFile *file, GError **error)
{
  g_autoptr (ClttsCheckpoint) self = g_new0 (ClttsCheckpoint, 1);
  gboolean zipped;

  self->arrays = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->file = cltts_file_ref (file);
  cltts_file_fetch (file, file->data, sizeof (guint64));
  zipped = file->size > 4 && memcmp (file->data, "PK\3\4", 4) == 0;
  if (zipped ? cltts_torch_read (self, error) : cltts_safetensors_read (self, error))
    return g_steal_pointer (&self);
  cltts_fail (error, CLTTS_ERROR_FORMAT,
      "The file %s is truncated, damaged, or neither a safetensors nor a torch ZIP "
      "file. " CLTTS_FETCH_AGAIN,
      file->path);
  return NULL;
}

void
cltts_checkpoint_free (ClttsCheckpoint *self)
{
  g_clear_pointer (&self->header, json_node_unref);
  cltts_file_unref (self->file);
  g_hash_table_unref (self->arrays);
  g_free (self);
}

ClttsArray
cltts_checkpoint_get (const ClttsCheckpoint *self, const gchar *name)
{
  const ClttsArray *array = g_hash_table_lookup (self->arrays, name);

  return array ? cltts_file_fetch_array (self->file, *array) : (ClttsArray){ 0 };
}

const gchar *
cltts_checkpoint_get_metadata (const ClttsCheckpoint *self, const gchar *key)
{
  return cltts_json_string (
      cltts_json_member (cltts_json_member (self->header, "__metadata__"), key), NULL);
}
