#include "opencl/device/device.h"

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

gboolean
cltts_device_is_lost (ClttsDevice *self)
{
  return g_atomic_int_get (&self->is_lost);
}
