/* The float half of linear-cpu.cl. Weights are [panel][input / 4][WORDS]. */

/* The 32-bit words of local memory that one block of one row takes. */
#define STAGED_WORDS BLOCK

/* Four independent sums hide the latency of the multiply-add. */
INLINE float
sum_squares (global const float *x, int channels)
{
  floatv squares[4] = { 0.0f, 0.0f, 0.0f, 0.0f };

  for (int c = 0; c < channels; c += 4 * WIDTH) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      floatv value = load (x + c + i * WIDTH, channels - c - i * WIDTH);

      squares[i] = fma (value, value, squares[i]);
    }
  }
  return sum_lanes (squares[0] + squares[1] + (squares[2] + squares[3]));
}

/* Returns: the factor for the row's inputs as they are staged, and the factor for its sums */
INLINE float2
measure_row (
    global const float *x, int channels, global const float *weights, ClttsLinearArgs linear)
{
  return (float2) (norm_factor (linear.norm ? sum_squares (x, channels) : 0.0f, channels, linear),
      1.0f);
}

INLINE void
stage_row (local floatv *to, global const float *x, int channels, global const float *weights,
    ClttsLinearArgs linear, float factor, Pass pass)
{
  for (int block = 0; block < pass.blocks; block++, to += ROWS * BLOCK / WIDTH) {
#pragma nounroll
    for (int v = 0, c = (pass.first + block) * BLOCK; v < BLOCK / WIDTH; v++, c += WIDTH) {
      floatv value = load (x + c, channels - c);

      to[v] = linear.norm ? value * factor * *(global const floatv *) (weights + linear.norm + c)
                          : value;
    }
  }
}

INLINE void
multiply (local floatv *sums, local const float *x, global const float *weights,
    ClttsLinearArgs linear, Pass pass, const int n_rows)
{
  global const uintv *w = (global const uintv *) weights +
      ((size_t) pass.panel * linear.inputs + pass.first * BLOCK) / 4 * WORDS;
  floatv a[ROWS], b[ROWS];

#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    a[r] = r < n_rows && pass.first ? sums[2 * r] : 0.0f;
    b[r] = r < n_rows && pass.first ? sums[2 * r + 1] : 0.0f;
  }
#pragma nounroll
  for (int block = 0; block < pass.blocks; block++, x += (ROWS - 1) * BLOCK) {
    uintv scales = read_scales (weights, linear, pass.panel, (pass.first + block) * BLOCK);

#pragma nounroll
    for (int quad = 0; quad < BLOCK / 4; quad++, x += 4, w += WORDS, pass.ahead += pass.pace) {
#pragma unroll
      for (int i = 0; i < QUAD_BYTES; i += LINE_BYTES) {
        PREFETCH_L2 (pass.ahead + i);
        /* With narrower vectors, a full register tile has no time for a second prefetch. */
        if (WIDTH == 16 || n_rows < 5)
          PREFETCH_L1 ((global const char *) w + NEAR_BYTES + i);
      }
#pragma unroll
      for (int i = 0; i < 4; i++) {
        Quad weight = read_quad (w, 1, scales);
        floatv u, v;

        widen (&u, &v, &weight, i);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
          if (r < n_rows) {
            a[r] = fma ((floatv) x[r * BLOCK + i], u, a[r]);
            b[r] = fma ((floatv) x[r * BLOCK + i], v, b[r]);
          }
        }
      }
    }
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    if (r < n_rows) {
      sums[2 * r] = a[r];
      sums[2 * r + 1] = b[r];
    }
  }
}

/* @column: the vector of columns that @sum is for */
INLINE floatv
read_sum (
    floatv sum, float row_scale, global const float *weights, ClttsLinearArgs linear, int column)
{
  return sum;
}
