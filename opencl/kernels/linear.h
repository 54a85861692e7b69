/* What the variants of the matrix product share. Its rows are the positions
 * of all rows of the batch, and its columns come in panels of two vectors.
 *
 * With NARROW, weights are bfloat16, and a panel's two vectors share each
 * 32-bit lane, so that widening them is one shift and one mask. */

#define LINEAR_ARGUMENTS \
  PLAN, TENSOR (y), TENSOR (x), TENSOR (residual), global const float *weights, \
      ClttsLinearArgs linear
#define FLAT(name, m) \
  (name##_base + name##_view.offset + \
      (size_t) ((m) / name##_view.fixed) * name##_view.row_stride + \
      (m) % name##_view.fixed * name##_view.stride)
#define FINISH(m, panel, a, b) \
  finish_panel (FLAT (y, m), residual_view.channels ? FLAT (residual, m) : 0, y_view.channels, \
      weights + linear.bias, linear, panel, a, b)

#if NARROW
typedef PASTE (uint, WIDTH) Pair;
#define FIRST(pair) PASTE (as_float, WIDTH) ((pair) << 16)
#define SECOND(pair) PASTE (as_float, WIDTH) ((pair) &0xFFFF0000u)
#else
typedef struct {
  floatv first, second;
} Pair;
#define FIRST(pair) (pair).first
#define SECOND(pair) (pair).second
#endif

/* y = residual + scale activation (sums + bias) */
static __attribute__ ((noinline)) void
finish_panel (global float *y, global const float *residual, int channels, global const float *bias,
    ClttsLinearArgs linear, int panel, floatv a, floatv b)
{
  int vectors = linear.activation == CLTTS_ACT_SWIGLU ? 1 : 2;

  for (int i = 0; i < vectors; i++) {
    int column = (panel * vectors + i) * WIDTH, count = channels - column;
    floatv value = (i ? b : a) + load (bias + column, count);

    if (linear.activation == CLTTS_ACT_SWIGLU || linear.activation == CLTTS_ACT_SILU)
      value *= sigmoid (value);
    if (linear.activation == CLTTS_ACT_SWIGLU)
      value *= b;
    if (linear.activation == CLTTS_ACT_QUANTIZE)
      value = rint (tanh (value) * linear.levels) / linear.levels;
    value *= linear.scale;
    if (residual)
      value += load (residual + column, count);
    store (value, y + column, count);
  }
}
