/* A vocoder's last layer: a convolution to one channel, then tanh. A work-item
 * makes WIDTH samples, so that the tanh is one vector. Weights are [tap][CHANNELS]. */
#include "common.h"

KERNEL (1, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), global const float *weights, ClttsConvArgs conv)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int position = y.begin + get_global_id (1) * WIDTH;
  float sums[WIDTH];

  if (position >= y.end)
    return;

  for (int i = 0; i < WIDTH; i++) {
    floatv sum = 0.0f;

    for (int tap = 0; tap < conv.taps; tap++) {
      int source = position + i - conv.left + tap * conv.dilation;

      if (exists (x, source)) {
        global const float *in = recall (x, source);
        floatv part = 0.0f;

#pragma unroll 8
        for (int c = 0; c < CHANNELS; c += WIDTH)
          part = fma (leaky_relu (load (in + c, CHANNELS - c), conv.slope),
              load (weights + tap * CHANNELS + c, CHANNELS - c), part);
        sum += part;
      }
    }
    sums[i] = sum_lanes (sum);
  }
  store (tanh (vloadv (0, sums) + weights[conv.bias]), at (y, position), y.end - position);
}
