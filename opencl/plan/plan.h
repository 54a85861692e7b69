/* Recorded plans: a list of launches whose arguments are bound once.
 *
 * Model code records a plan by calling ops (ops/ops.h) on tensors, which are
 * descriptions owned by the plan. The first error sticks and later calls do
 * nothing, so model code has no error branches. Finishing places temporaries
 * in one arena by last use. A run borrows the arena and only enqueues.
 *
 * Recording is for any one thread; running is for the device's worker. */
#pragma once

#include "opencl/kernels/abi.h"
#include "opencl/plan/weights.h"

typedef struct _ClttsPlan ClttsPlan;
typedef struct _ClttsTensor ClttsTensor;

typedef struct {
  guint rows;   /* the most rows in a run */
  guint frames; /* the most frames of a row in a run */
  /* With slots, sequences may be run in consecutive ranges of frames: each
   * convolution runs late by its right context, and recalls its left one from
   * the slot's history. Without, every run is a whole sequence. */
  guint slots;
  /* It is only run in slices. Its arena is large, and is not borrowed before it is needed. */
  gboolean is_sliced;
} ClttsPlanParams;

/* @weights: (transfer none): must outlive the plan */
ClttsPlan *cltts_plan_new (ClttsWeights *weights, const ClttsPlanParams *params);
void cltts_plan_free (ClttsPlan *self);
/* Whether it has slots, and so may take a sequence in several runs. */
gboolean cltts_plan_streams (const ClttsPlan *self);

/* A tensor that the host fills before each run, with one position a frame or,
 * if @fixed is not 0, that many a row. */
ClttsTensor *cltts_plan_input (ClttsPlan *self, guint channels, guint fixed);
/* An input with @rate positions in each frame, and @extra positions after a sequence's last frame.
 */
ClttsTensor *cltts_plan_input_at_rate (ClttsPlan *self, guint channels, guint rate, guint extra);
/* Has @tensor read back by each run. */
void cltts_plan_output (ClttsPlan *self, ClttsTensor *tensor);
/* A tensor in @buffer that outlives runs: one for each slot, or one for all. */
ClttsTensor *cltts_plan_per_slot (
    ClttsPlan *self, ClttsBuffer *buffer, guint positions, guint channels);
ClttsTensor *cltts_plan_constant (
    ClttsPlan *self, ClttsBuffer *buffer, guint positions, guint channels);
/* Some of the channels of @tensor, without a copy. NULL stays NULL. */
ClttsTensor *cltts_plan_slice (ClttsPlan *self, ClttsTensor *tensor, guint first, guint channels);

/* Some of its positions, if their number is fixed. */
ClttsTensor *cltts_plan_span (ClttsPlan *self, ClttsTensor *tensor, guint first, guint positions);
/* The same values, as positions of @channels each. */
ClttsTensor *cltts_plan_reshape (ClttsPlan *self, ClttsTensor *tensor, guint channels);
/* Reads frames as fixed positions, or the reverse. Those past a run's frames hold anything. */
ClttsTensor *cltts_plan_retime (ClttsPlan *self, ClttsTensor *tensor);

gboolean cltts_plan_finish (ClttsPlan *self, GError **error);

/* Builds each program of the plans, which share their weights, and has the
 * worker launch it once. For the loading thread.
 * It fails with CLTTS_CL_ERROR_GROUP_SIZE if the driver allows some kernels fewer work-items than
 * they were recorded with. Weights from cltts_weights_new_beside() then know the limits, so the
 * caller packs and records anew with those. */
gboolean cltts_plan_warm (ClttsPlan **plans, guint n_plans, GError **error);

/* Advances @n_rows rows together, and returns when the outputs are read. */
gboolean cltts_plan_run (ClttsPlan *self, const ClttsRow *rows, guint n_rows, GError **error);

/* A run that is too long to hold the device: it goes in slices, with other work between. It
 * keeps an arena of its own meanwhile, so a plan may have several under way. Where it is cut
 * changes no bit of the result. For the worker. */
typedef struct _ClttsSlicedRun ClttsSlicedRun;

/* Takes the plan's inputs as they are now. */
ClttsSlicedRun *cltts_sliced_run_new (
    ClttsPlan *plan, const ClttsRow *rows, guint n_rows, GError **error);
void cltts_sliced_run_free (ClttsSlicedRun *self);
/* Works for about @duration. After the last slice, the plan's outputs are those of this run. */
gboolean cltts_sliced_run_advance (ClttsSlicedRun *self, GTimeSpan duration, GError **error);
/* Returns: the share of the work that is done; exactly 1 after the last slice */
gdouble cltts_sliced_run_get_progress (const ClttsSlicedRun *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsSlicedRun, cltts_sliced_run_free)

/* Has the worker run one row of one frame. For the loading thread. */
gboolean cltts_plan_run_once (ClttsPlan *self, GError **error);

/* Host memory for one row of the @index'th input or output, as they were
 * recorded. It starts at the first position that the run holds. */
gfloat *cltts_plan_input_data (ClttsPlan *self, guint index, guint row);
const gfloat *cltts_plan_output_data (ClttsPlan *self, guint index, guint row);
const ClttsView *cltts_plan_input_view (ClttsPlan *self, guint index);
const ClttsView *cltts_plan_output_view (ClttsPlan *self, guint index);

/* Returns: (transfer none) (nullable): what its convolutions keep, slot after slot */
ClttsBuffer *cltts_plan_get_history (ClttsPlan *self);
guint64 cltts_plan_arena_size (ClttsPlan *self);
guint cltts_plan_n_launches (ClttsPlan *self);

/* How many positions a run of @row holds of @view. */
static inline guint
cltts_view_count (const ClttsView *view, const ClttsRow *row)
{
  gint count = cltts_view_end (*view, *row) - cltts_view_begin (*view, *row);

  return MAX (count, 0);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsPlan, cltts_plan_free)
