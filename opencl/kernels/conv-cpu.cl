/* Direct convolution for CPUs: a work-item computes a tile of positions for a
 * few panels of columns, ROWS positions by two vectors at a time in registers.
 *
 * The input is first staged in local memory as [block][position][BLOCK]. That
 * resolves history, padding and the activation once for each value, and leaves
 * the inner loop constant offsets whatever the channels, taps and dilation.
 * Weights are [panel][block][tap][BLOCK][2 WIDTH]. */
#include "common.h"
#include "epilogue.h"

#define BLOCK CLTTS_CONV_BLOCK
#define VECTORS (BLOCK / WIDTH)

INLINE void
stage_input (
    local floatv *stage, Tensor x, int origin, int span, int first_block, int blocks, float slope)
{
  int whole = clamp (x.channels / BLOCK - first_block, 0, blocks);

  for (int i = 0; i < span; i++) {
    local floatv *to = stage + i * VECTORS;
    int b = 0;

    if (exists (x, origin + i)) {
      global const float *from = recall (x, origin + i) + first_block * BLOCK;

      for (; b < whole; b++) {
#pragma unroll
        for (int v = 0; v < VECTORS; v++)
          to[b * span * VECTORS + v] = leaky_relu (vloadv (b * VECTORS + v, from), slope);
      }
      for (; b < blocks; b++) {
        for (int v = 0, c = b * BLOCK; v < VECTORS; v++, c += WIDTH)
          to[b * span * VECTORS + v] =
              leaky_relu (load (from + c, x.channels - first_block * BLOCK - c), slope);
      }
    }
    for (; b < blocks; b++) {
      for (int v = 0; v < VECTORS; v++)
        to[b * span * VECTORS + v] = 0.0f;
    }
  }
}

/* Meanwhile it fetches two cache lines a tap from @ahead, the next panel's weights. */
INLINE void
multiply (local floatv *sums, bool resume, local const float *stage, global const floatv *w,
    global const char *ahead, int span, int blocks, ClttsConvArgs conv)
{
  floatv a[ROWS], b[ROWS];

#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    a[r] = resume ? sums[2 * r] : 0.0f;
    b[r] = resume ? sums[2 * r + 1] : 0.0f;
  }
  for (int block = 0; block < blocks; block++) {
    local const float *in = stage + block * span * BLOCK;

#pragma nounroll
    for (int tap = 0; tap < conv.taps; tap++, in += conv.dilation * BLOCK, w += 2 * BLOCK) {
      FETCH_LINE (ahead);
      FETCH_LINE (ahead + LINE_BYTES);
      ahead += 2 * LINE_BYTES;
#pragma unroll
      for (int c = 0; c < BLOCK; c++) {
        floatv u = w[2 * c], v = w[2 * c + 1];

#pragma unroll
        for (int r = 0; r < ROWS; r++) {
          floatv value = in[r * BLOCK + c];

          a[r] = fma (value, u, a[r]);
          b[r] = fma (value, v, b[r]);
        }
      }
    }
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    sums[2 * r] = a[r];
    sums[2 * r + 1] = b[r];
  }
}

KERNEL (1, 1)
run (CONV_ARGUMENTS, local floatv *stage, local floatv *sums)
{
  Tensor x = OPEN (x);
  Epilogue e = OPEN_EPILOGUE ();
  int position = e.y.begin + get_global_id (1) * conv.tile;
  int count = min (conv.tile, e.y.end - position);
  int first_panel = get_global_id (0) * conv.panels_per_group;
  int panels = min (conv.panels_per_group, conv.panels - first_panel);
  int whole = clamp (e.y.channels / (GATED ? WIDTH : 2 * WIDTH) - first_panel, 0, panels);
  int all_blocks = (x.channels + BLOCK - 1) / BLOCK;
  int span = (count + ROWS - 1) / ROWS * ROWS + (conv.taps - 1) * conv.dilation;

  if (count <= 0)
    return;

  for (int block = 0; block < all_blocks; block += conv.blocks_per_pass) {
    int blocks = min (conv.blocks_per_pass, all_blocks - block);

    stage_input (stage, x, position - conv.left, span, block, blocks, conv.slope);
    for (int p = 0; p < panels; p++) {
      global const floatv *w = (global const floatv *) weights +
          ((size_t) (first_panel + p) * all_blocks + block) * conv.taps * 2 * BLOCK;

      global const char *next = (global const char *) (w + all_blocks * conv.taps * 2 * BLOCK);

      for (int i = 0; i < count; i += ROWS) {
        multiply (sums + 2 * (p * conv.tile + i), block > 0,
            (local const float *) stage + i * BLOCK, w,
            next + min (i / ROWS, WIDTH - 1) * blocks * conv.taps * 2 * LINE_BYTES, span, blocks,
            conv);
      }
    }
  }

  for (int i = 0; i < count; i++) {
    Targets targets = find_targets (&e, position + i);
    local const floatv *sum = sums + 2 * i;
    int p = 0;

    for (; p < whole; p++, sum += 2 * conv.tile)
      finish_panel (&e, targets, first_panel + p, sum[0], sum[1], true);
    if (p < panels)
      finish_panel (&e, targets, first_panel + p, sum[0], sum[1], false);
  }
}
