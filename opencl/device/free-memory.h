/* How much of a device's memory is still to be had. OpenCL itself tells only the total. */
#pragma once

#include "opencl/device/device.h"

/* Other programs' memory is left out where it can be known: on NVIDIA's and AMD's own drivers,
 * and on any device that uses the host's memory. Elsewhere only our own buffers are.
 * Returns: bytes */
guint64 cltts_device_query_free_memory (ClttsDevice *self);
