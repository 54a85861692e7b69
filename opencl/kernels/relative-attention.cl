/* Attention over a whole sequence, with learned offsets on the keys and values
 * within `window` positions of the query. A work-item takes one head of one
 * query, WIDTH keys at a time, with a running softmax.
 * Weights are [keys, values][2 window + 1][HEAD]. */
#include "common.h"

#define VECTORS ((HEAD + WIDTH - 1) / WIDTH)

INLINE float
dot_head (const floatv *query, global const float *key)
{
  floatv sum = 0.0f;

#pragma unroll
  for (int i = 0; i < VECTORS; i++)
    sum = fma (query[i], load (key + i * WIDTH, HEAD - i * WIDTH), sum);
  return sum_lanes (sum);
}

INLINE void
add_head (floatv *sum, float weight, global const float *value)
{
#pragma unroll
  for (int i = 0; i < VECTORS; i++)
    sum[i] = fma ((floatv) weight, load (value + i * WIDTH, HEAD - i * WIDTH), sum[i]);
}

KERNEL (1, GROUP)
run (PLAN, TENSOR (y), TENSOR (q), TENSOR (k), TENSOR (v), global const float *weights, int window)
{
  Tensor q = OPEN (q), k = OPEN (k), v = OPEN (v), y = OPEN (y);
  global const float *key_offsets = weights + window * HEAD;
  global const float *value_offsets = key_offsets + (2 * window + 1) * HEAD;
  int head = get_global_id (0) * HEAD, position = get_global_id (1);
  floatv query[VECTORS], sum[VECTORS];
  float highest = -INFINITY, total = 0.0f;

  if (position >= y.end)
    return;

#pragma unroll
  for (int i = 0; i < VECTORS; i++) {
    query[i] = load (at (q, position) + head + i * WIDTH, HEAD - i * WIDTH) / sqrt ((float) HEAD);
    sum[i] = 0.0f;
  }

  for (int first = 0; first < k.end; first += WIDTH) {
    int count = min (WIDTH, k.end - first);
    float scores[WIDTH], before = highest;
    floatv shares;

    vstorev ((floatv) -INFINITY, 0, scores);
    for (int j = 0; j < count; j++) {
      int offset = first + j - position;

      scores[j] = dot_head (query, at (k, first + j) + head);
      if (offset >= -window && offset <= window)
        scores[j] += dot_head (query, key_offsets + offset * HEAD);
      highest = scores[j] > highest ? scores[j] : highest;
    }

    if (highest > before) {
      float shrink = exp (before - highest);

      total *= shrink;
#pragma unroll
      for (int i = 0; i < VECTORS; i++)
        sum[i] *= shrink;
    }
    shares = exp (vloadv (0, scores) - highest);
    total += sum_lanes (shares);
    vstorev (shares, 0, scores);

    for (int j = 0; j < count; j++) {
      int offset = first + j - position;

      add_head (sum, scores[j], at (v, first + j) + head);
      if (offset >= -window && offset <= window)
        add_head (sum, scores[j], value_offsets + offset * HEAD);
    }
  }

#pragma unroll
  for (int i = 0; i < VECTORS; i++)
    store (sum[i] / total, at (y, position) + head + i * WIDTH, HEAD - i * WIDTH);
}
