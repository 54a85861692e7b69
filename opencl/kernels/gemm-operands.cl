/* Prepares a convolution for CLBlast, which does one matrix product for each tap. `window` gets the
 * input with its history and padding, and y gets the bias plus the residual. */
#include "common.h"

KERNEL (1, GROUP)
run (PLAN, TENSOR (window), TENSOR (y), TENSOR (x), TENSOR (residual), global const float *weights,
    ClttsConvArgs conv)
{
  Tensor window = OPEN (window), x = OPEN (x), y = OPEN (y), residual = OPEN (residual);
  int index = get_global_id (1), position = y.begin + index, source = position - conv.left;

  if (index >= window.end)
    return;

  for (int c = 0; c < x.channels; c += WIDTH)
    store (exists (x, source) ? load (recall (x, source) + c, x.channels - c) : 0.0f,
        at (window, index) + c, x.channels - c);
  for (int c = 0; position < y.end && c < y.channels; c += WIDTH) {
    floatv value = load (weights + conv.bias + c, y.channels - c);

    if (residual.channels)
      value += load (recall (residual, position) + c, y.channels - c);
    store (value, at (y, position) + c, y.channels - c);
  }
}
