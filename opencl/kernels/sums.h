/* A GPU's accumulators for four columns. They are four floats and not a float4, because Intel's
 * compiler copies a vector that a loop updates, and so needs twice the registers for it. */
typedef struct {
  float x, y, z, w;
} Sums;

INLINE void
add_one (Sums *sums, float input, float4 weights)
{
  sums->x = fma (input, weights.x, sums->x);
  sums->y = fma (input, weights.y, sums->y);
  sums->z = fma (input, weights.z, sums->z);
  sums->w = fma (input, weights.w, sums->w);
}

/* Adds four @inputs, each times its @weights, in a fixed order that no tile size changes. */
INLINE void
add_four (Sums *sums, float4 inputs, const float4 *weights)
{
  add_one (sums, inputs.x, weights[0]);
  add_one (sums, inputs.y, weights[1]);
  add_one (sums, inputs.z, weights[2]);
  add_one (sums, inputs.w, weights[3]);
}

INLINE float4
as_vector (Sums sums)
{
  return (float4) (sums.x, sums.y, sums.z, sums.w);
}
