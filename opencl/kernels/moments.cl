/* Computes the moments (see moments.h) of a tensor, when the op that wrote it has not done so. */
#include "common.h"
#include "moments.h"

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (x), TENSOR (moments), int span)
{
  Tensor x = OPEN (x), moments = OPEN (moments);
  int first = get_global_id (1) * span;

  if (first >= x.end)
    return;
  FOR_CHANNELS (c, x.channels)
    measure_span (moments, x, first, span, c);
}
