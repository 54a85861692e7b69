/* A depthwise convolution, followed by the snake activation if SNAKE is set. Weights are
 * [tap][channels]. */
#include "common.h"
#include "snake.h"

/* @is_inside: no input is padding or comes from an earlier run, so none needs a bounds check */
INLINE void
convolve (Tensor y, Tensor x, global const float *weights, ClttsConvArgs conv,
    global const float *snake_weights, int position, int c, int count, const bool is_inside)
{
  global const float *w = weights + c;
  floatv sums[TILE];

  FOR_TILE (i)
    sums[i] = load (w + conv.bias, count);
#pragma nounroll
  for (int tap = 0, source = position - conv.left; tap < conv.taps;
       tap++, source += conv.dilation, w += y.channels) {
    floatv weight = load (w, count);

    FOR_TILE (i) {
      if (is_inside)
        sums[i] = fma (load (at (x, source) + (size_t) i * x.stride + c, count), weight, sums[i]);
      else if (exists (x, source + i))
        sums[i] = fma (load (recall (x, source + i) + c, count), weight, sums[i]);
    }
  }
  if (SNAKE)
    snake (sums, snake_weights + c, y.channels, count);
  store_tile (sums, y, position, c, count);
}

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), global const float *weights, ClttsConvArgs conv,
    global const float *snake_weights)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int position = y.begin + get_global_id (1) * TILE, first = position - conv.left;
  bool is_inside = first >= x.begin && first + (conv.taps - 1) * conv.dilation + TILE <= x.end;

  if (position >= y.end)
    return;

  FOR_CHANNELS (c, y.channels) {
    if (is_inside && y.channels - c >= WIDTH)
      convolve (y, x, weights, conv, snake_weights, position, c, WIDTH, true);
    else
      convolve (y, x, weights, conv, snake_weights, position, c, y.channels - c, false);
  }
}
