#include "opencl/device/blast.h"

#include <clblast_c.h>

#include "opencl/base/counters.h"
#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "opencl/device/error.h"
#include "opencl/device/exit-guard.h"
#include "opencl/device/scratch.h"

/* The self-test's matrices have odd sizes, which some CLBlast versions get wrong on some
 * devices. */
enum { M = 67, N = 45, K = 131 };

/* CLBlast's first calls race with each other, even on different devices. */
static GMutex lock;

gboolean
cltts_blast_multiply (ClttsDevice *device, gsize m, gsize n, gsize k, ClttsMatrixRef a,
    ClttsMatrixRef b, ClttsMatrixRef c)
{
  CLTTS_LOCKED (&lock);
  ClttsBuffer *temporary = NULL;
  CLBlastStatusCode status;
  gsize size = 0;

  status = CLBlastSGemmTempBufferSize (CLBlastLayoutRowMajor, CLBlastTransposeNo,
      CLBlastTransposeNo, m, n, k, a.offset, k, b.offset, n, c.offset, n, &device->queue, &size);
  if (status == CLBlastSuccess && size > 0)
    temporary = cltts_scratch_borrow (device->scratch, size, NULL);
  if (status != CLBlastSuccess || (size > 0 && !temporary))
    return FALSE;

  status = CLBlastSgemmWithTempBuffer (CLBlastLayoutRowMajor, CLBlastTransposeNo,
      CLBlastTransposeNo, m, n, k, 1, a.buffer->mem, a.offset, k, b.buffer->mem, b.offset, n, 1,
      c.buffer->mem, c.offset, n, &device->queue, NULL, temporary ? temporary->mem : NULL);
  /* The queue is in order, so the next borrower's work comes after this. */
  if (temporary && status == CLBlastSuccess)
    cltts_scratch_give_back (device->scratch, temporary);
  else if (temporary)
    cltts_scratch_drop (temporary);
  cltts_counter_add (CLTTS_COUNT_CLBLAST_CALLS, status == CLBlastSuccess);
  return status == CLBlastSuccess;
}

/* Small integers, whose products and sums are exact. */
static gboolean
multiplies_correctly (ClttsDevice *device)
{
  const gsize b = (gsize) M * K, c = b + (gsize) K * N, count = c + (gsize) M * N;
  g_autoptr (ClttsBuffer) buffer = cltts_buffer_new (device, count * sizeof (gfloat), NULL);
  g_autofree gfloat *before = g_new (gfloat, count);
  g_autofree gfloat *after = g_new (gfloat, count);
  gboolean ok;

  for (gsize i = 0; i < count; i++)
    before[i] = (gfloat) (i * i % 13) - 6;
  ok = buffer && cltts_buffer_write (buffer, 0, before, buffer->size, NULL) &&
      cltts_blast_multiply (device, M, N, K, (ClttsMatrixRef){ .buffer = buffer, .offset = 0 },
          (ClttsMatrixRef){ .buffer = buffer, .offset = b },
          (ClttsMatrixRef){ .buffer = buffer, .offset = c }) &&
      clEnqueueReadBuffer (
          device->queue, buffer->mem, CL_TRUE, 0, buffer->size, after, 0, NULL, NULL) == CL_SUCCESS;

  for (gsize i = 0; ok && i < count - c; i++) {
    gfloat sum = before[c + i];

    for (gsize j = 0; j < K; j++)
      sum += before[i / N * K + j] * before[b + j * N + i % N];
    ok = after[c + i] == sum;
  }
  return ok;
}

static gboolean
self_test (gpointer data, GError **error)
{
  ClttsDevice *device = data;

  if (!cltts_exit_guard_enter (error))
    return FALSE;
  if (g_atomic_int_get (&device->blast) == CLTTS_UNTESTED)
    g_atomic_int_set (&device->blast, multiplies_correctly (device) ? CLTTS_PASSED : CLTTS_FAILED);
  CLTTS_INFO (DEVICE, "CLBlast has %s its self-test",
      g_atomic_int_get (&device->blast) == CLTTS_PASSED ? "passed" : "failed");
  cltts_exit_guard_leave ();
  return TRUE;
}

gboolean
cltts_blast_is_chosen (ClttsDevice *device, ClttsFeed *feed)
{
  const gchar *route = g_getenv ("CLTTS_GEMM");

  if (!route || !*route)
    route = device->info.is_gpu ? "clblast" : "own";
  if (!g_str_equal (route, "clblast")) {
    if (!g_str_equal (route, "own"))
      CLTTS_FEED_FAIL (feed, CLTTS_CL_ERROR, CLTTS_CL_ERROR_INVALID,
          "CLTTS_GEMM is \"%s\". Set it to clblast or own, or unset it.", route);
    return FALSE;
  }
  if (g_atomic_int_get (&device->blast) == CLTTS_UNTESTED) {
    cltts_feed_push (feed, self_test, device, NULL);
    cltts_feed_drain (feed, NULL);
  }
  return g_atomic_int_get (&device->blast) == CLTTS_PASSED;
}

void
cltts_blast_forget (ClttsDevice *device)
{
  if (device->blast != CLTTS_UNTESTED) {
    CLTTS_LOCKED (&lock);

    CLBlastClearCache ();
  }
}
