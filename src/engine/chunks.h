/* Long device work, cut into ranges that run one at a time.
 *
 * A job is one sentence's vocoding, one prefill or one clip's encode. Its
 * ranges depend on the job alone, never on its company in the batch. What
 * passes from one chunk to the next stays on the device. For one thread. */
#pragma once

#include <glib.h>

/* The budget for sizes that come from input. */
#define CLTTS_MAX_JOB_UNITS (1u << 24)

typedef struct {
  guint start;
  guint end;
} ClttsRange;

typedef struct _ClttsChunkJob ClttsChunkJob;

/* The units in a chunk: at most @max_count, costing at most @max_cost in all,
 * and a multiple of @granule, of which there is at least one. */
guint cltts_chunk_size (guint max_count, gdouble unit_cost, gdouble max_cost, guint granule);

/* A job whose ranges are checked: none empty, contiguous, and covering exactly
 * [0, @total). @state: (transfer full) (nullable): freed with the job, or on failure */
ClttsChunkJob *cltts_chunk_job_new (const ClttsRange *ranges, guint n_ranges, guint total,
    gpointer state, GDestroyNotify free_state, GError **error);
/* Ranges of at most @size units, one of which ends at @lead unless that is 0. */
ClttsChunkJob *cltts_chunk_job_new_sized (
    guint total, guint lead, guint size, gpointer state, GDestroyNotify free_state, GError **error);
/* At any point, also over an active chunk. */
void cltts_chunk_job_free (ClttsChunkJob *self);

gpointer cltts_chunk_job_get_state (ClttsChunkJob *self);

/* The units in the next range; 0 after the last. */
guint cltts_chunk_job_next_size (const ClttsChunkJob *self);
/* Makes the next range the active chunk. Refused while one is active. */
gboolean cltts_chunk_job_submit (ClttsChunkJob *self, ClttsRange *range, GError **error);
/* Ends the active chunk. Returns: whether it was the last */
gboolean cltts_chunk_job_complete (ClttsChunkJob *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsChunkJob, cltts_chunk_job_free)
