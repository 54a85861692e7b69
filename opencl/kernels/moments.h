/* An instance norm needs each channel's mean and variance over a whole sequence. They are
 * gathered span by span: position i of a tensor of moments holds the means of span i, and
 * then the sums of the squared distances from them. instance-norm.cl merges the spans. */

/* Measures up to WIDTH channels of @x over the span that starts at @first. Distances are
 * taken from the span's first value, so that a large mean costs the variance no precision. */
INLINE void
measure_span (Tensor moments, Tensor x, int first, int span, int channel)
{
  int count = min (span, x.end - first), lanes = x.channels - channel;
  global const float *from = at (x, first) + channel;
  global float *to = at (moments, first / span) + channel;
  floatv origin = load (from, lanes), sum = 0.0f, squares = 0.0f;

  /* Four positions at once, so that a sum does not wait for each term. Past the end, the first
   * position stands in, whose distance is zero. */
  for (int i = 0; i < count; i += 4) {
    floatv d[4];

#pragma unroll
    for (int j = 0; j < 4; j++)
      d[j] = load (from + (size_t) (i + j < count ? i + j : 0) * x.stride, lanes) - origin;
    sum += (d[0] + d[1]) + (d[2] + d[3]);
    squares += fma (d[0], d[0], d[1] * d[1]) + fma (d[2], d[2], d[3] * d[3]);
  }
  store (origin + sum / (float) count, to, lanes);
  store (squares - sum * sum / (float) count, to + x.channels, lanes);
}
