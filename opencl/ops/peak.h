/* The most that a device can do, as our own kernels find it. */
#pragma once

#include "opencl/device/device.h"

typedef struct {
  gdouble flops;       /* a second, of f32 multiply-adds */
  guint dot;           /* how it multiplies 16-bit integers */
  gdouble integer_ops; /* the same as flops, for those; 0 with CLTTS_DOT_NONE */
  gdouble bytes;       /* a second, read from memory */
} ClttsPeak;

/* Takes some seconds. Not for the device's worker. */
gboolean cltts_peak_measure (ClttsDevice *device, ClttsPeak *peak, GError **error);
