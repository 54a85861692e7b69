/* Winograd's F(4, r): four results of r taps from r + 3 products, not 4 r.
 *
 * Taps and inputs are polynomials, which are multiplied at the points 0, ±1, ±2,
 * then for more than three taps ±1/2, and last, if the count is even, infinity.
 * An input's value at a point is its sum with the coefficients of the product
 * of (x - p) over the other finite points p. */

#define FMA(a, b, c) fma ((floatv) (a), b, c)

/* The input transforms, for up to six and up to eight points. The last point is infinity. */
INLINE void
transform_six (floatv *to, const floatv *d)
{
  floatv even = FMA (-4.0f, d[2], d[4]), odd = FMA (-4.0f, d[1], d[3]);

  to[0] = FMA (4.0f, d[0], FMA (-5.0f, d[2], d[4]));
  to[1] = even + odd;
  to[2] = even - odd;
  to[3] = FMA (2.0f, d[3] - d[1], d[4] - d[2]);
  to[4] = FMA (-2.0f, d[3] - d[1], d[4] - d[2]);
  to[5] = FMA (4.0f, d[1], FMA (-5.0f, d[3], d[5]));
}

INLINE void
transform_eight (floatv *to, const floatv *d)
{
  floatv even = FMA (-4.25f, d[4], d[2] + d[6]), odd = FMA (-4.25f, d[3], d[1] + d[5]);

  to[0] = FMA (5.25f, d[2] - d[4], d[6] - d[0]);
  to[1] = even + odd;
  to[2] = even - odd;
  even = FMA (0.25f, d[2], FMA (-1.25f, d[4], d[6]));
  odd = FMA (0.25f, d[1], FMA (-1.25f, d[3], d[5]));
  to[3] = FMA (2.0f, odd, even);
  to[4] = FMA (-2.0f, odd, even);
  even = FMA (4.0f, d[2], FMA (-5.0f, d[4], d[6]));
  odd = FMA (4.0f, d[1], FMA (-5.0f, d[3], d[5]));
  to[5] = FMA (0.5f, odd, even);
  to[6] = FMA (-0.5f, odd, even);
  to[7] = FMA (5.25f, d[3] - d[5], d[7] - d[1]);
}

/* The values of up to five taps at @p and at -@p, times @scale. */
INLINE void
transform_pair (local floatv *to, int pitch, const floatv *g, const float p, const float scale)
{
  floatv even = FMA (scale * p * p * p * p, g[4], FMA (scale * p * p, g[2], scale * g[0]));
  floatv odd = FMA (scale * p * p * p, g[3], scale * p * g[1]);

  to[0] = even + odd;
  to[pitch] = even - odd;
}

/* The weight transform: the taps' value at each point, divided by the product of that point's
 * distances from the other points. */
INLINE void
transform_taps (local floatv *to, int pitch, const floatv *g, int points)
{
  if (points <= 6) {
    to[0] = g[0] * 0.25f;
    transform_pair (to + pitch, pitch, g, 1.0f, -1.0f / 6);
    transform_pair (to + 3 * pitch, pitch, g, 2.0f, 1.0f / 24);
    if (points == 6)
      to[5 * pitch] = g[2];
  } else {
    to[0] = -g[0];
    transform_pair (to + pitch, pitch, g, 1.0f, -2.0f / 9);
    transform_pair (to + 3 * pitch, pitch, g, 2.0f, 1.0f / 90);
    transform_pair (to + 5 * pitch, pitch, g, 0.5f, 32.0f / 45);
    if (points == 8)
      to[7 * pitch] = g[4];
  }
}

/* The output transform: result j is the sum over the points p of p^j times the product at p. */
INLINE void
transform_back (floatv *y, local const floatv *m, int pitch, int points)
{
  floatv even = m[pitch] + m[2 * pitch], odd = m[pitch] - m[2 * pitch];
  floatv even2 = m[3 * pitch] + m[4 * pitch], odd2 = m[3 * pitch] - m[4 * pitch];
  floatv y0 = m[0] + even + even2, y1 = FMA (2.0f, odd2, odd);
  floatv y2 = FMA (4.0f, even2, even), y3 = FMA (8.0f, odd2, odd);

  if (points > 6) {
    even = m[5 * pitch] + m[6 * pitch];
    odd = m[5 * pitch] - m[6 * pitch];
    y0 += even;
    y1 = FMA (0.5f, odd, y1);
    y2 = FMA (0.25f, even, y2);
    y3 = FMA (0.125f, odd, y3);
  }
  y[0] = y0;
  y[1] = y1;
  y[2] = y2;
  y[3] = points % 2 ? y3 : y3 + m[(points - 1) * pitch];
}
