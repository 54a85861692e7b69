/* y = weights x / sqrt (mean (x x) + epsilon), over channels */
#include "common.h"

KERNEL (ACROSS, 1)
run (PLAN, TENSOR (y), TENSOR (x), global const float *weights, float epsilon)
{
  local float parts[ACROSS];
  Tensor x = OPEN (x), y = OPEN (y);
  int position = y.begin + get_global_id (1), channels = position < y.end ? y.channels : 0;
  floatv squares = 0.0f;
  float scale;

  FOR_CHANNELS (c, channels) {
    floatv value = load (at (x, position) + c, channels - c);

    squares = fma (value, value, squares);
  }
  scale = 1.0f / sqrt (sum_across (squares, parts) / y.channels + epsilon);
  FOR_CHANNELS (c, channels) {
    int count = channels - c;

    store (load (at (x, position) + c, count) * scale * load (weights + c, count),
        at (y, position) + c, count);
  }
}
