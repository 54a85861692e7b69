/* y = weights x / sqrt (mean (x x) + epsilon), over channels */
#include "common.h"

KERNEL (1, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), global const float *weights, float epsilon)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int position = y.begin + get_global_id (1);
  floatv squares = 0.0f;
  float scale;

  if (position >= y.end)
    return;

  for (int c = 0; c < y.channels; c += WIDTH) {
    floatv value = load (at (x, position) + c, y.channels - c);

    squares = fma (value, value, squares);
  }
  scale = 1.0f / sqrt (sum_lanes (squares) / y.channels + epsilon);
  for (int c = 0; c < y.channels; c += WIDTH) {
    int count = y.channels - c;

    store (load (at (x, position) + c, count) * scale * load (weights + c, count),
        at (y, position) + c, count);
  }
}
