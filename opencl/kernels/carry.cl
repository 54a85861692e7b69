/* Saves a run's last positions in the slot's ring, for the next run to recall. */
#include "common.h"

KERNEL (1, GROUP)
run (PLAN, TENSOR (x))
{
  Tensor x = OPEN (x);
  int back = get_global_id (1);
  int position = x.end - 1 - back;

  if (back >= x.depth || position < x.begin)
    return;
  for (int c = 0; c < x.channels; c += WIDTH)
    store (load (at (x, position) + c, x.channels - c),
        x.ring + (position % x.depth) * x.channels + c, x.channels - c);
}
