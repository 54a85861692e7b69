/* A device's pool of temporary buffers. All calls are thread-safe. */
#pragma once

#include "opencl/device/buffer.h"

/* Keeps what the largest operation needed: buffers grow, they do not pile up. */
#define CLTTS_SCRATCH_AUTOMATIC G_MAXUINT64

typedef struct {
  guint64 idle_bytes;
  guint64 borrowed_bytes;
  guint idle_buffers;
} ClttsScratchUsage;

/* @device: (transfer none): owns the pool */
ClttsScratch *cltts_scratch_new (ClttsDevice *device);
void cltts_scratch_free (ClttsScratch *self);

/* Lends the smallest idle buffer that holds @size bytes, or else replaces the
 * largest by one of exactly that size. Never waits. The contents are undefined. */
ClttsBuffer *cltts_scratch_borrow (ClttsScratch *self, guint64 size, GError **error);
/* Ends a loan. The pool is then trimmed to its limit. */
void cltts_scratch_give_back (ClttsScratch *self, ClttsBuffer *buffer);
/* Ends the loan of an operation that failed, and frees the buffer. */
void cltts_scratch_drop (ClttsScratch *self, ClttsBuffer *buffer);

/* Sets how many idle bytes @holder wants retained. The largest wish wins; with
 * no holder the limit is automatic. */
void cltts_scratch_set_limit (ClttsScratch *self, gconstpointer holder, guint64 limit);
/* Withdraws @holder's wish and clears the pool, which it may have enlarged. */
void cltts_scratch_unset_limit (ClttsScratch *self, gconstpointer holder);

/* Frees every idle buffer. */
void cltts_scratch_clear (ClttsScratch *self);
ClttsScratchUsage cltts_scratch_usage (ClttsScratch *self);
