#include "opencl/device/buffer.h"

#include <math.h>
#include <stdatomic.h>

#include "opencl/base/counters.h"
#include "opencl/base/macros.h"
#include "opencl/device/error.h"
#include "opencl/device/exit-guard.h"

ClttsBuffer *
cltts_buffer_new (ClttsDevice *device, guint64 size, GError **error)
{
  static _Atomic guint64 serials;
  /* Kernels address a buffer by 32-bit offsets, in floats. */
  guint64 limit = MIN (device->info.max_buffer, (guint64) G_MAXUINT32 * sizeof (gfloat));
  ClttsBuffer *self;
  cl_int status;
  cl_mem mem;

  /* Some drivers accept an oversize request and misbehave later. */
  if (size > limit) {
    g_autofree gchar *needed = g_format_size (size);
    g_autofree gchar *allowed = g_format_size (limit);

    cltts_cl_fail (error, CLTTS_CL_ERROR_MEMORY,
        "A buffer of %s is needed, but %s allows %s. Use fewer slots, or choose another device.",
        needed, device->info.name, allowed);
    return NULL;
  }

  mem = clCreateBuffer (device->context, CL_MEM_READ_WRITE, size, NULL, &status);
  if (status != CL_SUCCESS) {
    device->reclaim_memory (device->scratch);
    mem = clCreateBuffer (device->context, CL_MEM_READ_WRITE, size, NULL, &status);
  }
  if (!cltts_device_check (
          device, cltts_cl_status_of_allocation (status), "allocate a buffer", error))
    return NULL;

  self = cltts_new (ClttsBuffer, .device = device, .mem = mem, .size = size,
      .serial = atomic_fetch_add (&serials, 1) + 1);
  atomic_fetch_add (&device->allocated, size);
  cltts_counter_add (CLTTS_COUNT_DEVICE_ALLOCATIONS, 1);
  cltts_counter_add (CLTTS_COUNT_DEVICE_BYTES, (gint64) size);
  return self;
}

void
cltts_buffer_free (ClttsBuffer *self)
{
  atomic_fetch_sub (&self->device->allocated, self->size);
  cltts_counter_add (CLTTS_COUNT_DEVICE_BYTES, -(gint64) self->size);
  clReleaseMemObject (self->mem);
  g_free (self);
}

typedef struct {
  ClttsBuffer *buffer;
  gsize offset, size;
  /* Exactly one of read_into, data, value and from is set, and selects the operation. */
  gpointer read_into;
  gconstpointer data;
  const gfloat *value;
  const ClttsBuffer *from;
  gsize from_offset;
} Transfer;

static cl_int
enqueue (const Transfer *t)
{
  cl_command_queue queue = t->buffer->device->queue;
  cl_int status;

  if (t->read_into)
    return clEnqueueReadBuffer (
        queue, t->buffer->mem, CL_TRUE, t->offset, t->size, t->read_into, 0, NULL, NULL);
  if (t->data)
    return cltts_cl_status_of_allocation (clEnqueueWriteBuffer (
        queue, t->buffer->mem, CL_TRUE, t->offset, t->size, t->data, 0, NULL, NULL));
  if (t->from)
    return clEnqueueCopyBuffer (
        queue, t->from->mem, t->buffer->mem, t->from_offset, t->offset, t->size, 0, NULL, NULL);
  status = clEnqueueFillBuffer (
      queue, t->buffer->mem, t->value, sizeof (gfloat), t->offset, t->size, 0, NULL, NULL);
  return cltts_cl_status_of_allocation (status == CL_SUCCESS ? clFinish (queue) : status);
}

/* Retries after freeing memory, since many drivers allocate a buffer only when it is first used. */
static gboolean
transfer (const Transfer *t, const gchar *action, GError **error)
{
  cl_int status;

  if (!cltts_exit_guard_enter (error))
    return FALSE;
  status = enqueue (t);
  if (cltts_cl_lacks_memory (status)) {
    t->buffer->device->reclaim_memory (t->buffer->device->scratch);
    status = enqueue (t);
  }
  cltts_exit_guard_leave ();
  return cltts_device_check (t->buffer->device, status, action, error);
}

gboolean
cltts_buffer_write (ClttsBuffer *self, gsize offset, gconstpointer data, gsize size, GError **error)
{
  return transfer (&(Transfer){ .buffer = self, .offset = offset, .size = size, .data = data },
      "upload data", error);
}

gboolean
cltts_buffer_read (ClttsBuffer *self, gsize offset, gpointer data, gsize size, GError **error)
{
  return transfer (&(Transfer){ .buffer = self, .offset = offset, .size = size, .read_into = data },
      "read a buffer", error);
}

gboolean
cltts_buffer_fill (ClttsBuffer *self, gfloat value, GError **error)
{
  return transfer (
      &(Transfer){ .buffer = self, .size = self->size, .value = &value }, "fill a buffer", error);
}

gboolean
cltts_buffer_touch (ClttsBuffer *self, GError **error)
{
  return (self->device->info.is_cpu && !self->device->poisons) ||
      cltts_buffer_fill (self, NAN, error);
}

gboolean
cltts_buffer_copy (ClttsBuffer *to, gsize to_offset, const ClttsBuffer *from, gsize from_offset,
    gsize size, GError **error)
{
  return transfer (&(Transfer){ .buffer = to,
                       .offset = to_offset,
                       .size = size,
                       .from = from,
                       .from_offset = from_offset },
      "copy a buffer", error);
}
