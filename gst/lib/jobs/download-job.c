/* A model is gathered in a hidden folder of the store, and renamed when it is whole. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "gst/lib/hold-private.h"
#include "gst/lib/jobs/job-private.h"
#include "gst/lib/modules/hub/hub.h"
#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/voices/store.h"
#include "src/voices/suggest.h"

#define SUGGESTIONS 8
/* The missing files that a message names. */
#define NAMES_SHOWN 4
#define LOCK_POLL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

struct _GstClttsDownloadJob {
  GstClttsJob parent;
  gchar *name;
  gboolean builds_kernels;
  guint64 store_limit;    /* in bytes; 0 for none */
  const gchar *installed; /* interned: the model's name, once it is in the store */
};

G_DEFINE_FINAL_TYPE (GstClttsDownloadJob, gst_cltts_download_job, GST_TYPE_CLTTS_JOB)

/* One run of a job. It borrows all but the hub. */
typedef struct {
  GstClttsJob *job;
  GCancellable *cancellable;
  ClttsHub hub;
  const ClttsPublication *model;
  const gchar *folder, *staging;
  GPtrArray *missing; /* the model's optional files that the hub lacks */

  guint64 total;    /* the bytes of all files to download */
  guint64 done;     /* the bytes of the files before the current one */
  gdouble fraction; /* the last that was reported */
  const gchar *activity;
} Pull;

static gboolean
fail_with_errno (const gchar *action, const gchar *path, GError **error)
{
  gint code = errno;

  return cltts_fail_in_domain (error, G_IO_ERROR, g_io_error_from_errno (code),
      "Could not %s %s: %s. Set CLTTS_MODELS to a folder that you can write.", action, path,
      g_strerror (code));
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
describe (const ClttsHub *hub, ClttsPublishedFile *file, GError **error)
{
  g_autoptr (GError) problem = NULL;

  if (hub->module->describe (hub->client, file, &problem))
    return TRUE;
  if (file->other_path && g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)) {
    file->path = g_steal_pointer (&file->other_path);
    return hub->module->describe (hub->client, file, error);
  }
  return cltts_fail_with (error, g_steal_pointer (&problem));
}

static gboolean
is_installed (const Pull *self, const ClttsPublishedFile *file)
{
  g_autofree gchar *installed = get_local_path (self->folder, file);

  return file->size > 0 && self->hub.module->verify (file, installed);
}

static void
on_progress (guint64 done, gpointer data)
{
  Pull *self = data;

  /* A server that cannot resume sends a file from its start again. */
  self->fraction = MAX (self->fraction, (gdouble) (self->done + done) / (gdouble) self->total);
  gst_cltts_job_report (self->job, self->fraction, self->activity);
}

static void
on_retry (const gchar *sentence, gpointer data)
{
  gst_cltts_job_warn (((Pull *) data)->job, "%s", sentence);
}

/* Downloads @file to the staging folder. */
static gboolean
download (Pull *self, const ClttsPublishedFile *file, GError **error)
{
  g_autofree gchar *staged = get_local_path (self->staging, file);
  g_autofree gchar *size = g_format_size (file->size);
  g_autofree gchar *activity = g_strdup_printf ("Downloading %s (%s)", file->path, size);

  self->activity = activity;
  on_progress (0, self);
  if (!make_parent (staged, error) ||
      !self->hub.module->download (self->hub.client, file, staged, error))
    return FALSE;
  self->done += file->size;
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

/* Lets the job go on without @file, if that is optional and the hub lacks it.
 * @problem: (transfer full) */
static gboolean
do_without (Pull *self, ClttsPublishedFile *file, GError *problem, GError **error)
{
  g_autofree gchar *installed = get_local_path (self->folder, file);
  g_autofree gchar *staged = get_local_path (self->staging, file);

  if (!file->is_optional || !g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    return cltts_fail_with (error, problem);
  g_error_free (problem);
  g_unlink (staged);
  if (file->loss && !g_file_test (installed, G_FILE_TEST_EXISTS))
    g_ptr_array_add (self->missing, file);
  return TRUE;
}

/* Appends the files that are not whole in the model's folder to @needed. All sizes are asked for
 * before any download, so that the progress has a total. */
static gboolean
find_needed (Pull *self, GPtrArray *needed, GError **error)
{
  for (guint i = 0; i < self->model->files->len; i++) {
    ClttsPublishedFile *file = &g_array_index (self->model->files, ClttsPublishedFile, i);
    gboolean is_whole = is_installed (self, file);
    g_autofree gchar *staged = NULL;
    GError *problem = NULL;

    file->repository = file->repository ? file->repository : self->model->repository;
    if (!is_whole && !describe (&self->hub, file, &problem)) {
      if (!do_without (self, file, problem, error))
        return FALSE;
    } else if (is_whole || is_installed (self, file)) {
      /* An earlier job may have left a part of the file, which must not replace the whole. */
      staged = get_local_path (self->staging, file);
      g_unlink (staged);
      if (!check_support (self, file, error))
        return FALSE;
    } else {
      g_ptr_array_add (needed, file);
      self->total += file->size;
    }
  }
  return TRUE;
}

/* Returns: the bytes of all files under @path */
static guint64
measure_folder (const gchar *path, GCancellable *cancellable)
{
  g_autoptr (GFile) folder = g_file_new_for_path (path);
  guint64 size = 0;

  g_file_measure_disk_usage (
      folder, G_FILE_MEASURE_APPARENT_SIZE, cancellable, NULL, NULL, &size, NULL, NULL, NULL);
  return size;
}

static gboolean
check_store_limit (const Pull *self, GError **error)
{
  guint64 limit = GST_CLTTS_DOWNLOAD_JOB (self->job)->store_limit;
  g_autofree gchar *store = cltts_store_get_folder ();
  g_autofree gchar *size = NULL;

  /* What an earlier job has staged is part of both the store and the total. */
  if (limit == 0 || self->total == 0 ||
      measure_folder (store, self->cancellable) + self->total <=
          limit + measure_folder (self->staging, self->cancellable))
    return TRUE;
  size = g_format_size (limit);
  return cltts_fail_in_domain (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
      "The store would hold more than %s. Raise that limit, or `cltts remove` a model.", size);
}

static gboolean
fetch (Pull *self, GError **error)
{
  g_autoptr (GPtrArray) needed = g_ptr_array_new ();

  if (!find_needed (self, needed, error) || !check_store_limit (self, error))
    return FALSE;
  for (guint i = 0; i < needed->len; i++) {
    ClttsPublishedFile *file = needed->pdata[i];
    GError *problem = NULL;

    if (!(download (self, file, &problem) && check_support (self, file, &problem)) &&
        !do_without (self, file, problem, error))
      return FALSE;
  }
  if (!g_file_test (self->staging, G_FILE_TEST_EXISTS))
    return TRUE;
  return cltts_store_write_manifest (self->staging, self->model->repository, error) &&
      make_parent (self->folder, error) && move_into_place (self->staging, self->folder, error);
}

/* Warns once for each run of missing files that mean the same loss. */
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
    gst_cltts_job_warn (self->job,
        "Missing, since the server does not give them from %s: %s. %s Pull again "
        "with another HF_ENDPOINT, or copy them into %s.",
        files[first]->repository, names->str, files[first]->loss, self->folder);
  }
}

/* One job at a time writes to a store. */
static gboolean
wait_for_lock (const Pull *self, gint lock, GError **error)
{
  while (flock (lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    gst_cltts_job_report (self->job, -1, "Waiting for another pull to finish");
    if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
      return FALSE;
    g_usleep (LOCK_POLL_INTERVAL);
  }
  return TRUE;
}

static gboolean
install (Pull *self, GError **error)
{
  g_autofree gchar *store = cltts_store_get_folder ();
  g_autofree gchar *folder = g_build_filename (store, self->model->name, NULL);
  g_autofree gchar *partial = g_build_filename (store, CLTTS_STORE_PARTIAL, NULL);
  g_autofree gchar *staging = g_build_filename (partial, self->model->name, NULL);
  g_autoptr (GPtrArray) missing = g_ptr_array_new ();
  gint lock =
      g_mkdir_with_parents (partial, 0777) == 0 ? g_open (partial, O_RDONLY | O_CLOEXEC, 0) : -1;
  gboolean ok;

  if (lock < 0)
    return fail_with_errno ("create", partial, error);
  self->folder = folder;
  self->staging = staging;
  self->missing = missing;
  ok = wait_for_lock (self, lock, error) && fetch (self, error);
  g_close (lock, NULL);
  if (ok)
    report_missing (self);
  return ok;
}

static gboolean
is_called (const ClttsPublication *model, const gchar *name)
{
  return g_ascii_strcasecmp (model->name, name) == 0 ||
      g_ptr_array_find_with_equal_func (model->aliases, name, g_str_equal, NULL);
}

/* Returns: (transfer full) (nullable): the model called @name in the hub's indexes */
static ClttsPublication *
find_in_indexes (const ClttsHub *hub, const gchar *name, GError **error)
{
  g_autoptr (GPtrArray) models =
      g_ptr_array_new_with_free_func ((GDestroyNotify) cltts_publication_free);
  g_autoptr (GString) similar = g_string_new (NULL);
  g_autofree gchar *start = g_strndup (name, strcspn (name, "-"));
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree gchar *nearest = NULL;
  guint n_similar = 0;

  if (!cltts_hub_list (hub, models, error))
    return NULL;
  for (guint i = 0; i < models->len; i++) {
    const ClttsPublication *model = models->pdata[i];

    if (is_called (model, name))
      return g_ptr_array_steal_index (models, i);
    g_ptr_array_add (names, (gpointer) model->name);
    if (*start && strstr (model->name, start) && n_similar++ < SUGGESTIONS)
      g_string_append_printf (
          similar, "%s%s", similar->len ? ", " : " Similar names: ", model->name);
  }
  nearest = cltts_suggest (name, names);
  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "There is no voice \"%s\". `cltts voices` lists them.%s", name,
      *nearest ? nearest : similar->str);
  return NULL;
}

/* A repository that we do not know, such as a fine-tune's, belongs to the first family whose
 * first file it has. Returns: (transfer full) */
static ClttsPublication *
find_repository (const ClttsHub *hub, const gchar *repository, GError **error)
{
  g_autoptr (GError) problem = NULL;

  for (guint f = 0; cltts_families[f]; f++) {
    g_autoptr (ClttsPublication) model = NULL;
    ClttsPublishedFile *first;

    if (!cltts_families[f]->distribution->list_published_files)
      continue;
    model = cltts_publication_new_known (cltts_families[f]->distribution,
        &(ClttsKnownModel){ .name = repository, .repository = repository });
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

/* Returns: (transfer full) (nullable) */
static ClttsPublication *
find_publication (const ClttsHub *hub, const gchar *name, GError **error)
{
  const gchar *publisher = cltts_families_find_publisher (name);
  const ClttsModelFamily *family;
  const ClttsKnownModel *known = cltts_families_find_known (publisher ? publisher : name, &family);

  if (known)
    return cltts_publication_new_known (family->distribution, known);
  return cltts_store_is_repository (name) ? find_repository (hub, name, error)
                                          : find_in_indexes (hub, name, error);
}

/* Loads the model once, which leaves its programs in the kernel cache. The download is good
 * without that, so a failure is only a warning. */
static gboolean
build_kernels (const Pull *self, GError **error)
{
  g_autoptr (GstClttsSettings) settings =
      g_object_new (GST_TYPE_CLTTS_SETTINGS, "model", self->model->name, "keep-alive", 0, NULL);
  g_autoptr (GstClttsModelHold) hold = NULL;
  g_autoptr (GPtrArray) warnings = NULL;
  g_autoptr (GError) problem = NULL;

  gst_cltts_job_report (self->job, 1, "Building its kernels, so that the first sentence is prompt");
  hold = gst_cltts_model_hold_new (settings, &problem);
  if (hold) {
    gst_cltts_model_hold_wait (hold, self->cancellable, &problem);
    warnings = cltts_engine_dup_warnings (gst_cltts_model_hold_get_engine (hold));
  }
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  for (guint i = 0; warnings && i < warnings->len; i++)
    gst_cltts_job_warn (self->job, "%s", ((const GError *) warnings->pdata[i])->message);
  if (problem)
    gst_cltts_job_warn (self->job,
        "The model is installed, but could not be made ready to speak. %s", problem->message);
  return TRUE;
}

static gboolean
work (GstClttsJob *job, GCancellable *cancellable, GError **error)
{
  GstClttsDownloadJob *self = GST_CLTTS_DOWNLOAD_JOB (job);
  Pull pull = { .job = job, .cancellable = cancellable };
  const ClttsHubParams params = {
    .cancellable = cancellable, .on_progress = on_progress, .on_retry = on_retry, .user_data = &pull
  };
  g_autoptr (ClttsPublication) model = NULL;

  if (!cltts_hub_open (&pull.hub, &params, error))
    return FALSE;
  pull.model = model = find_publication (&pull.hub, self->name, error);
  if (model && model->files->len == 0)
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The index of voices gives no sizes and checksums for this one. Check HF_ENDPOINT.");
  else if (model && install (&pull, error))
    self->installed = model->name;
  cltts_hub_clear (&pull.hub);
  return self->installed && (!self->builds_kernels || build_kernels (&pull, error));
}

static void
finalize (GObject *object)
{
  g_free (GST_CLTTS_DOWNLOAD_JOB (object)->name);
  G_OBJECT_CLASS (gst_cltts_download_job_parent_class)->finalize (object);
}

static void
gst_cltts_download_job_class_init (GstClttsDownloadJobClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_CLTTS_JOB_CLASS (klass)->work = work;
}

static void
gst_cltts_download_job_init (GstClttsDownloadJob *self)
{
}

GstClttsDownloadJob *
gst_cltts_download_job_new (const gchar *name, gboolean builds_kernels)
{
  GstClttsDownloadJob *self = g_object_new (GST_TYPE_CLTTS_DOWNLOAD_JOB, NULL);

  self->name = g_strdup (name ? name : CLTTS_DEFAULT_MODEL);
  self->builds_kernels = builds_kernels;
  return self;
}

const gchar *
gst_cltts_download_job_get_model (GstClttsDownloadJob *self)
{
  g_return_val_if_fail (GST_IS_CLTTS_DOWNLOAD_JOB (self), NULL);
  return self->installed;
}

void
gst_cltts_download_job_limit_store (GstClttsDownloadJob *self, guint64 bytes)
{
  self->store_limit = bytes;
}
