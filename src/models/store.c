#include "src/models/store.h"

#include "src/error.h"
#include "src/models/piper/piper.h"

#define MANIFEST "cltts-model.ini"
#define MANIFEST_GROUP "Model"
#define STORE_VERSION 1

static const gchar *
get_setting (const gchar *variable)
{
  const gchar *value = g_getenv (variable);

  return value && *value ? value : NULL;
}

gchar *
cltts_store_get_folder (void)
{
  const gchar *folder = get_setting ("CLTTS_MODELS");

  return folder ? g_strdup (folder)
                : g_build_filename (g_get_user_data_dir (), "cltts", "models", NULL);
}

gboolean
cltts_store_write_manifest (const gchar *folder, const gchar *source, GError **error)
{
  g_autoptr (GKeyFile) manifest = g_key_file_new ();
  g_autofree gchar *path = g_build_filename (folder, MANIFEST, NULL);

  g_key_file_set_integer (manifest, MANIFEST_GROUP, "Version", STORE_VERSION);
  g_key_file_set_string (manifest, MANIFEST_GROUP, "Source", source);
  return g_key_file_save_to_file (manifest, path, error);
}

/* A folder that a user filled by hand has no manifest, and needs none. */
static gboolean
check_manifest (const gchar *folder, GError **error)
{
  g_autoptr (GKeyFile) manifest = g_key_file_new ();
  g_autofree gchar *path = g_build_filename (folder, MANIFEST, NULL);

  if (g_key_file_load_from_file (manifest, path, G_KEY_FILE_NONE, NULL) &&
      g_key_file_get_integer (manifest, MANIFEST_GROUP, "Version", NULL) > STORE_VERSION)
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The model in %s was stored by a newer gst-cltts. Upgrade, or remove that folder and pull "
        "the model again.",
        folder);
  return TRUE;
}

/* The folder of a repository's main branch in the Hugging Face cache. */
static gchar *
find_snapshot (const gchar *repository)
{
  g_autofree gchar *home = get_setting ("HF_HOME")
      ? g_strdup (get_setting ("HF_HOME"))
      : g_build_filename (g_get_user_cache_dir (), "huggingface", NULL);
  g_autofree gchar *hub = get_setting ("HF_HUB_CACHE") ? g_strdup (get_setting ("HF_HUB_CACHE"))
                                                       : g_build_filename (home, "hub", NULL);
  g_autoptr (GString) name = g_string_new (repository);
  g_autofree gchar *branch = NULL;
  g_autofree gchar *commit = NULL;

  g_string_replace (name, "/", "--", 0);
  g_string_prepend (name, "models--");
  branch = g_build_filename (hub, name->str, "refs", "main", NULL);
  if (!g_file_get_contents (branch, &commit, NULL, NULL))
    return NULL;
  return g_build_filename (hub, name->str, "snapshots", g_strstrip (commit), NULL);
}

/* en_US-amy-low lies in en/en_US/amy/low. */
static gchar *
find_cached_voice (const gchar *name, const gchar *file)
{
  g_autofree gchar *snapshot = find_snapshot (CLTTS_PIPER_REPOSITORY);
  g_auto (GStrv) parts = g_strsplit (name, "-", -1);
  g_autofree gchar *language = NULL;

  if (!snapshot || g_strv_length (parts) != 3)
    return NULL;
  language = g_strndup (name, strcspn (name, "_-"));
  return g_build_filename (snapshot, language, parts[0], parts[1], parts[2], file, NULL);
}

static gchar *
find_by_name (const gchar *name, GError **error)
{
  g_autofree gchar *store = cltts_store_get_folder ();
  g_autofree gchar *folder = g_build_filename (store, name, NULL);
  g_autofree gchar *file = g_strconcat (name, ".onnx", NULL);
  g_autofree gchar *pulled = g_build_filename (folder, file, NULL);
  g_autofree gchar *loose = g_build_filename (store, file, NULL);
  g_autofree gchar *cached = find_cached_voice (name, file);
  const gchar *places[] = { pulled, loose, cached };

  if (!check_manifest (folder, error))
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (places); i++) {
    if (places[i] && g_file_test (places[i], G_FILE_TEST_IS_REGULAR))
      return g_strdup (places[i]);
  }
  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "The model \"%s\" is not installed in %s. Download it with `cltts pull %s`.", name, store,
      name);
  return NULL;
}

gchar *
cltts_store_resolve (const gchar *model, const ClttsModelFamily **family, GError **error)
{
  if (!model || !*model)
    model = CLTTS_DEFAULT_MODEL;

  *family = &cltts_piper_family;
  if (g_file_test (model, G_FILE_TEST_IS_REGULAR))
    return g_str_has_suffix (model, ".onnx.json")
        ? g_strndup (model, strlen (model) - strlen (".json"))
        : g_strdup (model);
  if (!strchr (model, G_DIR_SEPARATOR) && !g_str_has_suffix (model, ".onnx"))
    return find_by_name (model, error);

  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "There is no model file %s. Set \"model\" to a Piper .onnx file, or to the name of a voice "
      "from `cltts pull NAME`.",
      model);
  return NULL;
}
