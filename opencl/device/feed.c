#include "opencl/device/feed.h"
#include "opencl/base/macros.h"

struct _ClttsFeed {
  ClttsDevice *device;
  GCancellable *cancellable;
  GMutex lock; /* guards all below */
  GCond finished;
  guint in_flight;
  GError *error;
};

typedef struct {
  ClttsFeedFunc func;
  gpointer data;
  GDestroyNotify destroy;
} Task;

ClttsFeed *
cltts_feed_new (ClttsDevice *device, GCancellable *cancellable)
{
  ClttsFeed *self = g_new0 (ClttsFeed, 1);

  self->device = device;
  g_set_object (&self->cancellable, cancellable);
  g_mutex_init (&self->lock);
  g_cond_init (&self->finished);
  return self;
}

void
cltts_feed_free (ClttsFeed *self)
{
  cltts_feed_drain (self, NULL);
  g_clear_object (&self->cancellable);
  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->finished);
  g_free (self);
}

static void
run_task (gpointer data, gpointer user_data)
{
  g_autofree Task *task = data;
  ClttsFeed *self = user_data;
  GError *error = NULL;

  if (!cltts_feed_failed (self) && !task->func (task->data, &error))
    cltts_feed_fail (self, error);
  if (task->destroy)
    task->destroy (task->data);

  g_mutex_lock (&self->lock);
  self->in_flight--;
  g_cond_signal (&self->finished);
  g_mutex_unlock (&self->lock);
}

static void
count_in_flight (ClttsFeed *self, gint change)
{
  CLTTS_LOCKED (&self->lock);

  while (change > 0 && self->in_flight >= CLTTS_FEED_DEPTH)
    g_cond_wait (&self->finished, &self->lock);
  self->in_flight += change;
}

void
cltts_feed_push (ClttsFeed *self, ClttsFeedFunc func, gpointer data, GDestroyNotify destroy)
{
  count_in_flight (self, 1);
  cltts_worker_post (self->device->worker, run_task,
      cltts_new (Task, .func = func, .data = data, .destroy = destroy), self);
}

gboolean
cltts_feed_push_if_idle (ClttsFeed *self, ClttsFeedFunc func, gpointer data, GDestroyNotify destroy)
{
  Task *task = cltts_new (Task, .func = func, .data = data, .destroy = destroy);

  count_in_flight (self, 1);
  if (cltts_worker_post_if_idle (self->device->worker, run_task, task, self))
    return TRUE;
  count_in_flight (self, -1);
  g_free (task);
  return FALSE;
}

void
cltts_feed_fail (ClttsFeed *self, GError *error)
{
  CLTTS_LOCKED (&self->lock);

  if (self->error)
    g_error_free (error);
  else
    self->error = error;
}

gboolean
cltts_feed_failed (ClttsFeed *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->error || g_cancellable_set_error_if_cancelled (self->cancellable, &self->error);
}

gboolean
cltts_feed_drain (ClttsFeed *self, GError **error)
{
  g_mutex_lock (&self->lock);
  while (self->in_flight > 0)
    g_cond_wait (&self->finished, &self->lock);
  g_mutex_unlock (&self->lock);

  if (!cltts_feed_failed (self))
    return TRUE;
  return cltts_fail_with (error, g_error_copy (self->error));
}
