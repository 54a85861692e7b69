/* A convolution of each channel with its own taps. Weights are [tap][channels]. */
#include "common.h"

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), global const float *weights, ClttsConvArgs conv)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int position = y.begin + get_global_id (1), first = position - conv.left;
  bool is_inside = first >= x.begin && first + (conv.taps - 1) * conv.dilation < x.end;

  if (position >= y.end)
    return;

  FOR_CHANNELS (c, y.channels) {
    int count = y.channels - c;
    global const float *w = weights + c;
    floatv sum = load (w + conv.bias, count);

    if (is_inside && count >= WIDTH) {
      global const float *in = at (x, first) + c;

#pragma nounroll
      for (int tap = 0; tap < conv.taps; tap++, in += conv.dilation * x.stride, w += y.channels)
        sum = fma (load (in, WIDTH), load (w, WIDTH), sum);
    } else {
      for (int tap = 0, source = first; tap < conv.taps;
           tap++, source += conv.dilation, w += y.channels) {
        if (exists (x, source))
          sum = fma (load (recall (x, source) + c, count), load (w, count), sum);
      }
    }
    store (sum, at (y, position) + c, count);
  }
}
