/* The short-time Fourier transform of a whole sequence whose ends are mirrored. A position
 * of y is a frame: its magnitudes, then its angles. The table is [sample][real, imaginary][bin],
 * with the window in it and the bins padded to whole vectors. */
#include "common.h"

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), global const floatv *table, int size, int hop)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int frame = get_global_id (1), bins = y.channels / 2, vectors = (bins + WIDTH - 1) / WIDTH;

  if (frame >= y.end)
    return;

  FOR_CHANNELS (c, bins) {
    floatv real = 0.0f, imaginary = 0.0f;

    for (int i = 0; i < size; i++) {
      int source = abs (frame * hop + i - size / 2);
      floatv sample = *at (x, source < x.end ? source : max (2 * (x.end - 1) - source, 0));

      real = fma (sample, table[2 * i * vectors + c / WIDTH], real);
      imaginary = fma (sample, table[(2 * i + 1) * vectors + c / WIDTH], imaginary);
    }
    store (sqrt (fma (real, real, imaginary * imaginary)), at (y, frame) + c, bins - c);
    /* The first and the last bin are real. Adding zero makes their imaginary part +0, so that
     * a negative one has the angle +pi, which is what the models were trained on. */
    store (atan2 (imaginary + 0.0f, real + 0.0f), at (y, frame) + bins + c, bins - c);
  }
}
