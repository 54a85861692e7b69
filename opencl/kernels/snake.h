/* The snake activation:  z = x scale + bias;  y = z + sin² (alpha z) / alpha. The weights are the
 * arrays alpha, 1 / alpha, scale and bias.
 *
 * Each operation depends on the one before, so a work-item interleaves TILE positions. */

INLINE void
add_term (floatv *series, const floatv *s, float term)
{
  FOR_TILE (i)
    series[i] = fma (s[i], series[i], (floatv) term);
}

/* x - turns pi, without the error of rounding that large product. */
INLINE floatv
subtract_turns (floatv x, floatv turns)
{
#if FMA_ROUNDS_ONCE
  return fma (turns, (floatv) 8.74227766e-8f, fma (turns, (floatv) -M_PI_F, x));
#else
  /* Pi is split as by Cody and Waite. Its first two parts have so few bits that their products
   * with up to 4,096 turns are exact. */
  return x - turns * 0x1.92p1f - turns * 0x1.fb4p-11f - turns * 0x1.4442d2p-23f;
#endif
}

/* Replaces @x by sin² x. That has period pi, so one range reduction and one series suffice. The
 * error is under 2e-7 while |x| is under 10^4; the drivers' sin is far slower. */
INLINE void
sines_squared (floatv *x)
{
  floatv s[TILE], series[TILE];

  FOR_TILE (i) {
    /* Adding and subtracting 1.5 * 2^23 rounds to an integer. PoCL's rint is far slower. */
    floatv turns = fma (x[i], (floatv) M_1_PI_F, (floatv) 0x1.8p23f) - 0x1.8p23f;

    x[i] = subtract_turns (x[i], turns);
    s[i] = x[i] * x[i];
    series[i] = 1.60590438e-10f;
  }
  /* Not a table: Oclgrind crashes on constants at a program's scope. */
  add_term (series, s, -2.50521084e-8f);
  add_term (series, s, 2.75573192e-6f);
  add_term (series, s, -1.98412698e-4f);
  add_term (series, s, 8.33333333e-3f);
  add_term (series, s, -1.66666667e-1f);
  FOR_TILE (i) {
    x[i] = fma (s[i] * x[i], series[i], x[i]);
    x[i] *= x[i];
  }
}

INLINE void
add_sines (floatv *x, floatv alpha, floatv inverse)
{
  floatv angles[TILE];

  FOR_TILE (i)
    angles[i] = x[i] * alpha;
  sines_squared (angles);
  FOR_TILE (i)
    x[i] = fma (angles[i], inverse, x[i]);
}

/* Applies the snake to TILE positions of @count channels, whose first alpha is at @w. */
INLINE void
snake (floatv *x, global const float *w, int channels, int count)
{
  floatv scale = load (w + 2 * channels, count), bias = load (w + 3 * channels, count);

  FOR_TILE (i)
    x[i] = fma (x[i], scale, bias);
  add_sines (x, load (w, count), load (w + channels, count));
}

INLINE void
store_tile (const floatv *values, Tensor y, int position, int channel, int count)
{
  FOR_TILE (i) {
    if (position + i < y.end)
      store (values[i], at (y, position + i) + channel, count);
  }
}
