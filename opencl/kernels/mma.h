/* A warp's product of a 16 x 16 matrix A and a 16 x 8 matrix B, both bfloat16,
 * added to 16 x 8 floats. With g = lane / 4 and t = lane % 4, a lane holds
 *
 *   a: rows g, g + 8 at columns 2 t and 2 t + 1; then the same, 8 columns on
 *   b: column g at rows 2 t and 2 t + 1; then the same, 8 rows on
 *   c: columns 2 t and 2 t + 1 of row g; then of row g + 8 */

#define WARP 32

typedef struct {
  uint a[WARP][4];
  uint b[WARP][2];
} Exchange;

#if PTX

#define UNROLLED _Pragma ("unroll")

INLINE float4
mma (uint4 a, uint2 b, float4 c, local Exchange *unused)
{
  float c0 = c.x, c1 = c.y, c2 = c.z, c3 = c.w;

  __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                   "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
                   : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
  return (float4) (c0, c1, c2, c3);
}

#else

/* The portable mma() has barriers, which make unrolled loops very slow to compile. */
#define UNROLLED _Pragma ("nounroll")

/* The portable version, for any device: the lanes swap their operands through @exchange. */
INLINE float4
mma (uint4 a, uint2 b, float4 c, local Exchange *exchange)
{
  int lane = get_local_id (0) % WARP, g = lane / 4, t = lane % 4;
  float sums[4] = { c.x, c.y, c.z, c.w };

  vstore4 (a, 0, exchange->a[lane]);
  vstore2 (b, 0, exchange->b[lane]);
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < 4; i++) {
    for (int pair = 0; pair < 8; pair++) {
      uint left = exchange->a[4 * g + pair % 4][pair / 4 * 2 + i / 2];
      uint right = exchange->b[4 * (2 * t + i % 2) + pair % 4][pair / 4];

      sums[i] = fma (as_float (left << 16), as_float (right << 16), sums[i]);
      sums[i] = fma (as_float (left & 0xFFFF0000u), as_float (right & 0xFFFF0000u), sums[i]);
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  return vload4 (0, sums);
}

#endif
