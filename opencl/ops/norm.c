/* Normalisation over channels. */
#include "opencl/launch.h"
#include "opencl/ops/transformer.h"

struct _ClttsLayerNorm {
  guint channels;
  gfloat epsilon;
  ClttsBuffer *weights;
};

const ClttsLayerNorm *
cltts_layer_norm_new (ClttsWeights *weights, ClttsArray gamma, ClttsArray beta, gfloat epsilon)
{
  ClttsLayerNorm *self = cltts_weights_alloc (weights, sizeof (ClttsLayerNorm));

  *self =
      (ClttsLayerNorm){ gamma.size[0], epsilon, cltts_weights_upload_pair (weights, gamma, beta) };
  return self->weights ? self : NULL;
}

static ClttsTensor *
layer_norm (ClttsPlan *plan, ClttsTensor *x, const ClttsLayerNorm *norm, gint with_gelu,
    ClttsTensor *residual)
{
  ClttsTensor *y = cltts_plan_temporary (plan, &x->view, x->view.channels);
  g_autofree gchar *defines = g_strdup_printf ("-DCHANNELS=%d", x->view.channels);

  if (!cltts_plan_expect (plan,
          norm && norm->channels == (guint) x->view.channels &&
              (!residual || residual->view.channels == x->view.channels),
          "as many channels as a norm takes") ||
      !norm)
    return y;
  cltts_plan_reads (plan, y, residual, 0);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "layer-norm",
          .group = { cltts_device_get_team (cltts_plan_device (plan)) },
          .defines = defines,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (x), CLTTS_TENSOR (residual),
              CLTTS_BUFFER (norm->weights), CLTTS_VALUE (norm->epsilon),
              CLTTS_VALUE (with_gelu) } });
  return y;
}

ClttsTensor *
cltts_layer_norm (ClttsPlan *plan, ClttsTensor *x, const ClttsLayerNorm *norm)
{
  return layer_norm (plan, x, norm, FALSE, NULL);
}

ClttsTensor *
cltts_layer_norm_gelu (
    ClttsPlan *plan, ClttsTensor *x, const ClttsLayerNorm *norm, ClttsTensor *residual)
{
  return layer_norm (plan, x, norm, TRUE, residual);
}

ClttsTensor *
cltts_rms_norm (ClttsPlan *plan, ClttsTensor *x, const ClttsBuffer *weights, gfloat epsilon)
{
  ClttsTensor *y = cltts_plan_temporary (plan, &x->view, x->view.channels);

  cltts_plan_expect (plan, weights && weights->size == sizeof (gfloat) * x->view.channels,
      "as many channels as a norm takes");
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "rms-norm",
          .group = { cltts_device_get_team (cltts_plan_device (plan)) },
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (x), CLTTS_BUFFER (weights),
              CLTTS_VALUE (epsilon) } });
  return y;
}
