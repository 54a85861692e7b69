/* Grouped-query attention in which a work-item takes one head of one query. */
#include "common.h"

#include "attention.h"
#include "keys.h"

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
  for (int i = 0; i < VECTORS; i++)
    head.query[i] =
        load (at (q, attention.first + position) + column + i * WIDTH, HEAD - i * WIDTH);
  begin_head (&head);

  for (int first = 0; first < keys.count; first += WIDTH, keys.first += WIDTH * keys.pitch) {
    int count = min (WIDTH, keys.count - first);
    float scores[WIDTH];

    for (int j = 0; j < count; j++)
      scores[j] = score (&head, keys.first + j * keys.pitch);
    weigh (&head, scores, count);
    for (int j = 0; j < count; j++)
      add_value (&head, scores[j], keys.first + j * keys.pitch + HEAD);
  }
  end_head (&head, at (y, position) + column);
}
