/* Concatenates five tensors in time, and writes `sequences` interleaved copies of the result. In
 * every copy but the first, the first `guided` positions are zero: that is the unconditional input
 * of classifier-free guidance. The addend is added to position 0 of each copy. */
#include "common.h"

#define TRY(name) \
  if (!from && index < name##_view.fixed) \
    from = at (OPEN (name), index); \
  index -= name##_view.fixed

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (y), TENSOR (a), TENSOR (b), TENSOR (c), TENSOR (d), TENSOR (e), TENSOR (addend),
    int sequences, int guided)
{
  Tensor y = OPEN (y), addend = OPEN (addend);
  int place = get_global_id (1), position = place / sequences, index = position;
  bool blank = place % sequences > 0 && position < guided;
  global const float *from = 0;

  if (place >= y.end)
    return;

  TRY (a);
  TRY (b);
  TRY (c);
  TRY (d);
  TRY (e);
  FOR_CHANNELS (i, y.channels) {
    int count = y.channels - i;
    floatv value = blank ? 0.0f : load (from + i, count);

    if (position == 0 && addend.channels)
      value += load (addend.data + i, count);
    store (value, at (y, place) + i, count);
  }
}
