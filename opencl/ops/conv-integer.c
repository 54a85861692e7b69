/* Packs a convolution's weights as 16-bit integers, in the layout of kernels/conv-integer.cl. */
#include <math.h>

#include "opencl/device/dot.h"
#include "opencl/ops/conv-private.h"

#define BLOCK CLTTS_DOT_BLOCK

/* Returns: the factor of tap @j in Winograd's transform at @point, as in kernels/winograd.h */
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

/* Transforms the group of taps that begins with tap @first, and writes the result at @point to
 * @values. */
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

gboolean
cltts_conv_pack_integers (ClttsConv *self, ClttsWeights *weights, const ClttsConvSpec *spec)
{
  gsize width = weights->device->vector_width, sums, count;
  ClttsConv trial = *self;
  gfloat *packed;
  gint points;

  trial.dot = weights->dot;
  trial.fast = spec->fast && !spec->is_compact;
  points = cltts_conv_choose_points (weights->device, &trial, G_MAXUINT);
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
