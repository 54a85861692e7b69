/* What the packing and the launching of convolutions share. */
#pragma once

#include "opencl/launch.h"
#include "opencl/ops/conv.h"

/* The GPU variant interleaves this many panels, one for each lane. */
#define CLTTS_CONV_GPU_LANES 8

#define CLTTS_CONV_MOST_ROWS 12

/* Whether the CPU variant has the local memory for @args. */
gboolean cltts_conv_fits_cpu (const ClttsDevice *device, const ClttsConvArgs *args);

/* A transposed convolution is held as a plain one with `stride` times the
 * outputs, whose result is then read as `stride` times the positions. A
 * strided one is the reverse, with `stride` times the inputs. */
struct _ClttsConv {
  ClttsConvKind kind;
  guint inputs;
  guint outputs; /* of the kernel: after a gate, before that reading */
  guint stride;
  guint cut;
  guint taps;
  ClttsConvArgs args;
  ClttsBuffer *weights;
  ClttsBuffer *matrices; /* [tap][in][out] for CLBlast, if that was chosen */
};
