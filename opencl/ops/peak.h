/* Measures a device's peak arithmetic speed and memory bandwidth, with our own kernels. */
#pragma once

#include "opencl/device/device.h"

typedef struct {
  gdouble flops;       /* per second, in f32 multiply-adds */
  guint dot;           /* the CLTTS_DOT_ instruction for 16-bit integers */
  gdouble integer_ops; /* like flops, in 16-bit integers; 0 with CLTTS_DOT_NONE */
  gdouble bytes;       /* read from memory per second */
} ClttsPeak;

/* Takes some seconds. Not for the device's worker. */
gboolean cltts_peak_measure (ClttsDevice *device, ClttsPeak *peak, GError **error);
