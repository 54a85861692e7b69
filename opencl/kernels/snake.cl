/* The snake activation by itself. */
#include "common.h"
#include "snake.h"

INLINE void
activate (Tensor y, Tensor x, global const float *weights, int position, int c, int count)
{
  floatv values[TILE];

  FOR_TILE (i)
    values[i] = load (at (x, min (position + i, y.end - 1)) + c, count);
  snake (values, weights + c, y.channels, count);
  store_tile (values, y, position, c, count);
}

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), global const float *weights)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int position = y.begin + get_global_id (1) * TILE;

  if (position >= y.end)
    return;

  FOR_CHANNELS (c, y.channels) {
    if (y.channels - c >= WIDTH)
      activate (y, x, weights, position, c, WIDTH);
    else
      activate (y, x, weights, position, c, y.channels - c);
  }
}
