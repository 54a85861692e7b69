/* Ops that only VoxCPM uses: a choice between two inputs, and those of its guided solver. */
#pragma once

#include "opencl/ops/transformer.h"

/* row.value[@setting] ? @chosen + @addend : @other. A NULL @addend or @other counts as zero. */
ClttsTensor *cltts_voxcpm_select (
    ClttsPlan *plan, guint setting, ClttsTensor *chosen, ClttsTensor *addend, ClttsTensor *other);

/* Concatenates the parts in time, in `sequences` interleaved copies. In every copy but the first,
 * the first `guided` positions are zero, which makes it the unconditional input of classifier-free
 * guidance. `addend` is added at position 0. Any tensor but the last part may be NULL. */
typedef struct {
  ClttsTensor *parts[5];
  ClttsTensor *addend;
  gint sequences;
  gint guided;
} ClttsVoxcpmJoin;

ClttsTensor *cltts_voxcpm_join (ClttsPlan *plan, const ClttsVoxcpmJoin *join);

/* One Euler step, x - dt v. If @velocities interleaves a conditional and an unconditional sequence,
 * v combines them with the guidance row.value[@setting]. */
ClttsTensor *cltts_voxcpm_guided_step (
    ClttsPlan *plan, ClttsTensor *x, ClttsTensor *velocities, ClttsTensor *dt, guint setting);
