/* The matrix product for GPUs: a work-group takes LANES panels through ROWS
 * rows. Its items split the inputs SPLIT ways, and the parts are added in one
 * order whatever the batch. Weights are [group][input][LANES]. */
#include "common.h"
#include "linear.h"

KERNEL (LANES *SPLIT, 1)
run (LINEAR_ARGUMENTS)
{
  local floatv parts[ROWS][2][SPLIT][LANES];
  int lane = get_local_id (0) % LANES, part = get_local_id (0) / LANES;
  int panel = get_group_id (0) * LANES + lane, first = get_group_id (1) * ROWS;
  int total = rows[0].batch * x_view.fixed, inputs = first < total ? x_view.channels : 0;
  global const Pair *w = (global const Pair *) weights + get_group_id (0) * inputs * LANES + lane;
  global const float *x[ROWS];
  floatv a[ROWS], b[ROWS];

#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    x[r] = FLAT (x, max (min (first + r, total - 1), 0));
    a[r] = b[r] = 0.0f;
  }
  for (int k = part; k < inputs; k += SPLIT) {
    Pair pair = w[k * LANES];

#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      a[r] = fma ((floatv) x[r][k], FIRST (pair), a[r]);
      b[r] = fma ((floatv) x[r][k], SECOND (pair), b[r]);
    }
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    parts[r][0][part][lane] = a[r];
    parts[r][1][part][lane] = b[r];
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int r = part; r < ROWS && first + r < total && panel < linear.panels; r += SPLIT) {
    floatv u = 0.0f, v = 0.0f;

    for (int i = 0; i < SPLIT; i++) {
      u += parts[r][0][i][lane];
      v += parts[r][1][i][lane];
    }
    FINISH (first + r, panel, u, v);
  }
}
