#include "opencl/ops/ops.h"
#include "opencl/plan/launch.h"

/* A CPU's work-item has vectors on its stack for each channel of a head, and for each position of
 * the window. The published models have at most 96 and 4. */
#define MAX_HEAD 1024
#define MAX_WINDOW 64

struct _ClttsRelativeAttention {
  gint head;
  gint window;
  ClttsBuffer *weights;
};

const ClttsRelativeAttention *
cltts_relative_attention_new (ClttsWeights *weights, ClttsArray keys, ClttsArray values)
{
  ClttsRelativeAttention *self = cltts_weights_alloc (weights, sizeof (ClttsRelativeAttention));

  *self = (ClttsRelativeAttention){ .head = (gint) keys.size[2],
    .window = (gint) keys.size[1] / 2,
    .weights = cltts_weights_upload_pair (weights, keys, values) };
  return self->weights ? self : NULL;
}

ClttsTensor *
cltts_relative_attention (ClttsPlan *plan, ClttsTensor *q, ClttsTensor *k, ClttsTensor *v,
    const ClttsRelativeAttention *attention)
{
  gint channels = q->view.channels;
  ClttsTensor *y = cltts_plan_temporary (plan, &q->view, channels);
  const ClttsDevice *device = cltts_plan_device (plan);
  guint team = cltts_plan_get_team (plan, "relative-attention-gpu");
  g_autofree gchar *defines = NULL;
  gboolean gpu;

  cltts_plan_expect_whole (plan);
  if (!cltts_plan_expect (plan,
          attention && channels % attention->head == 0 && k->view.channels == channels &&
              v->view.channels == channels,
          "whole heads for attention") ||
      !attention)
    return y;

  cltts_plan_expect (plan, attention->head <= MAX_HEAD && attention->window <= MAX_WINDOW,
      "smaller heads or a narrower window for attention");
  cltts_plan_reads (plan, y, k, 0);
  cltts_plan_reads (plan, y, v, 0);
  /* Each vector of a head needs a work-item of its own. */
  gpu = device->kernels == CLTTS_KERNELS_GPU &&
      (guint) attention->head <= team * device->vector_width;
  /* On a CPU the window sizes arrays. A GPU gets it as an argument, so that its self-test runs the
   * same program as every model with such heads. */
  defines = g_strdup_printf ("-DHEAD=%d -D%s=%d", attention->head, gpu ? "LANES" : "WINDOW",
      gpu ? (gint) team : attention->window);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = gpu ? "relative-attention-gpu" : "relative-attention",
          .defines = defines,
          .lanes = channels / attention->head * (gpu ? team : 1),
          .group = { gpu ? team : 1 },
          .tile = gpu ? 1 : device->vector_width,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (q), CLTTS_TENSOR (k), CLTTS_TENSOR (v),
              CLTTS_BUFFER (attention->weights),
              { gpu ? CLTTS_ARG_VALUE : CLTTS_ARG_END, &attention->window, sizeof (gint) } } });
  return y;
}

ClttsTensor *
cltts_self_attention (
    ClttsPlan *plan, ClttsTensor *q, ClttsTensor *k, ClttsTensor *v, guint head_size)
{
  const ClttsRelativeAttention no_offsets = { .head = (gint) MAX (head_size, 1), .window = -1 };

  return cltts_relative_attention (plan, q, k, v, &no_offsets);
}
