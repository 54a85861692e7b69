/* A vocoder's last layer: a convolution to one channel, then tanh. A work-item
 * makes WIDTH samples, so that the tanh is one vector. Weights are [TAPS][CHANNELS]. */
#include "common.h"

KERNEL (1, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), global const float *weights, ClttsConvArgs conv)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int position = y.begin + get_global_id (1) * WIDTH;
  floatv sums[WIDTH] = { 0.0f };
  float samples[WIDTH];

  if (position >= y.end)
    return;

    /* Each input is activated once, and then added to all the samples that it reaches. */
#pragma unroll
  for (int input = 0; input < WIDTH + TAPS - 1; input++) {
    int source = position - conv.left + input, channels = exists (x, source) ? CHANNELS : 0;
    global const float *in = channels ? recall (x, source) : x.data;

#pragma nounroll
    for (int c = 0; c < channels; c += WIDTH) {
      int count = CHANNELS % WIDTH ? CHANNELS - c : WIDTH;
      floatv value = leaky_relu (load (in + c, count), conv.slope);

#pragma unroll
      for (int i = 0; i < WIDTH; i++) {
        if (i <= input && input - i < TAPS)
          sums[i] = fma (value, load (weights + (input - i) * CHANNELS + c, count), sums[i]);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < WIDTH; i++)
    samples[i] = sum_lanes (sums[i]);
  store (tanh (vloadv (0, samples) + weights[conv.bias]), at (y, position), y.end - position);
}
