#include "opencl/device/devices.h"

#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "opencl/device/blast.h"
#include "opencl/device/error.h"
#include "opencl/device/exit-guard.h"
#include "opencl/device/fma-probe.h"
#include "opencl/device/programs.h"
#include "opencl/device/scratch.h"
#include "opencl/device/tuning.h"

static GMutex open_lock; /* held while opening, so that it happens once */
static GMutex registry_lock;
static GList *shared; /* under registry_lock; holds no references */

/* The worker opens and closes the context, since Oclgrind keeps state in that thread. */
static void
open_context (gpointer data, gpointer status)
{
  ClttsDevice *self = data;

  self->context = clCreateContext (NULL, 1, &self->info.id, NULL, NULL, status);
  if (self->context)
    self->queue = clCreateCommandQueue (self->context, self->info.id, 0, status);
}

static void
close_context (gpointer data, gpointer unused)
{
  ClttsDevice *self = data;

  g_clear_pointer (&self->scratch, cltts_scratch_free);
  g_clear_pointer (&self->programs, cltts_programs_free);
  cltts_blast_forget (self);
  g_clear_pointer (&self->queue, clReleaseCommandQueue);
  g_clear_pointer (&self->context, clReleaseContext);
}

static void
device_free (ClttsDevice *self)
{
  CLTTS_INFO (DEVICE, "closing %s", self->info.name);
  if (self->worker)
    cltts_worker_post (self->worker, close_context, self, NULL);
  g_clear_pointer (&self->worker, cltts_worker_free);
  g_clear_pointer (&self->tuning, cltts_tuning_free);
  g_free (self);
}

ClttsDevice *
cltts_device_new (const ClttsDeviceInfo *info, ClttsKernels kernels, GError **error)
{
  ClttsDevice *self = g_new0 (ClttsDevice, 1);
  cl_int status = CL_SUCCESS;

  self->refs = 1;
  self->info = *info;
  self->kernels = kernels;
  if (kernels == CLTTS_KERNELS_GPU)
    self->vector_width = 4;
  else
    self->vector_width = info->vector_width >= 16 ? 16 : 8;

  self->worker = cltts_worker_new (error);
  if (self->worker)
    cltts_worker_call (self->worker, open_context, self, &status);
  if (!self->worker || !cltts_cl_check (status, "open the device", error)) {
    device_free (self);
    return NULL;
  }

  self->programs = cltts_programs_new (self);
  self->scratch = cltts_scratch_new (self);
  self->tuning = cltts_tuning_new (self);
  self->reclaim_memory = cltts_scratch_clear;
  if (info->is_gpu && !info->has_fma)
    self->info.has_fma = cltts_device_probe_fma (self);
  CLTTS_INFO (DEVICE, "opened %s of %s, with the %s kernels and vectors of %u floats", info->name,
      info->platform, kernels == CLTTS_KERNELS_CPU ? "CPU" : "GPU", self->vector_width);
  self->poisons = g_getenv ("CLTTS_POISON") != NULL;
  return self;
}

static gboolean
choose_kernels (const ClttsDeviceInfo *info, ClttsKernels *kernels, GError **error)
{
  const gchar *name = g_getenv ("CLTTS_KERNELS");

  if (!name || !*name)
    name = info->is_cpu && !info->is_software_gpu ? "cpu" : "gpu";
  *kernels = g_str_equal (name, "cpu") ? CLTTS_KERNELS_CPU : CLTTS_KERNELS_GPU;
  if (g_str_equal (name, "cpu") || g_str_equal (name, "gpu"))
    return TRUE;
  return cltts_cl_fail (error, CLTTS_CL_ERROR_INVALID,
      "CLTTS_KERNELS is \"%s\". Set it to cpu or gpu, or unset it.", name);
}

static ClttsDevice *
find_shared (cl_device_id id, ClttsKernels kernels)
{
  CLTTS_LOCKED (&registry_lock);

  for (GList *link = shared; link; link = link->next) {
    ClttsDevice *device = link->data;

    if (device->info.id == id && device->kernels == kernels && !cltts_device_is_lost (device)) {
      device->refs++;
      return device;
    }
  }
  return NULL;
}

/* It may have been lost while idle, as in a suspend. This waits for no step. */
static gboolean
still_answers (ClttsDevice *self)
{
  cl_int status;
  cl_mem probe;

  if (!cltts_exit_guard_enter (NULL))
    return TRUE;
  probe = clCreateBuffer (self->context, CL_MEM_READ_WRITE, sizeof (gfloat), NULL, &status);
  g_clear_pointer (&probe, clReleaseMemObject);
  cltts_exit_guard_leave ();
  cltts_device_check (self, status, "allocate a buffer", NULL);
  return !cltts_device_is_lost (self);
}

ClttsDevice *
cltts_device_share (const ClttsDeviceInfo *info, GError **error)
{
  CLTTS_LOCKED (&open_lock);
  ClttsKernels kernels;
  ClttsDevice *self;

  if (!choose_kernels (info, &kernels, error))
    return NULL;
  self = find_shared (info->id, kernels);
  if (self && still_answers (self))
    return self;
  g_clear_pointer (&self, cltts_device_unref);

  if (!cltts_exit_guard_enter (error))
    return NULL;
  self = cltts_device_new (info, kernels, error);
  cltts_exit_guard_leave ();
  if (self) {
    g_mutex_lock (&registry_lock);
    shared = g_list_prepend (shared, self);
    g_mutex_unlock (&registry_lock);
  }
  return self;
}

GArray *
cltts_device_rank (const gchar *choice, GError **error)
{
  g_autoptr (GArray) devices = cltts_discovery_list (error);
  GArray *ranked = devices ? cltts_discovery_rank (devices, choice, error) : NULL;

  if (ranked)
    CLTTS_DEBUG (DEVICE, "\"%s\" chooses %s, of %u devices", choice,
        g_array_index (ranked, ClttsDeviceInfo, 0).name, devices->len);
  return ranked;
}

ClttsDevice *
cltts_device_get (const gchar *choice, GError **error)
{
  g_autoptr (GArray) ranked = cltts_device_rank (choice, error);

  for (guint i = 0; ranked && i < ranked->len; i++) {
    const ClttsDeviceInfo *info = &g_array_index (ranked, ClttsDeviceInfo, i);
    ClttsDevice *self = cltts_device_share (info, i + 1 == ranked->len ? error : NULL);

    if (self)
      return self;
    CLTTS_WARNING (DEVICE, "%s could not be opened", info->name);
  }
  return NULL;
}

/* The process is exiting, so the references that keep the devices open are never dropped. */
static void
save_all_programs (void)
{
  g_autoptr (GList) devices = NULL;

  g_mutex_lock (&registry_lock);
  devices = g_list_copy (shared);
  for (GList *link = devices; link; link = link->next)
    ((ClttsDevice *) link->data)->refs++;
  g_mutex_unlock (&registry_lock);

  for (GList *link = devices; link; link = link->next)
    cltts_programs_save (((ClttsDevice *) link->data)->programs);
}

void
cltts_devices_save_programs_at_exit (void)
{
  cltts_exit_guard_set_last_work (save_all_programs);
}

ClttsDevice *
cltts_device_ref (ClttsDevice *self)
{
  CLTTS_LOCKED (&registry_lock);

  self->refs++;
  return self;
}

void
cltts_device_unref (ClttsDevice *self)
{
  gboolean last;

  g_mutex_lock (&registry_lock);
  last = --self->refs == 0;
  if (last)
    shared = g_list_remove (shared, self);
  g_mutex_unlock (&registry_lock);

  if (last)
    device_free (self);
}
