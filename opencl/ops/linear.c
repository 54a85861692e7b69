/* Chooses the tiles of a matrix product over all rows of a batch, and launches it. The result's
 * bits do not depend on the tile. */
#include "opencl/device/tuning.h"
#include "opencl/ops/linear-private.h"

/* The rows in a CPU's tile. With fewer than the least, rereading the weights for each tile would
 * dominate, so larger tiles are staged in several passes instead. */
#define CPU_LEAST_TILE 24
#define CPU_WHOLE_TILE 48
#define CPU_PASS_TILE 96
#define CPU_STAGE_BYTES ((guint64) 384 * 1024)
#define CPU_PASS_BYTES ((guint64) 96 * 1024)
#define CPU_MOST_PANELS 32
#define MAX_TILES 5

/* On a GPU, @size is the most items of a work-group, or its tiles of 16 columns.
 * On a CPU it is a task's panels. */
typedef struct {
  guint rows;
  guint size;
} Tile;

/* The tiles for runs of up to @most rows, the largest first. */
typedef struct {
  guint most;
  Tile tiles[MAX_TILES + 1];
} Range;

static const Range cpu_ranges[] = {
  { G_MAXUINT, { { 12, 4 }, { 12, 2 }, { 12, 1 }, { 6, 4 } } },
};

static const Range gpu_ranges[] = {
  { 2, { { 1, 256 }, { 1, 128 }, { 1, 64 } } },
  { 32, { { 8, 256 }, { 8, 128 }, { 4, 128 }, { 4, 64 }, { 2, 64 } } },
  { G_MAXUINT, { { 8, 256 }, { 8, 128 }, { 4, 128 } } },
};

static const Range tensor_ranges[] = {
  { 8, { { 8, 2 }, { 8, 1 } } },
  { 32, { { 24, 2 }, { 24, 1 }, { 8, 2 }, { 8, 1 } } },
  { G_MAXUINT, { { 32, 4 }, { 32, 2 }, { 16, 2 }, { 16, 1 } } },
};

typedef struct {
  ClttsPlan *plan;
  const ClttsDevice *device;
  const ClttsLinear *linear;
  ClttsLinearArgs args;
  ClttsLaunch launch;
  gboolean aligned;
} Call;

/* The panels of a work-group. */
static guint
count_panels (const Call *call, Tile tile)
{
  guint limit = cltts_plan_get_group_limit (call->plan, call->launch.kernel);

  if (call->linear->variant == CLTTS_LINEAR_CPU)
    return tile.size;
  if (call->linear->variant != CLTTS_LINEAR_GPU)
    return 2 * tile.size;
  return MAX (MIN (tile.size, limit) / call->linear->split, 1);
}

/* Asks the tuner. The default is the largest tile that gives every compute unit work at @rows. */
static Tile
choose_tile (Call *call, const Range *range, guint rows)
{
  const ClttsLinear *linear = call->linear;
  gboolean cpu = linear->variant == CLTTS_LINEAR_CPU;
  guint wanted = call->device->info.compute_units * (cpu ? 2 : 1), n_tiles = 0, usual = 0;
  g_autofree gchar *shape = g_strdup_printf ("%s %u bits%s %u by %d up to %u", call->launch.kernel,
      linear->bits, linear->dot == CLTTS_DOT_NONE ? "" : " of integers", linear->inputs,
      call->args.panels, range->most);

  /* Twelve rows by two vectors need the 32 registers of AVX-512. */
  for (; range->tiles[n_tiles].rows; n_tiles++) {
    Tile tile = range->tiles[usual];

    if (CLTTS_DIV_UP (call->args.panels, count_panels (call, tile)) *
                (cpu ? 1 : CLTTS_DIV_UP (rows, tile.rows)) <
            wanted &&
        (!cpu || range->tiles[n_tiles].rows == tile.rows))
      usual = n_tiles;
  }
  call->launch.shape = g_intern_string (shape);
  return range->tiles[cltts_tuning_choose (call->device->tuning, shape, n_tiles, usual)];
}

/* With several passes, each task must stage its rows again, so it should take more panels. */
static guint
widen_task (const Call *call, guint panels, gsize most)
{
  while (panels < CPU_MOST_PANELS && (gsize) 2 * panels <= most &&
      (guint) call->args.panels >= 4 * panels * call->device->info.compute_units)
    panels *= 2;
  return panels;
}

static void
launch_cpu (Call *call, Tile tile)
{
  ClttsLinearArgs *args = &call->args;
  guint64 budget = call->device->info.local_memory, room = MIN (CPU_STAGE_BYTES, budget * 3 / 4);
  guint rows = MIN (tile.rows, call->device->vector_width == 16 ? 12 : 6);
  gsize staged = call->linear->dot == CLTTS_DOT_NONE ? sizeof (gfloat) : sizeof (gint16);
  guint positions = MIN (room / staged / args->inputs / rows * rows, CPU_WHOLE_TILE);
  gsize block = staged * rows * CLTTS_LINEAR_GROUP;
  gsize sum = sizeof (gfloat) * 2 * call->device->vector_width;
  g_autofree gchar *defines =
      g_strdup_printf ("-DBITS=%u -DDOT=%u -DROWS=%u", call->linear->bits, call->linear->dot, rows);
  ClttsArg *own = call->launch.args + 6;

  if (positions < CPU_LEAST_TILE || positions * sum * tile.size > budget / 5) {
    room = MIN (CPU_PASS_BYTES, budget * 7 / 16);
    for (positions = CPU_PASS_TILE; positions > 12 && positions * sum * tile.size > budget / 2;)
      positions /= 2;
    tile.size = widen_task (call, tile.size, budget / 2 / (positions * sum));
  }
  args->tile = (gint) positions;
  args->panels_per_group = (gint) tile.size;
  args->stage_blocks = (gint) (room / block);
  cltts_plan_expect (call->plan, args->stage_blocks * rows >= positions, "more local memory");

  own[0] = (ClttsArg) CLTTS_TALLIES;
  own[1] = (ClttsArg) CLTTS_LOCAL (args->stage_blocks * block);
  own[2] = (ClttsArg) CLTTS_LOCAL (positions * sum * tile.size);
  own[3] = (ClttsArg) CLTTS_LOCAL (2 * sizeof (gfloat) * positions);
  call->launch.defines = defines;
  call->launch.shares = TRUE;
  call->launch.group[0] = 1;
  cltts_plan_add_launch (call->plan, &call->launch);
}

static void
launch_gpu (Call *call, Tile tile)
{
  const ClttsLinear *linear = call->linear;
  gboolean portable = linear->variant == CLTTS_LINEAR_GPU;
  guint panels = count_panels (call, tile);
  gboolean is_cramped = portable && call->device->info.has_few_registers;
  guint rows = is_cramped ? MIN (tile.rows, 4) : tile.rows;
  /* Few rows leave the registers for more loads in flight. */
  guint batch = portable ? CLAMP ((is_cramped ? 2 : 4) / rows, 1, 64 / linear->bits)
                         : (rows + 8 * tile.size <= 32 ? 4 : 2);
  g_autofree gchar *defines =
      g_strdup_printf ("-DBITS=%u -DALIGNED=%d -DROWS=%u -DSPLIT=%u -DBATCH=%u -D%s=%u -DPTX=%d",
          linear->bits, call->aligned, rows, linear->split, batch, portable ? "PANELS" : "TILES",
          portable ? panels : tile.size, linear->variant == CLTTS_LINEAR_TENSOR);

  call->launch.defines = defines;
  call->launch.group[0] = linear->split * (portable ? panels : CLTTS_WARP);
  call->launch.lanes = CLTTS_DIV_UP (linear->args.panels, panels) * call->launch.group[0];
  call->launch.tile = rows;
  cltts_plan_add_launch (call->plan, &call->launch);
}

/* Records a launch for each range of row counts that the plan allows. A run uses only one. */
static void
launch_ranges (Call *call, guint fixed)
{
  static const struct {
    const gchar *kernel;
    const Range *ranges;
  } variants[] = { { "linear-cpu", cpu_ranges }, { "linear-gpu", gpu_ranges },
    { "linear-tensor", tensor_ranges }, { "linear-tensor", tensor_ranges } };
  const Range *range = variants[call->linear->variant].ranges;
  guint64 most = (guint64) fixed * cltts_plan_params (call->plan)->rows;

  call->launch.kernel = variants[call->linear->variant].kernel;
  for (guint64 least = fixed; least <= most; range++) {
    if (range->most < least)
      continue;
    call->launch.only = (ClttsPositions){ .least = least, .most = range->most };
    (call->linear->variant == CLTTS_LINEAR_CPU ? launch_cpu : launch_gpu) (
        call, choose_tile (call, range, least));
    least = ((guint64) range->most / fixed + 1) * fixed;
  }
}

void
cltts_linear_launch (ClttsPlan *plan, const ClttsLinear *linear, const ClttsProduct *product)
{
  const ClttsView *view = &product->x->view;
  Call call = {
    .plan = plan, .device = cltts_plan_device (plan), .linear = linear, .args = linear->args
  };

  if (!cltts_plan_expect (plan,
          (guint) view->channels == linear->inputs && view->fixed > 0 &&
              (linear->args.activation == CLTTS_ACT_ROTATE) == (product->rope != NULL),
          "as many channels as a matrix takes"))
    return;
  call.args.attention = product->attention;
  call.args.first_panel = (gint) product->first_panel;
  call.args.panels = product->panels ? (gint) product->panels : linear->args.panels;
  call.aligned = (view->offset | view->row_stride | view->stride | view->channels) % 4 == 0;
  call.launch = (ClttsLaunch){ .flat = TRUE,
    .has_integers = linear->dot != CLTTS_DOT_NONE,
    .flops = 4.0 * call.args.panels * call.device->vector_width * linear->inputs,
    .weight_bytes = linear->weights->size * call.args.panels / linear->args.panels,
    .args = { CLTTS_TENSOR (product->y), CLTTS_TENSOR (product->x), CLTTS_TENSOR (product->extra),
        CLTTS_BUFFER (linear->weights),
        CLTTS_BUFFER (product->rope ? product->rope : linear->weights), CLTTS_VALUE (call.args) } };
  launch_ranges (&call, view->fixed);
}

ClttsTensor *
cltts_linear (ClttsPlan *plan, ClttsTensor *x, const ClttsLinear *linear, ClttsTensor *residual)
{
  ClttsTensor *y;

  if (!cltts_plan_expect (plan, linear != NULL, "a matrix") || !linear)
    return x;
  y = cltts_plan_temporary (plan, &x->view, linear->outputs);
  cltts_linear_launch (plan, linear, &(ClttsProduct){ .y = y, .x = x, .extra = residual });
  cltts_plan_expect (plan, !residual || residual->view.channels == y->view.channels,
      "a residual as wide as a product");
  cltts_plan_reads (plan, y, residual, 0);
  return y;
}
