/* A device's pool of temporary buffers. CLTTS_COUNT_SCRATCH_BYTES counts their bytes. All calls are
 * thread-safe. */
#pragma once

#include "opencl/device/buffer.h"

/* No limit. The pool then keeps what the largest operation needed, since it replaces small
 * buffers. */
#define CLTTS_SCRATCH_AUTOMATIC G_MAXUINT64

/* @device: (transfer none): owns the pool */
ClttsScratch *cltts_scratch_new (ClttsDevice *device);
void cltts_scratch_free (ClttsScratch *self);

/* Lends the smallest idle buffer that holds @size bytes, or else replaces the
 * largest by one of exactly that size. Never waits. The contents are undefined. */
ClttsBuffer *cltts_scratch_borrow (ClttsScratch *self, guint64 size, GError **error);
/* Returns a borrowed buffer to the pool, which is then trimmed to its limit. */
void cltts_scratch_give_back (ClttsScratch *self, ClttsBuffer *buffer);
/* Frees a borrowed buffer instead of returning it, after an operation has failed. */
void cltts_scratch_drop (ClttsBuffer *buffer);

/* Sets how many idle bytes the pool may keep for @holder. The largest limit of all holders applies,
 * or CLTTS_SCRATCH_AUTOMATIC if there is no holder. */
void cltts_scratch_set_limit (ClttsScratch *self, gconstpointer holder, guint64 limit);
/* Removes @holder's limit, and frees the idle buffers, which may have grown for @holder. */
void cltts_scratch_unset_limit (ClttsScratch *self, gconstpointer holder);

/* Frees every idle buffer. */
void cltts_scratch_clear (ClttsScratch *self);
