/* An LSTM for GPUs: a work-item sums one gate of one vector of units. lstm.h has the equations.
 *
 * R is [direction][input][gate][vector of units], so that neighbouring work-items read neighbouring
 * weights. A launch makes @steps steps. The next launch goes on from the last h in @y, and from the
 * last c in @carried. */
#include "common.h"
#include "lstm.h"

/* @weights: those of the first input; each input's are @stride further on */
INLINE floatv
sum_recurrence (global const floatv *weights, int stride, local const floatv *h, int vectors)
{
  floatv even = 0.0f, odd = 0.0f;

  for (int v = 0; v < vectors; v++, weights += WIDTH * stride) {
    floatv inputs = h[v];

    even = fma ((floatv) inputs.x, weights[0], even);
    odd = fma ((floatv) inputs.y, weights[stride], odd);
    even = fma ((floatv) inputs.z, weights[2 * stride], even);
    odd = fma ((floatv) inputs.w, weights[3 * stride], odd);
  }
  return even + odd;
}

KERNEL (ACROSS, 1)
run (PLAN, TENSOR (y), TENSOR (gates), global const floatv *weights, local floatv *h,
    TENSOR (carried), int steps)
{
  Tensor y = OPEN (y), gates = OPEN (gates), carried = OPEN (carried);
  int backwards = get_group_id (0), hidden = y.channels / 2;
  int vectors = (hidden + WIDTH - 1) / WIDTH, n_sums = GATES * vectors;
  int first = get_global_id (1) * steps, end = first + min (steps, y.end - first);
  local floatv *cells = h + vectors, *sums = cells + vectors;

  weights += backwards * vectors * WIDTH * n_sums;
  for (int v = get_local_id (0); v < vectors; v += ACROSS) {
    int last = backwards ? y.end - first : first - 1, channel = backwards * hidden + v * WIDTH;
    int count = first > 0 && first < y.end ? hidden - v * WIDTH : 0;

    h[v] = load (at (y, last) + channel, count);
    cells[v] = load (at (carried, last) + channel, count);
  }

  for (int step = first; step < end; step++) {
    int position = backwards ? y.end - 1 - step : step;

    barrier (CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id (0); i < n_sums; i += ACROSS) {
      int gate = backwards * GATES + i / vectors, unit = i % vectors * WIDTH;

      sums[i] = load (at (gates, position) + gate * hidden + unit, hidden - unit) +
          sum_recurrence (weights + i, n_sums, h, vectors);
    }
    barrier (CLK_LOCAL_MEM_FENCE);
    for (int v = get_local_id (0); v < vectors; v += ACROSS) {
      int channel = backwards * hidden + v * WIDTH, count = hidden - v * WIDTH;

      h[v] = advance_cells (cells + v, sums + v, vectors);
      store (h[v], at (y, position) + channel, count);
      if (step == end - 1 && end < y.end)
        store (cells[v], at (carried, position) + channel, count);
    }
  }
}
