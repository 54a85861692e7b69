/* y[position] = table[index[position]] */
#include "common.h"

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (y), TENSOR (table), TENSOR (index))
{
  Tensor table = OPEN (table), index = OPEN (index), y = OPEN (y);
  int position = y.begin + get_global_id (1);
  global const float *entry;

  if (position >= y.end)
    return;

  entry = at (table, clamp ((int) *at (index, position), 0, table.end - 1));
  FOR_CHANNELS (c, y.channels)
    store (load (entry + c, y.channels - c), at (y, position) + c, y.channels - c);
}
