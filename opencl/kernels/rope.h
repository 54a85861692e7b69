/* Rotary positions. A table has, for each position, HEAD / 2 cosines and as
 * many sines. Channel j is paired with channel j + HEAD / 2. */

INLINE void
rotate_head (float *y, global const float *x, global const float *table, int position, bool enabled)
{
  global const float *cosines = table + (size_t) position * HEAD, *sines = cosines + HEAD / 2;

  for (int j = 0; j < HEAD / 2; j++) {
    float a = x[j], b = x[HEAD / 2 + j];

    y[j] = enabled ? a * cosines[j] - b * sines[j] : a;
    y[HEAD / 2 + j] = enabled ? b * cosines[j] + a * sines[j] : b;
  }
}
