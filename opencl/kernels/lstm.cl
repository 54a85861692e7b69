/* The recurrence of a bidirectional LSTM. A work-group takes one direction of one row, and
 * its ACROSS items share the hidden units:
 *
 *   i, o, f, g = gates[position] + R h;  c = σ (f) c + σ (i) tanh (g);  h = σ (o) tanh (c)
 *
 * The gates are [direction][i, o, f, g][hidden]. R is [direction][vector of units][input][gate],
 * so that an item reads its weights in one stream. The state is h for two positions, then c.
 *
 * A launch makes @steps steps. The next launch goes on from the last h in @y, and from the last c
 * in @carried. */
#include "common.h"

#define GATES 4

INLINE floatv
hyperbolic_tangent (floatv x)
{
  return 2.0f * sigmoid (2.0f * x) - 1.0f;
}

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

KERNEL (ACROSS, 1)
run (PLAN, TENSOR (y), TENSOR (gates), TENSOR (carried), global const floatv *weights, int steps,
    local floatv *state)
{
  Tensor y = OPEN (y), gates = OPEN (gates), carried = OPEN (carried);
  int backwards = get_group_id (0), hidden = y.channels / 2;
  int vectors = (hidden + WIDTH - 1) / WIDTH, inputs = vectors * WIDTH;
  int first = get_global_id (1) * steps, end = first + min (steps, y.end - first);
  local floatv *cells = state + 2 * vectors;

  for (int v = get_local_id (0); v < vectors; v += ACROSS) {
    int last = backwards ? y.end - first : first - 1, channel = backwards * hidden + v * WIDTH;
    int count = first > 0 && first < y.end ? hidden - v * WIDTH : 0;

    state[first % 2 * vectors + v] = load (at (y, last) + channel, count);
    cells[v] = load (at (carried, last) + channel, count);
  }

  for (int step = first; step < end; step++) {
    int position = backwards ? y.end - 1 - step : step;

#if ACROSS > 1
    barrier (CLK_LOCAL_MEM_FENCE);
#endif
    for (int i = get_local_id (0); i < vectors; i += ACROSS) {
      /* The weights may not fit a core's cache, so each step starts with those that were used last.
       */
      int v = ACROSS == 1 && step % 2 ? vectors - 1 - i : i;
      global const float *own = at (gates, position) + backwards * GATES * hidden + v * WIDTH;
      int count = hidden - v * WIDTH;
      floatv sums[GATES], h;

#pragma unroll
      for (int g = 0; g < GATES; g++)
        sums[g] = load (own + g * hidden, count);
      add_recurrence (sums, weights + (backwards * vectors + v) * inputs * GATES,
          (local const float *) (state + step % 2 * vectors), inputs);
      cells[v] = sigmoid (sums[2]) * cells[v] + sigmoid (sums[0]) * hyperbolic_tangent (sums[3]);
      h = sigmoid (sums[1]) * hyperbolic_tangent (cells[v]);
      state[(step + 1) % 2 * vectors + v] = h;
      store (h, at (y, position) + backwards * hidden + v * WIDTH, count);
      if (step == end - 1 && end < y.end)
        store (cells[v], at (carried, position) + backwards * hidden + v * WIDTH, count);
    }
  }
}
