#include "src/voices/store.h"

#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/voices/suggest.h"

#define MANIFEST "cltts-model.ini"
#define MANIFEST_GROUP "Model"
#define STORE_VERSION 1
/* How deep a model's file may lie in the store, and in a collection's repository. */
#define STORE_DEPTH 3
#define COLLECTION_DEPTH 5

static const gchar *
get_setting (const gchar *variable)
{
  return cltts_setting_or (g_getenv (variable), NULL);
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

static gboolean
holds_model (const gchar *path)
{
  ClttsProbe sureness;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return FALSE;
  cltts_families_probe (path, &sureness);
  return sureness >= CLTTS_PROBE_LIKELY;
}

/* Appends the places where a model of @collection may be: in a folder of its own, loose in
 * the store, and in the Hugging Face cache. */
static void
add_collection_places (
    GPtrArray *places, const ClttsCollection *collection, const gchar *store, const gchar *name)
{
  g_autofree gchar *file = g_strconcat (name, collection->suffix, NULL);
  g_autofree gchar *snapshot = find_snapshot (collection->repository);
  g_autofree gchar *folder = collection->locate (name);

  g_ptr_array_add (places, g_build_filename (store, name, file, NULL));
  g_ptr_array_add (places, g_build_filename (store, file, NULL));
  if (snapshot && folder)
    g_ptr_array_add (places, g_build_filename (snapshot, folder, file, NULL));
}

static gchar *
suggest_model (const gchar *typed)
{
  g_auto (GStrv) installed = cltts_store_list_models ();
  g_autoptr (GPtrArray) names = cltts_families_list_known ();

  for (guint i = 0; installed[i]; i++)
    g_ptr_array_add (names, installed[i]);
  return cltts_suggest (typed, names);
}

static gchar *
find_by_name (const gchar *name, GError **error)
{
  const ClttsKnownModel *known = cltts_families_find_known (name, NULL);
  const gchar *repository = known ? known->repository : name;
  g_autofree gchar *store = cltts_store_get_folder ();
  g_autofree gchar *folder = g_build_filename (store, name, NULL);
  g_autoptr (GPtrArray) places = g_ptr_array_new_with_free_func (g_free);
  g_autofree gchar *suggestion = NULL;

  if (!check_manifest (folder, error))
    return NULL;
  for (guint i = 0; cltts_families[i]; i++) {
    if (cltts_families[i]->distribution->collection)
      add_collection_places (places, cltts_families[i]->distribution->collection, store, name);
  }
  g_ptr_array_add (places, g_strdup (folder));
  g_ptr_array_add (places, g_build_filename (store, repository, NULL));
  g_ptr_array_add (places, find_snapshot (repository));

  for (guint i = 0; i < places->len; i++) {
    const gchar *place = places->pdata[i];

    if (place && (g_file_test (place, G_FILE_TEST_IS_REGULAR) || holds_model (place)))
      return g_strdup (place);
  }
  /* A model that we know is not mistyped. */
  suggestion = error && !known ? suggest_model (name) : NULL;
  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "The model \"%s\" is not installed in %s. Download it with `cltts pull %s`.%s", name, store,
      name, suggestion ? suggestion : "");
  return NULL;
}

const gchar *
cltts_store_expand_name (const gchar *name)
{
  const ClttsKnownModel *known = cltts_families_find_known (name, NULL);

  return known ? known->name : name;
}

gboolean
cltts_store_is_repository (const gchar *name)
{
  return g_regex_match_simple (
      "^[A-Za-z0-9][\\w.-]*/[A-Za-z0-9][\\w.-]*$", name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static gboolean
has_model_suffix (const gchar *name)
{
  for (guint i = 0; cltts_families[i]; i++) {
    const ClttsCollection *collection = cltts_families[i]->distribution->collection;

    if (collection && g_str_has_suffix (name, collection->suffix))
      return TRUE;
  }
  return FALSE;
}

/* Returns: (transfer full): the one model file in @folder, such as a Piper voice; or else @folder,
 * of which some family then tells what it lacks */
static gchar *
find_in_folder (const gchar *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_autofree gchar *found = NULL;
  const gchar *name;

  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree gchar *path = g_build_filename (folder, name, NULL);

    if (!has_model_suffix (name) || !holds_model (path))
      continue;
    if (found)
      return g_strdup (folder);
    found = g_steal_pointer (&path);
  }
  return found ? g_steal_pointer (&found) : g_strdup (folder);
}

static gchar *
find (const gchar *model, GError **error)
{
  gboolean has_separator = strchr (model, G_DIR_SEPARATOR) != NULL;
  g_autofree gchar *kinds = NULL;

  if (g_file_test (model, G_FILE_TEST_IS_REGULAR) || holds_model (model))
    return g_strdup (model);
  if (has_separator && g_file_test (model, G_FILE_TEST_IS_DIR))
    return find_in_folder (model);
  if ((!has_separator || cltts_store_is_repository (model)) && !has_model_suffix (model))
    return find_by_name (cltts_store_expand_name (model), error);

  kinds = cltts_families_describe_paths ();
  cltts_fail_setting (error, CLTTS_ERROR_NOT_FOUND, "model",
      "There is no model at %s. Give %s, or the name of a model from `cltts pull NAME`.", model,
      kinds);
  return NULL;
}

gchar *
cltts_store_resolve (const gchar *model, const ClttsModelFamily **family, GError **error)
{
  gchar *path = find (cltts_setting_or (model, CLTTS_DEFAULT_MODEL), error);
  ClttsProbe sureness;

  /* Some family finds any file or folder possible, and then tells what it lacks. */
  *family = path ? cltts_families_probe (path, &sureness) : NULL;
  if (path && !*family) {
    cltts_fail (error, CLTTS_ERROR_NOT_FOUND, "The model %s has just gone. Put it back.", path);
    g_clear_pointer (&path, g_free);
  }
  return path;
}

gboolean
cltts_store_is_model (const gchar *name)
{
  g_autofree gchar *path = find (name, NULL);

  if (path)
    return has_model_suffix (path) || holds_model (path);
  if (cltts_families_find_known (name, NULL) || has_model_suffix (name))
    return TRUE;
  for (guint i = 0; cltts_families[i]; i++) {
    const ClttsCollection *collection = cltts_families[i]->distribution->collection;

    if (collection && g_regex_match_simple (collection->name_pattern, name, G_REGEX_RAW, 0))
      return TRUE;
  }
  return FALSE;
}

/* @path: (transfer full) */
static void
add_if_there (GPtrArray *paths, gchar *path)
{
  if (g_file_test (path, G_FILE_TEST_EXISTS))
    g_ptr_array_add (paths, g_steal_pointer (&path));
  g_free (path);
}

void
cltts_store_list_own_paths (const gchar *name, GPtrArray *paths)
{
  g_autofree gchar *store = cltts_store_get_folder ();
  g_autofree gchar *folder = g_build_filename (store, cltts_store_expand_name (name), NULL);
  g_autofree gchar *manifest = g_build_filename (folder, MANIFEST, NULL);
  g_autofree gchar *partial =
      g_build_filename (store, CLTTS_STORE_PARTIAL, cltts_store_expand_name (name), NULL);
  gboolean is_model = g_file_test (manifest, G_FILE_TEST_EXISTS) ||
      (g_file_test (folder, G_FILE_TEST_IS_DIR) && holds_model (folder));

  if (!*name || *name == '.' ||
      (strchr (name, G_DIR_SEPARATOR) && !cltts_store_is_repository (name)))
    return;
  for (guint i = 0; cltts_families[i]; i++) {
    const ClttsCollection *collection = cltts_families[i]->distribution->collection;
    g_autofree gchar *file = collection ? g_strconcat (name, collection->suffix, NULL) : NULL;
    g_autofree gchar *inside = g_build_filename (folder, file, NULL);
    g_autofree gchar *loose = g_build_filename (store, file, NULL);
    g_auto (GStrv) files = NULL;

    is_model |= file && g_file_test (inside, G_FILE_TEST_EXISTS);
    if (file && g_file_test (loose, G_FILE_TEST_IS_REGULAR))
      files = cltts_families[i]->list_files (
          &(ClttsModelSpec){ .family = cltts_families[i], .path = loose });
    for (guint j = 0; files && files[j]; j++)
      add_if_there (paths, g_strdup (files[j]));
  }
  if (is_model)
    g_ptr_array_add (paths, g_steal_pointer (&folder));
  add_if_there (paths, g_steal_pointer (&partial));
}

ClttsModel *
cltts_store_open (const gchar *model, GError **error)
{
  ClttsModelSpec spec = { 0 };
  g_autofree gchar *path = cltts_store_resolve (model, &spec.family, error);

  spec.path = path;
  return path ? cltts_model_open (&spec, error) : NULL;
}

/* Adds the files with @suffix below @root/@below, and the folders that hold a model. */
static void
gather (GHashTable *names, const gchar *root, const gchar *below, const gchar *suffix, guint depth)
{
  g_autofree gchar *folder = g_build_filename (root, below, NULL);
  g_autoptr (GDir) dir = depth > 0 ? g_dir_open (folder, 0, NULL) : NULL;
  const gchar *name;

  if (dir && *below && holds_model (folder))
    g_hash_table_add (names, g_strdup (cltts_store_expand_name (below)));
  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree gchar *path = g_build_filename (below, name, NULL);

    if (*name == '.')
      continue;
    if (g_str_has_suffix (name, suffix))
      g_hash_table_add (names, g_strndup (name, strlen (name) - strlen (suffix)));
    else
      gather (names, root, path, suffix, depth - 1);
  }
}

GStrv
cltts_store_list_models (void)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree gchar *store = cltts_store_get_folder ();
  GPtrArray *found = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer name;

  for (guint i = 0; cltts_families[i]; i++) {
    const ClttsDistribution *distribution = cltts_families[i]->distribution;
    const ClttsCollection *collection = distribution->collection;
    g_autofree gchar *snapshot = collection ? find_snapshot (collection->repository) : NULL;

    if (collection)
      gather (names, store, "", collection->suffix, STORE_DEPTH);
    if (snapshot)
      gather (names, snapshot, "", collection->suffix, COLLECTION_DEPTH);
    for (const ClttsKnownModel *known = distribution->known_models; known && known->name; known++)
      g_hash_table_add (names, g_strdup (known->name));
  }
  g_hash_table_iter_init (&iter, names);
  while (g_hash_table_iter_next (&iter, &name, NULL)) {
    g_autofree gchar *path = find_by_name (name, NULL);

    if (path)
      g_ptr_array_add (found, g_strdup (name));
  }
  g_ptr_array_sort (found, cltts_compare_strings);
  g_ptr_array_add (found, NULL);
  return (GStrv) g_ptr_array_free (found, FALSE);
}
