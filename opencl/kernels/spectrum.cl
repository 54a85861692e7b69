/* Turns the output of an iSTFTNet's last layer into a spectrum. x has each bin's log magnitude m,
 * then each bin's a. y has the real parts exp (m) cos (sin (a)), then the imaginary parts, each
 * padded to whole vectors. */
#include "common.h"

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (y), TENSOR (x))
{
  Tensor x = OPEN (x), y = OPEN (y);
  int frame = y.begin + get_global_id (1), bins = x.channels / 2;

  if (frame >= y.end)
    return;

  FOR_CHANNELS (c, bins) {
    floatv magnitude = exp (load (at (x, frame) + c, bins - c));
    floatv angle = sin (load (at (x, frame) + bins + c, bins - c));

    store (magnitude * cos (angle), at (y, frame) + c, WIDTH);
    store (magnitude * sin (angle), at (y, frame) + y.channels / 2 + c, WIDTH);
  }
}
