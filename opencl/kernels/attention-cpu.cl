/* Grouped-query attention for CPUs. A work-item takes one head of one query, WIDTH keys at a time,
 * with an online softmax. */
#include "common.h"

#include "keys.h"

#define VECTORS ((HEAD + WIDTH - 1) / WIDTH)

typedef struct {
  floatv query[VECTORS];
  floatv sum[VECTORS];
  float highest;
  float total;
} Head;

INLINE float
score (const Head *head, global const float *key)
{
  floatv sum = 0.0f;

#pragma unroll
  for (int i = 0; i < VECTORS; i++)
    sum = fma (head->query[i], load (key + i * WIDTH, HEAD - i * WIDTH), sum);
  return sum_lanes (sum);
}

/* Turns the first @count of WIDTH scores into the weights of their values. */
INLINE void
weigh (Head *head, float *scores, int count)
{
  float before = head->highest;
  floatv shares;

  for (int j = 0; j < WIDTH; j++) {
    scores[j] = j < count ? scores[j] : -INFINITY;
    head->highest = scores[j] > head->highest ? scores[j] : head->highest;
  }
  if (head->highest > before) {
    float shrink = exp (before - head->highest);

    head->total *= shrink;
#pragma unroll
    for (int i = 0; i < VECTORS; i++)
      head->sum[i] *= shrink;
  }
  shares = exp (vloadv (0, scores) - head->highest);
  head->total += sum_lanes (shares);
  vstorev (shares, 0, scores);
}

INLINE void
add_value (Head *head, float weight, global const float *value)
{
#pragma unroll
  for (int i = 0; i < VECTORS; i++)
    head->sum[i] = fma ((floatv) weight, load (value + i * WIDTH, HEAD - i * WIDTH), head->sum[i]);
}

KERNEL (1, GROUP)
run (ATTENTION_ARGUMENTS)
{
  Tensor q = OPEN (q), y = OPEN (y);
  Keys keys = find_keys (OPEN (kv), rows, attention, get_global_id (0));
  int column = get_global_id (0) * HEAD, position = get_global_id (1);
  Head head;

  if (position >= y.end)
    return;

#pragma unroll
  for (int i = 0; i < VECTORS; i++) {
    head.sum[i] = 0.0f;
    head.query[i] =
        load (at (q, attention.first + position) + column + i * WIDTH, HEAD - i * WIDTH) /
        sqrt ((float) HEAD);
  }
  head.highest = -INFINITY;
  head.total = 0.0f;

  for (int first = 0; first < keys.count; first += WIDTH, keys.first += WIDTH * keys.pitch) {
    int count = min (WIDTH, keys.count - first);
    float scores[WIDTH];

    for (int j = 0; j < count; j++)
      scores[j] = score (&head, keys.first + j * keys.pitch);
    weigh (&head, scores, count);
    for (int j = 0; j < count; j++)
      add_value (&head, scores[j], keys.first + j * keys.pitch + HEAD);
  }
#pragma unroll
  for (int i = 0; i < VECTORS; i++)
    store (head.sum[i] / head.total, at (y, position) + column + i * WIDTH, HEAD - i * WIDTH);
}
