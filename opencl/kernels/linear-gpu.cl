/* The portable matrix product for GPUs: a work-group multiplies ROWS rows by PANELS panels. SPLIT
 * neighbouring items share a panel's inputs, four each in turn, so that their 16-byte loads
 * coalesce. Their partial sums are added in an order that depends only on SPLIT. Weights are
 * [panel][step][WORDS][SPLIT].
 *
 * An RMS norm's factor is the same for a whole row, so it is applied to the sums. */
#include "common.h"
#include "linear.h"
#include "sums.h"

/* Two vectors of sums, and the row's squares. */
#define VALUES (2 * WIDTH + 1)
#define ROUND (ROWS % 2 ? 1 : 2)

/* Adds the four inputs from @k on. */
INLINE void
multiply (Sums *a, Sums *b, float *squares, global const float *x, const uint *offsets,
    int channels, global const float *norm, const Quad *quad, int k)
{
  floatv gain = norm ? *(global const floatv *) (norm + k) : 1.0f, u[4], v[4];

#pragma unroll
  for (int i = 0; i < 4; i++)
    widen (&u[i], &v[i], quad, i);
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    floatv in = read_inputs (x + offsets[r], k, channels);

    if (norm) {
      squares[r] += sum_lanes (in * in);
      in *= gain;
    }
    add_four (&a[r], in, u);
    add_four (&b[r], in, v);
  }
}

KERNEL (PANELS *SPLIT, 1)
run (LINEAR_ARGUMENTS)
{
  /* One vector of padding puts neighbouring sums in different banks. */
  local floatv parts[ROUND * PANELS * VALUES][SPLIT / WIDTH + 1];
  local float totals[ROWS * PANELS * VALUES];
  int item = get_local_id (0), part = item % SPLIT, first_panel = get_group_id (0) * PANELS;
  int panel = min (first_panel + item / SPLIT, linear.panels - 1), first = get_group_id (1) * ROWS;
  int total = rows[0].batch * x_view.fixed, steps = first < total ? linear.inputs / 4 / SPLIT : 0;
  global const uintv *w =
      (global const uintv *) weights + (size_t) panel * steps * WORDS * SPLIT + part;
  uint offsets[ROWS]; /* of the rows; pointers would take twice the registers */
  Sums a[ROWS], b[ROWS];
  float squares[ROWS];

#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    offsets[r] = FLAT (x, max (min (first + r, total - 1), 0)) - x_base;
    a[r] = b[r] = (Sums){ 0 };
    squares[r] = 0.0f;
  }
  for (int step = 0; step < steps; step += BATCH) {
    Quad quads[BATCH];

    /* All of these loads are in flight together. */
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      int own = min (step + i, steps - 1);

      quads[i] = read_quad (w + own * WORDS * SPLIT, SPLIT,
          read_scales (weights, linear, panel, 4 * (own * SPLIT + part)));
    }
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      if (step + i < steps)
        multiply (a, b, squares, x_base, offsets, x_view.channels,
            linear.norm ? weights + linear.norm : 0, &quads[i], 4 * ((step + i) * SPLIT + part));
    }
  }

  /* Each iteration uses the first sums and shifts the others down, as conv-gpu.cl explains. */
#pragma unroll 1
  for (int done = 0; done < ROWS; done += ROUND) {
#pragma unroll
    for (int r = 0; r < ROUND; r++) {
      float own[VALUES] = { a[r].x, a[r].y, a[r].z, a[r].w, b[r].x, b[r].y, b[r].z, b[r].w,
        squares[r] };

#pragma unroll
      for (int i = 0; i < VALUES; i++)
        ((local float *) parts[(r * PANELS + item / SPLIT) * VALUES + i])[part] = own[i];
    }
#pragma unroll
    for (int r = ROUND; r < ROWS; r++) {
      a[r - ROUND] = a[r];
      b[r - ROUND] = b[r];
      squares[r - ROUND] = squares[r];
    }
    barrier (CLK_LOCAL_MEM_FENCE);
    for (int i = item; i < ROUND * PANELS * VALUES; i += PANELS * SPLIT) {
      floatv sum = 0.0f;

#pragma unroll 4
      for (int j = 0; j < SPLIT / WIDTH; j++)
        sum += parts[i][j];
      totals[done * PANELS * VALUES + i] = sum_lanes (sum);
    }
    barrier (CLK_LOCAL_MEM_FENCE);
  }

  for (int i = item; i < ROWS * PANELS; i += PANELS * SPLIT) {
    local const float *sums = totals + i * VALUES;
    float factor = norm_factor (sums[2 * WIDTH], x_view.channels, linear);

    if (first + i / PANELS < total && first_panel + i % PANELS < linear.panels)
      FINISH (first + i / PANELS, first_panel + i % PANELS, vloadv (0, sums) * factor,
          vloadv (1, sums) * factor);
  }
}
