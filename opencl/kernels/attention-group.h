/* Attention for GPUs. A work-group computes one head of one query, LANES keys at a time, with an
 * online softmax. Each work-item scores one key, and then sums one vector of channels over every
 * SUBSETS'th value. So no work-item holds a whole head, for which a GPU lacks the registers. */

#define VECTORS ((HEAD + WIDTH - 1) / WIDTH)
#define SUBSETS (LANES / VECTORS)

typedef struct {
  floatv query[VECTORS], sums[LANES];
  float scores[LANES], shares[LANES];
} Shared;

/* The keys and values that the query attends to. `count` is 0 in a work-group with no query. */
typedef struct {
  global const float *keys, *values;
  int key_pitch, value_pitch;
  int count;
  /* Learned offsets are added to the `n_near` keys and values from `first_near` on. */
  global const float *key_offsets, *value_offsets;
  int first_near, n_near;
} Context;

INLINE float
score (local const floatv *query, global const float *key)
{
  floatv product = 0.0f;

#pragma unroll 8
  for (int i = 0; i < VECTORS; i++)
    product = fma (query[i], load (key + i * WIDTH, HEAD - i * WIDTH), product);
  return sum_lanes (product);
}

INLINE bool
is_near (const Context *context, int index)
{
  return index >= context->first_near && index < context->first_near + context->n_near;
}

INLINE float
score_key (local const floatv *query, const Context *context, int index)
{
  float sum = score (query, context->keys + index * context->key_pitch);

  if (is_near (context, index))
    sum += score (query, context->key_offsets + (index - context->first_near) * HEAD);
  return sum;
}

INLINE floatv
read_value (const Context *context, int index, int channel)
{
  floatv value = load (context->values + index * context->value_pitch + channel, HEAD - channel);

  if (is_near (context, index))
    value += load (
        context->value_offsets + (index - context->first_near) * HEAD + channel, HEAD - channel);
  return value;
}

INLINE void
attend (global float *y, global const float *query, const Context *context, local Shared *shared)
{
  int item = get_local_id (0), channel = item % VECTORS * WIDTH, subset = item / VECTORS;
  float highest = -INFINITY, total = 0.0f;
  floatv sum = 0.0f;

  if (context->count > 0 && subset == 0)
    shared->query[item] = load (query + channel, HEAD - channel) / sqrt ((float) HEAD);
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int first = 0; first < context->count; first += LANES) {
    int count = min (LANES, context->count - first);
    float before = highest;

    shared->scores[item] = score_key (shared->query, context, first + min (item, count - 1));
    barrier (CLK_LOCAL_MEM_FENCE);

    for (int j = 0; j < count; j++)
      highest = fmax (highest, shared->scores[j]);
    shared->shares[item] = exp (shared->scores[item] - highest);
    sum *= exp (before - highest);
    total *= exp (before - highest);
    barrier (CLK_LOCAL_MEM_FENCE);

    for (int j = subset; j < count && subset < SUBSETS; j += SUBSETS) {
      sum = fma ((floatv) shared->shares[j], read_value (context, first + j, channel), sum);
      total += shared->shares[j];
    }
  }

  shared->sums[item] = sum;
  shared->scores[item] = total;
  barrier (CLK_LOCAL_MEM_FENCE);
  if (context->count > 0 && subset == 0) {
    for (int i = 1; i < SUBSETS; i++) {
      sum += shared->sums[item + i * VECTORS];
      total += shared->scores[item + i * VECTORS];
    }
    store (sum / total, y + channel, HEAD - channel);
  }
}
