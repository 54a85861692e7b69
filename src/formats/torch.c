/* A torch file: a ZIP of one pickle, and of the storages that its tensors view. */
#include "src/error.h"
#include "src/formats/checkpoint-private.h"
#include "src/formats/pickle.h"
#include "src/formats/zip.h"

#define PICKLE "/data.pkl"

static gboolean
is_call (const ClttsPickleValue *value, const gchar *global)
{
  return value->kind == CLTTS_PICKLE_CALL && g_str_equal (value->string, global);
}

/* No global is ever called, but a file that names other code is not a plain checkpoint. */
static gboolean
check_globals (ClttsCheckpoint *self, const ClttsPickle *pickle, GError **error)
{
  static const gchar *const plain[] = { "collections OrderedDict", "collections Counter",
    "torch._utils _rebuild_tensor_v2", "torch._utils _rebuild_parameter", "_codecs encode",
    "__builtin__ set", "__builtin__ bytes", "__builtin__ complex", NULL };

  for (guint i = 0; i < pickle->values->len; i++) {
    const ClttsPickleValue *value = pickle->values->pdata[i];

    if (value->kind == CLTTS_PICKLE_GLOBAL && !g_strv_contains (plain, value->string) &&
        !g_str_has_prefix (value->string, "torch "))
      return cltts_fail (error, CLTTS_ERROR_FORMAT,
          "The file %s holds more than tensors and plain data: it names \"%s\". Use a safetensors "
          "file, or a plain state dict.",
          self->file->path, value->string);
  }
  return TRUE;
}

static const gchar *const types[] = { [CLTTS_F32] = "torch FloatStorage",
  [CLTTS_BF16] = "torch BFloat16Storage",
  [CLTTS_F16] = "torch HalfStorage" };

/* @call has (storage, offset, shape, strides), and a storage ("storage", type, key). */
static gboolean
add_tensor (ClttsCheckpoint *self, const gchar *name, const ClttsPickleValue *call,
    GHashTable *entries, const gchar *folder)
{
  const ClttsPickleValue *storage = cltts_pickle_item (call, 0),
                         *shape = cltts_pickle_item (call, 2),
                         *strides = cltts_pickle_item (call, 3);
  g_autofree gchar *entry =
      g_strconcat (folder, "/data/", cltts_pickle_item (storage, 2)->string, NULL);
  const ClttsCursor *data = g_hash_table_lookup (entries, entry);
  ClttsStoredTensor tensor = { .offset = cltts_pickle_item (call, 1)->number,
    .rank = cltts_pickle_length (shape) };

  if (!cltts_stored_tensor_set_type (&tensor, types, cltts_pickle_item (storage, 1)->string) ||
      tensor.rank > CLTTS_MAX_RANK)
    return TRUE;
  if (!data || cltts_pickle_length (strides) != tensor.rank)
    return FALSE;

  tensor.data = data->data;
  tensor.bytes = data->size;
  for (guint i = 0; i < tensor.rank; i++) {
    tensor.shape[i] = cltts_pickle_item (shape, i)->number;
    tensor.strides[i] = cltts_pickle_item (strides, i)->number;
  }
  return cltts_checkpoint_add (self, name, &tensor);
}

static const ClttsPickleValue *
find_state_dict (const ClttsPickleValue *root)
{
  for (guint i = 0; i < cltts_pickle_length (root); i += 2) {
    if (g_str_equal (cltts_pickle_item (root, i)->string, "state_dict"))
      return cltts_pickle_item (root, i + 1);
  }
  return root;
}

static gboolean
is_pickle (gpointer name, gpointer entry, gpointer found)
{
  *(gpointer *) found = name;
  return g_str_has_suffix (name, PICKLE);
}

gboolean
cltts_torch_read (ClttsCheckpoint *self, GError **error)
{
  g_autoptr (GHashTable) entries = cltts_zip_list (
      (ClttsCursor){ .data = self->file->data, .size = self->file->size, .file = self->file });
  const gchar *name = "";
  const ClttsCursor *data = entries ? g_hash_table_find (entries, is_pickle, &name) : NULL;
  g_autoptr (ClttsPickle) pickle = data
      ? cltts_pickle_new ((ClttsCursor){ .data = cltts_cursor_fetch (*data), .size = data->size })
      : NULL;
  g_autofree gchar *folder = NULL;
  const ClttsPickleValue *dict;

  if (!pickle || !check_globals (self, pickle, error))
    return FALSE;
  folder = g_strndup (name, strlen (name) - strlen (PICKLE));
  if (is_call (pickle->root, "torch._utils _rebuild_tensor_v2"))
    return add_tensor (self, "", pickle->root, entries, folder);
  dict = find_state_dict (pickle->root);

  for (guint i = 0; i < cltts_pickle_length (dict); i += 2) {
    const ClttsPickleValue *value = cltts_pickle_item (dict, i + 1);

    if (is_call (value, "torch._utils _rebuild_parameter"))
      value = cltts_pickle_item (value, 0);
    if (is_call (value, "torch._utils _rebuild_tensor_v2") &&
        !add_tensor (self, cltts_pickle_item (dict, i)->string, value, entries, folder))
      return FALSE;
  }
  return dict->kind == CLTTS_PICKLE_DICT;
}
