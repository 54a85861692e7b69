/* How the CPU's matrix product stages and multiplies 16-bit integers. A row has one scale, and so
 * has a column of weights. The sums stay integers from one pass to the next.
 *
 * Weights are [panel][block][word][2 WIDTH]. Each input is first multiplied by its balance, which
 * includes the norm's weight; see linear-integer.c. */
#include "dot.h"

/* The 32-bit words of local memory that one block of one row takes. */
#define STAGED_WORDS DOT_WORDS

INLINE floatv
read_balanced (global const float *x, int channels, global const float *balance, int first)
{
  return load (x + first, channels - first) * *(global const floatv *) (balance + first);
}

/* Returns: the factor for the row's inputs as they are staged, and the factor for its sums */
INLINE float2
measure_row (
    global const float *x, int channels, global const float *weights, ClttsLinearArgs linear)
{
  floatv plain[2] = { 0.0f, 0.0f }, balanced[2] = { 0.0f, 0.0f };
  float scale;

  for (int c = 0; c < channels; c += 2 * WIDTH) {
#pragma unroll
    for (int i = 0; i < 2; i++) {
      floatv value = load (x + c + i * WIDTH, channels - c - i * WIDTH);

      plain[i] = fma (value, value, plain[i]);
      value *= *(global const floatv *) (weights + linear.balance + c + i * WIDTH);
      balanced[i] = fma (value, value, balanced[i]);
    }
  }
  scale = INPUT_SCALE (sum_lanes (balanced[0] + balanced[1]));
  return (float2) (1.0f / scale,
      scale * norm_factor (sum_lanes (plain[0] + plain[1]), channels, linear));
}

INLINE void
stage_row (local floatv *to, global const float *x, int channels, global const float *weights,
    ClttsLinearArgs linear, float factor, Pass pass)
{
  global const float *balance = weights + linear.balance;

  for (int block = 0; block < pass.blocks; block++, to += ROWS * DOT_VECTORS) {
#pragma nounroll
    for (int v = 0, c = (pass.first + block) * BLOCK; v < DOT_VECTORS; v++, c += WIDTH)
      to[v] = as_floatv (round_to_words (read_balanced (x, channels, balance, c),
          read_balanced (x, channels, balance, c + DOT_WORDS), factor));
  }
}

INLINE void
multiply (local floatv *sums, local const float *x, global const float *weights,
    ClttsLinearArgs linear, Pass pass, const int n_rows)
{
  global const intv *w =
      (global const intv *) weights + (size_t) pass.panel * linear.inputs + pass.first * BLOCK;
  intv a[ROWS], b[ROWS];

#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    a[r] = r < n_rows && pass.first ? as_intv (sums[2 * r]) : 0;
    b[r] = r < n_rows && pass.first ? as_intv (sums[2 * r + 1]) : 0;
  }
#pragma nounroll
  for (int block = 0; block < pass.blocks; block++, x += (ROWS - 1) * DOT_WORDS) {
#pragma nounroll
    for (int quad = 0; quad < BLOCK / 4; quad++, x += 2, w += 4, pass.ahead += pass.pace) {
      PREFETCH_L2 (pass.ahead);
      /* When many calls share the weights, each has little to prefetch, and more prefetch
       * instructions would only slow the loop. */
      if (pass.pace > LINE_BYTES) {
#pragma unroll
        for (int i = 0; i < QUAD_BYTES; i += LINE_BYTES) {
          if (i > 0)
            PREFETCH_L2 (pass.ahead + i);
          if (n_rows < ROWS - 1)
            PREFETCH_L1 ((global const char *) w + NEAR_BYTES + i);
        }
      }
#pragma unroll
      for (int i = 0; i < 2; i++) {
        intv u = w[2 * i], v = w[2 * i + 1];

#pragma unroll
        for (int r = 0; r < ROWS; r++) {
          if (r < n_rows) {
            intv word = as_int (x[r * DOT_WORDS + i]);

            a[r] = add_products (a[r], word, u);
            b[r] = add_products (b[r], word, v);
          }
        }
      }
    }
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    if (r < n_rows) {
      sums[2 * r] = as_floatv (a[r]);
      sums[2 * r + 1] = as_floatv (b[r]);
    }
  }
}

/* @column: the vector of columns that @sum is for */
INLINE floatv
read_sum (
    floatv sum, float row_scale, global const float *weights, ClttsLinearArgs linear, int column)
{
  return convert_floatv (as_intv (sum)) *
      ((global const floatv *) (weights + linear.scales))[column] * row_scale;
}
