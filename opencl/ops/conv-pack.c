/* The weight layouts that the convolution kernels read. */
#include <math.h>

#include "opencl/device/blast.h"
#include "opencl/ops/conv-private.h"
#include "opencl/ops/dot.h"

#define BLOCK CLTTS_CONV_BLOCK
#define GPU_LANES 8

/* The place of one column of the matrix in the packed weights. */
typedef struct {
  gsize first; /* the offset of its first weight */
  gsize pitch; /* from one input channel to the next */
} Column;

guint
cltts_conv_count_columns (const ClttsConv *self)
{
  return self->outputs * (self->kind == CLTTS_CONV_GATED ? 2 : 1);
}

/* The place of an output column in the kernels' panels, each of which is two vectors wide. */
typedef struct {
  gsize panel, half, lane;
} PanelPlace;

static PanelPlace
place_column (const ClttsConv *self, guint column, guint width)
{
  if (self->kind == CLTTS_CONV_GATED)
    return (PanelPlace){ .panel = column % self->outputs / width,
      .half = column / self->outputs,
      .lane = column % self->outputs % width };
  return (PanelPlace){
    .panel = column / (2 * width), .half = column / width % 2, .lane = column % width
  };
}

static Column
find_column (const ClttsConv *self, guint column, guint width, guint lanes)
{
  gsize depth = (gsize) CLTTS_ROUND_UP (self->inputs, BLOCK) * self->args.taps;
  gsize pitch = (gsize) 2 * lanes * width;
  PanelPlace c = place_column (self, column, width);

  return (Column){ .first = c.panel / lanes * depth * pitch +
        (c.half * lanes + c.panel % lanes) * width + c.lane,
    .pitch = pitch };
}

/* Writes the weights from (@i, 0, @tap) to the end of the second axis. A tap past the last is zero.
 */
static void
read_run (const ClttsArray *weight, guint i, guint tap, gfloat scale, gfloat *out)
{
  ClttsArray run = *weight;

  if (tap >= weight->size[2]) {
    memset (out, 0, weight->size[1] * sizeof (gfloat));
    return;
  }
  run.data += i * weight->stride[0] + tap * weight->stride[2];
  run.size[0] = run.size[2] = 1;
  cltts_array_copy (&run, scale, out);
}

/* Writes @column of the plain convolution that is equivalent to @spec to @weights, as [tap][input],
 * the taps @pitch apart. */
static void
read_column (
    const ClttsConv *self, const ClttsConvSpec *spec, guint column, gfloat *weights, gsize pitch)
{
  const ClttsArray *weight = &spec->weight, swapped = cltts_array_swap (*weight, 0, 1);
  guint width = weight->size[1], taps = self->args.taps;

  for (guint tap = 0; tap < taps; tap++, weights += pitch) {
    if (self->kind == CLTTS_CONV_TRANSPOSED) {
      /* y[n s + phase] = sum over m of x[n - m] w[phase + m s] */
      read_run (&swapped, column % width, column / width + (taps - 1 - tap) * self->stride,
          spec->scale, weights);
    } else if (self->kind == CLTTS_CONV_STRIDED) {
      for (guint phase = 0; phase < self->stride; phase++)
        read_run (weight, column, (tap - self->args.left) * self->stride + phase + spec->padding,
            spec->scale, weights + (gsize) phase * width);
    } else {
      read_run (weight, column, tap, spec->scale, weights);
    }
  }
}

static void
pack_bias (const ClttsConv *self, const ClttsConvSpec *spec, gfloat *bias)
{
  for (guint column = 0; spec->bias.data && column < cltts_conv_count_columns (self); column++)
    bias[column] = spec->scale * cltts_array_get (&spec->bias, column % spec->bias.size[0], 0, 0);
}

static void
pack_matrices (ClttsConv *self, ClttsWeights *weights, const ClttsConvSpec *spec)
{
  gsize depth = (gsize) self->args.taps * self->inputs;
  g_autofree gfloat *values = cltts_weights_stage (weights, depth);
  gfloat *packed = values ? cltts_weights_stage (weights, depth * self->outputs) : NULL;

  if (!packed)
    return;
  for (guint column = 0; column < self->outputs; column++) {
    read_column (self, spec, column, values, self->inputs);
    for (gsize i = 0; i < depth; i++)
      packed[i * self->outputs + column] = values[i];
  }
  self->matrices = cltts_weights_upload (weights, packed, depth * self->outputs);
}

/* A GPU work-group has one lane for each panel. A vocoder's last stage has most of the positions
 * but few panels, so it gets half the lanes: the other half would be idle. */
static guint
choose_lanes (const ClttsConv *self, const ClttsDevice *device)
{
  if (device->kernels == CLTTS_KERNELS_CPU)
    return 1;
  return self->args.panels <= GPU_LANES / 2 ? GPU_LANES / 2 : GPU_LANES;
}

static void
pack_panels (ClttsConv *self, ClttsWeights *weights, const ClttsConvSpec *spec)
{
  guint width = weights->device->vector_width;
  guint lanes = self->lanes = choose_lanes (self, weights->device);
  guint columns = cltts_conv_count_columns (self);
  gsize channels = CLTTS_ROUND_UP ((gsize) self->inputs, BLOCK), depth = channels * self->args.taps;
  gsize count = CLTTS_ROUND_UP ((gsize) self->args.panels, lanes) * 2 * width * depth;
  g_autofree gfloat *values = cltts_weights_stage (weights, depth);
  gfloat *packed = values ? cltts_weights_stage (weights, count + columns) : NULL;

  if (!packed)
    return;
  for (guint column = 0; column < columns; column++) {
    Column place = find_column (self, column, width, lanes);
    gfloat *to = packed + place.first;

    read_column (self, spec, column, values, channels);
    for (gsize block = 0; block < channels; block += BLOCK) {
      for (gsize first = block; first < depth; first += channels) {
        for (gsize i = 0; i < BLOCK; i++, to += place.pitch)
          *to = values[first + i];
      }
    }
  }
  pack_bias (self, spec, packed + count);
  self->args.bias = count;
  self->weights = cltts_weights_upload (weights, packed, count + columns);
}

/* Packs the weights in 16 bits for conv-cpu.cl, each column scaled to its largest weight.
 * Returns: FALSE if that is not allowed */
static gboolean
pack_short_panels (ClttsConv *self, ClttsWeights *weights, const ClttsConvSpec *spec)
{
  gsize width = weights->device->vector_width;
  guint columns = cltts_conv_count_columns (self);
  gsize channels = CLTTS_ROUND_UP ((gsize) self->inputs, BLOCK), depth = channels * self->args.taps;
  g_autofree gfloat *values = NULL;
  g_autofree gint16 *shorts = NULL;
  gfloat *packed;

  if (!spec->allows_short_weights || weights->dot == CLTTS_DOT_NONE)
    return FALSE;
  self->args.scales = self->args.panels * width * depth;
  self->args.bias = self->args.scales + width * 2 * self->args.panels;
  packed = cltts_weights_stage (weights, self->args.bias + columns);
  if (!packed)
    return TRUE;
  values = g_new0 (gfloat, depth);
  shorts = g_new (gint16, depth);
  for (guint column = 0; column < columns; column++) {
    PanelPlace c = place_column (self, column, width);
    gint16 *to = (gint16 *) (packed + c.panel * width * depth + c.lane) + c.half;

    read_column (self, spec, column, values, channels);
    packed[self->args.scales + (2 * c.panel + c.half) * width + c.lane] =
        cltts_dot_round_to_peak (values, depth, shorts);
    for (gsize block = 0; block < channels; block += BLOCK) {
      for (gsize first = block; first < depth; first += channels) {
        for (gsize i = 0; i < BLOCK; i++, to += 2 * width)
          memcpy (to, shorts + first + i, sizeof (*to));
      }
    }
  }
  pack_bias (self, spec, packed + self->args.bias);
  self->weights = cltts_weights_upload (weights, packed, self->args.bias + columns);
  return TRUE;
}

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

/* Returns: the factor of a group of taps in one of a point's products */
static gfloat
get_share (const ClttsConvArgs *args, gint product, gint group)
{
  static const gfloat nested[4][3] = { { 1, 0, 0 }, { 0.5f, 0.5f, 0.5f }, { 0.5f, -0.5f, 0.5f },
    { 0, 0, 1 } };
  gint lacking = 3 - cltts_conv_point_taps (*args);

  return args->nested ? nested[lacking + product][lacking + group] : (gfloat) (product == group);
}

/* Returns: (transfer full): the factor of each tap in each product, as [product][tap] */
static gfloat *
list_coefficients (const ClttsConvArgs *args)
{
  gint group_size = MAX (args->points - 3, 1), lead = cltts_conv_lead (*args);
  gint each = cltts_conv_point_products (*args);
  gfloat *coefficients = g_new (gfloat, (gsize) cltts_conv_products (*args) * args->taps);
  gfloat *next = coefficients;

  for (gint i = cltts_conv_saved_products (*args); i < args->points * each; i++) {
    for (gint j = lead; j < lead + args->taps; j++)
      *next++ = get_share (args, i % each, j / group_size) *
          get_coefficient (args->points, i / each, j % group_size);
  }
  return coefficients;
}

/* Writes the sum of the @n_taps rows of @taps, each times its coefficient, to @values. */
static void
transform_taps (const gfloat *coefficients, const gfloat *taps, gint n_taps, gsize channels,
    gfloat *restrict values)
{
  memset (values, 0, channels * sizeof (gfloat));
  for (gint j = 0; j < n_taps; j++, taps += channels) {
    for (gsize block = 0; coefficients[j] != 0 && block < channels; block += CLTTS_DOT_BLOCK) {
      for (gsize i = 0; i < CLTTS_DOT_BLOCK; i++)
        values[block + i] += coefficients[j] * taps[block + i];
    }
  }
}

static void
pack_integer_columns (const ClttsConv *self, const ClttsConvSpec *spec, gsize width, gfloat *packed)
{
  const ClttsConvArgs *args = &self->args;
  gsize channels = CLTTS_ROUND_UP ((gsize) self->inputs, CLTTS_DOT_BLOCK);
  gsize products = cltts_conv_products (*args);
  g_autofree gfloat *coefficients = list_coefficients (args);
  g_autofree gfloat *taps = g_new0 (gfloat, channels * args->taps);
  g_autofree gfloat *values = g_new (gfloat, channels);

  for (guint column = 0; column < cltts_conv_count_columns (self); column++) {
    PanelPlace c = place_column (self, column, width);

    read_column (self, spec, column, taps, channels);
    for (gsize i = 0; i < products; i++) {
      gsize sum = c.panel * products + i, lane = c.half * width + c.lane;
      guint32 *words = (guint32 *) packed + sum * channels * width + lane;

      transform_taps (coefficients + i * args->taps, taps, args->taps, channels, values);
      packed[args->scales + sum * 2 * width + lane] =
          cltts_dot_round_weights (values, channels, words, 2 * width);
    }
  }
}

/* Packs the weights as 16-bit integers for conv-integer.cl, unless that is not allowed, or the
 * input has too few channels to gain by it or too many for local memory. Returns: FALSE if floats
 * are needed */
static gboolean
pack_integers (ClttsConv *self, ClttsWeights *weights, const ClttsConvSpec *spec)
{
  gsize width = weights->device->vector_width, sums, count;
  ClttsConv trial = *self;
  gfloat *packed;
  gint points;

  trial.dot = weights->dot;
  trial.fast = spec->fast && !spec->is_compact;
  points = cltts_conv_choose_points (weights->device, &trial, G_MAXUINT);
  if (!spec->allows_integers || weights->dot == CLTTS_DOT_NONE || self->inputs < CLTTS_DOT_BLOCK ||
      points == 0)
    return FALSE;
  self->dot = weights->dot;
  self->args.points = points;
  self->args.nested = cltts_conv_should_nest (weights->device, self);
  sums = (gsize) self->args.panels * cltts_conv_products (self->args);
  self->args.scales = sums * CLTTS_ROUND_UP ((gsize) self->inputs, CLTTS_DOT_BLOCK) * width;
  self->args.bias = self->args.scales + sums * 2 * width;
  count = (gsize) self->args.bias + cltts_conv_count_columns (self);

  packed = cltts_weights_stage (weights, count);
  if (!packed)
    return TRUE;
  pack_integer_columns (self, spec, width, packed);
  pack_bias (self, spec, packed + self->args.bias);
  self->weights = cltts_weights_upload (weights, packed, count);
  return TRUE;
}

/* Packs the weights as [tap][channel], followed by the bias. */
static void
pack_taps (ClttsConv *self, ClttsWeights *weights, const ClttsConvSpec *spec)
{
  ClttsArray by_tap = cltts_array_swap (spec->weight, 0, 2);
  gsize count = cltts_array_count (&by_tap);
  gfloat *packed = cltts_weights_stage (weights, count + self->outputs);

  if (!packed)
    return;
  cltts_array_copy (&by_tap, spec->scale, packed);
  if (spec->bias.data)
    cltts_array_copy (&spec->bias, spec->scale, packed + count);
  self->args.bias = count;
  self->weights = cltts_weights_upload (weights, packed, count + self->outputs);
}

const ClttsConv *
cltts_conv_new (ClttsWeights *weights, const ClttsConvSpec *given)
{
  ClttsConv *self = cltts_weights_alloc (weights, sizeof (ClttsConv));
  ClttsConvSpec spec = *given;
  const guint *size = spec.weight.size;

  if (cltts_feed_failed (weights->feed))
    return NULL;
  if (spec.scale == 0)
    spec.scale = 1;
  *self = (ClttsConv){ .kind = spec.kind,
    .inputs = size[1],
    .outputs = size[0],
    .stride = 1,
    .fast = spec.fast,
    .args = { .taps = (gint) size[2],
        .dilation = (gint) MAX (spec.dilation, 1),
        .left = (gint) spec.padding,
        .points = 1,
        .gated = spec.kind == CLTTS_CONV_GATED } };

  if (spec.kind == CLTTS_CONV_GATED) {
    self->outputs = size[0] / 2;
  } else if (spec.kind == CLTTS_CONV_DEPTHWISE) {
    self->inputs = size[0];
  } else if (spec.kind == CLTTS_CONV_DEPTHWISE_TRANSPOSED) {
    self->inputs = size[0];
    self->stride = MAX (spec.stride, 1);
    self->cut = spec.padding;
    self->args.left = 0;
  } else if (spec.kind == CLTTS_CONV_STRIDED) {
    self->stride = MAX (spec.stride, 1);
    self->inputs = size[1] * self->stride;
    self->args.left = (gint) CLTTS_DIV_UP (spec.padding, self->stride);
    self->args.taps = self->args.left +
        (gint) CLTTS_DIV_UP (size[2] - MIN (spec.padding, size[2] - 1), self->stride);
  } else if (spec.kind == CLTTS_CONV_TRANSPOSED) {
    self->stride = MAX (spec.stride, 1);
    self->cut = spec.padding;
    self->inputs = size[0];
    self->outputs = size[1] * self->stride;
    self->args.taps = (gint) CLTTS_DIV_UP (size[2], self->stride);
    self->args.left = self->args.taps - 1;
  }

  if (spec.kind == CLTTS_CONV_DEPTHWISE || spec.kind == CLTTS_CONV_DEPTHWISE_TRANSPOSED ||
      spec.kind == CLTTS_CONV_WAVEFORM) {
    pack_taps (self, weights, &spec);
  } else {
    self->args.panels = (gint) CLTTS_DIV_UP (
        self->outputs, weights->device->vector_width * (self->args.gated ? 1 : 2));
    if (!pack_integers (self, weights, &spec) && !pack_short_panels (self, weights, &spec))
      pack_panels (self, weights, &spec);
  }
  if (spec.large && (spec.kind == CLTTS_CONV_PLAIN || spec.kind == CLTTS_CONV_STRIDED) &&
      cltts_blast_is_chosen (weights->device, weights->feed))
    pack_matrices (self, weights, &spec);
  return self->weights ? self : NULL;
}
