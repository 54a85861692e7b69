/* `cltts pull`: a model is gathered in a hidden folder, and renamed when whole. */
#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "gst/command/commands.h"
#include "gst/command/hub.h"
#include "gst/command/suggest.h"
#include "src/engine/engine.h"
#include "src/error.h"
#include "src/models/store.h"

#define SUGGESTIONS 8

/* The missing files that a message names. */
#define NAMES_SHOWN 4

typedef struct {
  ClttsHub *hub;
  const ClttsPublication *model;
  gchar *folder;
  gchar *staging;
  GPtrArray *missing; /* borrows the model's optional files that the hub lacks */
} Pull;

static gboolean
fail_with_errno (const gchar *action, const gchar *path, GError **error)
{
  gint code = errno;

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
      "Could not %s %s: %s. Set CLTTS_MODELS to a folder that you can write.", action, path,
      g_strerror (code));
  return FALSE;
}

static gchar *
get_local_path (const gchar *folder, const ClttsPublishedFile *file)
{
  return g_build_filename (folder, file->local_path ? file->local_path : file->path, NULL);
}

/* Renames @from to @to. Into a folder that is there already it moves file by file, so that
 * whatever else the user keeps in it stays. */
static gboolean
move_into_place (const gchar *from, const gchar *to, GError **error)
{
  g_autoptr (GDir) dir = NULL;
  const gchar *name;

  if (g_rename (from, to) == 0)
    return TRUE;
  if (errno != ENOTEMPTY && errno != EEXIST)
    return fail_with_errno ("write", to, error);

  dir = g_dir_open (from, 0, error);
  if (!dir)
    return FALSE;
  while ((name = g_dir_read_name (dir))) {
    g_autofree gchar *old_path = g_build_filename (from, name, NULL);
    g_autofree gchar *new_path = g_build_filename (to, name, NULL);

    if (!move_into_place (old_path, new_path, error))
      return FALSE;
  }
  g_rmdir (from);
  return TRUE;
}

static gboolean
make_parent (const gchar *path, GError **error)
{
  g_autofree gchar *parent = g_path_get_dirname (path);

  return g_mkdir_with_parents (parent, 0777) == 0 || fail_with_errno ("create", parent, error);
}

/* Asks the hub about @file, and makes its path one that the hub has. */
static gboolean
describe (ClttsHub *hub, ClttsPublishedFile *file, GError **error)
{
  g_autoptr (GError) problem = NULL;

  if (cltts_hub_describe (hub, file, &problem))
    return TRUE;
  if (file->other_path && g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)) {
    file->path = g_steal_pointer (&file->other_path);
    return cltts_hub_describe (hub, file, error);
  }
  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

static gboolean
is_installed (const Pull *self, const ClttsPublishedFile *file)
{
  g_autofree gchar *installed = get_local_path (self->folder, file);

  return file->size > 0 && cltts_hub_verify (file, installed);
}

/* Downloads @file to the staging folder, unless it is whole in the model's own. */
static gboolean
fetch_file (const Pull *self, ClttsPublishedFile *file, GError **error)
{
  g_autofree gchar *staged = NULL;
  gboolean is_whole = is_installed (self, file);

  if (!is_whole && !describe (self->hub, file, error))
    return FALSE;
  staged = get_local_path (self->staging, file);
  if (is_whole || is_installed (self, file)) {
    /* An earlier pull may have left a part of it, which must not take its place. */
    g_unlink (staged);
    return TRUE;
  }
  if (!make_parent (staged, error) || !cltts_hub_download (self->hub, file, staged, error))
    return FALSE;
  /* A mirror may give no digest, and a login page has a size too. */
  if (!file->digest && file->check && !file->check (staged, error)) {
    g_unlink (staged);
    return FALSE;
  }
  return TRUE;
}

/* @file is whole, either in the staging folder or from an earlier pull. */
static gboolean
check_support (const Pull *self, const ClttsPublishedFile *file, GError **error)
{
  g_autofree gchar *installed = get_local_path (self->folder, file);
  g_autofree gchar *staged = get_local_path (self->staging, file);

  if (!file->check_support ||
      file->check_support (g_file_test (staged, G_FILE_TEST_EXISTS) ? staged : installed, error))
    return TRUE;
  g_unlink (staged);
  g_rmdir (self->staging);
  g_prefix_error (error, "%s cannot speak here, so it was not downloaded. ", self->model->name);
  return FALSE;
}

static gboolean
fetch (const Pull *self, GError **error)
{
  for (guint i = 0; i < self->model->files->len; i++) {
    ClttsPublishedFile *file = &g_array_index (self->model->files, ClttsPublishedFile, i);
    g_autofree gchar *installed = get_local_path (self->folder, file);
    g_autofree gchar *staged = get_local_path (self->staging, file);
    g_autoptr (GError) problem = NULL;

    file->repository = file->repository ? file->repository : self->model->repository;
    if (fetch_file (self, file, &problem) && check_support (self, file, &problem))
      continue;
    if (!file->is_optional || !g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)) {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }
    g_unlink (staged);
    if (file->loss && !g_file_test (installed, G_FILE_TEST_EXISTS))
      g_ptr_array_add (self->missing, file);
  }
  if (!g_file_test (self->staging, G_FILE_TEST_EXISTS))
    return TRUE;
  return cltts_store_write_manifest (self->staging, self->model->repository, error) &&
      make_parent (self->folder, error) && move_into_place (self->staging, self->folder, error);
}

/* Prints one message for each run of missing files that mean the same loss. */
static void
report_missing (const Pull *self)
{
  ClttsPublishedFile **files = (ClttsPublishedFile **) self->missing->pdata;

  for (guint first = 0, end = 0; first < self->missing->len; first = end) {
    g_autoptr (GString) names = g_string_new (NULL);

    for (; end < self->missing->len && files[end]->loss == files[first]->loss; end++) {
      if (end - first < NAMES_SHOWN)
        g_string_append_printf (names, "%s%s", end > first ? ", " : "", files[end]->path);
    }
    if (end - first > NAMES_SHOWN)
      g_string_append_printf (names, " and %u more", end - first - NAMES_SHOWN);
    cltts_command_log ("Missing, since the server does not give them from %s: %s. %s Pull again "
                       "with another HF_ENDPOINT, or copy them into %s.",
        files[first]->repository, names->str, files[first]->loss, self->folder);
  }
}

static gboolean
install (ClttsHub *hub, const ClttsPublication *model, GError **error)
{
  g_autofree gchar *store = cltts_store_get_folder ();
  g_autofree gchar *folder = g_build_filename (store, model->name, NULL);
  g_autofree gchar *partial = g_build_filename (store, CLTTS_STORE_PARTIAL, NULL);
  g_autofree gchar *staging = g_build_filename (partial, model->name, NULL);
  g_autoptr (GPtrArray) missing = g_ptr_array_new ();
  const Pull self = {
    .hub = hub, .model = model, .folder = folder, .staging = staging, .missing = missing
  };
  gint lock =
      g_mkdir_with_parents (partial, 0777) == 0 ? g_open (partial, O_RDONLY | O_CLOEXEC, 0) : -1;
  gboolean ok;

  if (lock < 0)
    return fail_with_errno ("create", partial, error);
  if (flock (lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    g_printerr ("Waiting for another pull to finish\n");
    flock (lock, LOCK_EX);
  }
  ok = fetch (&self, error);
  g_close (lock, NULL);
  if (!ok)
    return FALSE;

  report_missing (&self);
  g_print ("%s is installed in %s\n", model->name, folder);
  return TRUE;
}

static gboolean
is_called (const ClttsPublication *model, const gchar *name)
{
  return g_ascii_strcasecmp (model->name, name) == 0 ||
      g_ptr_array_find_with_equal_func (model->aliases, name, g_str_equal, NULL);
}

/* Returns: (transfer full): the model called @name in any family's collection */
static ClttsPublication *
find_in_collections (ClttsHub *hub, const gchar *name, GError **error)
{
  g_autoptr (GString) similar = g_string_new (NULL);
  g_autofree gchar *start = g_strndup (name, strcspn (name, "-"));
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree gchar *nearest = NULL;
  guint n_similar = 0;

  for (guint f = 0; cltts_families[f]; f++) {
    const ClttsCollection *collection = cltts_families[f]->distribution->collection;
    g_autoptr (GPtrArray) models = collection ? cltts_hub_list (hub, collection, error) : NULL;

    if (collection && !models)
      return NULL;
    for (const ClttsKnownModel *known = cltts_families[f]->distribution->known_models;
         known && known->name; known++)
      g_ptr_array_add (names, (gpointer) known->name);
    for (guint i = 0; models && i < models->len; i++) {
      const ClttsPublication *model = models->pdata[i];

      if (is_called (model, name))
        return g_ptr_array_steal_index (models, i);
      g_ptr_array_add (names, (gpointer) model->name);
      if (*start && strstr (model->name, start) && n_similar++ < SUGGESTIONS)
        g_string_append_printf (
            similar, "%s%s", similar->len ? ", " : " Similar names: ", model->name);
    }
  }
  nearest = cltts_suggest (name, names);
  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "There is no voice \"%s\". `cltts voices` lists them.%s", name,
      *nearest ? nearest : similar->str);
  return NULL;
}

static ClttsPublication *
new_publication (const ClttsModelFamily *family, const gchar *name, const gchar *repository)
{
  ClttsPublication *model = cltts_publication_new (name, repository);

  family->distribution->list_published_files (model->files);
  return model;
}

/* A repository that we do not know, such as a fine-tune's, belongs to the first family whose
 * first file it has. Returns: (transfer full) */
static ClttsPublication *
find_repository (ClttsHub *hub, const gchar *repository, GError **error)
{
  g_autoptr (GError) problem = NULL;

  for (guint f = 0; cltts_families[f]; f++) {
    g_autoptr (ClttsPublication) model = NULL;
    ClttsPublishedFile *first;

    if (!cltts_families[f]->distribution->list_published_files)
      continue;
    model = new_publication (cltts_families[f], repository, repository);
    first = &g_array_index (model->files, ClttsPublishedFile, 0);
    first->repository = model->repository;
    g_clear_error (&problem);
    if (describe (hub, first, &problem))
      return g_steal_pointer (&model);
    if (!g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
      break;
  }
  g_propagate_error (error, g_steal_pointer (&problem));
  return NULL;
}

/* Loads the model once, which leaves its programs in the kernel cache. The download is good
 * without that, so a failure is only reported. */
static void
warm_cache (const gchar *name)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsEngine) engine = NULL;
  g_autoptr (GPtrArray) warnings = NULL;
  ClttsEngineParams params = { .device = "auto", .scratch_limit = -1 };
  g_autofree gchar *path = cltts_store_resolve (name, &params.model.family, &error);
  gdouble progress = 0;

  g_printerr ("Building its kernels, so that the first sentence is prompt\n");
  params.model.path = path;
  if (path)
    engine = cltts_engine_acquire (&params, &error);
  while (engine && progress < 1 && !error)
    cltts_engine_wait (engine, &progress, NULL, &error);
  warnings = engine ? cltts_engine_dup_warnings (engine) : NULL;
  for (guint i = 0; warnings && i < warnings->len; i++)
    cltts_command_log ("%s", ((const GError *) warnings->pdata[i])->message);
  if (error)
    g_printerr ("They will be built at its first use instead. %s\n", error->message);
}

static gboolean
pull (ClttsHub *hub, const gchar *name, gboolean is_download_only, GError **error)
{
  const ClttsModelFamily *family;
  const ClttsKnownModel *known = cltts_families_find_known (name, &family);
  g_autoptr (ClttsPublication) model = NULL;

  if (known)
    model = new_publication (family, known->name, known->repository);
  else if (cltts_store_is_repository (name))
    model = find_repository (hub, name, error);
  else
    model = find_in_collections (hub, name, error);
  if (!model)
    return FALSE;
  if (model->files->len == 0)
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The index of voices gives no sizes and checksums for this one. Check HF_ENDPOINT.");
  if (!install (hub, model, error))
    return FALSE;
  if (!is_download_only)
    warm_cache (model->name);
  return TRUE;
}

gboolean
cltts_command_pull (GStrv *argv, GError **error)
{
  g_autoptr (ClttsHub) hub = NULL;
  gboolean is_download_only = FALSE;
  const GOptionEntry entries[] = {
    { "download-only", 0, 0, G_OPTION_ARG_NONE, &is_download_only,
        "Do not build the model's kernels", NULL },
    { NULL },
  };

  if (!cltts_command_parse (argv, "[NAME...]", G_MAXUINT,
          "Downloads models by name: kokoro, Piper voices such as en_GB-cori-high,\n"
          "openbmb/VoxCPM-0.5B, "
          "openbmb/VoxCPM1.5 or openbmb/VoxCPM2.\nWith no name, " CLTTS_DEFAULT_MODEL ".\n"
          "They go to $CLTTS_MODELS, else to $XDG_DATA_HOME/cltts/models. HF_ENDPOINT names a "
          "mirror,\nand HF_TOKEN gives access to private and gated models.\n\n"
          "  cltts pull kokoro en_GB-cori-high",
          entries, error))
    return FALSE;

  hub = cltts_hub_new ();
  if (!(*argv)[1])
    return pull (hub, CLTTS_DEFAULT_MODEL, is_download_only, error);
  for (gchar **name = *argv + 1; *name; name++) {
    if (!pull (hub, *name, is_download_only, error))
      return FALSE;
  }
  return TRUE;
}
