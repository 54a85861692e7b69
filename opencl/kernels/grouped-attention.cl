/* Attention in which several query heads share a head of keys and values: over
 * the slot's cache up to the row's position, or over the query's own sequence. */
#include "common.h"

#include "attention.h"
#include "rope.h"

KERNEL (1, GROUP)
run (PLAN, TENSOR (y), TENSOR (qkv), TENSOR (kv), global const float *table,
    ClttsAttentionArgs attention)
{
  Tensor qkv = OPEN (qkv), kv = OPEN (kv), y = OPEN (y);
  int index = attention.first_query + get_global_id (1), pitch = attention.sequences * kv.stride;
  int place = attention.cached ? rows[get_global_id (2)].position : index;
  int length = attention.cached ? place + 1 : kv.end / attention.sequences;
  global const float *keys = at (kv, index % attention.sequences) +
      get_global_id (0) / (attention.heads / attention.kv_heads) * 2 * HEAD;
  float query[VECTORS * WIDTH];
  Head head;

  if (get_global_id (1) >= y.end)
    return;

  vstorev ((floatv) 0.0f, VECTORS - 1, query);
  rotate_head (query, at (qkv, index) + get_global_id (0) * HEAD, table,
      place / attention.sequences, attention.rotary);
#pragma unroll
  for (int i = 0; i < VECTORS; i++)
    head.query[i] = vloadv (i, query);
  begin_head (&head);

  for (int first = 0; first < length; first += WIDTH, keys += WIDTH * pitch) {
    int count = min (WIDTH, length - first);
    float scores[WIDTH];

    for (int j = 0; j < count; j++)
      scores[j] = score (&head, keys + j * pitch);
    weigh (&head, scores, count);
    for (int j = 0; j < count; j++)
      add_value (&head, scores[j], keys + j * pitch + HEAD);
  }
  end_head (&head, at (y, get_global_id (1)) + get_global_id (0) * HEAD);
}
