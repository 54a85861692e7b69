/* Buffers in device memory. When memory runs out, these calls empty the scratch pool and try again
 * before they fail. */
#pragma once

#include "opencl/device/device.h"

typedef struct {
  ClttsDevice *device; /* not owned; must outlive the buffer */
  cl_mem mem;
  gsize size;
  guint64 serial; /* a unique id; unlike an address, it is never reused */
} ClttsBuffer;

/* Any thread. The contents are undefined. */
ClttsBuffer *cltts_buffer_new (ClttsDevice *device, guint64 size, GError **error);
void cltts_buffer_free (ClttsBuffer *self);

/* Call these on the worker. They block until the device is done. */
gboolean cltts_buffer_write (
    ClttsBuffer *self, gsize offset, gconstpointer data, gsize size, GError **error);
gboolean cltts_buffer_read (
    ClttsBuffer *self, gsize offset, gpointer data, gsize size, GError **error);
gboolean cltts_buffer_fill (ClttsBuffer *self, gfloat value, GError **error);

/* Makes a GPU's driver allocate the buffer now, so that a lack of memory shows during the load. On
 * a CPU it does nothing, unless the device has `poisons` set. Call on the worker. */
gboolean cltts_buffer_touch (ClttsBuffer *self, GError **error);

/* Call on the worker. Enqueues the copy, and does not wait for it. */
gboolean cltts_buffer_copy (ClttsBuffer *to, gsize to_offset, const ClttsBuffer *from,
    gsize from_offset, gsize size, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsBuffer, cltts_buffer_free)
