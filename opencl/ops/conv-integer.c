/* The weights and the tasks of the convolution in 16-bit integers; see conv-integer.cl. */
#include <math.h>

#include "opencl/device/dot.h"
#include "opencl/ops/conv-private.h"

#define BLOCK CLTTS_DOT_BLOCK
#define MOST_ROWS 12
/* The kernel stages units in sets, and keeps this many vectors for each one of the channels. */
#define SET 8
#define SCRATCH_VECTORS 20

/* The units of a tile, in the direct form and in Winograd's. */
#define UNITS 96
#define FAST_UNITS 48
/* With fewer positions in a row, the weights are the cost, and not the multiplies. */
#define FEW_POSITIONS 24
/* The columns of a task that finds its input staged, and of one that does not. */
#define COLUMNS 32
#define WIDE_COLUMNS 128

#define LOCAL_BYTES ((guint64) 480 * 1024)

static ClttsConvIntegerTasks
measure_tasks (
    const ClttsDevice *device, const ClttsConvArgs *args, guint inputs, guint units, guint rows)
{
  gsize padded = CLTTS_ROUND_UP ((gsize) units, rows),
        channels = CLTTS_ROUND_UP ((gsize) inputs, BLOCK);
  gsize span =
      CLTTS_ROUND_UP (padded + (gsize) (cltts_conv_point_taps (*args) - 1) * args->dilation, SET);

  return (ClttsConvIntegerTasks){ .rows = rows,
    .words = args->points * span * channels * sizeof (gint16),
    .scales = SET * span * sizeof (gfloat),
    .sums =
        padded * args->points * args->panels_per_group * 2 * device->vector_width * sizeof (gfloat),
    .scratch = channels * SCRATCH_VECTORS * sizeof (gfloat) };
}

static gboolean
fits (const ClttsDevice *device, const ClttsConvArgs *args, guint inputs, guint units, guint rows)
{
  ClttsConvIntegerTasks tasks = measure_tasks (device, args, inputs, units, rows);

  return tasks.words + tasks.scales + tasks.sums + tasks.scratch <=
      MIN (device->info.local_memory, LOCAL_BYTES);
}

/* Winograd's units come a dilation at a time. */
static guint
get_granule (const ClttsConvArgs *args)
{
  return args->points > 1 ? args->dilation : 1;
}

/* About @wanted, with as few idle rows in the registers as can be. */
static guint
choose_units (
    const ClttsDevice *device, const ClttsConvArgs *args, guint inputs, guint wanted, guint rows)
{
  guint granule = get_granule (args), best = granule;

  for (guint units = granule; units <= wanted * 5 / 4; units += granule) {
    gboolean is_fuller = units * CLTTS_ROUND_UP (best, rows) > best * CLTTS_ROUND_UP (units, rows);

    if ((is_fuller || (units % rows == 0 && units <= wanted)) &&
        fits (device, args, inputs, units, rows))
      best = units;
  }
  return best;
}

ClttsConvIntegerTasks
cltts_conv_divide_integers (
    ClttsPlan *plan, guint inputs, guint positions, guint choice, ClttsConvArgs *args)
{
  const ClttsDevice *device = cltts_plan_device (plan);
  guint rows = device->vector_width == 16 && choice < 3 ? MOST_ROWS : 6;
  guint usual = args->points > 1 ? FAST_UNITS : UNITS, units, columns;

  args->panels_per_group = 1;
  units = choose_units (
      device, args, inputs, (guint[]){ usual, usual / 2, 2 * usual, usual }[choice], rows);
  args->tile = (gint) (args->points > 1 ? 4 * units : units);
  units = cltts_conv_units (*args, MIN (args->tile, (gint) positions));

  args->by_columns = cltts_plan_params (plan)->rows > 1 && positions < FEW_POSITIONS;
  columns = args->by_columns ? WIDE_COLUMNS : COLUMNS;
  args->panels_per_group = (gint) (columns / (2 * device->vector_width));
  while (args->panels_per_group > 1 && !fits (device, args, inputs, units, rows))
    args->panels_per_group /= 2;
  return measure_tasks (device, args, inputs, units, rows);
}

/* What tap @j of a group counts for at @point; see transform_taps() in winograd.h. */
static gfloat
get_coefficient (gint points, gint point, gint j)
{
  static const gdouble places[] = { 0, 1, -1, 2, -2, 0.5, -0.5 };
  static const gdouble of_five[] = { 1 / 4.0, -1 / 6.0, -1 / 6.0, 1 / 24.0, 1 / 24.0 };
  static const gdouble of_seven[] = { -1, -2 / 9.0, -2 / 9.0, 1 / 90.0, 1 / 90.0, 32 / 45.0,
    32 / 45.0 };

  if (points == 1)
    return 1;
  /* An even count of points ends with infinity, where only the last tap counts. */
  if (points % 2 == 0 && point == points - 1)
    return j == points - 4 ? 1 : 0;
  return (gfloat) ((points <= 6 ? of_five : of_seven)[point] * pow (places[point], j));
}

/* Writes the value at @point of the taps from @first on to @values. */
static void
transform_taps (const ClttsConvArgs *args, const gfloat *taps, gsize channels, gint point,
    gint first, gfloat *restrict values)
{
  gint count = args->points == 1 ? 1 : MIN (args->points - 3, args->taps - first);

  memset (values, 0, channels * sizeof (gfloat));
  for (gint j = 0; j < count; j++) {
    gfloat coefficient = get_coefficient (args->points, point, j);
    const gfloat *tap = taps + (first + j) * channels;

    for (gsize block = 0; block < channels; block += BLOCK) {
      for (gsize i = 0; i < BLOCK; i++)
        values[block + i] += coefficient * tap[block + i];
    }
  }
}

static void
pack_columns (const ClttsConv *self, const ClttsConvSpec *spec, gsize width, gfloat *packed)
{
  const ClttsConvArgs *args = &self->args;
  gsize channels = CLTTS_ROUND_UP ((gsize) self->inputs, BLOCK),
        point_taps = cltts_conv_point_taps (*args);
  g_autofree gfloat *taps = g_new0 (gfloat, channels * args->taps);
  g_autofree gfloat *values = g_new (gfloat, channels);

  for (guint column = 0; column < cltts_conv_count_columns (self); column++) {
    ClttsConvColumn c = cltts_conv_place_column (self, column, width);
    gsize sum = c.panel * args->points * point_taps, lane = c.half * width + c.lane;

    cltts_conv_read_column (self, spec, column, taps, channels);
    for (gint point = 0; point < args->points; point++) {
      for (gint first = 0; first < args->taps; first += MAX (args->points - 3, 1), sum++) {
        guint32 *words = (guint32 *) packed + sum * channels * width + lane;

        transform_taps (args, taps, channels, point, first, values);
        packed[args->scales + sum * 2 * width + lane] =
            cltts_dot_round_weights (values, channels, words, 2 * width);
      }
    }
  }
}

/* Returns: the points of the form whose smallest tile fits in local memory, or 0 */
static gint
choose_points (const ClttsConv *self, const ClttsConvSpec *spec, const ClttsDevice *device)
{
  ClttsConvArgs args = self->args;

  args.panels_per_group = 1;
  args.points = cltts_conv_count_points (args.taps);
  if (spec->fast && !spec->is_compact && args.taps > 1 &&
      fits (device, &args, self->inputs, args.dilation, MOST_ROWS))
    return args.points;
  args.points = 1;
  return fits (device, &args, self->inputs, 1, MOST_ROWS) ? 1 : 0;
}

gboolean
cltts_conv_pack_integers (ClttsConv *self, ClttsWeights *weights, const ClttsConvSpec *spec)
{
  gsize width = weights->device->vector_width, sums, count;
  gint points = choose_points (self, spec, weights->device);
  gfloat *packed;

  if (!spec->allows_integers || weights->dot == CLTTS_DOT_NONE || self->inputs < BLOCK ||
      points == 0)
    return FALSE;
  self->dot = weights->dot;
  self->args.points = points;
  sums = (gsize) self->args.panels * points * cltts_conv_point_taps (self->args);
  self->args.scales = sums * CLTTS_ROUND_UP ((gsize) self->inputs, BLOCK) * width;
  self->args.bias = self->args.scales + sums * 2 * width;
  count = (gsize) self->args.bias + cltts_conv_count_columns (self);

  packed = cltts_weights_stage (weights, count);
  if (!packed)
    return TRUE;
  pack_columns (self, spec, width, packed);
  cltts_conv_pack_bias (self, spec, packed + self->args.bias);
  self->weights = cltts_weights_upload (weights, packed, count);
  return TRUE;
}
