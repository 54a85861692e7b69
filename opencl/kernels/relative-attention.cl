/* Attention over a whole sequence, with learned offsets on the keys and values within WINDOW
 * positions of the query. A negative WINDOW has none. Weights are [keys, values][OFFSETS][HEAD].
 *
 * A work-item takes one head of WIDTH queries, one in each lane. So a key is read once for all of
 * them, and no sum runs across lanes. The softmax is online, over KEYS keys at a time. */
#include "common.h"

/* Enough independent sums to hide a multiply-add's latency. */
#define KEYS 8
#define OFFSETS (WINDOW < 0 ? 0 : 2 * WINDOW + 1)
#define FOR_KEYS(j) _Pragma ("unroll") for (int j = 0; j < KEYS; j++)
#define FOR_OFFSETS(o) _Pragma ("nounroll") for (int o = 0; o < OFFSETS; o++)

/* One value of each lane's query, which may be read as a whole or by lane. */
typedef union {
  floatv all;
  float each[WIDTH];
} Lanes;

KERNEL (1, 1)
run (PLAN, TENSOR (y), TENSOR (q), TENSOR (k), TENSOR (v), global const float *weights)
{
  Tensor q = OPEN (q), k = OPEN (k), v = OPEN (v), y = OPEN (y);
  int column = get_global_id (0) * HEAD, position = get_global_id (1) * WIDTH;
  Lanes query[HEAD], sums[HEAD], positions;
  /* What each offset adds to a score, and the share of the key that lies at that offset. */
  floatv extras[OFFSETS + 1], offset_shares[OFFSETS + 1];
  floatv highest = -INFINITY, total = 0.0f;

  if (position >= y.end)
    return;

#pragma nounroll
  for (int lane = 0; lane < WIDTH; lane++) {
    global const float *from = at (q, min (position + lane, y.end - 1)) + column;

    positions.each[lane] = position + lane;
    for (int c = 0; c < HEAD; c++)
      query[c].each[lane] = from[c];
  }
  FOR_OFFSETS (o)
  extras[o] = offset_shares[o] = 0.0f;
#pragma nounroll
  for (int c = 0; c < HEAD; c++) {
    query[c].all /= sqrt ((float) HEAD);
    sums[c].all = 0.0f;
    FOR_OFFSETS (o)
    extras[o] = fma (query[c].all, (floatv) weights[o * HEAD + c], extras[o]);
  }

  for (int first = 0; first < k.end; first += KEYS) {
    bool is_near = first + KEYS > position - WINDOW && first < position + WIDTH + WINDOW;
    floatv offset = (float) (first + WINDOW) - positions.all; /* of the first key */
    floatv scores[KEYS], before = highest, shrink;
    global const float *keys[KEYS], *values[KEYS];

    FOR_KEYS (j)
    {
      keys[j] = at (k, min (first + j, k.end - 1)) + column;
      values[j] = at (v, min (first + j, k.end - 1)) + column;
      scores[j] = first + j < k.end ? 0.0f : -INFINITY;
    }
#pragma nounroll
    for (int c = 0; c < HEAD; c++) {
      FOR_KEYS (j)
      scores[j] = fma (query[c].all, (floatv) keys[j][c], scores[j]);
    }
    for (int o = 0; is_near && o < OFFSETS; o++) {
      FOR_KEYS (j)
      scores[j] += offset == (float) (o - j) ? extras[o] : 0.0f;
    }

    FOR_KEYS (j)
    highest = scores[j] > highest ? scores[j] : highest;
    shrink = exp (before - highest);
    total *= shrink;
    FOR_KEYS (j)
    {
      scores[j] = exp (scores[j] - highest);
      total += scores[j];
    }

    FOR_OFFSETS (o)
    {
      offset_shares[o] *= shrink;
      FOR_KEYS (j)
      offset_shares[o] += offset == (float) (o - j) ? scores[j] : 0.0f;
    }
#pragma nounroll
    for (int c = 0; c < HEAD; c++) {
      floatv sum = sums[c].all * shrink;

      FOR_KEYS (j)
      sum = fma (scores[j], (floatv) values[j][c], sum);
      sums[c].all = sum;
    }
  }

#pragma nounroll
  for (int c = 0; c < HEAD; c++) {
    FOR_OFFSETS (o)
    sums[c].all = fma (offset_shares[o], (floatv) weights[(OFFSETS + o) * HEAD + c], sums[c].all);
    sums[c].all /= total;
  }
#pragma nounroll
  for (int lane = 0; lane < min (WIDTH, y.end - position); lane++) {
    global float *to = at (y, position + lane) + column;

    for (int c = 0; c < HEAD; c++)
      to[c] = sums[c].each[lane];
  }
}
