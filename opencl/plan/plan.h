/* Recorded plans: a list of kernel launches whose arguments are bound once.
 *
 * Model code records a plan by calling ops (ops/ops.h) on tensors, which are descriptions owned by
 * the plan. The plan keeps the first error and ignores later calls, so model code needs no error
 * checks. Finishing the plan places its temporaries in one buffer, the arena, reusing memory after
 * a tensor's last use. A run borrows the arena from the scratch pool, and only enqueues.
 *
 * A tensor has channels and *positions*, which are its indexes in time. A *frame* is the model's
 * own unit of time, and has one position or many. A *row* is one sequence's part in a run, and a
 * *slot* is the place where a sequence keeps its state between runs.
 *
 * Any one thread may record a plan. Only the device's worker may run it. */
#pragma once

#include "opencl/kernels/abi.h"
#include "opencl/plan/weights.h"

typedef struct _ClttsPlan ClttsPlan;
typedef struct _ClttsTensor ClttsTensor;

typedef struct {
  guint rows;   /* the most rows in a run */
  guint frames; /* the most frames of a row in a run */
  /* If not 0, the plan streams: a sequence may be run in consecutive ranges of frames. Each
   * convolution's output then lags by its right context, and its left context comes from the slot's
   * history. If 0, every run is a whole sequence. */
  guint slots;
  /* The plan only runs as a ClttsSlicedRun, so its large arena is not allocated during the load. */
  gboolean is_sliced;
} ClttsPlanParams;

/* @weights: (transfer none): must outlive the plan */
ClttsPlan *cltts_plan_new (ClttsWeights *weights, const ClttsPlanParams *params);
void cltts_plan_free (ClttsPlan *self);
/* Whether it has slots, and so may take a sequence in several runs. */
gboolean cltts_plan_streams (const ClttsPlan *self);

/* A tensor that the host fills before each run. It has one position for each frame or, if @fixed is
 * not 0, @fixed positions in each row. */
ClttsTensor *cltts_plan_input (ClttsPlan *self, guint channels, guint fixed);
/* An input with @rate positions in each frame, and @extra positions after a sequence's last frame.
 */
ClttsTensor *cltts_plan_input_at_rate (ClttsPlan *self, guint channels, guint rate, guint extra);
/* Makes @tensor an output, which each run copies back to the host. */
void cltts_plan_output (ClttsPlan *self, ClttsTensor *tensor);
/* Tensors in @buffer, which keep their values between runs: one for each slot, or one shared. */
ClttsTensor *cltts_plan_per_slot (
    ClttsPlan *self, ClttsBuffer *buffer, guint positions, guint channels);
ClttsTensor *cltts_plan_constant (
    ClttsPlan *self, ClttsBuffer *buffer, guint positions, guint channels);
/* Some of the channels of @tensor, without a copy. NULL stays NULL. */
ClttsTensor *cltts_plan_slice (ClttsPlan *self, ClttsTensor *tensor, guint first, guint channels);

/* A range of the positions of @tensor, which must have a fixed length, without a copy. */
ClttsTensor *cltts_plan_span (ClttsPlan *self, ClttsTensor *tensor, guint first, guint positions);
/* The same values, as positions of @channels each. */
ClttsTensor *cltts_plan_reshape (ClttsPlan *self, ClttsTensor *tensor, guint channels);
/* Views a tensor whose length follows the run's frames as a tensor of fixed length, or the reverse.
 * The positions past a run's last frame are undefined. */
ClttsTensor *cltts_plan_retime (ClttsPlan *self, ClttsTensor *tensor);

gboolean cltts_plan_finish (ClttsPlan *self, GError **error);

/* Builds each program of @plans, which share their weights, and has the worker launch each program
 * once. Call on the loading thread.
 *
 * Fails with CLTTS_CL_ERROR_GROUP_SIZE if the driver allows a kernel fewer work-items than it was
 * recorded with. The weights remember the limit, so the caller can load the weights and record the
 * plans again, with the ClttsWeights from cltts_weights_new_beside(). */
gboolean cltts_plan_warm (ClttsPlan **plans, guint n_plans, GError **error);

/* Advances @n_rows rows together, and returns when the outputs are read. */
gboolean cltts_plan_run (ClttsPlan *self, const ClttsRow *rows, guint n_rows, GError **error);

/* A long run that is done in slices, so that other work can use the device in between. Each has its
 * own arena, so one plan may have several in progress. The result's bits do not depend on where the
 * slices end. Only for the worker. */
typedef struct _ClttsSlicedRun ClttsSlicedRun;

/* Starts a run, and uploads the plan's current inputs. */
ClttsSlicedRun *cltts_sliced_run_new (
    ClttsPlan *plan, const ClttsRow *rows, guint n_rows, GError **error);
void cltts_sliced_run_free (ClttsSlicedRun *self);
/* Works for about @duration. After the last slice, the plan's outputs are those of this run. */
gboolean cltts_sliced_run_advance (ClttsSlicedRun *self, GTimeSpan duration, GError **error);
/* Returns: the share of the work that is done; exactly 1 after the last slice */
gdouble cltts_sliced_run_get_progress (const ClttsSlicedRun *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsSlicedRun, cltts_sliced_run_free)

/* Has the worker run one row with all of the plan's frames, and waits. Call on the loading
 * thread. */
gboolean cltts_plan_run_once (ClttsPlan *self, GError **error);

/* The host memory of one row of an input or output; @index counts in the order of recording. It
 * starts at the first position of the run. */
gfloat *cltts_plan_input_data (ClttsPlan *self, guint index, guint row);
const gfloat *cltts_plan_output_data (ClttsPlan *self, guint index, guint row);
const ClttsView *cltts_plan_input_view (ClttsPlan *self, guint index);
const ClttsView *cltts_plan_output_view (ClttsPlan *self, guint index);

/* Returns: (transfer none) (nullable): the convolutions' history, one equal part for each slot */
ClttsBuffer *cltts_plan_get_history (ClttsPlan *self);

/* Returns: how many positions of @view a run computes for @row */
static inline guint
cltts_view_count (const ClttsView *view, const ClttsRow *row)
{
  gint count = cltts_view_end (*view, *row) - cltts_view_begin (*view, *row);

  return MAX (count, 0);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsPlan, cltts_plan_free)
