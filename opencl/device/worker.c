#include "opencl/device/worker.h"
#include "opencl/base/macros.h"

/* How long tasks may keep a busy client from running. A loader posts
 * hundreds of short uploads, which must not each wait for a whole step. */
#define TASK_SLICE (10 * G_TIME_SPAN_MILLISECOND)
#define TASK_LINGER (1 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  GFunc func;
  gpointer data;
  gpointer user_data;
} Task;

struct _ClttsWorker {
  GThread *thread;
  GMutex lock; /* guards all below */
  GCond changed;
  GQueue tasks;
  GList *clients; /* anyone prepends; only the worker removes */
  GList *leaving;
  const Task *running; /* nullable */
  gboolean is_serving_client;
  /* A task from cltts_worker_post_if_idle(), which precedes all clients. */
  gboolean has_prompt_task;
  gboolean woken;
  gboolean quitting;
};

/* Called and returns with the lock held, like run_client(). */
static void
run_tasks (ClttsWorker *self)
{
  gint64 limit = g_get_monotonic_time () + TASK_SLICE;

  while (self->tasks.length > 0 && g_get_monotonic_time () < limit) {
    g_autofree Task *task = g_queue_pop_head (&self->tasks);

    self->running = task;
    self->has_prompt_task &= self->tasks.length > 0;
    g_mutex_unlock (&self->lock);
    task->func (task->data, task->user_data);
    g_mutex_lock (&self->lock);
    self->running = NULL;
    if (self->tasks.length == 0)
      g_cond_wait_until (&self->changed, &self->lock, g_get_monotonic_time () + TASK_LINGER);
  }
}

/* Returns: whether any client had work */
static gboolean
run_client (ClttsWorker *self)
{
  const ClttsWorkerClient *first = NULL;
  gint64 earliest = CLTTS_WORKER_IDLE;
  GList *next;

  for (GList *link = self->clients; link; link = next) {
    const ClttsWorkerClient *client = link->data;
    gboolean leaving = g_list_find (self->leaving, client) != NULL;
    gint64 due;

    g_mutex_unlock (&self->lock);
    due = client->get_due (client->data);
    g_mutex_lock (&self->lock);

    next = link->next;
    if (due < earliest) {
      earliest = due;
      first = client;
    } else if (due == CLTTS_WORKER_IDLE && leaving) {
      self->clients = g_list_delete_link (self->clients, link);
      self->leaving = g_list_remove (self->leaving, client);
      g_cond_broadcast (&self->changed);
    }
  }
  if (!first)
    return FALSE;
  if (self->has_prompt_task)
    return TRUE;

  self->is_serving_client = TRUE;
  g_mutex_unlock (&self->lock);
  first->run (first->data);
  g_mutex_lock (&self->lock);
  self->is_serving_client = FALSE;
  return TRUE;
}

static gpointer
worker_thread (gpointer data)
{
  ClttsWorker *self = data;
  CLTTS_LOCKED (&self->lock);

  while (!self->quitting || self->tasks.length > 0) {
    self->woken = FALSE;
    run_tasks (self);
    if (run_client (self))
      continue;
    while (!self->woken && !self->quitting && self->tasks.length == 0)
      g_cond_wait (&self->changed, &self->lock);
  }
  return NULL;
}

static void
wake_locked (ClttsWorker *self)
{
  self->woken = TRUE;
  g_cond_broadcast (&self->changed);
}

ClttsWorker *
cltts_worker_new (GError **error)
{
  ClttsWorker *self = g_new0 (ClttsWorker, 1);

  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->thread = g_thread_try_new ("cltts-worker", worker_thread, self, error);
  if (!self->thread)
    g_clear_pointer (&self, cltts_worker_free);
  return self;
}

void
cltts_worker_free (ClttsWorker *self)
{
  g_mutex_lock (&self->lock);
  self->quitting = TRUE;
  wake_locked (self);
  g_mutex_unlock (&self->lock);

  g_clear_pointer (&self->thread, g_thread_join);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}

void
cltts_worker_post (ClttsWorker *self, GFunc task, gpointer data, gpointer user_data)
{
  CLTTS_LOCKED (&self->lock);

  g_queue_push_tail (
      &self->tasks, cltts_new (Task, .func = task, .data = data, .user_data = user_data));
  wake_locked (self);
}

gboolean
cltts_worker_post_if_idle (ClttsWorker *self, GFunc task, gpointer data, gpointer user_data)
{
  CLTTS_LOCKED (&self->lock);

  if (self->is_serving_client || (self->running && self->running->user_data != user_data))
    return FALSE;
  for (GList *link = self->tasks.head; link; link = link->next) {
    if (((Task *) link->data)->user_data != user_data)
      return FALSE;
  }
  self->has_prompt_task = TRUE;
  g_queue_push_tail (
      &self->tasks, cltts_new (Task, .func = task, .data = data, .user_data = user_data));
  wake_locked (self);
  return TRUE;
}

static void
push_token (gpointer queue, gpointer unused)
{
  g_async_queue_push (queue, queue);
  g_async_queue_unref (queue);
}

void
cltts_worker_call (ClttsWorker *self, GFunc task, gpointer data, gpointer user_data)
{
  g_autoptr (GAsyncQueue) done = g_async_queue_new ();

  cltts_worker_post (self, task, data, user_data);
  cltts_worker_post (self, push_token, g_async_queue_ref (done), NULL);
  g_async_queue_pop (done);
}

void
cltts_worker_wake (ClttsWorker *self)
{
  CLTTS_LOCKED (&self->lock);

  wake_locked (self);
}

void
cltts_worker_add_client (ClttsWorker *self, const ClttsWorkerClient *client)
{
  CLTTS_LOCKED (&self->lock);

  self->clients = g_list_prepend (self->clients, (gpointer) client);
  wake_locked (self);
}

void
cltts_worker_remove_client (ClttsWorker *self, const ClttsWorkerClient *client)
{
  CLTTS_LOCKED (&self->lock);

  self->leaving = g_list_prepend (self->leaving, (gpointer) client);
  wake_locked (self);
  while (g_list_find (self->leaving, client))
    g_cond_wait (&self->changed, &self->lock);
}
