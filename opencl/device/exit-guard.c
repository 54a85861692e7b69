#include "opencl/device/exit-guard.h"

#include <stdlib.h>
#include <unistd.h>

#include "opencl/base/macros.h"
#include "opencl/device/error.h"

/* A hung driver must not hold up the exit for ever. */
#define PATIENCE (20 * G_TIME_SPAN_SECOND)

static GMutex lock;
static GCond left;
static guint inside;             /* under lock */
static gboolean exiting;         /* under lock */
static gint owner;               /* atomic: the process that entered the first section, or 0 */
static void (*last_work) (void); /* atomic */

static void
wait_for_sections (void)
{
  CLTTS_LOCKED (&lock);
  gint64 limit = g_get_monotonic_time () + PATIENCE;

  exiting = TRUE;
  while (inside > 0 && g_cond_wait_until (&left, &lock, limit))
    continue;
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
finish_last_work (void)
{
  GAsyncQueue *done = g_async_queue_new ();
  g_autoptr (GThread) thread = g_thread_try_new ("cltts-exit", run_last_work, done, NULL);

  if (!thread || g_async_queue_timeout_pop (done, PATIENCE))
    g_async_queue_unref (done);
}

/* This handler is registered several times, and acts only on its first call. */
static void
handle_exit (void)
{
  static gint has_run;
  gint process = g_atomic_int_get (&owner);

  /* A forked child inherits this handler, but none of the threads. */
  if ((process && process != getpid ()) || !g_atomic_int_compare_and_exchange (&has_run, 0, 1))
    return;
  if (g_atomic_pointer_get (&last_work))
    finish_last_work ();
  wait_for_sections ();
}

#ifdef __GLIBC__
/* What the C++ and Rust runtimes call to register a thread-local destructor. */
int register_thread_destructor (void (*destructor) (void), void *object,
    void *module_symbol) __asm__("__cxa_thread_atexit_impl");

/* A library that is being loaded, or used for the first time, registers destructors that are newer
 * than any exit handler of ours. Only the exiting thread's own destructors are sure to run earlier.
 * Any thread but the main one would also run them when it merely ends. */
__attribute__ ((constructor)) static void
watch_main_thread (void)
{
  if (gettid () == getpid ())
    register_thread_destructor (handle_exit, NULL, &lock);
}
#endif

void
cltts_exit_guard_set_last_work (void (*work) (void))
{
  g_atomic_pointer_set (&last_work, work);
  /* By now the driver's compiler has registered more destructors, which must not run first. */
  (void) atexit (handle_exit);
}

void
cltts_exit_guard_install (void)
{
  static gsize installed;

  if (g_once_init_enter (&installed)) {
    (void) atexit (handle_exit);
    g_once_init_leave (&installed, 1);
  }
}

gboolean
cltts_exit_guard_enter (GError **error)
{
  CLTTS_LOCKED (&lock);

  if (exiting)
    return cltts_cl_fail (error, CLTTS_CL_ERROR_DRIVER, "The process is exiting.");
  g_atomic_int_compare_and_exchange (&owner, 0, getpid ());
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
