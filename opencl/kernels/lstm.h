/* The recurrence of a bidirectional LSTM. A work-group takes one direction of one row:
 *
 *   i, o, f, g = gates[position] + R h;  c = σ (f) c + σ (i) tanh (g);  h = σ (o) tanh (c)
 *
 * The gates are [direction][i, o, f, g][hidden]. */

#define GATES 4

INLINE floatv
hyperbolic_tangent (floatv x)
{
  return 2.0f * sigmoid (2.0f * x) - 1.0f;
}

/* Advances one vector of units. @sums: i, o, f and g, which are @stride apart. Returns: h */
INLINE floatv
advance_cells (local floatv *c, local const floatv *sums, int stride)
{
  *c = sigmoid (sums[2 * stride]) * *c + sigmoid (sums[0]) * hyperbolic_tangent (sums[3 * stride]);
  return sigmoid (sums[stride]) * hyperbolic_tangent (*c);
}
