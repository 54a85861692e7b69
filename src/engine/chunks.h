/* A chunk job: long device work, cut into ranges that run one at a time.
 *
 * Examples are one sentence's vocoding, a language model's pass over its prompt, or the encoding of
 * one clip. The ranges depend only on the job, never on the other rows of the batch, so its result
 * does not either. State that passes from one chunk to the next stays on the device. For one
 * thread. */
#pragma once

#include <glib.h>

/* The most units (frames or positions) in a job. Job sizes come from user input. */
#define CLTTS_MAX_JOB_UNITS (1u << 24)

typedef struct {
  guint start;
  guint end;
} ClttsRange;

typedef struct _ClttsChunkJob ClttsChunkJob;

/* Returns: the units in a chunk: at most @max_count, and costing at most @max_cost, rounded down to
 * a multiple of @granule, but at least one @granule */
guint cltts_chunk_size (guint max_count, gdouble unit_cost, gdouble max_cost, guint granule);

/* Fails unless @ranges are contiguous, not empty, and cover exactly [0, @total).
 * @state: (transfer full) (nullable): freed with the job, or on failure */
ClttsChunkJob *cltts_chunk_job_new (const ClttsRange *ranges, guint n_ranges, guint total,
    gpointer state, GDestroyNotify free_state, GError **error);
/* Makes ranges of at most @size units. If @lead is not 0, a range ends at the unit @lead, so that a
 * first result comes early. */
ClttsChunkJob *cltts_chunk_job_new_sized (
    guint total, guint lead, guint size, gpointer state, GDestroyNotify free_state, GError **error);
/* May be called at any time, even while a chunk is active. */
void cltts_chunk_job_free (ClttsChunkJob *self);

gpointer cltts_chunk_job_get_state (ClttsChunkJob *self);

/* The units in the next range; 0 after the last. */
guint cltts_chunk_job_next_size (const ClttsChunkJob *self);
/* Makes the next range the active chunk. Refused while one is active. */
gboolean cltts_chunk_job_submit (ClttsChunkJob *self, ClttsRange *range, GError **error);
/* Ends the active chunk. Returns: whether it was the last */
gboolean cltts_chunk_job_complete (ClttsChunkJob *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsChunkJob, cltts_chunk_job_free)
