/* The weight layouts that the matrix products read. */
#include <math.h>

#include "opencl/ops/linear-private.h"

#define GROUP CLTTS_LINEAR_GROUP
#define BFLOAT16_NAN 0x7FC0
#define MAX_ITEM_SPLIT 128
#define MAX_WARP_SPLIT 8
/* The work-items that keep a GPU's compute unit busy. */
#define ITEMS_A_UNIT 512
/* The fewest steps of a sum that are worth a work-item of their own. */
#define MIN_STEPS 4

typedef struct {
  const ClttsLinear *linear;
  guint width;
  guint8 *packed;
} Packer;

static gboolean
is_tensor (ClttsLinearVariant variant)
{
  return variant == CLTTS_LINEAR_TENSOR || variant == CLTTS_LINEAR_TENSOR_TWIN;
}

/* A weight's index in the packed matrix is locate_column() plus locate_input(). */
static gsize
locate_column (const Packer *p, ClttsLinearColumn c)
{
  const ClttsLinear *linear = p->linear;

  if (is_tensor (linear->variant))
    return c.panel / 2 * linear->args.inputs * 16 + (c.second * 4 + c.lane) * 32 + c.panel % 2 * 2;
  return c.panel * linear->args.inputs * 2 * p->width +
      (linear->bits == 32 ? c.second * linear->split * p->width + c.lane
                          : c.lane * 32 / linear->bits + c.second);
}

static gsize
locate_input (const Packer *p, gsize k)
{
  gsize split = p->linear->split, per_word = 32 / p->linear->bits, words = 8 / per_word;
  gsize quad = k / 4, place = k % 4 * 2;

  if (is_tensor (p->linear->variant))
    return k / 16 * 256 + quad % 4 * 8 + k % 4 / 2 * 4 + k % 2;
  return ((quad / split * words + place / per_word) * split + quad % split) * p->width * per_word +
      place % per_word;
}

/* The scale is the largest weight over 127, rounded up to a bfloat16. */
static void
quantize_group (
    const Packer *p, const ClttsArray *row, ClttsLinearColumn c, guint first, const gsize *places)
{
  const ClttsLinearArgs *args = &p->linear->args;
  gsize group = (c.panel * args->inputs + first) / GROUP;
  guint count = MIN (GROUP, p->linear->inputs - first);
  gint8 *to = (gint8 *) p->packed + locate_column (p, c);
  gfloat values[GROUP], scale = 0;
  guint32 bits;

  for (guint k = 0; k < count; k++) {
    values[k] = cltts_array_get (row, 0, first + k, 0);
    scale = isnan (values[k]) || fabsf (values[k]) > scale ? fabsf (values[k]) : scale;
  }
  scale /= G_MAXINT8;
  memcpy (&bits, &scale, sizeof (bits));
  bits = (bits + (isnan (scale) ? 0 : 0xFFFF)) & 0xFFFF0000;
  memcpy (&scale, &bits, sizeof (bits));

  ((guint16 *) p->packed)[2 * (args->scales + group * p->width + c.lane) + c.second] = bits >> 16;
  for (guint k = 0; k < count && isnormal (scale); k++)
    to[places[first + k]] = (gint8) lrintf (values[k] / scale);
}

/* Wider numbers are rounded to the nearest, and a tie to the even one, as PyTorch does. */
static inline guint16
read_bfloat16 (const ClttsArray *row, guint k)
{
  gfloat value;
  guint32 bits;
  guint16 stored;

  if (row->type == CLTTS_BF16) {
    memcpy (&stored, row->data + k * row->stride[1], sizeof (stored));
    return stored;
  }
  value = cltts_array_get (row, 0, k, 0);
  memcpy (&bits, &value, sizeof (bits));
  return isnan (value) ? BFLOAT16_NAN : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

static void
pack_column (const Packer *p, const ClttsArray *row, ClttsLinearColumn c, const gsize *places)
{
  guint8 *to = p->packed + locate_column (p, c) * p->linear->bits / 8;
  const guint inputs = p->linear->inputs;

  if (p->linear->bits == 8) {
    for (guint k = 0; k < inputs; k += GROUP)
      quantize_group (p, row, c, k, places);
  } else if (p->linear->bits == 16) {
    for (guint k = 0; k < inputs; k++)
      ((guint16 *) to)[places[k]] = read_bfloat16 (row, k);
  } else {
    for (guint k = 0; k < inputs; k++)
      ((gfloat *) to)[places[k]] = cltts_array_get (row, 0, k, 0);
  }
}

static void
pack (const Packer *p, const ClttsLinearSpec *spec)
{
  g_autofree gsize *places = g_new (gsize, p->linear->inputs);
  guint column = 0;

  for (guint k = 0; k < p->linear->inputs; k++)
    places[k] = locate_input (p, k);
  for (guint i = 0; i < CLTTS_LINEAR_PARTS && spec->parts[i].data; i++) {
    for (guint row = 0; row < spec->parts[i].size[0]; row++, column++) {
      ClttsArray values = cltts_array_slice (spec->parts[i], 0, row, 1);

      pack_column (p, &values, cltts_linear_place_column (spec, p->width, i, row, column), places);
    }
  }
}

/* Doubles the work-items that share each sum until a single row fills the device. */
static void
choose_split (ClttsLinear *self, const ClttsWeights *weights)
{
  const ClttsDeviceInfo *info = &weights->device->info;
  gboolean tensor = is_tensor (self->variant);
  guint items = tensor ? CLTTS_WARP : 1, inputs = tensor ? 16 : 4;
  guint limit = cltts_weights_get_group_limit (weights, tensor ? "linear-tensor" : "linear-gpu");
  guint most = CLAMP (limit / items, 1, tensor ? MAX_WARP_SPLIT : MAX_ITEM_SPLIT);
  guint sums = CLTTS_DIV_UP (self->args.panels, tensor ? 2 : 1);

  self->split =
      self->variant == CLTTS_LINEAR_CPU ? 1 : (tensor ? MIN (2, most) : (most < 32 ? 8 : 32));
  while (self->variant != CLTTS_LINEAR_CPU && 2 * self->split <= most &&
      (guint64) sums * self->split * items < (guint64) info->compute_units * ITEMS_A_UNIT &&
      2 * self->split * inputs * MIN_STEPS <= self->inputs)
    self->split *= 2;
  self->args.inputs = (gint) CLTTS_ROUND_UP (self->inputs, MAX (self->split * inputs, GROUP));
}

static guint
choose_bits (const ClttsLinearSpec *spec)
{
  gboolean narrow = spec->precision == CLTTS_PRECISION_AUTO;

  if (spec->precision == CLTTS_PRECISION_BF16)
    return 16;
  for (guint i = 0; i < CLTTS_LINEAR_PARTS && spec->parts[i].data; i++)
    narrow &= spec->parts[i].type == CLTTS_BF16;
  return spec->precision == CLTTS_PRECISION_Q8 ? 8 : (narrow ? 16 : 32);
}

static guint
choose_dot (const ClttsWeights *weights, const ClttsLinearSpec *spec, ClttsLinearVariant variant)
{
  guint inputs = spec->parts[0].size[1];

  if (!spec->allows_integers || spec->precision != CLTTS_PRECISION_AUTO ||
      variant != CLTTS_LINEAR_CPU || inputs < CLTTS_DOT_BLOCK || inputs > CLTTS_DOT_MAX_INPUTS)
    return CLTTS_DOT_NONE;
  return weights->dot;
}

static void
measure (ClttsLinear *self, const ClttsLinearSpec *spec, guint width)
{
  guint columns = 0;

  for (guint i = 0; i < CLTTS_LINEAR_PARTS && spec->parts[i].data; i++)
    columns += spec->parts[i].size[0];
  self->inputs = spec->parts[0].size[1];
  self->outputs = spec->activation >= CLTTS_ACT_SWIGLU ? spec->parts[0].size[0] : columns;
  self->args = (ClttsLinearArgs){ .panels = (gint) CLTTS_DIV_UP (columns, 2 * width),
    .activation = spec->activation,
    .levels = spec->levels,
    .scale = spec->scale != 0 ? spec->scale : 1,
    .epsilon = spec->epsilon };
  if (spec->activation == CLTTS_ACT_ROTATE)
    self->args.panels =
        (gint) (columns / spec->head_size * CLTTS_DIV_UP (spec->head_size / 2, width));
}

const ClttsLinear *
cltts_linear_new_variant (
    ClttsWeights *weights, const ClttsLinearSpec *spec, ClttsLinearVariant variant)
{
  ClttsLinear *self = cltts_weights_alloc (weights, sizeof (ClttsLinear));
  Packer p = { .linear = self, .width = weights->device->vector_width };
  gsize vectors, count;

  if (cltts_feed_failed (weights->feed))
    return NULL;
  self->dot = choose_dot (weights, spec, variant);
  self->bits = self->dot == CLTTS_DOT_NONE ? choose_bits (spec) : 16;
  self->variant = is_tensor (variant) && self->bits != 16 ? CLTTS_LINEAR_GPU : variant;
  measure (self, spec, p.width);
  choose_split (self, weights);

  /* The weights, their scales, the balance, the norm's weights, the bias. */
  vectors = CLTTS_ROUND_UP ((gsize) self->args.panels, 2) * self->args.inputs;
  count = self->args.scales = vectors * p.width * self->bits / 16;
  count += self->bits == 8 ? vectors / GROUP * p.width : 0;
  if (self->dot != CLTTS_DOT_NONE) {
    self->args.balance = count + (gsize) self->args.panels * 2 * p.width;
    count = (gsize) self->args.balance + self->args.inputs;
  }
  self->args.norm = spec->norm.data ? count : 0;
  count = self->args.bias = count + (spec->norm.data ? self->args.inputs : 0);
  count += self->outputs;

  p.packed = (guint8 *) cltts_weights_stage (weights, count);
  if (!p.packed)
    return NULL;
  if (self->dot == CLTTS_DOT_NONE)
    pack (&p, spec);
  else
    cltts_linear_pack_integers (self, spec, p.width, (gfloat *) p.packed);
  if (spec->norm.data)
    cltts_array_copy (&spec->norm, 1, (gfloat *) p.packed + self->args.norm);
  if (spec->bias.data)
    cltts_array_copy (&spec->bias, 1, (gfloat *) p.packed + self->args.bias);
  self->weights = cltts_weights_upload (weights, (gfloat *) p.packed, count);
  return self->weights ? self : NULL;
}
