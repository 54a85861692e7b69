/* The matrix product for CPUs. A task multiplies a tile of rows by a few panels, with up to ROWS
 * rows in registers in each call. The next panel's weights are prefetched meanwhile.
 *
 * The rows are normed and copied to local memory as [call][block][ROWS][STAGED_WORDS], because in
 * place they would all map to one cache set. If they fit whole, the work-item's next task reuses
 * them. */
#include "common.h"
#include "linear.h"
#include "tasks.h"

#define BLOCK CLTTS_LINEAR_GROUP
#define NEAR_BYTES 512
#define QUAD_BYTES (WORDS * (int) sizeof (uintv))

typedef struct {
  int panel;
  int first; /* the first block of inputs */
  int blocks;
  global const char *ahead; /* the address to prefetch; it advances by `pace` for four inputs */
  int pace;
} Pass;

#if DOT
#include "linear-integers.h"
#else
#include "linear-floats.h"
#endif

/* Returns: the first row of @call, when @calls share @count rows evenly. Shares are multiples of
 * ROWS / 6, so that multiply() is compiled for only a few sizes. */
INLINE int
first_row (int call, int calls, int count)
{
  const int sixth = ROWS / 6;

  return count == 1 ? call : call * ((count + sixth - 1) / sixth) / calls * sixth;
}

#define MULTIPLY_IF(n) \
  if (n_rows == (n)) \
  multiply (sums, x, weights, linear, pass, n)

INLINE void
dispatch (local floatv *sums, local const float *x, global const float *weights,
    ClttsLinearArgs linear, Pass pass, int n_rows)
{
#if ROWS > 6
  MULTIPLY_IF (1);
#endif
  MULTIPLY_IF (ROWS / 6);
  MULTIPLY_IF (ROWS / 6 * 2);
  MULTIPLY_IF (ROWS / 6 * 3);
  MULTIPLY_IF (ROWS / 6 * 4);
  MULTIPLY_IF (ROWS / 6 * 5);
  MULTIPLY_IF (ROWS);
}

/* A tile of rows, and some panels. */
typedef struct {
  int tile;
  int first;
  int count;
  int calls;
  int first_panel;
  int panels;
} Task;

INLINE Task
find_task (int index, int tiles, int groups, int all_rows, ClttsLinearArgs linear)
{
  int all_calls = (all_rows + ROWS - 1) / ROWS;
  int call = index / groups * all_calls / tiles, end = (index / groups + 1) * all_calls / tiles;
  Task task = { index / groups, first_row (call, all_calls, all_rows) };

  task.count = min (first_row (end, all_calls, all_rows), all_rows) - task.first;
  task.calls = (task.count + ROWS - 1) / ROWS;
  task.first_panel = index % groups * linear.panels_per_group;
  task.panels = min (linear.panels_per_group, linear.panels - task.first_panel);
  task.first_panel += linear.first_panel;
  return task;
}

/* Sums are [panel][@pitch rows][2]. */
INLINE void
multiply_pass (local floatv *sums, int pitch, local const floatv *stage,
    global const float *weights, ClttsLinearArgs linear, Task task, Pass pass)
{
  int all_blocks = linear.inputs / BLOCK;

  pass.pace = QUAD_BYTES / task.calls;
  for (int p = 0; p < task.panels; p++) {
    bool is_last = p + 1 == task.panels, wraps = is_last && pass.first + pass.blocks < all_blocks;
    size_t next = wraps ? (size_t) task.first_panel * all_blocks + pass.first + pass.blocks
                        : (size_t) (task.first_panel + p + 1) * all_blocks + !is_last * pass.first;

    pass.panel = task.first_panel + p;
    for (int call = 0, start = 0, end; call < task.calls; call++, start = end) {
      end = first_row (call + 1, task.calls, task.count);
      pass.ahead = (global const char *) weights +
          (next * QUAD_BYTES + call * pass.blocks * pass.pace) * (BLOCK / 4);
      dispatch (sums + 2 * (p * pitch + start),
          (local const float *) stage + call * pass.blocks * ROWS * STAGED_WORDS, weights, linear,
          pass, end - start);
    }
  }
}

KERNEL (1, 1)
run (LINEAR_ARGUMENTS, global ClttsTally *tallies, local floatv *stage, local floatv *sums,
    local float2 *factors)
{
  int all_rows = rows[0].batch * x_view.fixed, all_blocks = linear.inputs / BLOCK;
  int tiles = (all_rows + linear.tile - 1) / linear.tile;
  int groups = (linear.panels + linear.panels_per_group - 1) / linear.panels_per_group;
  Tasks tasks = { tallies, tiles * groups };

  for (int index, staged = -1; take_task (&tasks, &index); staged = index / groups) {
    Task task = find_task (index, tiles, groups, all_rows, linear);
    int padded = first_row (task.calls, task.calls, task.count);
    int most_blocks = linear.stage_blocks / task.calls;
    bool is_staged = task.tile == staged && all_blocks <= most_blocks;

    for (int m = 0; task.tile != staged && m < task.count; m++)
      factors[m] = measure_row (FLAT (x, task.first + m), x_view.channels, weights, linear);

    for (Pass pass = { 0 }; pass.first < all_blocks; pass.first += most_blocks) {
      pass.blocks = min (most_blocks, all_blocks - pass.first);
      for (int call = 0, i = 0; !is_staged && call < task.calls; call++) {
        local floatv *to = stage + call * pass.blocks * ROWS * STAGED_WORDS / WIDTH;

        for (int end = first_row (call + 1, task.calls, task.count); i < end;
             i++, to += STAGED_WORDS / WIDTH) {
          /* A row of padding repeats the last real row. */
          int m = min (i, task.count - 1);

          stage_row (
              to, FLAT (x, task.first + m), x_view.channels, weights, linear, factors[m].x, pass);
        }
      }
      multiply_pass (sums, padded, stage, weights, linear, task, pass);
    }

    for (int m = 0; m < task.count; m++) {
      for (int p = task.first_panel, i = 2 * m; p < task.first_panel + task.panels;
           p++, i += 2 * padded)
        FINISH (task.first + m, p, read_sum (sums[i], factors[m].y, weights, linear, 2 * p),
            read_sum (sums[i + 1], factors[m].y, weights, linear, 2 * p + 1));
    }
  }
}
