#include "opencl/device/exit-guard.h"

#include <stdlib.h>
#include <unistd.h>

#include "opencl/base/macros.h"
#include "opencl/device/error.h"

/* A hung driver must not hold up the exit for ever. */
#define PATIENCE (20 * G_TIME_SPAN_SECOND)

static GMutex lock;
static GCond left;
static guint inside;     /* under lock */
static gboolean exiting; /* under lock */
static pid_t owner;
static void (*last_work) (void); /* atomic */

static void
wait_for_sections (void)
{
  gint64 limit = g_get_monotonic_time () + PATIENCE;

  /* A forked child inherits this handler, but none of the threads. */
  if (getpid () != owner)
    return;

  g_mutex_lock (&lock);
  exiting = TRUE;
  while (inside > 0 && g_cond_wait_until (&left, &lock, limit))
    continue;
  g_mutex_unlock (&lock);
}

static gpointer
run_last_work (gpointer done)
{
  g_atomic_pointer_get (&last_work) ();
  g_async_queue_push (done, done);
  return NULL;
}

/* The work gets a thread of its own, since the exiting thread may hold a lock that the work needs.
 */
static void
finish_work (void)
{
  GAsyncQueue *done = getpid () == owner ? g_async_queue_new () : NULL;
  g_autoptr (GThread) thread = NULL;

  if (done)
    thread = g_thread_try_new ("cltts-exit", run_last_work, done, NULL);
  if (thread && g_async_queue_timeout_pop (done, PATIENCE))
    g_async_queue_unref (done);
  wait_for_sections ();
}

void
cltts_exit_guard_set_last_work (void (*work) (void))
{
  g_atomic_pointer_set (&last_work, work);
  /* By now the driver's compiler has registered more destructors, which must not run first. */
  (void) atexit (finish_work);
}

void
cltts_exit_guard_install (void)
{
  static gsize installed;

  if (g_once_init_enter (&installed)) {
    owner = getpid ();
    (void) atexit (wait_for_sections);
    g_once_init_leave (&installed, 1);
  }
}

gboolean
cltts_exit_guard_enter (GError **error)
{
  CLTTS_LOCKED (&lock);

  if (exiting)
    return cltts_cl_fail (error, CLTTS_CL_ERROR_DRIVER, "The process is exiting.");
  inside++;
  return TRUE;
}

void
cltts_exit_guard_leave (void)
{
  CLTTS_LOCKED (&lock);

  if (--inside == 0)
    g_cond_broadcast (&left);
}
