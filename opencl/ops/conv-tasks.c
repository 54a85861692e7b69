/* Divides a convolution into tasks for a CPU, in floats and in integers. kernels/conv-task.h
 * explains tasks, units and points. */
#include "opencl/ops/conv-private.h"

/* Six rows by two vectors fill the 16 registers of AVX2, and twelve the 32 of AVX-512. */
#define MOST_ROWS 12

/* The positions in a tile, in the direct form and in Winograd's. */
#define TILE 96
#define FAST_TILE 192
/* With fewer input channels, the nested form's transforms cost what its products save. */
#define LEAST_NESTED_INPUTS 64
/* The columns of a task that reuses the staged input, and of a task that must stage it again. */
#define COLUMNS 32
#define WIDE_COLUMNS 128
/* With fewer positions in a row, reading the weights costs more than the multiplies. */
#define FEW_POSITIONS 24

/* The most local memory that a work-item uses. */
#define FLOAT_LOCAL_BYTES ((guint64) 384 * 1024)
#define INTEGER_LOCAL_BYTES ((guint64) 480 * 1024)
/* The weights that are transformed together should stay in the L1 cache. */
#define ROUND_BYTES ((gsize) 32 * 1024)

/* SET and SCRATCH_PITCH of kernels/conv-integer-stage.h. */
#define SET 8
#define SCRATCH_VECTORS 28

/* Whether the kernel for floats transforms or widens its weights, into local memory. */
static gboolean
stages_weights (const ClttsConvArgs *args)
{
  return args->points > 1 || args->scales > 0;
}

/* Returns: the local memory of the smallest task of @units, which has one panel, and in floats one
 *   block of input channels */
static ClttsConvTasks
measure_task (const ClttsDevice *device, const ClttsConv *conv, guint units, guint rows)
{
  const ClttsConvArgs *args = &conv->args;
  gsize padded = CLTTS_ROUND_UP ((gsize) units, rows), taps = cltts_conv_point_taps (*args);
  gsize span = cltts_conv_span (*args, (gint) padded);
  gsize vector = sizeof (gfloat) * device->vector_width;
  ClttsConvTasks task = { .rows = rows,
    .sums = vector * args->points * cltts_conv_sums (*args, (gint) padded) };

  if (conv->dot != CLTTS_DOT_NONE) {
    gsize channels = CLTTS_ROUND_UP ((gsize) conv->inputs, CLTTS_DOT_BLOCK);

    span = CLTTS_ROUND_UP (span, SET);
    task.input = args->points * span * channels * sizeof (gint16);
    task.scales = SET * span * sizeof (gfloat);
    /* The nested form also keeps the sums of one point's products there. */
    task.scratch =
        MAX (channels * SCRATCH_VECTORS * sizeof (gfloat), args->nested * span * 2 * vector);
  } else {
    task.input = args->points * span * CLTTS_CONV_BLOCK * sizeof (gfloat);
    task.scratch = vector;
    if (stages_weights (args))
      task.scratch *= args->points * (taps * CLTTS_CONV_BLOCK * 2 + CLTTS_CONV_PADDING);
  }
  return task;
}

/* Returns: the bytes of local memory that @task leaves free, negative if it does not fit */
static gint64
get_spare_bytes (const ClttsDevice *device, const ClttsConv *conv, ClttsConvTasks task)
{
  guint64 budget = conv->dot != CLTTS_DOT_NONE ? INTEGER_LOCAL_BYTES : FLOAT_LOCAL_BYTES;

  return (gint64) MIN (device->info.local_memory, budget) -
      (gint64) (task.input + task.sums + task.scales + task.scratch);
}

static gboolean
fits (const ClttsDevice *device, const ClttsConv *conv, guint units, guint rows)
{
  return get_spare_bytes (device, conv, measure_task (device, conv, units, rows)) >= 0;
}

gint
cltts_conv_choose_points (const ClttsDevice *device, const ClttsConv *conv, guint positions)
{
  ClttsConv trial = *conv;
  gint taps = conv->args.taps;

  trial.args.points = MIN (taps, taps == 5 ? 5 : 4) + 3;
  if (conv->fast && taps > 1 && positions >= FEW_POSITIONS &&
      fits (device, &trial, conv->args.dilation, MOST_ROWS))
    return trial.args.points;
  trial.args.points = 1;
  return fits (device, &trial, 1, MOST_ROWS) ? 1 : 0;
}

gboolean
cltts_conv_should_nest (const ClttsDevice *device, const ClttsConv *conv)
{
  ClttsConv trial = *conv;
  gint groups = cltts_conv_point_taps (conv->args);

  trial.args.nested = TRUE;
  return conv->args.points == 7 && (groups == 2 || groups == 3) &&
      conv->inputs >= LEAST_NESTED_INPUTS && fits (device, &trial, conv->args.dilation, MOST_ROWS);
}

/* At such a rate even a run of one frame takes Winograd's form, and no run ends inside a unit. */
gboolean
cltts_conv_fast_ignores_cuts (guint rate)
{
  return rate >= FEW_POSITIONS && rate % 4 == 0;
}

guint
cltts_conv_count_cpu_choices (const ClttsDevice *device)
{
  return device->vector_width == 16 ? 4 : 3;
}

/* Returns: about @wanted units, chosen to leave the fewest rows of the register tiles idle */
static guint
choose_units (const ClttsDevice *device, const ClttsConv *conv, guint wanted, guint rows)
{
  /* In Winograd's form, `dilation` units interleave. */
  guint step = conv->args.points > 1 ? conv->args.dilation : 1, best = step;

  for (guint units = step; units <= wanted * 5 / 4; units += step) {
    gboolean is_fuller = units * CLTTS_ROUND_UP (best, rows) > best * CLTTS_ROUND_UP (units, rows);

    if ((is_fuller || (units % rows == 0 && units <= wanted)) && fits (device, conv, units, rows))
      best = units;
  }
  return best;
}

/* Fewer groups of panels stage the input less often, but all cores should get equal work. */
static guint
choose_wide_panels (const ClttsDevice *device, guint panels, guint tiles)
{
  guint groups = CLTTS_DIV_UP (panels * 2 * device->vector_width, WIDE_COLUMNS);
  guint share = CLTTS_DIV_UP (device->info.compute_units, tiles);

  return CLTTS_DIV_UP (panels, CLTTS_ROUND_UP (groups, share));
}

/* Spends @spare bytes on more panels and more blocks of input for a task in floats. */
static void
grow_float_task (const ClttsDevice *device, guint inputs, guint tiles, gsize spare,
    ClttsConvArgs *args, ClttsConvTasks *task)
{
  gsize all_blocks = CLTTS_DIV_UP (inputs, CLTTS_CONV_BLOCK), per_round = 1, blocks, room;
  gsize panels = MAX (COLUMNS / (2 * device->vector_width), 1);

  spare += task->scratch;
  if (stages_weights (args))
    per_round = CLAMP (MIN (ROUND_BYTES, spare / 2) / task->scratch, 1, all_blocks);
  room = spare + task->sums + task->input - per_round * task->scratch;

  if (args->by_columns || panels * task->sums + all_blocks * task->input > room)
    panels = choose_wide_panels (device, args->panels, tiles);
  while (panels > 1 && panels * task->sums > MIN (room / 2, room - task->input))
    panels /= 2;
  blocks = MIN (all_blocks, (room - panels * task->sums) / task->input);
  blocks = CLTTS_DIV_UP (all_blocks, CLTTS_DIV_UP (all_blocks, blocks));

  args->panels_per_group = (gint) panels;
  args->blocks_per_pass = (gint) blocks;
  args->blocks_per_round = (gint) (stages_weights (args) ? per_round : blocks);
  task->input *= blocks;
  task->scratch *= per_round;
}

gboolean
cltts_conv_divide (ClttsPlan *plan, const ClttsConv *conv, guint positions, guint choice,
    ClttsConvArgs *args, ClttsConvTasks *tasks)
{
  const ClttsDevice *device = cltts_plan_device (plan);
  const ClttsPlanParams *params = cltts_plan_params (plan);
  guint rows = device->vector_width == 16 && choice < 3 ? MOST_ROWS : 6;
  guint usual = (args->points > 1 ? FAST_TILE : TILE) / cltts_conv_unit_size (*args), units;
  ClttsConv chosen = *conv;
  gint64 spare;

  chosen.args = *args;
  units =
      choose_units (device, &chosen, (guint[]){ usual, usual / 2, 2 * usual, usual }[choice], rows);
  args->tile = (gint) units * cltts_conv_unit_size (*args);
  args->by_columns = params->rows > 1 && positions < FEW_POSITIONS;
  units = cltts_conv_units (*args, MIN (args->tile, (gint) positions));
  *tasks = measure_task (device, &chosen, units, rows);
  spare = get_spare_bytes (device, conv, *tasks);
  if (spare < 0)
    return FALSE;

  if (conv->dot != CLTTS_DOT_NONE) {
    args->panels_per_group =
        (args->by_columns ? WIDE_COLUMNS : COLUMNS) / (2 * (gint) device->vector_width);
    while ((args->panels_per_group - 1) * (gint64) tasks->sums > spare)
      args->panels_per_group /= 2;
  } else {
    /* The runs of a plan that does not stream are mostly far shorter than @positions. */
    guint tiles = params->slots > 0 ? CLTTS_DIV_UP (positions, (guint) args->tile) : 1;

    grow_float_task (device, conv->inputs, tiles, spare, args, tasks);
  }
  tasks->sums *= args->panels_per_group;
  return TRUE;
}
