/* Convolution for CPUs: a work-item computes a run of positions for a few
 * panels of columns, ROWS units by two vectors at a time in registers.
 *
 * In the direct form a unit is a position, and there is one point. In Winograd's
 * it is four positions, a dilation apart, and each point is a convolution of its
 * own over the units, with a tap for every four of the real ones.
 *
 * The input is first staged in local memory as [point][block][unit][BLOCK]. That
 * resolves history, padding and the activation, and leaves the inner loop
 * constant offsets whatever the channels, taps and dilation.
 * Weights are [panel][point][block][tap][BLOCK][2 WIDTH]. */
#include "common.h"
#include "epilogue.h"
#include "winograd.h"

#define BLOCK CLTTS_CONV_BLOCK
#define VECTORS (BLOCK / WIDTH)
/* A longer loop no longer fits the decoded instructions' cache of a shared core. */
#define UNROLL 4
#define TAP_BYTES (2 * BLOCK * (int) sizeof (floatv))

/* Where a pass's part of the input comes from. */
typedef struct {
  Tensor x;
  int origin; /* the first position */
  int span;   /* the units */
  int channel;
  int blocks;
} Pass;

static __attribute__ ((noinline)) floatv
read_edge (const Tensor *x, int position, int channel)
{
  return exists (*x, position) ? load (recall (*x, position) + channel, x->channels - channel)
                               : 0.0f;
}

/* Stages each unit from its @n inputs, which are @step positions apart. */
INLINE void
stage_units (local floatv *stage, const Pass *pass, ClttsConvArgs conv, const int n, int step)
{
  const Tensor x = pass->x;
  int pitch = pass->blocks * pass->span * VECTORS, whole = (x.channels - pass->channel) / WIDTH;

  for (int unit = 0, first = pass->origin, phase = 0; unit < pass->span; unit++, first++) {
    int plain = first >= x.begin && first + (n - 1) * step < x.end ? whole : 0;
    global const float *from = at (x, max (first, x.begin)) + pass->channel;

    for (int v = 0; v < pass->blocks * VECTORS; v++) {
      local floatv *to =
          stage + ((uint) v / VECTORS * pass->span + unit) * VECTORS + (uint) v % VECTORS;
      floatv d[8];

      if (v < plain) {
#pragma unroll
        for (int i = 0; i < 8; i++)
          d[i] = i < n ? load (from + i * step * x.stride + v * WIDTH, WIDTH) : 0.0f;
      } else {
#pragma unroll
        for (int i = 0; i < 8; i++)
          d[i] = i < n ? read_edge (&pass->x, first + i * step, pass->channel + v * WIDTH) : 0.0f;
      }
#pragma unroll
      for (int i = 0; i < 8; i++)
        d[i] = leaky_relu (d[i], conv.slope);

      if (n == 1)
        *to = d[0];
      else if (n == 6)
        transform_six (to, pitch, d, conv.points);
      else
        transform_eight (to, pitch, d, conv.points);
    }
    if (n > 1 && ++phase == step) {
      phase = 0;
      first += 3 * step;
    }
  }
}

/* Meanwhile it fetches from @ahead, at @pace bytes for each 256 that it reads. */
INLINE void
multiply (local floatv *sums, bool resume, local const float *stage, global const floatv *w,
    global const char *ahead, int pace, const Pass *pass, ClttsConvArgs conv)
{
  floatv a[ROWS], b[ROWS];

#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    a[r] = resume ? sums[2 * r] : 0.0f;
    b[r] = resume ? sums[2 * r + 1] : 0.0f;
  }
  for (int block = 0; block < pass->blocks; block++) {
    local const float *in = stage + block * pass->span * BLOCK;

#pragma nounroll
    for (int tap = 0; tap < conv.taps; tap++, in += (conv.dilation - 1) * BLOCK) {
#pragma nounroll
      for (int part = 0; part < BLOCK / UNROLL; part++, in += UNROLL, w += 2 * UNROLL) {
#pragma unroll
        for (int c = 0; c < UNROLL; c++) {
          floatv u = w[2 * c], v = w[2 * c + 1];

          if (c % (2 * VECTORS) == 0) {
            FETCH_LINE (ahead);
            ahead += pace;
          }
#pragma unroll
          for (int r = 0; r < ROWS; r++) {
            floatv value = in[r * BLOCK + c];

            a[r] = fma (value, u, a[r]);
            b[r] = fma (value, v, b[r]);
          }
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

/* Sums are [panel][point][unit][2]. */
INLINE void
finish (const Epilogue *e, local floatv *sums, int position, int count, int first_panel, int panels,
    int pitch, ClttsConvArgs conv)
{
  int whole = clamp (e->y.channels / (e->gated ? WIDTH : 2 * WIDTH) - first_panel, 0, panels);
  int results = conv.points > 1 ? 4 : 1, step = conv.points > 1 ? conv.dilation : 1;

  for (int first = 0, phase = 0; first < count; first++, sums += 2) {
    for (int i = 0; conv.points > 1 && i < 2 * panels; i++)
      transform_back (sums + (uint) i / 2 * conv.points * pitch + (uint) i % 2, pitch, conv.points);

    for (int j = 0; j < results && first + j * step < count; j++) {
      Targets targets = find_targets (e, position + first + j * step);
      local const floatv *sum = sums + j * pitch;
      int p = 0;

      for (; p < whole; p++, sum += conv.points * pitch)
        finish_panel (e, targets, first_panel + p, sum[0], sum[1], true);
      if (p < panels)
        finish_panel (e, targets, first_panel + p, sum[0], sum[1], false);
    }
    if (++phase == step) {
      phase = 0;
      first += (results - 1) * step;
    }
  }
}

KERNEL (1, 1)
run (CONV_ARGUMENTS, local floatv *stage, local floatv *sums)
{
  Epilogue e = OPEN_EPILOGUE ();
  int position = e.y.begin + get_global_id (1) * conv.tile;
  int count = min (conv.tile, e.y.end - position);
  int first_panel = get_global_id (0) * conv.panels_per_group;
  int panels = min (conv.panels_per_group, conv.panels - first_panel);
  int all_blocks = (x_view.channels + BLOCK - 1) / BLOCK;
  int slab = all_blocks * conv.taps * 2 * BLOCK;
  int calls = (cltts_conv_units (conv, count) + ROWS - 1) / ROWS, pitch = 2 * calls * ROWS;
  Pass pass = { OPEN (x), position - conv.left, calls * ROWS + (conv.taps - 1) * conv.dilation };

  if (count <= 0)
    return;

  for (int block = 0; block < all_blocks; block += conv.blocks_per_pass) {
    pass.channel = block * BLOCK;
    pass.blocks = min (conv.blocks_per_pass, all_blocks - block);
    if (conv.points == 1)
      stage_units (stage, &pass, conv, 1, 1);
    else if (conv.points <= 6)
      stage_units (stage, &pass, conv, 6, conv.dilation);
    else
      stage_units (stage, &pass, conv, 8, conv.dilation);

    for (int i = 0; i < panels * conv.points; i++) {
      global const floatv *w = (global const floatv *) weights +
          (size_t) (first_panel * conv.points + i) * slab + block * conv.taps * 2 * BLOCK;
      local const floatv *in = stage + i % conv.points * pass.blocks * pass.span * VECTORS;
      int share = pass.blocks * conv.taps * TAP_BYTES / calls;

      for (int call = 0; call < calls; call++) {
        multiply (sums + i * pitch + 2 * call * ROWS, block > 0,
            (local const float *) in + call * ROWS * BLOCK, w,
            (global const char *) (w + slab) + call * share, 256 / calls, &pass, conv);
      }
    }
  }
  finish (&e, sums, position, count, first_panel, panels, pitch, conv);
}
