/* The matrix product on tensor cores: a work-group takes TILES tiles of two
 * panels through ROWS rows, and its SPLIT warps take 16 inputs each in turn.
 *
 * The weights are mma()'s A, packed as [tile][step][lane]. Rows are its B, eight
 * at a time, as two bfloat16 terms that keep 16 bits of each float. A sum does
 * not care for the order of its inputs, so lane t takes four that lie together. */
#include "common.h"
#include "linear.h"
#include "mma.h"

#define OCTETS (ROWS / 8)

INLINE uint2
pack_high_halves (float4 x)
{
  uint4 bits = as_uint4 (x);

  return bits.even >> 16 | (bits.odd & 0xFFFF0000u);
}

INLINE float4
round_to_bfloat16 (float4 x)
{
  return as_float4 ((as_uint4 (x) + 0x8000u) & 0xFFFF0000u);
}

KERNEL (WARP *SPLIT, 1)
run (LINEAR_ARGUMENTS)
{
  local Exchange exchange[PTX ? 1 : SPLIT];
  local float parts[SPLIT][ROWS][16 + 1];
  local float all_squares[SPLIT][ROWS][4];
  int item = get_local_id (0), warp = item / WARP, g = item % WARP / 4, t = item % 4;
  int first_tile = get_group_id (0) * TILES, first = get_group_id (1) * ROWS;
  int total = rows[0].batch * x_view.fixed, steps = first < total ? linear.inputs / 16 / SPLIT : 0;
  global const uint4 *w[TILES];
  global const float *x[OCTETS];
  float4 sums[TILES][OCTETS];
  float squares[OCTETS];

#pragma unroll
  for (int c = 0; c < TILES; c++)
    w[c] = (global const uint4 *) weights +
        (size_t) min (first_tile + c, (linear.panels - 1) / 2) * steps * SPLIT * WARP + item;
#pragma unroll
  for (int r = 0; r < OCTETS; r++) {
    x[r] = FLAT (x, max (min (first + 8 * r + g, total - 1), 0));
    squares[r] = 0.0f;
#pragma unroll
    for (int c = 0; c < TILES; c++)
      sums[c][r] = 0.0f;
  }

#pragma unroll UNROLL
  for (int step = 0; step < steps; step++) {
    int k = (step * SPLIT + warp) * 16 + 4 * t;
    float4 gain = linear.norm ? *(global const float4 *) (weights + linear.norm + k) : 1.0f;
    uint4 a[TILES];

#pragma unroll
    for (int c = 0; c < TILES; c++)
      a[c] = w[c][step * SPLIT * WARP];
    UNROLLED
    for (int r = 0; r < OCTETS; r++) {
      float4 in = read_inputs (x[r], k, x_view.channels), high = round_to_bfloat16 (in * gain);
      uint2 terms[2] = { pack_high_halves (high),
        pack_high_halves (round_to_bfloat16 (in * gain - high)) };

      squares[r] += sum_lanes (in * in);
      UNROLLED
      for (int i = 0; i < 2 * TILES; i++)
        sums[i % TILES][r] =
            mma (a[i % TILES], terms[i / TILES], sums[i % TILES][r], exchange + (PTX ? 0 : warp));
    }
  }

#pragma unroll
  for (int r = 0; r < OCTETS; r++)
    all_squares[warp][8 * r + g][t] = squares[r];
  UNROLLED
  for (int c = 0; c < TILES; c++) {
#pragma unroll
    for (int r = 0; r < OCTETS; r++) {
      parts[warp][8 * r + 2 * t][g] = sums[c][r].x;
      parts[warp][8 * r + 2 * t + 1][g] = sums[c][r].y;
      parts[warp][8 * r + 2 * t][g + 8] = sums[c][r].z;
      parts[warp][8 * r + 2 * t + 1][g + 8] = sums[c][r].w;
    }
    barrier (CLK_LOCAL_MEM_FENCE);
    for (int i = item; i < 2 * ROWS; i += WARP * SPLIT) {
      int row = i / 2, panel = 2 * (first_tile + c) + i % 2;
      float4 a = 0.0f, b = 0.0f, norm = 0.0f;
      float factor;

      for (int part = 0; part < SPLIT; part++) {
        a += vload4 (i % 2 * 2, parts[part][row]);
        b += vload4 (i % 2 * 2 + 1, parts[part][row]);
        norm += vload4 (0, all_squares[part][row]);
      }
      factor = norm_factor (sum_lanes (norm), x_view.channels, linear);
      if (first + row < total && panel < linear.panels)
        FINISH (first + row, panel, a * factor, b * factor);
    }
    barrier (CLK_LOCAL_MEM_FENCE);
  }
}
