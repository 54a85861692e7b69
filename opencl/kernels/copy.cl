/* y[position] = x[|position - shift|], and zero past the end of x. With a shift, this is reflection
 * padding at the start of a sequence. */
#include "common.h"

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), int shift)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int position = y.begin + get_global_id (1), source = abs (position - shift);

  if (position >= y.end)
    return;

  FOR_CHANNELS (c, y.channels) {
    floatv value = source < x.end ? load (recall (x, source) + c, y.channels - c) : 0.0f;

    store (value, at (y, position) + c, y.channels - c);
  }
}
