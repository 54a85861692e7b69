/* Device memory, checked against the device's limit and counted. When memory is
 * short, the scratch pool is emptied before any of these calls fails. */
#pragma once

#include "opencl/device/device.h"

typedef struct {
  ClttsDevice *device; /* not owned; must outlive the buffer */
  cl_mem mem;
  gsize size;
  guint64 serial; /* never repeats, unlike an address */
} ClttsBuffer;

/* Any thread. The contents are undefined. */
ClttsBuffer *cltts_buffer_new (ClttsDevice *device, guint64 size, GError **error);
void cltts_buffer_free (ClttsBuffer *self);

/* On the worker. These block until the device is done. */
gboolean cltts_buffer_write (
    ClttsBuffer *self, gsize offset, gconstpointer data, gsize size, GError **error);
gboolean cltts_buffer_read (
    ClttsBuffer *self, gsize offset, gpointer data, gsize size, GError **error);
gboolean cltts_buffer_fill (ClttsBuffer *self, gfloat value, GError **error);

/* Makes a GPU's driver allocate it now, and not at some later launch. A CPU's
 * pages are left until they are used, unless the device poisons. */
gboolean cltts_buffer_touch (ClttsBuffer *self, GError **error);

/* On the worker. Only enqueues. */
gboolean cltts_buffer_copy (ClttsBuffer *to, gsize to_offset, const ClttsBuffer *from,
    gsize from_offset, gsize size, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsBuffer, cltts_buffer_free)
