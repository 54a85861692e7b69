/* The weight layouts that the convolution kernels read. */
#include <math.h>

#include "opencl/blast.h"
#include "opencl/ops/conv-private.h"

#define BLOCK CLTTS_CONV_BLOCK

/* Where one column of the packed matrix lies. */
typedef struct {
  gsize first; /* the offset of its first weight */
  gsize pitch; /* from one input channel to the next */
} Column;

static Column
find_column (const ClttsConv *self, guint column, guint width, guint lanes)
{
  gsize depth = (gsize) CLTTS_ROUND_UP (self->inputs, BLOCK) * self->args.taps * self->args.points;
  gsize pitch = (gsize) 2 * lanes * width;
  gsize panel = column / (2 * width), half = column / width % 2;

  if (self->kind == CLTTS_CONV_GATED) {
    half = column / self->outputs;
    column %= self->outputs;
    panel = column / width;
  }
  return (Column){
    panel / lanes * depth * pitch + (half * lanes + panel % lanes) * width + column % width, pitch
  };
}

/* A weight of the plain convolution that stands for @spec. */
static inline gfloat
plain_weight (
    const ClttsConv *self, const ClttsConvSpec *spec, guint column, guint input, guint tap)
{
  const guint *size = spec->weight.size;
  guint source;

  if (self->kind == CLTTS_CONV_TRANSPOSED) {
    /* y[n s + phase] = sum over m of x[n - m] w[phase + m s] */
    source = column / size[1] + (self->taps - 1 - tap) * self->stride;
    return source < size[2] ? cltts_array_get (&spec->weight, input, column % size[1], source) : 0;
  }
  if (self->kind == CLTTS_CONV_STRIDED) {
    source = (tap - self->args.left) * self->stride + input / size[1] + spec->padding;
    return source < size[2] ? cltts_array_get (&spec->weight, column, input % size[1], source) : 0;
  }
  return cltts_array_get (&spec->weight, column, input, tap);
}

/* What each of a group's taps adds to the weight at each point: see winograd.h. */
typedef struct {
  guint taps;
  gdouble factors[8][5];
} Transform;

static Transform
make_transform (guint n_points)
{
  static const gdouble points[] = { 0, 1, -1, 2, -2, 0.5, -0.5 };
  Transform transform = { n_points > 1 ? n_points - 3 : 1 };
  guint n_finite = n_points - (n_points % 2 == 0);

  for (guint i = 0; i < n_finite; i++) {
    gdouble product = 1;

    for (guint j = 0; j < n_finite; j++)
      product *= i == j ? 1 : points[i] - points[j];
    for (guint tap = 0; tap < transform.taps; tap++)
      transform.factors[i][tap] = pow (points[i], tap) / product;
  }
  if (n_finite < n_points)
    transform.factors[n_finite][transform.taps - 1] = 1;
  return transform;
}

/* Packs all that one input channel gives one column. */
static void
pack_weights (const ClttsConv *self, const ClttsConvSpec *spec, const Transform *transform,
    guint column, guint input, Column place, gfloat *packed)
{
  gsize groups = self->args.taps, slab = CLTTS_ROUND_UP ((gsize) self->inputs, BLOCK) * groups;
  gfloat *to =
      packed + place.first + (input / BLOCK * groups * BLOCK + input % BLOCK) * place.pitch;

  for (guint first = 0; first < self->taps; first += transform->taps, to += BLOCK * place.pitch) {
    gfloat taps[5];
    guint count = MIN (transform->taps, self->taps - first);

    for (guint i = 0; i < count; i++)
      taps[i] = spec->scale * plain_weight (self, spec, column, input, first + i);
    for (gint point = 0; point < self->args.points; point++) {
      gdouble sum = 0;

      for (guint i = 0; i < count; i++)
        sum += transform->factors[point][i] * taps[i];
      to[point * slab * place.pitch] = (gfloat) sum;
    }
  }
}

static void
pack_matrices (ClttsConv *self, ClttsWeights *weights, const ClttsConvSpec *spec)
{
  gsize count = (gsize) self->args.taps * self->inputs * self->outputs;
  gfloat *packed = cltts_weights_stage (weights, count);

  if (!packed)
    return;
  for (gsize i = 0; i < count; i++)
    packed[i] = spec->scale *
        plain_weight (self, spec, i % self->outputs, i / self->outputs % self->inputs,
            i / self->outputs / self->inputs);
  self->matrices = cltts_weights_upload (weights, packed, count);
}

static void
pack_panels (ClttsConv *self, ClttsWeights *weights, const ClttsConvSpec *spec)
{
  guint width = weights->device->vector_width;
  guint lanes = weights->device->kernels == CLTTS_KERNELS_GPU ? CLTTS_CONV_GPU_LANES : 1;
  guint columns = self->outputs * (self->kind == CLTTS_CONV_GATED ? 2 : 1);
  guint panels = self->kind == CLTTS_CONV_GATED ? CLTTS_DIV_UP (self->outputs, width)
                                                : CLTTS_DIV_UP (columns, 2 * width);
  gsize count = CLTTS_ROUND_UP ((gsize) panels, lanes) * 2 * width *
      CLTTS_ROUND_UP ((gsize) self->inputs, BLOCK) * self->args.taps * self->args.points;
  gfloat *packed = cltts_weights_stage (weights, count + columns);
  const Transform transform = make_transform (self->args.points);

  if (!packed)
    return;
  for (guint column = 0; column < columns; column++) {
    Column place = find_column (self, column, width, lanes);

    for (guint input = 0; input < self->inputs; input++)
      pack_weights (self, spec, &transform, column, input, place, packed);
    if (spec->bias.data)
      packed[count + column] =
          spec->scale * cltts_array_get (&spec->bias, column % spec->bias.size[0], 0, 0);
  }
  self->args.panels = (gint) panels;
  self->args.bias = count;
  self->weights = cltts_weights_upload (weights, packed, count + columns);
}

/* [tap][channel], then the bias. */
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

static void
choose_form (ClttsConv *self, const ClttsDevice *device, const ClttsConvSpec *spec)
{
  ClttsConvArgs fast = self->args;

  fast.points = MIN (self->taps, self->taps == 5 ? 5 : 4) + 3;
  fast.taps = self->taps == 5 ? 1 : (gint) CLTTS_DIV_UP (self->taps, 4);
  if (spec->fast && self->taps > 1 && device->kernels == CLTTS_KERNELS_CPU &&
      cltts_conv_fits_cpu (device, &fast))
    self->args = fast;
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
    .args = { .taps = (gint) size[2],
        .dilation = (gint) MAX (spec.dilation, 1),
        .left = (gint) spec.padding,
        .points = 1,
        .gated = spec.kind == CLTTS_CONV_GATED } };

  if (spec.kind == CLTTS_CONV_GATED) {
    self->outputs = size[0] / 2;
  } else if (spec.kind == CLTTS_CONV_DEPTHWISE) {
    self->inputs = size[0];
  } else if (spec.kind == CLTTS_CONV_STRIDED) {
    self->stride = MAX (spec.stride, 1);
    self->inputs = size[1] * self->stride;
    self->args.left = (gint) CLTTS_DIV_UP (spec.padding, self->stride);
    self->args.taps = self->args.left + 1;
  } else if (spec.kind == CLTTS_CONV_TRANSPOSED) {
    self->stride = MAX (spec.stride, 1);
    self->cut = spec.padding;
    self->inputs = size[0];
    self->outputs = size[1] * self->stride;
    self->args.taps = (gint) CLTTS_DIV_UP (size[2], self->stride);
    self->args.left = self->args.taps - 1;
  }

  self->taps = self->args.taps;

  if (spec.kind == CLTTS_CONV_DEPTHWISE || spec.kind == CLTTS_CONV_WAVEFORM) {
    pack_taps (self, weights, &spec);
  } else {
    choose_form (self, weights->device, &spec);
    pack_panels (self, weights, &spec);
  }
  if (spec.large && !spec.fast &&
      (spec.kind == CLTTS_CONV_PLAIN || spec.kind == CLTTS_CONV_STRIDED) &&
      cltts_blast_is_chosen (weights->device, weights->feed))
    pack_matrices (self, weights, &spec);
  return self->weights ? self : NULL;
}
