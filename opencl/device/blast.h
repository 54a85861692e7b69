/* CLBlast, for large f32 products outside the batched step. */
#pragma once

#include "opencl/device/buffer.h"
#include "opencl/device/feed.h"

/* A row-major matrix with no gaps, at an offset in floats. */
typedef struct {
  const ClttsBuffer *buffer;
  gsize offset;
} ClttsMatrixRef;

/* Whether large products go to CLBlast on @device: on a GPU or with CLTTS_GEMM=clblast, and only if
 * CLBlast passes a self-test, which the first call runs through @feed. The choice never depends on
 * timing, because different rounding would make VoxCPM generate different speech. */
gboolean cltts_blast_is_chosen (ClttsDevice *device, ClttsFeed *feed);

/* Call on the worker. Enqueues c [m, n] += a [m, k] b [k, n], with a temporary buffer from the
 * scratch pool. Returns: FALSE if CLBlast refuses */
gboolean cltts_blast_multiply (ClttsDevice *device, gsize m, gsize n, gsize k, ClttsMatrixRef a,
    ClttsMatrixRef b, ClttsMatrixRef c);

/* Call when @device closes. Clears CLBlast's cache, which would keep the context alive. */
void cltts_blast_forget (ClttsDevice *device);
