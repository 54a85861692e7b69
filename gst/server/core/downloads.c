#include "gst/server/core/downloads.h"

#include "gst/command/commands.h"
#include "gst/lib/jobs/job-private.h"
#include "gst/server/core/error.h"
#include "opencl/base/macros.h"

/* After a failure, the list is asked for again no sooner than this. */
#define RETRY_INTERVAL G_TIME_SPAN_MINUTE

typedef struct {
  const gchar *name; /* belongs to the list */
  ClttsDownloadedFunc done;
  gpointer user_data;
} Waiter;

struct _ClttsDownloads {
  ClttsModels *models;
  guint64 limit;
  GCancellable *stopping;
  GPtrArray *published; /* GstClttsVoice; NULL until the hub has answered */
  gint64 failed_at;     /* when the list could last not be fetched, or 0 */
  gboolean is_working;  /* a thread fetches the list or a model */
  GQueue waiters;       /* Waiter, the oldest first */
};

static void
start_work (ClttsDownloads *self, GTaskThreadFunc work, const gchar *name, GAsyncReadyCallback done)
{
  g_autoptr (GTask) task = g_task_new (NULL, self->stopping, done, self);

  self->is_working = TRUE;
  g_task_set_task_data (task, self, NULL);
  g_task_set_name (task, name);
  g_task_run_in_thread (task, work);
}

/* The list */

static void
list_in_thread (GTask *task, gpointer unused, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;
  GPtrArray *published = gst_cltts_list_downloads (NULL, cancellable, &error);

  if (published)
    g_task_return_pointer (task, published, (GDestroyNotify) g_ptr_array_unref);
  else
    g_task_return_error (task, error);
}

static void
on_listed (GObject *unused, GAsyncResult *result, gpointer data)
{
  ClttsDownloads *self = data;
  g_autoptr (GError) error = NULL;

  self->is_working = FALSE;
  self->published = g_task_propagate_pointer (G_TASK (result), &error);
  if (self->published)
    return;
  self->failed_at = g_get_monotonic_time ();
  cltts_command_log ("No model can be downloaded for now. %s", error->message);
}

/* Returns: (transfer none) (nullable): the list, which is asked for if it is missing */
static const GPtrArray *
get_published (ClttsDownloads *self)
{
  if (self && !self->published && !self->is_working &&
      (!self->failed_at || g_get_monotonic_time () - self->failed_at > RETRY_INTERVAL))
    start_work (self, list_in_thread, "list", on_listed);
  return self && !g_cancellable_is_cancelled (self->stopping) ? self->published : NULL;
}

gboolean
cltts_downloads_are_starting (const ClttsDownloads *self)
{
  return self && !self->published && !self->failed_at;
}

GPtrArray *
cltts_downloads_list (ClttsDownloads *self)
{
  const GPtrArray *published = get_published (self);
  GPtrArray *list = g_ptr_array_new ();

  for (guint i = 0; published && i < published->len; i++) {
    GstClttsVoice *model = published->pdata[i];

    if (g_strv_length (model->languages) == 1 &&
        !cltts_catalogue_find_model (self->models->catalogue, model->name))
      g_ptr_array_add (list, model);
  }
  return list;
}

/* Models */

/* The task's name is the model's. */
static void
download_in_thread (GTask *task, gpointer unused, gpointer data, GCancellable *cancellable)
{
  g_autoptr (GstClttsDownloadJob) job = gst_cltts_download_job_new (g_task_get_name (task), FALSE);
  GError *error = NULL;

  gst_cltts_download_job_limit_store (job, ((const ClttsDownloads *) data)->limit);
  if (gst_cltts_job_run (GST_CLTTS_JOB (job), cancellable, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static gint
compare_name (gconstpointer waiter, gconstpointer name)
{
  return strcmp (((const Waiter *) waiter)->name, name);
}

static void download_next (ClttsDownloads *self);

static void
on_downloaded (GObject *unused, GAsyncResult *result, gpointer data)
{
  ClttsDownloads *self = data;
  const gchar *name = g_task_get_name (G_TASK (result));
  g_autoptr (GError) error = NULL;
  GList *link;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    cltts_catalogue_add (self->models->catalogue, name, &error);
  if (error)
    cltts_command_log ("%s was not downloaded. %s", name, error->message);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE)) {
    g_clear_error (&error);
    cltts_refuse (&error, SOUP_STATUS_INSUFFICIENT_STORAGE,
        "The server has no room to download that voice. Choose another.");
  }
  /* A callback may add or remove other waiters. */
  while ((link = g_queue_find_custom (&self->waiters, name, compare_name))) {
    g_autofree Waiter *waiter = link->data;

    g_queue_delete_link (&self->waiters, link);
    waiter->done (waiter->user_data, error);
  }
  self->is_working = FALSE;
  download_next (self);
}

static void
download_next (ClttsDownloads *self)
{
  const Waiter *waiter = g_queue_peek_head (&self->waiters);

  if (!waiter || self->is_working)
    return;
  cltts_command_log ("Downloading %s", waiter->name);
  start_work (self, download_in_thread, waiter->name, on_downloaded);
}

gboolean
cltts_downloads_fetch (
    ClttsDownloads *self, const gchar *name, ClttsDownloadedFunc done, gpointer user_data)
{
  const GPtrArray *published = name ? get_published (self) : NULL;
  g_autofree gchar *model = published ? g_strndup (name, strcspn (name, "#:")) : NULL;

  if (!published || cltts_catalogue_find_model (self->models->catalogue, model) ||
      g_hash_table_contains (self->models->aliases, name))
    return FALSE;
  for (guint i = 0; i < published->len; i++) {
    const Waiter waiter = { ((GstClttsVoice *) published->pdata[i])->name, done, user_data };

    if (!g_str_equal (waiter.name, model))
      continue;
    g_queue_push_tail (&self->waiters, g_memdup2 (&waiter, sizeof (waiter)));
    download_next (self);
    return TRUE;
  }
  return FALSE;
}

void
cltts_downloads_forget (ClttsDownloads *self, gpointer user_data)
{
  for (GList *link = self ? self->waiters.head : NULL; link; link = link->next) {
    if (((Waiter *) link->data)->user_data == user_data) {
      g_free (link->data);
      g_queue_delete_link (&self->waiters, link);
      return;
    }
  }
}

ClttsDownloads *
cltts_downloads_new (ClttsModels *models, guint64 limit)
{
  ClttsDownloads *self = cltts_new (
      ClttsDownloads, .models = models, .limit = limit, .stopping = g_cancellable_new ());

  get_published (self);
  return self;
}

void
cltts_downloads_stop (ClttsDownloads *self)
{
  g_cancellable_cancel (self->stopping);
  while (self->is_working)
    g_main_context_iteration (NULL, TRUE);
}

void
cltts_downloads_free (ClttsDownloads *self)
{
  cltts_downloads_stop (self);
  g_clear_pointer (&self->published, g_ptr_array_unref);
  g_object_unref (self->stopping);
  g_free (self);
}
