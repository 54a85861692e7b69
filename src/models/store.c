#include "src/models/store.h"

#include "src/error.h"
#include "src/models/piper/piper.h"
#include "src/models/voice-file.h"
#include "src/models/voxcpm/voxcpm.h"

#define MANIFEST "cltts-model.ini"
#define MANIFEST_GROUP "Model"
#define STORE_VERSION 1
/* The voices' repository has language/locale/name/quality/file. */
#define MAX_DEPTH 5

const gchar *const cltts_voxcpm_repositories[] = { "openbmb/VoxCPM-0.5B", "openbmb/VoxCPM1.5",
  "openbmb/VoxCPM2", NULL };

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

static gboolean
is_voxcpm_folder (const gchar *folder)
{
  g_autofree gchar *config = folder ? g_build_filename (folder, "config.json", NULL) : NULL;

  return config && g_file_test (config, G_FILE_TEST_EXISTS);
}

static gchar *
find_by_name (const gchar *name, GError **error)
{
  g_autofree gchar *store = cltts_store_get_folder ();
  g_autofree gchar *folder = g_build_filename (store, name, NULL);
  g_autofree gchar *snapshot = find_snapshot (name);
  g_autofree gchar *file = g_strconcat (name, ".onnx", NULL);
  g_autofree gchar *pulled = g_build_filename (folder, file, NULL);
  g_autofree gchar *loose = g_build_filename (store, file, NULL);
  g_autofree gchar *cached = find_cached_voice (name, file);
  const gchar *places[] = { pulled, loose, folder, cached, snapshot };

  if (!check_manifest (folder, error))
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (places); i++) {
    if (places[i] &&
        (g_file_test (places[i], G_FILE_TEST_IS_REGULAR) || is_voxcpm_folder (places[i])))
      return g_strdup (places[i]);
  }
  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "The model \"%s\" is not installed in %s. Download it with `cltts pull %s`.", name, store,
      name);
  return NULL;
}

const gchar *
cltts_store_expand_name (const gchar *name)
{
  const gchar *const *published = cltts_voxcpm_repositories;

  for (guint i = 0; published[i]; i++) {
    if (g_ascii_strcasecmp (name, published[i]) == 0 ||
        g_ascii_strcasecmp (name, strchr (published[i], '/') + 1) == 0)
      return published[i];
  }
  return name;
}

gboolean
cltts_store_is_repository (const gchar *name)
{
  return g_regex_match_simple (
      "^[A-Za-z0-9][\\w.-]*/[A-Za-z0-9][\\w.-]*$", name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static gchar *
find (const gchar *model, GError **error)
{
  if (g_file_test (model, G_FILE_TEST_IS_REGULAR))
    return g_str_has_suffix (model, ".onnx.json")
        ? g_strndup (model, strlen (model) - strlen (".json"))
        : g_strdup (model);
  if (is_voxcpm_folder (model) ||
      (strchr (model, G_DIR_SEPARATOR) && g_file_test (model, G_FILE_TEST_IS_DIR)))
    return g_strdup (model);
  if ((!strchr (model, G_DIR_SEPARATOR) || cltts_store_is_repository (model)) &&
      !g_str_has_suffix (model, ".onnx"))
    return find_by_name (cltts_store_expand_name (model), error);

  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "There is no model at %s. Set \"model\" to a Piper .onnx file, a VoxCPM folder, or the name "
      "of a model from `cltts pull NAME`.",
      model);
  return NULL;
}

gchar *
cltts_store_resolve (const gchar *model, const ClttsModelFamily **family, GError **error)
{
  gchar *path = find (model && *model ? model : CLTTS_DEFAULT_MODEL, error);

  *family =
      path && g_file_test (path, G_FILE_TEST_IS_DIR) ? &cltts_voxcpm_family : &cltts_piper_family;
  return path;
}

gboolean
cltts_store_is_model (const gchar *name)
{
  g_autofree gchar *path = find (name, NULL);

  if (path)
    return g_str_has_suffix (path, ".onnx") || is_voxcpm_folder (path);
  return cltts_store_expand_name (name) != name ||
      g_regex_match_simple ("\\.onnx$|^[a-z]{2,3}_[A-Z]{2}-.+-[a-z_]+$", name, G_REGEX_RAW, 0);
}

ClttsModel *
cltts_store_open (const gchar *model, GError **error)
{
  ClttsModelSpec spec = { 0 };
  g_autofree gchar *path = cltts_store_resolve (model, &spec.family, error);

  spec.path = path;
  return path ? spec.family->open (&spec, error) : NULL;
}

gchar *
cltts_store_get_voice_path (const gchar *name)
{
  g_autofree gchar *store = cltts_store_get_folder ();

  if (strchr (name, G_DIR_SEPARATOR) || g_str_has_suffix (name, CLTTS_VOICE_SUFFIX))
    return g_strdup (name);
  return g_strconcat (
      store, G_DIR_SEPARATOR_S "voices" G_DIR_SEPARATOR_S, name, CLTTS_VOICE_SUFFIX, NULL);
}

gchar *
cltts_store_find_voice (const gchar *name, GError **error)
{
  g_autofree gchar *path = cltts_store_get_voice_path (name);

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer (&path);
  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "There is no saved voice \"%s\" (%s). Save one with `cltts clone CLIP %s`.", name, path,
      name);
  return NULL;
}

/* Adds the files with @suffix below @root/@below, and the folders with a config.json. */
static void
gather (GHashTable *names, const gchar *root, const gchar *below, const gchar *suffix, guint depth)
{
  g_autofree gchar *folder = g_build_filename (root, below, NULL);
  g_autoptr (GDir) dir = depth > 0 ? g_dir_open (folder, 0, NULL) : NULL;
  const gchar *name;

  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree gchar *path = g_build_filename (below, name, NULL);

    if (*name == '.')
      continue;
    if (g_str_has_suffix (name, suffix))
      g_hash_table_add (names, g_strndup (name, strlen (name) - strlen (suffix)));
    else if (*below && g_str_equal (name, "config.json"))
      g_hash_table_add (names, g_strdup (below));
    else
      gather (names, root, path, suffix, depth - 1);
  }
}

static gint
compare_names (gconstpointer one, gconstpointer other)
{
  return strcmp (*(const gchar *const *) one, *(const gchar *const *) other);
}

/* Returns: (transfer full): the sorted @names that @look_up finds */
static GStrv
keep_found (GHashTable *names, gchar *(*look_up) (const gchar *name, GError **error))
{
  GPtrArray *found = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer name;

  g_hash_table_iter_init (&iter, names);
  while (g_hash_table_iter_next (&iter, &name, NULL)) {
    g_autofree gchar *path = look_up (name, NULL);

    if (path)
      g_ptr_array_add (found, g_strdup (name));
  }
  g_ptr_array_sort (found, compare_names);
  g_ptr_array_add (found, NULL);
  return (GStrv) g_ptr_array_free (found, FALSE);
}

GStrv
cltts_store_list_models (void)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree gchar *store = cltts_store_get_folder ();
  g_autofree gchar *snapshot = find_snapshot (CLTTS_PIPER_REPOSITORY);

  gather (names, store, "", ".onnx", 3);
  if (snapshot)
    gather (names, snapshot, "", ".onnx", MAX_DEPTH);
  for (guint i = 0; cltts_voxcpm_repositories[i]; i++)
    g_hash_table_add (names, g_strdup (cltts_voxcpm_repositories[i]));
  return keep_found (names, find_by_name);
}

GStrv
cltts_store_list_voices (void)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree gchar *store = cltts_store_get_folder ();

  gather (names, store, "voices", CLTTS_VOICE_SUFFIX, 1);
  return keep_found (names, cltts_store_find_voice);
}
