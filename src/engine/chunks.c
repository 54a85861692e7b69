#include "src/engine/chunks.h"

#include "src/error.h"

struct _ClttsChunkJob {
  ClttsRange *ranges;
  guint n_ranges;
  guint next;
  gboolean active;
  gpointer state;
  GDestroyNotify free_state;
};

guint
cltts_chunk_size (guint max_count, gdouble unit_cost, gdouble max_cost, guint granule)
{
  guint count = (guint) MIN (max_cost / unit_cost, max_count);

  return MAX (count / granule, 1) * granule;
}

static gboolean
check_ranges (const ClttsChunkJob *self, guint total, GError **error)
{
  guint covered = 0;

  for (guint i = 0; i < self->n_ranges; i++) {
    ClttsRange range = self->ranges[i];

    if (range.end <= range.start)
      return cltts_fail (error, CLTTS_ERROR_UTTERANCE, "Chunk %u is empty.", i);
    if (range.start != covered)
      return cltts_fail (error, CLTTS_ERROR_UTTERANCE,
          "Chunk %u starts at %u, but the last one ends at %u.", i, range.start, covered);
    if (range.end > total)
      return cltts_fail (error, CLTTS_ERROR_UTTERANCE, "Chunk %u ends at %u, past the job's %u.", i,
          range.end, total);
    covered = range.end;
  }
  if (covered == total && total > 0)
    return TRUE;
  return cltts_fail (
      error, CLTTS_ERROR_UTTERANCE, "The chunks cover %u of a job's %u units.", covered, total);
}

ClttsChunkJob *
cltts_chunk_job_new (const ClttsRange *ranges, guint n_ranges, guint total, gpointer state,
    GDestroyNotify free_state, GError **error)
{
  g_autoptr (ClttsChunkJob) self = g_new0 (ClttsChunkJob, 1);

  self->state = state;
  self->free_state = free_state;
  if (ranges && total <= CLTTS_MAX_JOB_UNITS)
    self->ranges = g_try_new (ClttsRange, (gsize) n_ranges + 1);
  if (!self->ranges) {
    cltts_fail (error, CLTTS_ERROR_UTTERANCE, "A job of %u units is too large; the limit is %u.",
        total, CLTTS_MAX_JOB_UNITS);
    return NULL;
  }
  for (; self->n_ranges < n_ranges; self->n_ranges++)
    self->ranges[self->n_ranges] = ranges[self->n_ranges];
  return check_ranges (self, total, error) ? g_steal_pointer (&self) : NULL;
}

ClttsChunkJob *
cltts_chunk_job_new_sized (
    guint total, guint lead, guint size, gpointer state, GDestroyNotify free_state, GError **error)
{
  g_autofree ClttsRange *ranges =
      total <= CLTTS_MAX_JOB_UNITS ? g_try_new (ClttsRange, total / size + 2) : NULL;
  guint n_ranges = 0;

  for (guint start = 0; ranges && start < total; start = ranges[n_ranges++].end)
    ranges[n_ranges] =
        (ClttsRange){ start, MIN (start + size, start < lead ? MIN (lead, total) : total) };
  return cltts_chunk_job_new (ranges, n_ranges, total, state, free_state, error);
}

void
cltts_chunk_job_free (ClttsChunkJob *self)
{
  if (self->free_state)
    self->free_state (self->state);
  g_free (self->ranges);
  g_free (self);
}

gpointer
cltts_chunk_job_get_state (ClttsChunkJob *self)
{
  return self->state;
}

gboolean
cltts_chunk_job_submit (ClttsChunkJob *self, ClttsRange *range, GError **error)
{
  if (self->active)
    return cltts_fail (error, CLTTS_ERROR_UTTERANCE,
        "A chunk was submitted while chunk %u is active.", self->next);
  if (self->next == self->n_ranges)
    return cltts_fail (error, CLTTS_ERROR_UTTERANCE, "A chunk was submitted after the job's last.");
  self->active = TRUE;
  *range = self->ranges[self->next];
  return TRUE;
}

gboolean
cltts_chunk_job_complete (ClttsChunkJob *self)
{
  self->next += self->active ? 1 : 0;
  self->active = FALSE;
  return self->next == self->n_ranges;
}

guint
cltts_chunk_job_next_size (const ClttsChunkJob *self)
{
  return self->next < self->n_ranges ? self->ranges[self->next].end - self->ranges[self->next].start
                                     : 0;
}
