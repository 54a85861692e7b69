/* A look-ahead limiter that keeps a stream's true peaks under -1 dB. It lowers the gain smoothly
 * just before a peak, and leaves other audio unchanged. Its latency is under 5 ms, and its output
 * does not depend on how the input is cut. */
#pragma once

#include <glib.h>

typedef struct _ClttsLimiter ClttsLimiter;

ClttsLimiter *cltts_limiter_new (guint rate);
void cltts_limiter_free (ClttsLimiter *self);

/* Replaces @samples by the output that is ready. @is_last: also flush the delayed samples
 * @samples: (element-type gfloat) */
void cltts_limiter_process (ClttsLimiter *self, GArray *samples, gboolean is_last);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsLimiter, cltts_limiter_free)
