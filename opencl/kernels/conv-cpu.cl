/* Convolution for CPUs, in floats. conv-task.h explains tasks, units and points.
 *
 * The input is first copied ("staged") to local memory as [point][block][unit][BLOCK], with
 * history, padding and the activation applied. The inner loop then has constant offsets for any
 * channels, taps and dilation. If all input channels fit, the work-item's next task reuses them;
 * otherwise a task makes several passes, each over some blocks of channels.
 *
 * Weights are [panel][block][tap][BLOCK][2 WIDTH]. In Winograd's form they would be twice as large,
 * so they are transformed on the fly, a few blocks at a time. Weights that are stored in 16 bits
 * are widened in that same step. They are [panel][block][tap][BLOCK][WIDTH] words, each with a
 * column of the panel's first vector in its low half, and one of the second in its high half. */
#include "common.h"

/* The most input positions that one unit reads. */
#define TILE 8

#include "epilogue.h"
#include "moments.h"
#include "prologue.h"
#include "tasks.h"
#include "winograd.h"

#define BLOCK CLTTS_CONV_BLOCK
#define VECTORS (BLOCK / WIDTH)
#define TAP (2 * BLOCK) /* the vectors of weights for one block */

#include "conv-task.h"

#include "conv-finish.h"
#include "conv-multiply.h"
#include "conv-stage.h"

typedef struct {
  local floatv *input;
  local floatv *sums;
  local floatv *weights;
} Stage;

INLINE void
multiply_pass (Stage stage, global const float *weights, const Task *task, const Pass *pass,
    Prefetcher *prefetcher, ClttsConvArgs conv)
{
  int all_blocks = (pass->x.channels + BLOCK - 1) / BLOCK, block = pass->channel / BLOCK;
  int taps = cltts_conv_point_taps (conv), calls = (task->strips + 2) / 3;
  /* The padding keeps the points in different sets of the cache. */
  int pitch = conv.blocks_per_round * taps * TAP + CLTTS_CONV_PADDING;
  int stored = conv.taps * (conv.scales ? BLOCK : TAP); /* the vectors of weights for one block */

  for (int p = 0; p < task->panels; p++) {
    size_t panel = task->first_panel + p;

    for (int done = 0; done < pass->blocks; done += conv.blocks_per_round) {
      Call call = { stage.sums + p * conv.points * task->pitch, block + done > 0,
        (local const float *) stage.input + done * pass->span * BLOCK, pass->span,
        min (conv.blocks_per_round, pass->blocks - done), taps, conv.dilation,
        (global const floatv *) weights + (panel * all_blocks + block + done) * stored,
        stage.weights };
      int skipped = done + call.blocks < pass->blocks ? 0 : all_blocks - pass->blocks;
      int share = call.blocks * stored * (int) sizeof (floatv) / (calls * conv.points);

      call.ahead = (size_t) call.weights + (call.blocks + skipped) * stored * sizeof (floatv);
      call.pace = 256 / TAP * stored / (calls * conv.points * taps);
      if (conv.points == 1 && !conv.scales) {
        multiply_direct (&call, task->strips, share, prefetcher);
        continue;
      }
      stage_weights (stage.weights, pitch, call.weights, call.blocks, conv.taps, conv.points,
          cltts_conv_lead (conv),
          conv.scales ? (global const floatv *) (weights + conv.scales) + 2 * panel : 0);
      for (int point = 0; point < conv.points; point++) {
        call.first_tap = point == 0 ? cltts_conv_lead (conv) : 0;
        multiply_staged (&call, task->strips, share, prefetcher);
        call.sums += task->pitch;
        call.stage += pass->blocks * pass->span * BLOCK;
        call.staged += pitch;
        call.ahead += calls * share;
      }
    }
  }
}

KERNEL (1, 1)
run (CONV_ARGUMENTS, global ClttsTally *tallies, local floatv *staged_input, local floatv *sums,
    local floatv *staged_weights)
{
  const ClttsConvArgs args = conv;
  Grid grid = find_grid (rows, y_view, conv);
  int all_blocks = (x_view.channels + BLOCK - 1) / BLOCK;
  int rounds = max (x_view.channels / BLOCK / conv.blocks_per_round, 1);
  Tasks tasks = { tallies, grid.tiles * grid.groups };

  for (int index, staged = -1; take_task (&tasks, &index);) {
    Task task = find_task (index, grid, rows, y_view, conv);
    Epilogue e = OPEN_EPILOGUE (task.row);
    Pass pass = { OPEN_ROW (x, task.row), OPEN_PROLOGUE (task.row), task.origin, task.span };
    Prefetcher prefetcher = make_prefetcher (
        &task, &e, &pass.x, task.panels * rounds * conv.points * ((task.strips + 2) / 3), conv);

    if (task.count == 0)
      continue;
    for (int block = 0; block < all_blocks; block += conv.blocks_per_pass) {
      pass.channel = block * BLOCK;
      pass.blocks = min (conv.blocks_per_pass, all_blocks - block);
      if (task.tile != staged || pass.blocks < all_blocks)
        stage_input (staged_input, &pass, &args);
      multiply_pass (
          (Stage){ staged_input, sums, staged_weights }, weights, &task, &pass, &prefetcher, conv);
    }
    staged = task.tile;
    finish (&e, sums, &task, conv.points, conv.dilation);
    if (NORMS && moments_view.channels)
      measure_task (OPEN_ROW (moments, task.row), e.y, &task, conv.tile);
  }
}
