/* Layer norms and RMS norms, over channels, and instance norms, over time. */
#include "opencl/ops/transformer.h"
#include "opencl/plan/launch.h"

/* The positions whose mean and variance one work-item computes for an instance norm. */
#define MOMENTS_SPAN 64

struct _ClttsLayerNorm {
  guint channels;
  gfloat epsilon;
  ClttsBuffer *weights;
};

const ClttsLayerNorm *
cltts_layer_norm_new (ClttsWeights *weights, ClttsArray gamma, ClttsArray beta, gfloat epsilon)
{
  ClttsLayerNorm *self = cltts_weights_alloc (weights, sizeof (ClttsLayerNorm));

  *self = (ClttsLayerNorm){ .channels = gamma.size[0],
    .epsilon = epsilon,
    .weights = cltts_weights_upload_pair (weights, gamma, beta) };
  return self->weights ? self : NULL;
}

static ClttsTensor *
layer_norm (ClttsPlan *plan, ClttsTensor *x, ClttsTensor *affine, gfloat epsilon, gint with_gelu,
    ClttsTensor *residual)
{
  ClttsTensor *y = cltts_plan_temporary (plan, &x->view, x->view.channels);
  g_autofree gchar *defines = g_strdup_printf ("-DCHANNELS=%d", x->view.channels);

  cltts_plan_expect (plan,
      affine->view.channels == 2 * x->view.channels &&
          (!residual || residual->view.channels == x->view.channels),
      "as many channels as a norm takes");
  cltts_plan_reads (plan, y, residual, 0);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "layer-norm",
          .group = { cltts_plan_get_team (plan, "layer-norm") },
          .defines = defines,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (x), CLTTS_TENSOR (residual),
              CLTTS_TENSOR (affine), CLTTS_VALUE (epsilon), CLTTS_VALUE (with_gelu) } });
  return y;
}

static ClttsTensor *
learned_layer_norm (ClttsPlan *plan, ClttsTensor *x, const ClttsLayerNorm *norm, gint with_gelu,
    ClttsTensor *residual)
{
  if (!cltts_plan_expect (plan, norm != NULL, "a norm's weights") || !norm)
    return x;
  return layer_norm (plan, x, cltts_plan_constant (plan, norm->weights, 1, 2 * norm->channels),
      norm->epsilon, with_gelu, residual);
}

ClttsTensor *
cltts_layer_norm (ClttsPlan *plan, ClttsTensor *x, const ClttsLayerNorm *norm)
{
  return learned_layer_norm (plan, x, norm, FALSE, NULL);
}

ClttsTensor *
cltts_layer_norm_gelu (
    ClttsPlan *plan, ClttsTensor *x, const ClttsLayerNorm *norm, ClttsTensor *residual)
{
  return learned_layer_norm (plan, x, norm, TRUE, residual);
}

ClttsTensor *
cltts_adaptive_layer_norm (ClttsPlan *plan, ClttsTensor *x, ClttsTensor *affine, gfloat epsilon)
{
  return layer_norm (plan, x, affine, epsilon, FALSE, NULL);
}

static void
measure (ClttsPlan *plan, ClttsTensor *x)
{
  cltts_plan_add_moments (plan, x, MOMENTS_SPAN);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "moments",
          .across = x->view.channels,
          .tile = MOMENTS_SPAN,
          .args = { CLTTS_TENSOR (x), CLTTS_TENSOR (x->moments), CLTTS_VALUE (x->moments_span) } });
}

ClttsTensor *
cltts_instance_norm (ClttsPlan *plan, ClttsTensor *x, ClttsTensor *affine, gfloat epsilon)
{
  const ClttsDevice *device = cltts_plan_device (plan);
  guint channels = x->view.channels, team = cltts_plan_get_team (plan, "instance-norm");
  ClttsTensor *y = cltts_plan_temporary (plan, &(ClttsView){ .fixed = 1 }, 2 * channels);

  cltts_plan_expect (
      plan, affine->view.channels == y->view.channels, "as many channels as a norm takes");
  if (!x->moments)
    measure (plan, x);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "instance-norm",
          .lanes = CLTTS_DIV_UP (channels, device->vector_width) * team,
          .group = { team },
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (x), CLTTS_TENSOR (x->moments),
              CLTTS_TENSOR (affine), CLTTS_VALUE (x->moments_span), CLTTS_VALUE (epsilon) } });
  return y;
}

ClttsTensor *
cltts_rms_norm (ClttsPlan *plan, ClttsTensor *x, const ClttsBuffer *weights, gfloat epsilon)
{
  ClttsTensor *y = cltts_plan_temporary (plan, &x->view, x->view.channels);

  cltts_plan_expect (plan, weights && weights->size == sizeof (gfloat) * x->view.channels,
      "as many channels as a norm takes");
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "rms-norm",
          .group = { cltts_plan_get_team (plan, "rms-norm") },
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (x), CLTTS_BUFFER (weights),
              CLTTS_VALUE (epsilon) } });
  return y;
}
