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

  if (exiting) {
    cltts_cl_fail (error, CLTTS_CL_ERROR_DRIVER, "The process is exiting.");
    return FALSE;
  }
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
