/* The operations fused after a convolution's sums, in this order: the bias, the row's bias, the
 * gate, the residuals (`first` and `second`), and the scale.
 *
 * Sums come in panels of two vectors. With a gate, the two are the inputs of the tanh and of the
 * sigmoid for the same columns; otherwise they are neighbouring columns. */

#define CONV_ARGUMENTS \
  PLAN, TENSOR (y), TENSOR (x), TENSOR (row_bias), TENSOR (first), TENSOR (second), TENSOR (norm), \
      TENSOR (moments), global const float *weights, global const float *snake_weights, \
      ClttsConvArgs conv

#define OPEN_EPILOGUE(row) \
  ((Epilogue){ OPEN_ROW (y, row), OPEN_ROW (row_bias, row), OPEN_ROW (first, row), \
      OPEN_ROW (second, row), weights + conv.bias, conv.scale, conv.gated })

typedef struct {
  Tensor y;
  Tensor row_bias;
  Tensor first;
  Tensor second;
  global const float *bias;
  float scale;
  bool gated;
} Epilogue;

/* One position's operands; those that are absent are null. */
typedef struct {
  global float *y;
  global const float *first;
  global const float *second;
} Targets;

INLINE Targets
find_targets (const Epilogue *e, int position)
{
  Targets t = { at (e->y, position), 0, 0 };

  if (e->first.channels)
    t.first = recall (e->first, position);
  if (e->second.channels)
    t.second = recall (e->second, position);
  return t;
}

INLINE floatv
add_biases (const Epilogue *e, floatv sum, int column, int count)
{
  sum += load (e->bias + column, count);
  if (e->row_bias.channels)
    sum += load (e->row_bias.data + column, count);
  return sum;
}

INLINE void
write_result (const Epilogue *e, Targets t, floatv value, int column, int count)
{
  if (t.first)
    value += load (t.first + column, count);
  if (t.second)
    value += load (t.second + column, count);
  store (value * e->scale, t.y + column, count);
}

NOINLINE floatv
gate (floatv a, floatv b)
{
  /* tanh (a) = 2 sigmoid (2 a) - 1 */
  return (2.0f * sigmoid (2.0f * a) - 1.0f) * sigmoid (b);
}

/* @whole: all columns of the panel lie inside the tensor, so they need no bounds check */
INLINE void
finish_panel (const Epilogue *e, Targets t, int panel, floatv a, floatv b, bool whole)
{
  int column = panel * (e->gated ? WIDTH : 2 * WIDTH);
  int count = whole ? 2 * WIDTH : e->y.channels - column;

  a = add_biases (e, a, column, count);
  if (e->gated) {
    write_result (e, t, gate (a, add_biases (e, b, e->y.channels + column, count)), column, count);
    return;
  }
  write_result (e, t, a, column, count);
  column += WIDTH;
  count -= WIDTH;
  write_result (e, t, add_biases (e, b, column, count), column, count);
}
