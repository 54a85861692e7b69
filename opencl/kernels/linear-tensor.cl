/* The matrix product on tensor cores: a work-group multiplies ROWS rows by TILES tiles of two
 * panels, and its SPLIT warps take 16 inputs each in turn.
 *
 * The weights are mma()'s A, packed as [tile][step][lane]. The rows are its B, eight at a time;
 * each float is split into two bfloat16 terms, which keep 16 bits of its mantissa. The order of a
 * sum's inputs is free, so lane t takes four consecutive inputs. */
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

  for (int step = 0; step < steps; step += BATCH) {
    float4 in[BATCH][OCTETS], gain[BATCH];
    uint4 a[BATCH][TILES];

    /* All of these loads are in flight together. */
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      int own = min (step + i, steps - 1), k = (own * SPLIT + warp) * 16 + 4 * t;

      gain[i] = linear.norm ? *(global const float4 *) (weights + linear.norm + k) : 1.0f;
#pragma unroll
      for (int c = 0; c < TILES; c++)
        a[i][c] = w[c][own * SPLIT * WARP];
#pragma unroll
      for (int r = 0; r < OCTETS; r++)
        in[i][r] = step + i < steps ? read_inputs (x[r], k, x_view.channels) : 0.0f;
    }
    UNROLLED
    for (int j = 0; j < BATCH * OCTETS; j++) {
      int i = j / OCTETS, r = j % OCTETS;
      float4 value = in[i][r] * gain[i], high = round_to_bfloat16 (value);
      uint2 terms[2] = { pack_high_halves (high),
        pack_high_halves (round_to_bfloat16 (value - high)) };

      squares[r] += sum_lanes (in[i][r] * in[i][r]);
      UNROLLED
      for (int c = 0; c < 2 * TILES; c++)
        sums[c % TILES][r] = mma (
            a[i][c % TILES], terms[c / TILES], sums[c % TILES][r], exchange + (PTX ? 0 : warp));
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
