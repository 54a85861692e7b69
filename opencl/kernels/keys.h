/* Finds the keys of a query: in the slot's KV cache up to the row's position, or in the query's own
 * sequence. Several query heads share one key head. Each key is stored just before its value. */

#define ATTENTION_ARGUMENTS PLAN, TENSOR (y), TENSOR (q), TENSOR (kv), ClttsAttentionArgs attention

typedef struct {
  global const float *first;
  int pitch;
  int count;
} Keys;

INLINE Keys
find_keys (Tensor kv, global const ClttsRow *rows, ClttsAttentionArgs attention, int head)
{
  int sequence = (attention.first + get_global_id (1)) % attention.sequences;

  return (Keys){ at (kv, sequence) + head / (attention.heads / attention.kv_heads) * 2 * HEAD,
    attention.sequences * kv.stride,
    attention.cached ? rows[get_global_id (2)].position + 1 : kv.end / attention.sequences };
}
