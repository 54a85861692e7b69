/* Saves the last positions of up to eight tensors in the slot's ring buffers, where the next run
 * reads them with recall(). The launch's second axis counts through the rings one after another. */
#include "common.h"

#define TRY(name) \
  if (back >= 0 && back < name##_view.depth) \
    save (OPEN (name), back); \
  back -= name##_view.depth

NOINLINE void
save (Tensor x, int back)
{
  int position = x.end - 1 - back;

  FOR_CHANNELS (c, position >= x.begin ? x.channels : 0)
    store (load (at (x, position) + c, x.channels - c),
        x.ring + (position % x.depth) * x.channels + c, x.channels - c);
}

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (rings), TENSOR (a), TENSOR (b), TENSOR (c), TENSOR (d), TENSOR (e), TENSOR (f),
    TENSOR (g), TENSOR (h))
{
  int back = get_global_id (1);

  TRY (a);
  TRY (b);
  TRY (c);
  TRY (d);
  TRY (e);
  TRY (f);
  TRY (g);
  TRY (h);
}
