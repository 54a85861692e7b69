/* Rotates each position's keys, and stores them beside its values. */
#include "common.h"
#include "rope.h"

KERNEL (1, GROUP)
run (PLAN, TENSOR (qkv), TENSOR (kv), global const float *table, ClttsAttentionArgs attention)
{
  Tensor qkv = OPEN (qkv), kv = OPEN (kv);
  int index = get_global_id (1),
      place = attention.cached ? rows[get_global_id (2)].position : index;
  global const float *key;
  global float *to;
  float rotated[HEAD];

  if (index >= qkv.end)
    return;

  key = at (qkv, index) + (attention.heads + get_global_id (0)) * HEAD;
  to = at (kv, place) + get_global_id (0) * 2 * HEAD;
  rotate_head (rotated, key, table, place / attention.sequences, attention.rotary);
  for (int j = 0; j < HEAD; j++)
    to[j] = rotated[j];
  for (int j = 0; j < HEAD; j += WIDTH)
    store (load (key + attention.kv_heads * HEAD + j, HEAD - j), to + HEAD + j, HEAD - j);
}
