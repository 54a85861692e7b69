/* CLBlast, for large f32 products outside the batched step. */
#pragma once

#include "opencl/device/buffer.h"
#include "opencl/device/feed.h"

/* A row-major matrix with no gaps, at an offset in floats. */
typedef struct {
  const ClttsBuffer *buffer;
  gsize offset;
} ClttsMatrixRef;

/* Whether such products go to CLBlast on the feed's device: on a GPU, or under
 * CLTTS_GEMM=clblast, and only if it passes a self-test, which the first call
 * has the worker run. No timing decides this, since rounding changes a take. */
gboolean cltts_blast_is_chosen (ClttsDevice *device, ClttsFeed *feed);

/* On the worker. Enqueues c [m, n] += a [m, k] b [k, n], with its temporary
 * from the scratch pool. Returns: FALSE if CLBlast refuses */
gboolean cltts_blast_multiply (ClttsDevice *device, gsize m, gsize n, gsize k, ClttsMatrixRef a,
    ClttsMatrixRef b, ClttsMatrixRef c);

/* CLBlast's cache would keep a closing device's context alive. */
void cltts_blast_forget (ClttsDevice *device);
