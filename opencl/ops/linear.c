/* The matrix product over all rows of a batch: its packing and its launch. */
#include "opencl/launch.h"
#include "opencl/ops/transformer.h"

#define GPU_LANES 8
#define GPU_SPLIT 8
#define GPU_ROWS 8

struct _ClttsLinear {
  guint inputs;
  guint outputs;
  gboolean narrow;
  ClttsLinearArgs args;
  ClttsBuffer *weights;
};

typedef struct {
  const ClttsLinear *linear;
  guint width;
  guint lanes;
  gfloat *packed;
} Packer;

/* Row @row of @matrix becomes lane @lane of one of a panel's two vectors. */
static void
pack_column (
    const Packer *p, const ClttsArray *matrix, guint row, gsize panel, gsize second, gsize lane)
{
  gsize pair = (gsize) p->width * (p->linear->narrow ? 1 : 2), pitch = pair * p->lanes;
  gfloat *to =
      p->packed + panel / p->lanes * p->linear->inputs * pitch + panel % p->lanes * pair + lane;
  const guint8 *from = matrix->data + row * matrix->stride[0];
  const gssize stride = matrix->stride[1];
  const guint inputs = p->linear->inputs;

  if (p->linear->narrow) {
    for (guint k = 0; k < inputs; k++, to += pitch, from += stride)
      memcpy ((guint16 *) to + second, from, sizeof (guint16));
  } else {
    for (guint k = 0; k < inputs; k++, to += pitch)
      to[second * p->width] = cltts_array_get (matrix, row, k, 0);
  }
}

static void
pack (const Packer *p, const ClttsLinearSpec *spec)
{
  guint column = 0;

  for (guint i = 0; i < CLTTS_LINEAR_PARTS && spec->parts[i].data; i++) {
    for (guint row = 0; row < spec->parts[i].size[0]; row++, column++) {
      if (spec->activation == CLTTS_ACT_SWIGLU)
        pack_column (p, &spec->parts[i], row, row / p->width, i, row % p->width);
      else
        pack_column (p, &spec->parts[i], row, column / (2 * p->width), column / p->width % 2,
            column % p->width);
    }
  }
}

const ClttsLinear *
cltts_linear_new (ClttsWeights *weights, const ClttsLinearSpec *spec)
{
  ClttsLinear *self = cltts_weights_alloc (weights, sizeof (ClttsLinear));
  Packer p = { self, weights->device->vector_width,
    weights->device->kernels == CLTTS_KERNELS_GPU ? GPU_LANES : 1 };
  guint columns = 0;
  gsize count;

  self->narrow = !spec->widen;
  for (guint i = 0; i < CLTTS_LINEAR_PARTS && spec->parts[i].data; i++) {
    columns += spec->parts[i].size[0];
    self->narrow &= spec->parts[i].type == CLTTS_BF16;
  }
  self->inputs = spec->parts[0].size[1];
  self->outputs = spec->activation == CLTTS_ACT_SWIGLU ? columns / 2 : columns;
  self->args = (ClttsLinearArgs){ (gint) CLTTS_DIV_UP (columns, 2 * p.width), spec->activation,
    spec->levels, spec->scale != 0 ? spec->scale : 1 };
  count = CLTTS_ROUND_UP ((gsize) self->args.panels, p.lanes) * self->inputs * p.width *
      (self->narrow ? 1 : 2);
  self->args.bias = count;

  p.packed = cltts_weights_stage (weights, count + self->outputs);
  if (!p.packed)
    return NULL;
  pack (&p, spec);
  if (spec->bias.data)
    cltts_array_copy (&spec->bias, 1, p.packed + count);
  self->weights = cltts_weights_upload (weights, p.packed, count + self->outputs);
  return self->weights ? self : NULL;
}

ClttsTensor *
cltts_linear (ClttsPlan *plan, ClttsTensor *x, const ClttsLinear *linear, ClttsTensor *residual)
{
  const ClttsDevice *device = cltts_plan_device (plan);
  gboolean gpu = device->kernels == CLTTS_KERNELS_GPU;
  guint split = CLAMP (device->info.max_group_size / GPU_LANES, 1, GPU_SPLIT);
  g_autofree gchar *defines = NULL;
  ClttsTensor *y;

  if (!cltts_plan_expect (plan,
          linear && (guint) x->view.channels == linear->inputs && x->view.fixed > 0,
          "as many channels as a matrix takes") ||
      !linear)
    return x;
  y = cltts_plan_temporary (plan, &x->view, linear->outputs);
  cltts_plan_expect (plan, !residual || residual->view.channels == y->view.channels,
      "a residual as wide as a product");
  cltts_plan_reads (plan, y, residual, 0);

  defines = gpu ? g_strdup_printf ("-DNARROW=%d -DLANES=%d -DSPLIT=%u -DROWS=%d", linear->narrow,
                      GPU_LANES, split, GPU_ROWS)
                : g_strdup_printf ("-DNARROW=%d", linear->narrow);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = gpu ? "linear-gpu" : "linear-cpu",
          .defines = defines,
          .flat = TRUE,
          .lanes = gpu ? CLTTS_ROUND_UP (linear->args.panels, GPU_LANES) * split
                       : (guint) linear->args.panels,
          .group = { gpu ? GPU_LANES * split : 1, 1 },
          .tile = gpu ? GPU_ROWS : G_MAXINT,
          .flops = 4.0 * linear->args.panels * device->vector_width * linear->inputs,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (x), CLTTS_TENSOR (residual),
              CLTTS_BUFFER (linear->weights), CLTTS_VALUE (linear->args) } });
  return y;
}
