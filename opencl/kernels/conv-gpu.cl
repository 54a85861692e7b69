/* Direct convolution for GPUs: a work-group of LANES by DEPTH items computes LANES panels for DEPTH
 * * ROWS positions, one block of input channels at a time.
 *
 * Weights are [group][block][tap][BLOCK][2][LANES][WIDTH], so that neighbouring items read
 * neighbouring 16 bytes. The input is also read from local memory 16 bytes at a time, because on an
 * integrated GPU a load of one float costs just as much. */
#include "common.h"

#define TILE 1

#include "epilogue.h"
#include "moments.h"
#include "prologue.h"
#include "sums.h"

#define BLOCK CLTTS_CONV_BLOCK
#define VECTORS (BLOCK / WIDTH)
/* The vectors of one staged position. The extra vector avoids bank conflicts between positions. */
#define PITCH (VECTORS + 1)

INLINE void
stage_input (
    local floatv *stage, Tensor x, int origin, int span, int block, const Prologue *prologue)
{
  for (int i = get_local_id (1) * LANES + get_local_id (0); i < span * VECTORS;
       i += LANES * DEPTH) {
    int position = origin + i / VECTORS;
    int channel = block * BLOCK + i % VECTORS * WIDTH;
    floatv value = 0.0f;

    if (exists (x, position)) {
      value = load (recall (x, position) + channel, x.channels - channel);
      activate (&value, prologue, channel);
    }
    stage[i / VECTORS * PITCH + i % VECTORS] = value;
  }
}

/* Adds one vector of input channels of one tap, for the positions from @in on. */
INLINE void
multiply (Sums *a, Sums *b, local const floatv *in, global const floatv *w)
{
  floatv u[WIDTH], v[WIDTH];

#pragma unroll
  for (int c = 0; c < WIDTH; c++) {
    u[c] = w[2 * c * LANES];
    v[c] = w[(2 * c + 1) * LANES];
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    floatv x = in[r * DEPTH * PITCH];

    add_four (&a[r], x, u);
    add_four (&b[r], x, v);
  }
}

KERNEL (LANES, DEPTH)
run (CONV_ARGUMENTS, local floatv *stage)
{
  Tensor x = OPEN (x), y = OPEN (y);
  Prologue prologue = OPEN_PROLOGUE (get_group_id (2));
  int position = y.begin + (get_global_id (1) - get_local_id (1)) * ROWS;
  int span = DEPTH * ROWS + (conv.taps - 1) * conv.dilation;
  int blocks = position < y.end ? (x.channels + BLOCK - 1) / BLOCK : 0;
  int panel = get_global_id (0);
  global const floatv *w = (global const floatv *) weights +
      get_group_id (0) * blocks * conv.taps * BLOCK * 2 * LANES + get_local_id (0);
  Sums a[ROWS], b[ROWS];

#pragma unroll
  for (int r = 0; r < ROWS; r++)
    a[r] = b[r] = (Sums){ 0 };

  for (int block = 0; block < blocks; block++) {
    stage_input (stage, x, position - conv.left, span, block, &prologue);
    barrier (CLK_LOCAL_MEM_FENCE);
    /* One loop runs over taps and vectors. Unrolled, it would keep all its weights in registers. */
#pragma unroll 1
    for (int step = 0; step < conv.taps * VECTORS; step++, w += 2 * WIDTH * LANES) {
      int first = get_local_id (1) + step / VECTORS * conv.dilation;

      multiply (a, b, stage + first * PITCH + step % VECTORS, w);
    }
    barrier (CLK_LOCAL_MEM_FENCE);
  }

  /* The epilogue is opened this late so that it takes no registers from the loop above. */
  Epilogue e = OPEN_EPILOGUE (get_group_id (2));

  /* Intel's compiler does not unroll this long loop, and a variable index would move the sums from
   * registers to memory. So each iteration uses a[0] and b[0], and shifts the others down. */
#pragma unroll 1
  for (int r = 0; r < ROWS; r++) {
    int own = position + r * DEPTH + get_local_id (1);

    if (own < e.y.end && panel < conv.panels)
      finish_panel (&e, find_targets (&e, own), panel, as_vector (a[0]), as_vector (b[0]), false);
#pragma unroll
    for (int i = 1; i < ROWS; i++) {
      a[i - 1] = a[i];
      b[i - 1] = b[i];
    }
  }

#if NORMS
  /* Each work-group computes the moments of its own positions. */
  barrier (CLK_GLOBAL_MEM_FENCE);
  for (int i = get_local_id (1); moments_view.channels && position < e.y.end && i < 2; i += DEPTH) {
    int column = (2 * panel + i) * WIDTH;

    if (column < e.y.channels)
      measure_span (OPEN (moments), e.y, position, DEPTH * ROWS, column);
  }
#endif
}
