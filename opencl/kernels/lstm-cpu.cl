/* An LSTM for CPUs: one work-item runs a direction from end to end. lstm.h has the equations.
 *
 * R is [direction][vector of units][input][gate], so that the weights are read in one stream. */
#include "common.h"
#include "lstm.h"

/* Each gate has two independent sums, to hide the latency of the multiply-add. */
INLINE void
add_recurrence (floatv *sums, global const floatv *weights, local const float *h, int inputs)
{
  floatv odd[GATES] = { 0.0f, 0.0f, 0.0f, 0.0f };

  for (int k = 0; k < inputs; k += 2, weights += 2 * GATES) {
#pragma unroll
    for (int g = 0; g < GATES; g++) {
      sums[g] = fma ((floatv) h[k], weights[g], sums[g]);
      odd[g] = fma ((floatv) h[k + 1], weights[GATES + g], odd[g]);
    }
  }
#pragma unroll
  for (int g = 0; g < GATES; g++)
    sums[g] += odd[g];
}

KERNEL (1, 1)
run (PLAN, TENSOR (y), TENSOR (gates), global const floatv *weights, local floatv *h)
{
  Tensor y = OPEN (y), gates = OPEN (gates);
  int backwards = get_group_id (0), hidden = y.channels / 2;
  int vectors = (hidden + WIDTH - 1) / WIDTH, inputs = vectors * WIDTH;
  local floatv *cells = h + vectors, *all_sums = cells + vectors;

  for (int v = 0; v < vectors; v++)
    h[v] = cells[v] = 0.0f;

  for (int step = 0; step < y.end; step++) {
    int position = backwards ? y.end - 1 - step : step;

    for (int i = 0; i < vectors; i++) {
      /* The weights may not fit the core's cache, so a step starts with those that were used last.
       */
      int v = step % 2 ? vectors - 1 - i : i;
      global const float *own = at (gates, position) + backwards * GATES * hidden + v * WIDTH;
      floatv sums[GATES];

#pragma unroll
      for (int g = 0; g < GATES; g++)
        sums[g] = load (own + g * hidden, hidden - v * WIDTH);
      add_recurrence (sums, weights + (backwards * vectors + v) * inputs * GATES,
          (local const float *) h, inputs);
#pragma unroll
      for (int g = 0; g < GATES; g++)
        all_sums[g * vectors + v] = sums[g];
    }
    for (int v = 0; v < vectors; v++) {
      h[v] = advance_cells (cells + v, all_sums + v, vectors);
      store (h[v], at (y, position) + backwards * hidden + v * WIDTH, hidden - v * WIDTH);
    }
  }
}
