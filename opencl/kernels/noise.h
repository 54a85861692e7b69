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

/* Unit normal values for four channels, from @channel on. */
INLINE float4
normal_noise (ClttsRow row, int source, int position, int channel)
{
  uint4 bits =
      philox ((uint4) (position, channel / 4, source, 0), (uint2) (row.key[0], row.key[1]));
  float4 uniform = (convert_float4 (bits >> 9) + 0.5f) * 0x1p-23f;
  float2 radius = sqrt (-2.0f * log (uniform.lo));
  float2 angle = 2.0f * M_PI_F * uniform.hi;
  float2 a = radius * cos (angle), b = radius * sin (angle);

  return (float4) (a.x, a.y, b.x, b.y);
}
