/* Convolution for CPUs, in 16-bit integers. conv-task.h explains tasks, units and points.
 *
 * Winograd's transforms are in floats. At each point, a unit's channels share one scale, and so do
 * one column's weights for one tap. The sum over channels is in integers, and the sum over taps in
 * floats. No scale depends on another unit, so the result depends on neither tiling nor batch.
 *
 * The host has transformed the weights. They are [panel][point][tap][block][word][2 WIDTH], and
 * their scales are [panel][point][tap][2 WIDTH]. Both lack the tap that cltts_conv_lead() saves. */
#include "common.h"

/* The positions that are activated together. */
#define TILE 4

#include "dot.h"
#include "epilogue.h"
#include "moments.h"
#include "prologue.h"
#include "tasks.h"
#include "winograd.h"

#include "conv-task.h"

#include "conv-finish.h"
#include "conv-integer-stage.h"

#include "conv-integer-nested.h"

/* A longer loop would not fit the micro-op cache of a core that runs two threads. */
#define UNROLL 4

/* The operands of one register tile, for one tap. */
typedef struct {
  local floatv *sums;
  bool resumes;
  local const int *words;
  local const float *scales; /* of the first unit */
  int span;
  int blocks;
  global const intv *weights;
  global const floatv *weight_scales;
  size_t ahead; /* the address to prefetch; it advances by `pace` for 256 bytes of weights */
  int pace;
} Call;

INLINE void
multiply (Call call, const int n_rows)
{
  intv a[ROWS], b[ROWS];
  global const intv *w = call.weights;
  local const int *in = call.words;

#pragma unroll
  for (int r = 0; r < ROWS; r++)
    a[r] = b[r] = 0;
#pragma nounroll
  for (int block = 0; block < call.blocks; block++, in += (call.span - 1) * DOT_WORDS) {
#pragma nounroll
    for (int part = 0; part < DOT_WORDS / UNROLL; part++, in += UNROLL) {
#pragma unroll
      for (int c = 0; c < UNROLL; c++, w += 2) {
        intv u = w[0], v = w[1];

        if (c % (2 * DOT_VECTORS) == 0) {
          PREFETCH_L2 (call.ahead);
          call.ahead += call.pace;
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
          if (r < n_rows) {
            intv word = in[r * DOT_WORDS + c];

            a[r] = add_products (a[r], word, u);
            b[r] = add_products (b[r], word, v);
          }
        }
      }
    }
  }

  floatv first = call.weight_scales[0], second = call.weight_scales[1];

  if (call.resumes) {
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      if (r < n_rows) {
        floatv scale = call.scales[r * SET];

        call.sums[2 * r] = fma (convert_floatv (a[r]) * first, scale, call.sums[2 * r]);
        call.sums[2 * r + 1] = fma (convert_floatv (b[r]) * second, scale, call.sums[2 * r + 1]);
      }
    }
    return;
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    if (r < n_rows) {
      floatv scale = call.scales[r * SET];

      call.sums[2 * r] = convert_floatv (a[r]) * first * scale;
      call.sums[2 * r + 1] = convert_floatv (b[r]) * second * scale;
    }
  }
}

/* Multiplies all of a task's units for one tap, point and panel, one register tile at a time. */
INLINE void
multiply_units (Call call, int strips, int share, Prefetcher *prefetcher)
{
  while (strips > 0) {
    int taken = take_strips (strips);

    prefetch_some (prefetcher);
    if (taken == 3)
      multiply (call, ROWS);
    else
      multiply (call, 2 * STRIP_UNITS);
    call.sums += 2 * taken * STRIP_UNITS;
    call.words += taken * STRIP_UNITS * DOT_WORDS;
    call.scales += taken * STRIP_UNITS * SET;
    call.ahead += share;
    strips -= taken;
  }
}

NOINLINE void
multiply_task (local floatv *sums, const Stage *stage, global const float *weights,
    const Task *task, Prefetcher *prefetcher, const ClttsConvArgs *conv)
{
  int points = conv->points, taps = cltts_conv_point_products (*conv),
      calls = (task->strips + 2) / 3;
  int units = task->strips * STRIP_UNITS, step = cltts_conv_product_step (*conv, units);
  int vectors = stage->blocks * DOT_WORDS * 2; /* of weights, for each tap */
  size_t first = (size_t) task->first_panel * cltts_conv_products (*conv);
  Call call = { .span = stage->span,
    .blocks = stage->blocks,
    .weights = (global const intv *) weights + first * vectors,
    .weight_scales = (global const floatv *) (weights + conv->scales) + 2 * first,
    .pace = 256 / calls };
  int share = vectors * (int) sizeof (intv) / calls;

  for (int panel = 0; panel < task->panels; panel++) {
    for (int point = 0; point < points; point++, sums += task->pitch) {
      int first_tap = point == 0 ? cltts_conv_saved_products (*conv) : 0;

      for (int tap = first_tap; tap < taps;
           tap++, call.weights += vectors, call.weight_scales += 2) {
        int unit = tap * step;

        call.sums = conv->nested ? stage->scratch + 2 * unit : sums;
        call.resumes = tap > first_tap && !conv->nested;
        call.words = (local const int *) stage->words +
            (point * stage->blocks * stage->span + unit) * DOT_WORDS;
        call.scales = stage->scales + unit * SET + point;
        call.ahead = (size_t) (call.weights + vectors);
        multiply_units (call, task->strips, share, prefetcher);
      }
      if (conv->nested)
        unnest (sums, stage->scratch + 2 * (taps - 3) * units, units, conv->dilation,
            taps - first_tap == 4);
    }
  }
}

KERNEL (1, 1)
run (CONV_ARGUMENTS, global ClttsTally *tallies, local intv *words, local floatv *sums,
    local floatv *scratch, local float8 *scales)
{
  const ClttsConvArgs args = conv;
  Grid grid = find_grid (rows, y_view, conv);
  Tasks tasks = { tallies, grid.tiles * grid.groups };

  for (int index, staged = -1; take_task (&tasks, &index);) {
    Task task = find_task (index, grid, rows, y_view, conv);
    Epilogue e = OPEN_EPILOGUE (task.row);
    Stage stage = { .x = OPEN_ROW (x, task.row),
      .prologue = OPEN_PROLOGUE (task.row),
      .origin = task.origin,
      .span = (task.span + SET - 1) / SET * SET,
      .blocks = (x_view.channels + CLTTS_DOT_BLOCK - 1) / CLTTS_DOT_BLOCK,
      .words = words,
      .scales = (local float *) scales,
      .scratch = scratch };
    int calls = task.panels * cltts_conv_products (conv) * ((task.strips + 2) / 3);
    Prefetcher prefetcher = make_prefetcher (&task, &e, &stage.x, calls, conv);

    if (task.count == 0)
      continue;
    if (task.tile != staged && conv.nested)
      stage_nested (&stage, task.strips * STRIP_UNITS, &args);
    else if (task.tile != staged)
      stage_input (&stage, task.span, &args);
    staged = task.tile;
    multiply_task (sums, &stage, weights, &task, &prefetcher, &args);
    finish (&e, sums, &task, conv.points, conv.dilation);
    if (NORMS && moments_view.channels)
      measure_task (OPEN_ROW (moments, task.row), e.y, &task, conv.tile);
  }
}
