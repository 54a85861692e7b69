/* z = x scale + bias;  y = z + sin² (alpha z) / alpha.
 * Weights are alpha, its inverse, the scale and the bias. */
#include "common.h"

/* The square has period pi, so one reduction and one odd series do. The error
 * is under 2e-7 while |x| is under 10^4; the drivers' sin is far slower. */
INLINE floatv
sine_squared (floatv x)
{
  /* A float this large has no fraction. PoCL's rint takes longer than all the rest. */
  floatv turns = fma (x, (floatv) M_1_PI_F, (floatv) 0x1.8p23f) - 0x1.8p23f;
  floatv r = fma (turns, (floatv) 8.74227766e-8f, fma (turns, (floatv) -M_PI_F, x)), s = r * r;
  floatv series = fma (s, (floatv) 1.60590438e-10f, (floatv) -2.50521084e-8f);

  series = fma (s, series, (floatv) 2.75573192e-6f);
  series = fma (s, series, (floatv) -1.98412698e-4f);
  series = fma (s, series, (floatv) 8.33333333e-3f);
  series = fma (s, series, (floatv) -1.66666667e-1f);
  series = fma (s * r, series, r);
  return series * series;
}

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), global const float *weights)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int position = y.begin + get_global_id (1);

  if (position >= y.end)
    return;

  FOR_CHANNELS (c, y.channels) {
    int count = y.channels - c;
    global const float *w = weights + c;
    floatv z = fma (load (at (x, position) + c, count), load (w + 2 * y.channels, count),
        load (w + 3 * y.channels, count));

    store (fma (sine_squared (z * load (w, count)), load (w + y.channels, count), z),
        at (y, position) + c, count);
  }
}
