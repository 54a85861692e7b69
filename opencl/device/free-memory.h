/* Finds a device's free memory. OpenCL itself reports only the total. */
#pragma once

#include "opencl/device/device.h"

/* Returns: the free bytes. Other programs' use is subtracted on NVIDIA's and AMD's own drivers, and
 * on devices that share the host's memory. Elsewhere only our own buffers are subtracted. */
guint64 cltts_device_query_free_memory (ClttsDevice *self);
