/* A convolution of each channel with its own taps. Weights are [tap][channels]. */
#include "common.h"

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), global const float *weights, ClttsConvArgs conv)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int position = y.begin + get_global_id (1);

  if (position >= y.end)
    return;

  FOR_CHANNELS (c, y.channels) {
    int count = y.channels - c;
    floatv sum = load (weights + conv.bias + c, count);

    for (int tap = 0; tap < conv.taps; tap++) {
      int source = position - conv.left + tap * conv.dilation;

      if (exists (x, source))
        sum = fma (load (recall (x, source) + c, count),
            load (weights + tap * y.channels + c, count), sum);
    }
    store (sum, at (y, position) + c, count);
  }
}
