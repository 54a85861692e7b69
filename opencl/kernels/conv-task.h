/* The tasks of the CPU's convolutions. A task computes a tile of positions for a few panels; a
 * panel is two vectors of output columns. It keeps ROWS units by one panel in registers at a time,
 * which is a register tile.
 *
 * In the direct form a unit is one position, and there is one point. In Winograd's form (see
 * winograd.h) a unit is four positions, one dilation apart. Each point is then a separate
 * convolution over the units, with one tap for each group of up to five real taps.
 * conv-integer-nested.h has a third form. */

/* A task's units are rounded up to strips. A full register tile has three strips. */
#define STRIP_UNITS (ROWS / 3)

typedef struct {
  int tile; /* counted over all rows */
  int row;
  int position;
  int origin; /* the first position of its input */
  int count;  /* of positions; a shorter row's last tasks have none */
  int first_panel;
  int panels;
  int strips; /* that cover its units */
  int pitch;  /* of its sums, from one point to the next */
  int span;   /* the units of input that it reads */
} Task;

/* The tiles and the groups of panels that make a launch's tasks. */
typedef struct {
  int first_tile; /* of each row */
  int row_tiles;
  int tiles;
  int groups;
} Grid;

/* Returns: the number of tiles in the longest row */
INLINE int
count_tiles (global const ClttsRow *rows, ClttsView view, int tile)
{
  int most = 0;

  for (int i = 0; i < rows[0].batch; i++)
    most = max (most, cltts_view_end (view, rows[i]) - cltts_view_begin (view, rows[i]));
  return (most + tile - 1) / tile;
}

INLINE Grid
find_grid (global const ClttsRow *rows, ClttsView y_view, ClttsConvArgs conv)
{
  int all_tiles = count_tiles (rows, y_view, conv.tile);
  Grid grid = { .first_tile = all_tiles * rows[0].part / rows[0].parts };

  grid.row_tiles = all_tiles * (rows[0].part + 1) / rows[0].parts - grid.first_tile;
  grid.tiles = rows[0].batch * grid.row_tiles;
  grid.groups = (conv.panels + conv.panels_per_group - 1) / conv.panels_per_group;
  return grid;
}

INLINE Task
find_task (int index, Grid grid, global const ClttsRow *rows, ClttsView y_view, ClttsConvArgs conv)
{
  Task task = { .tile = conv.by_columns ? index % grid.tiles : index / grid.groups };
  int group = conv.by_columns ? index / grid.tiles : index % grid.groups;

  task.row = task.tile / grid.row_tiles;
  task.position = cltts_view_begin (y_view, rows[task.row]) +
      (grid.first_tile + task.tile % grid.row_tiles) * conv.tile;
  task.origin = task.position - conv.left - cltts_conv_lead (conv) * conv.dilation;
  task.count = clamp (cltts_view_end (y_view, rows[task.row]) - task.position, 0, conv.tile);
  task.first_panel = group * conv.panels_per_group;
  task.panels = min (conv.panels_per_group, conv.panels - task.first_panel);
  task.strips = max ((cltts_conv_units (conv, task.count) + STRIP_UNITS - 1) / STRIP_UNITS, 2);
  task.pitch = cltts_conv_sums (conv, task.strips * STRIP_UNITS);
  task.span = cltts_conv_span (conv, task.strips * STRIP_UNITS);
  return task;
}

/* Returns: how many of the remaining @strips the next register tile takes, three or two. One strip
 * has too few independent sums to hide the latency of a multiply-add. */
INLINE int
take_strips (int strips)
{
  return strips == 2 || strips == 4 ? 2 : 3;
}

NOINLINE floatv
read_edge (const Tensor *x, int position, int channel)
{
  return exists (*x, position) ? load (recall (*x, position) + channel, x->channels - channel)
                               : 0.0f;
}

/* Tensors are larger than a core's cache. So between its register tiles, a task prefetches its
 * output, its two residuals, and its share of the next tile's input. */
typedef struct {
  size_t addresses[4]; /* need not be valid, since a prefetch cannot fault */
  size_t strides[4];
  int bytes; /* to prefetch at each position */
  int left;  /* the positions still to prefetch */
  int each;  /* the positions that one prefetch_some() takes */
} Prefetcher;

INLINE void
set_prefetch_address (Prefetcher *prefetcher, int index, const Tensor *t, int position, int channel)
{
  prefetcher->strides[index] = t->stride * sizeof (float);
  prefetcher->addresses[index] =
      (size_t) (t->data + channel) + (position - t->begin) * prefetcher->strides[index];
}

INLINE void
prefetch_some (Prefetcher *prefetcher)
{
  int count = min (prefetcher->each, prefetcher->left);

  if (count == 0)
    return;
  prefetcher->left -= count;
#pragma nounroll
  for (int b = 0; b < prefetcher->bytes; b += 2 * LINE_BYTES) {
#pragma nounroll
    for (size_t n = prefetcher->left; n < prefetcher->left + count; n++) {
#pragma unroll
      for (int i = 0; i < 4; i++) {
        PREFETCH_L2 (prefetcher->addresses[i] + n * prefetcher->strides[i] + b);
        PREFETCH_L2 (prefetcher->addresses[i] + n * prefetcher->strides[i] + b + LINE_BYTES);
      }
    }
  }
}

/* @calls: how often the task will call prefetch_some(), which is once for each register tile */
INLINE Prefetcher
make_prefetcher (
    const Task *task, const Epilogue *e, const Tensor *x, int calls, ClttsConvArgs conv)
{
  int width = e->gated ? WIDTH : 2 * WIDTH, column = task->first_panel * width;
  int next = task->position - conv.left + conv.tile + (conv.taps - 1) * conv.dilation;
  Prefetcher prefetcher = { .bytes = task->panels * width * sizeof (float),
    .left = task->count,
    .each = (task->count + calls - 1) / calls };

  set_prefetch_address (&prefetcher, 0, &e->y, task->position, column);
  set_prefetch_address (&prefetcher, 1, &e->first, task->position, column);
  set_prefetch_address (&prefetcher, 2, &e->second, task->position, column);
  set_prefetch_address (&prefetcher, 3, x, next, column % x->channels);
  return prefetcher;
}
