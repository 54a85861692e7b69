/* The op of relative-attention.cl, in which a work-group takes one head of one query. */
#include "common.h"

#include "attention-group.h"

KERNEL (LANES, 1)
run (PLAN, TENSOR (y), TENSOR (q), TENSOR (k), TENSOR (v), global const float *weights, int window)
{
  local Shared shared;
  Tensor k = OPEN (k), v = OPEN (v), y = OPEN (y);
  int column = get_group_id (0) * HEAD, position = get_global_id (1);
  int n_near = max (2 * window + 1, 0);
  const Context context = { .keys = at (k, 0) + column,
    .values = at (v, 0) + column,
    .key_pitch = k.stride,
    .value_pitch = v.stride,
    .count = position < y.end ? k.end : 0,
    .key_offsets = weights,
    .value_offsets = weights + n_near * HEAD,
    .first_near = position - window,
    .n_near = n_near };

  attend (at (y, position) + column, at (OPEN (q), position) + column, &context, &shared);
}
