/* A name for everything about a device that decides the samples which a model makes on it. Results
 * that are kept on disk, such as a voice's measured loudness, are only valid under the same
 * fingerprint. */
#pragma once

#include "opencl/device/device.h"

/* Covers the version of this library, the device and its driver, the source of every kernel, and
 * all that chooses among the kernels' variants: the CPU's instructions, and the environment's
 * switches. The outcomes of self-tests follow from those, so no model needs to be loaded.
 * Thread-safe.
 * Returns: (transfer full): 64 hexadecimal digits */
gchar *cltts_device_dup_fingerprint (const ClttsDevice *device);
