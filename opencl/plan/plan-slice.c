/* Runs a plan in slices. Work is counted in FLOPs, and the speed of recent slices predicts how much
 * work fits the next slice. */
#include <math.h>

#include "opencl/device/exit-guard.h"
#include "opencl/device/scratch.h"
#include "opencl/plan/plan-private.h"

/* A light op is bound by memory, and takes about as long as this many FLOPs for each value. */
#define WORK_PER_VALUE 64
/* What is assumed before the first slice: 20 GFLOP/s. */
#define FIRST_WORK_PER_MICROSECOND 2e4
/* The weight of the last slice in the estimate of the speed. */
#define ADAPTATION 0.5

struct _ClttsSlicedRun {
  ClttsSubmission last; /* owns its rows and its arena */
  gdouble total_work, done_work;
  gboolean has_failed;
};

static const ClttsCommand *
get_command (const ClttsSlicedRun *self, guint index)
{
  return &g_array_index (self->last.plan->commands, ClttsCommand, index);
}

static gdouble
measure_work (const ClttsSlicedRun *self, guint index)
{
  const ClttsCommand *command = get_command (self, index);
  const ClttsTensor *result = command->launch.args[0].data;

  return MAX (command->launch.flops, WORK_PER_VALUE * result->view.channels) *
      (gdouble) cltts_command_count_positions (command, self->last.rows, self->last.n_rows);
}

ClttsSlicedRun *
cltts_sliced_run_new (ClttsPlan *plan, const ClttsRow *rows, guint n_rows, GError **error)
{
  g_autoptr (ClttsSlicedRun) self = NULL;

  if (!cltts_plan_check_rows (plan, rows, n_rows, error) || !cltts_exit_guard_enter (error))
    return NULL;
  self = g_new0 (ClttsSlicedRun, 1);
  self->last = (ClttsSubmission){
    .plan = plan,
    .rows = g_memdup2 (rows, n_rows * sizeof (*rows)),
    .n_rows = n_rows,
    .arena = cltts_scratch_borrow (cltts_plan_device (plan)->scratch, plan->arena_size, error),
    .writes_inputs = TRUE,
  };
  cltts_exit_guard_leave ();
  self->has_failed = !self->last.arena || !cltts_plan_submit (&self->last, error);
  if (self->has_failed)
    return NULL;

  self->last.writes_inputs = FALSE;
  for (guint i = 0; i < plan->commands->len; i++)
    self->total_work += measure_work (self, i);
  return g_steal_pointer (&self);
}

void
cltts_sliced_run_free (ClttsSlicedRun *self)
{
  ClttsScratch *scratch = cltts_plan_device (self->last.plan)->scratch;

  if (self->last.arena && cltts_exit_guard_enter (NULL)) {
    if (self->has_failed)
      cltts_scratch_drop (self->last.arena);
    else
      cltts_scratch_give_back (scratch, self->last.arena);
    cltts_exit_guard_leave ();
  }
  g_free ((gpointer) self->last.rows);
  g_free (self);
}

/* Chooses the next slice: the next part of a divided command, or as many commands as fit @budget,
 * or the first part of a command that is too large. Returns: the slice's work */
static gdouble
choose_slice (ClttsSlicedRun *self, gdouble budget)
{
  ClttsSubmission *slice = &self->last;
  guint n_commands = slice->plan->commands->len;
  gdouble work;

  if (slice->part + 1 < slice->parts) {
    slice->part++;
    return measure_work (self, slice->first) / slice->parts;
  }
  slice->first = slice->end++;
  slice->part = slice->parts = 0;
  work = measure_work (self, slice->first);
  if (work > budget && get_command (self, slice->first)->launch.is_divisible) {
    slice->parts = (guint) MIN (ceil (work / budget), G_MAXINT16);
    return work / slice->parts;
  }
  while (slice->end < n_commands && work + measure_work (self, slice->end) <= budget)
    work += measure_work (self, slice->end++);
  return work;
}

gboolean
cltts_sliced_run_advance (ClttsSlicedRun *self, GTimeSpan duration, GError **error)
{
  ClttsSubmission *slice = &self->last;
  ClttsPlan *plan = slice->plan;
  gdouble speed =
      plan->work_per_microsecond ? plan->work_per_microsecond : FIRST_WORK_PER_MICROSECOND;
  gint64 start = g_get_monotonic_time ();
  GTimeSpan elapsed;
  gdouble work;

  g_return_val_if_fail (!slice->reads_outputs && !self->has_failed, FALSE);

  work = choose_slice (self, MAX (speed * (gdouble) duration, 1));
  slice->reads_outputs = slice->end == plan->commands->len && slice->part + 1 >= slice->parts;
  self->has_failed = !cltts_plan_submit (slice, error);
  self->done_work += work;

  /* A slice of a few small launches is mostly overhead, and says nothing of the speed. */
  elapsed = MAX (g_get_monotonic_time () - start, 1);
  if (4 * work >= speed * (gdouble) duration || elapsed > duration)
    plan->work_per_microsecond = speed + ADAPTATION * (work / (gdouble) elapsed - speed);
  return !self->has_failed;
}

gdouble
cltts_sliced_run_get_progress (const ClttsSlicedRun *self)
{
  if (self->last.reads_outputs)
    return 1;
  return MIN (self->done_work / MAX (self->total_work, 1), nextafter (1, 0));
}
