/* The inverse of stft.cl, from real and imaginary parts. A work-item computes one sample by
 * overlap-add. The table is [sample][real, imaginary][bin], multiplied by the window, followed by
 * the window's squares. */
#include "common.h"

KERNEL (1, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), global const float *table, int size, int hop)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int position = y.begin + get_global_id (1), padded = position + size / 2;
  floatv sum = 0.0f;
  float squares = 0.0f;

  if (position >= y.end)
    return;

  for (int i = padded % hop, frame = padded / hop; i < size; i += hop, frame--) {
    if (!exists (x, frame))
      continue;

    global const float *parts = recall (x, frame);
    floatv part = 0.0f;

    for (int c = 0; c < x.channels; c += WIDTH)
      part = fma (load (parts + c, WIDTH), load (table + i * x.channels + c, WIDTH), part);
    sum += part;
    squares += table[size * x.channels + i];
  }
  *at (y, position) = sum_lanes (sum) / squares;
}
