/* Opens, shares and closes devices. It is the owner of a device's worker, programs, scratch pool
 * and tuning, none of which knows of it. */
#pragma once

#include "opencl/device/device.h"

/* cltts_discovery_rank() of the machine's devices. Returns: (transfer full) */
GArray *cltts_device_rank (const gchar *choice, GError **error);

/* Shares a device, and opens it if nobody has. CLTTS_KERNELS=cpu|gpu overrides its kernel family.
 * Returns: (transfer full) */
ClttsDevice *cltts_device_share (const ClttsDeviceInfo *info, GError **error);
/* Shares the best device that @choice allows and that can be opened. Returns: (transfer full) */
ClttsDevice *cltts_device_get (const gchar *choice, GError **error);

/* Opens a device that is not shared, with the limits that @info claims.
 * Returns: (transfer full) */
ClttsDevice *cltts_device_new (const ClttsDeviceInfo *info, ClttsKernels kernels, GError **error);

ClttsDevice *cltts_device_ref (ClttsDevice *self);
/* The last reference must not be dropped on the device's worker. */
void cltts_device_unref (ClttsDevice *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsDevice, cltts_device_unref)
