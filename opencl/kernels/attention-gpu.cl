/* Grouped-query attention in which a work-group takes one head of one query, and
 * its keys LANES at a time. An item scores one key. Then it adds up one vector
 * of channels over every SUBSETS'th value, with a running softmax. */
#include "common.h"
#include "keys.h"

#define VECTORS ((HEAD + WIDTH - 1) / WIDTH)
#define SUBSETS (LANES / VECTORS)

KERNEL (LANES, 1)
run (ATTENTION_ARGUMENTS)
{
  local floatv query[VECTORS], sums[LANES];
  local float scores[LANES], shares[LANES];
  Tensor q = OPEN (q), y = OPEN (y);
  Keys keys = find_keys (OPEN (kv), rows, attention, get_group_id (0));
  int item = get_local_id (0), channel = item % VECTORS * WIDTH, subset = item / VECTORS;
  int column = get_group_id (0) * HEAD + channel, position = get_global_id (1);
  int length = position < y.end ? keys.count : 0;
  float highest = -INFINITY, total = 0.0f;
  floatv sum = 0.0f;

  if (length > 0 && subset == 0)
    query[item] =
        load (at (q, attention.first + position) + column, HEAD - channel) / sqrt ((float) HEAD);
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int first = 0; first < length; first += LANES, keys.first += LANES * keys.pitch) {
    int count = min (LANES, length - first);
    global const float *key = keys.first + min (item, count - 1) * keys.pitch;
    floatv product = 0.0f;
    float before = highest;

#pragma unroll 8
    for (int i = 0; i < VECTORS; i++)
      product = fma (query[i], load (key + i * WIDTH, HEAD - i * WIDTH), product);
    scores[item] = sum_lanes (product);
    barrier (CLK_LOCAL_MEM_FENCE);

    for (int j = 0; j < count; j++)
      highest = fmax (highest, scores[j]);
    shares[item] = exp (scores[item] - highest);
    sum *= exp (before - highest);
    total *= exp (before - highest);
    barrier (CLK_LOCAL_MEM_FENCE);

    for (int j = subset; j < count && subset < SUBSETS; j += SUBSETS) {
      sum = fma ((floatv) shares[j],
          load (keys.first + j * keys.pitch + HEAD + channel, HEAD - channel), sum);
      total += shares[j];
    }
  }

  sums[item] = sum;
  scores[item] = total;
  barrier (CLK_LOCAL_MEM_FENCE);
  if (length > 0 && subset == 0) {
    for (int i = 1; i < SUBSETS; i++) {
      sum += sums[item + i * VECTORS];
      total += scores[item + i * VECTORS];
    }
    store (sum / total, at (y, position) + column, HEAD - channel);
  }
}
