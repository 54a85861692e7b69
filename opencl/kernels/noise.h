/* Counter-based noise: a value depends on its key and place, and on nothing
 * that was drawn before. Philox4x32-10 (Salmon et al., 2011), then Box-Muller. */

INLINE uint4
philox (uint4 counter, uint2 key)
{
  for (int i = 0; i < 10; i++) {
    ulong a = (ulong) 0xD2511F53u * counter.x, b = (ulong) 0xCD9E8D57u * counter.z;

    counter = (uint4) ((uint) (b >> 32) ^ counter.y ^ key.x, (uint) b,
        (uint) (a >> 32) ^ counter.w ^ key.y, (uint) a);
    key += (uint2) (0x9E3779B9u, 0xBB67AE85u);
  }
  return counter;
}

/* sin (2 pi @cycles), within 3e-7 for under a million cycles. The drivers' sin is far slower. */
INLINE float4
sine_of_cycles (float4 cycles)
{
  /* Adding and subtracting 1.5 * 2^23 rounds to an integer. */
  float4 part = cycles - ((cycles + 0x1.8p23f) - 0x1.8p23f);
  float4 x = 2.0f * M_PI_F * (part > 0.25f ? 0.5f - part : (part < -0.25f ? -0.5f - part : part));
  float4 s = x * x, series = fma (s, (float4) 1.60590438e-10f, (float4) -2.50521084e-8f);

  series = fma (s, series, (float4) 2.75573192e-6f);
  series = fma (s, series, (float4) -1.98412698e-4f);
  series = fma (s, series, (float4) 8.33333333e-3f);
  series = fma (s, series, (float4) -1.66666667e-1f);
  return fma (s * x, series, x);
}

/* Unit normal values for four channels, from @channel on. */
INLINE float4
normal_noise (ClttsRow row, int source, int position, int channel)
{
  uint4 bits =
      philox ((uint4) (position, channel / 4, source, 0), (uint2) (row.key[0], row.key[1]));
  float4 uniform = (convert_float4 (bits >> 9) + 0.5f) * 0x1p-23f;

  /* A cosine is the sine of a quarter of a cycle more. */
  return sqrt (-2.0f * log (uniform.xyxy)) *
      sine_of_cycles (uniform.zwzw + (float4) (0.25f, 0.25f, 0.0f, 0.0f));
}
