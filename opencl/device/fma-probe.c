#include "opencl/device/fma-probe.h"

#include "opencl/device/binary-cache.h"
#include "opencl/device/buffer.h"
#include "opencl/device/exit-guard.h"
#include "opencl/device/programs.h"

#define RUNS 7
/* The instruction is no slower than a product and a sum, and its emulation is dozens of times
 * slower. A limit between the two leaves no room for chance. */
#define MAX_SLOWDOWN 4

typedef struct {
  ClttsDevice *device;
  gboolean has_run;
  GTimeSpan best[2]; /* separate, and fused */
} Probe;

static gboolean
launch (ClttsDevice *device, cl_kernel kernel, const ClttsBuffer *result, cl_int is_fused)
{
  const gsize one = 1;

  return clSetKernelArg (kernel, 0, sizeof (cl_mem), &result->mem) == CL_SUCCESS &&
      clSetKernelArg (kernel, 1, sizeof (cl_float), &(cl_float){ 0.3f }) == CL_SUCCESS &&
      clSetKernelArg (kernel, 2, sizeof (is_fused), &is_fused) == CL_SUCCESS &&
      clEnqueueNDRangeKernel (device->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL) ==
      CL_SUCCESS &&
      clFinish (device->queue) == CL_SUCCESS;
}

static void
time_both_forms (gpointer data, gpointer unused)
{
  Probe *self = data;
  ClttsBuffer *result;
  cl_kernel kernel;

  if (!cltts_exit_guard_enter (NULL))
    return;
  result = cltts_buffer_new (self->device, sizeof (gfloat), NULL);
  kernel =
      cltts_program_new_kernel (cltts_programs_get (self->device->programs, "fma-probe", ""), NULL);
  self->has_run = result && kernel;
  for (gint i = 0; self->has_run && i < 2 * RUNS; i++) {
    gint64 start = g_get_monotonic_time ();

    self->has_run = launch (self->device, kernel, result, i % 2);
    self->best[i % 2] = MIN (self->best[i % 2], g_get_monotonic_time () - start);
  }
  g_clear_pointer (&kernel, clReleaseKernel);
  g_clear_pointer (&result, cltts_buffer_free);
  cltts_exit_guard_leave ();
}

gboolean
cltts_device_probe_fma (ClttsDevice *device)
{
  g_autofree gchar *key = cltts_binary_cache_key (&device->info, "fma-probe", "");
  g_autoptr (GBytes) known = cltts_binary_cache_load (key);
  Probe probe = { .device = device, .best = { G_MAXINT64, G_MAXINT64 } };
  guint8 has_fma;

  if (known && g_bytes_get_size (known) == 1)
    return *(const guint8 *) g_bytes_get_data (known, NULL);
  cltts_worker_call (device->worker, time_both_forms, &probe, NULL);
  has_fma = probe.has_run && probe.best[TRUE] < MAX_SLOWDOWN * probe.best[FALSE];
  if (probe.has_run)
    cltts_binary_cache_store (key, &has_fma, 1);
  return has_fma;
}
