/* Attention for CPUs: one head of one query, WIDTH keys at a time, with an online softmax. */

#define VECTORS ((HEAD + WIDTH - 1) / WIDTH)

typedef struct {
  floatv query[VECTORS];
  floatv sum[VECTORS];
  float highest;
  float total;
} Head;

/* Scales head->query, which the caller has filled, and clears the sums. */
INLINE void
begin_head (Head *head)
{
#pragma unroll
  for (int i = 0; i < VECTORS; i++) {
    head->query[i] /= sqrt ((float) HEAD);
    head->sum[i] = 0.0f;
  }
  head->highest = -INFINITY;
  head->total = 0.0f;
}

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

INLINE void
end_head (const Head *head, global float *y)
{
#pragma unroll
  for (int i = 0; i < VECTORS; i++)
    store (head->sum[i] / head->total, y + i * WIDTH, HEAD - i * WIDTH);
}
