#include "opencl/device/device.h"

/* A sleep lasts some 50 µs longer than asked, which is too much for a wait that is shorter than
 * this. */
#define SPIN_MICROSECONDS 500
/* A sleep takes this fraction of the time waited so far, which bounds the delay that it adds. */
#define SLEEP_DIVISOR 50

gboolean
cltts_device_check_at (
    ClttsOrigin origin, ClttsDevice *self, gint status, const gchar *action, GError **error)
{
  if (status != CL_SUCCESS && !cltts_cl_lacks_memory (status))
    g_atomic_int_set (&self->is_lost, TRUE);
  return cltts_cl_check_at (origin, status, action, error);
}

cl_int
cltts_device_record_times (ClttsDevice *self)
{
  cl_command_queue queue;
  cl_int status;

  if (self->records_times)
    return CL_SUCCESS;
  status = clFinish (self->queue);
  queue = status == CL_SUCCESS
      ? clCreateCommandQueue (self->context, self->info.id, CL_QUEUE_PROFILING_ENABLE, &status)
      : NULL;
  if (queue) {
    clReleaseCommandQueue (self->queue);
    self->queue = queue;
    self->records_times = TRUE;
  }
  return status;
}

static gboolean
is_pending (cl_event event)
{
  cl_int state = CL_COMPLETE;

  (void) clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof (state), &state, NULL);
  return state > CL_COMPLETE;
}

cl_int
cltts_device_finish (ClttsDevice *self)
{
  gint64 start = g_get_monotonic_time ();
  cl_event end = NULL;

  /* If one of these calls fails, clFinish() still waits, and reports a lost device. */
  if (!self->info.is_cpu &&
      clEnqueueMarkerWithWaitList (self->queue, 0, NULL, &end) == CL_SUCCESS &&
      clFlush (self->queue) == CL_SUCCESS) {
    while (is_pending (end)) {
      GTimeSpan waited = g_get_monotonic_time () - start;

      if (waited > SPIN_MICROSECONDS)
        g_usleep (waited / SLEEP_DIVISOR);
    }
  }
  g_clear_pointer (&end, clReleaseEvent);
  return clFinish (self->queue);
}

gboolean
cltts_device_is_lost (ClttsDevice *self)
{
  return g_atomic_int_get (&self->is_lost);
}
