/* Finds out whether fma() is an instruction, on a GPU whose driver does not say so. Mesa's rusticl
 * never sets CL_FP_FMA, and to multiply and add separately would halve most GPUs' speed. */
#pragma once

#include "opencl/device/device.h"

/* Call it as @device is opened, before any other program is made, and not on the worker. The answer
 * decides how samples are rounded, so it is kept in the disk cache.
 * Returns: FALSE also if the probe cannot run */
gboolean cltts_device_probe_fma (ClttsDevice *device);
