#include "opencl/device.h"

#include "opencl/blast.h"
#include "opencl/error.h"
#include "opencl/exit-guard.h"
#include "opencl/programs.h"
#include "opencl/scratch.h"
#include "opencl/tuning.h"
#include "opencl/util.h"

#define GPU_TEAM 64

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
  self->poisons = g_getenv ("CLTTS_POISON") != NULL;
  return self;
}

static gboolean
choose_kernels (const ClttsDeviceInfo *info, ClttsKernels *kernels, GError **error)
{
  const gchar *name = g_getenv ("CLTTS_KERNELS");

  if (!name || !*name)
    name = info->is_cpu ? "cpu" : "gpu";
  *kernels = g_str_equal (name, "cpu") ? CLTTS_KERNELS_CPU : CLTTS_KERNELS_GPU;
  if (g_str_equal (name, "cpu") || g_str_equal (name, "gpu"))
    return TRUE;

  g_set_error (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_INVALID,
      "CLTTS_KERNELS is \"%s\". Set it to cpu or gpu, or unset it.", name);
  return FALSE;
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
cltts_device_get (const gchar *choice, GError **error)
{
  CLTTS_LOCKED (&open_lock);
  g_autoptr (GArray) devices = cltts_discovery_list (error);
  const ClttsDeviceInfo *info = devices ? cltts_discovery_choose (devices, choice, error) : NULL;
  ClttsKernels kernels;
  ClttsDevice *self;

  if (!info || !choose_kernels (info, &kernels, error))
    return NULL;
  self = find_shared (info->id, kernels);
  if (self && still_answers (self))
    return self;
  g_clear_pointer (&self, cltts_device_unref);

  self = cltts_device_new (info, kernels, error);
  if (self) {
    g_mutex_lock (&registry_lock);
    shared = g_list_prepend (shared, self);
    g_mutex_unlock (&registry_lock);
  }
  return self;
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

guint
cltts_device_get_team (const ClttsDevice *self)
{
  return self->kernels == CLTTS_KERNELS_GPU ? MIN (GPU_TEAM, self->info.max_group_size) : 1;
}

gboolean
cltts_device_check (ClttsDevice *self, gint status, const gchar *action, GError **error)
{
  if (status != CL_SUCCESS && !cltts_cl_lacks_memory (status))
    g_atomic_int_set (&self->is_lost, TRUE);
  return cltts_cl_check (status, action, error);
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
