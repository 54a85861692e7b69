/* Opens, shares and closes devices. This file creates and frees a device's worker, programs,
 * scratch pool and tuning. All calls are thread-safe. */
#pragma once

#include "opencl/device/device.h"

/* Lists the machine's devices that @choice allows, the best first; see cltts_discovery_rank().
 * Returns: (transfer full) (element-type ClttsDeviceInfo) */
GArray *cltts_device_rank (const gchar *choice, GError **error);

/* Gives the process's shared instance of a device, which the first caller opens.
 * CLTTS_KERNELS=cpu|gpu overrides the device's family of kernels.
 * Returns: (transfer full) */
ClttsDevice *cltts_device_share (const ClttsDeviceInfo *info, GError **error);
/* Shares the best device that @choice allows and that can be opened. Returns: (transfer full) */
ClttsDevice *cltts_device_get (const gchar *choice, GError **error);

/* Opens a private instance of a device. Tests lower the limits in @info to imitate other hardware.
 * Returns: (transfer full) */
ClttsDevice *cltts_device_new (const ClttsDeviceInfo *info, ClttsKernels kernels, GError **error);

/* Call after new programs were built. If the application exits while a shared device is still open,
 * the programs are then saved to the disk cache all the same. */
void cltts_devices_save_programs_at_exit (void);

ClttsDevice *cltts_device_ref (ClttsDevice *self);
/* The last reference must not be dropped on the device's worker. */
void cltts_device_unref (ClttsDevice *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsDevice, cltts_device_unref)
