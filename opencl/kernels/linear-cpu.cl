/* The matrix product for CPUs: a work-item takes one panel through all rows, up
 * to six at a time in registers. Weights are [panel][input]. They are read from
 * memory once, while the panel before is being multiplied. */
#include "common.h"
#include "linear.h"

#define MOST_ROWS 6
#define UNROLL 4

INLINE void
step (floatv *a, floatv *b, global const float *const *x, Pair pair, int k, const int n_rows)
{
  floatv u = FIRST (pair), v = SECOND (pair);

#pragma unroll
  for (int r = 0; r < MOST_ROWS; r++) {
    if (r < n_rows) {
      floatv value = x[r][k];

      a[r] = fma (value, u, a[r]);
      b[r] = fma (value, v, b[r]);
    }
  }
}

INLINE void
multiply (floatv *sums, global const float *const *x, global const Pair *w, int inputs,
    global const char *ahead, int pace, const int n_rows)
{
  floatv a[MOST_ROWS], b[MOST_ROWS];
  int k = 0;

#pragma unroll
  for (int r = 0; r < MOST_ROWS; r++)
    a[r] = b[r] = 0.0f;
#pragma nounroll
  for (; k + UNROLL <= inputs; k += UNROLL, ahead += pace) {
#pragma unroll
    for (int i = 0; i < UNROLL * (int) sizeof (Pair); i += LINE_BYTES)
      FETCH_LINE (ahead + i);
#pragma unroll
    for (int i = 0; i < UNROLL; i++)
      step (a, b, x, w[k + i], k + i, n_rows);
  }
#pragma nounroll
  for (; k < inputs; k++)
    step (a, b, x, w[k], k, n_rows);
#pragma unroll
  for (int r = 0; r < MOST_ROWS; r++) {
    sums[2 * r] = a[r];
    sums[2 * r + 1] = b[r];
  }
}

KERNEL (1, 1)
run (LINEAR_ARGUMENTS)
{
  int panel = get_global_id (0), inputs = x_view.channels;
  int total = rows[0].batch * x_view.fixed, passes = (total + MOST_ROWS - 1) / MOST_ROWS;
  global const Pair *w = (global const Pair *) weights + (size_t) panel * inputs;

  for (int pass = 0; pass < passes; pass++) {
    int first = total * pass / passes, n_rows = total * (pass + 1) / passes - first;
    int pace = UNROLL * sizeof (Pair) / passes;
    global const char *ahead = (global const char *) (w + inputs) + inputs / UNROLL * pace * pass;
    global const float *x[MOST_ROWS];
    floatv sums[2 * MOST_ROWS];

#pragma unroll
    for (int r = 0; r < MOST_ROWS; r++)
      x[r] = FLAT (x, first + min (r, n_rows - 1));
    if (n_rows == 1)
      multiply (sums, x, w, inputs, ahead, pace, 1);
    else if (n_rows <= 3)
      multiply (sums, x, w, inputs, ahead, pace, 3);
    else if (n_rows == 4)
      multiply (sums, x, w, inputs, ahead, pace, 4);
    else if (n_rows == 5)
      multiply (sums, x, w, inputs, ahead, pace, 5);
    else
      multiply (sums, x, w, inputs, ahead, pace, 6);

    for (int r = 0; r < n_rows; r++)
      FINISH (first + r, panel, sums[2 * r], sums[2 * r + 1]);
  }
}
