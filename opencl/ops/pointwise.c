/* Pointwise ops, in which each position is independent of the others. */
#include "opencl/ops/ops.h"
#include "opencl/plan/launch.h"

ClttsTensor *
cltts_gather (ClttsPlan *plan, ClttsTensor *table, ClttsTensor *index, ClttsTensor *addend)
{
  ClttsTensor *y = cltts_plan_temporary (plan, &index->view, table->view.channels);

  cltts_plan_expect (plan, index->view.channels == 1 && table->view.fixed > 0,
      "one index a position, into a table");
  cltts_plan_expect (plan,
      !addend || (addend->view.channels == y->view.channels && addend->view.lag == y->view.lag),
      "an addend as wide as a table");
  cltts_plan_reads (plan, y, addend, 0);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "gather",
          .across = y->view.channels,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (table), CLTTS_TENSOR (index),
              CLTTS_TENSOR (addend) } });
  return y;
}

ClttsTensor *
cltts_gelu (ClttsPlan *plan, ClttsTensor *x)
{
  ClttsTensor *y = cltts_plan_temporary (plan, &x->view, x->view.channels);

  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "gelu",
          .across = y->view.channels,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (x) } });
  return y;
}

static ClttsTensor *
draw (ClttsPlan *plan, ClttsTensor *y, ClttsTensor *moments, guint setting)
{
  cltts_plan_expect (plan, setting < CLTTS_ROW_VALUES, "one of a row's settings");
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "sample",
          .across = y->view.channels,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (moments), CLTTS_VALUE (setting) } });
  return y;
}

ClttsTensor *
cltts_noise (ClttsPlan *plan, guint channels, guint setting)
{
  return draw (
      plan, cltts_plan_temporary (plan, &(ClttsView){ .rate = 1 }, channels), NULL, setting);
}

ClttsTensor *
cltts_sample (ClttsPlan *plan, ClttsTensor *moments, guint setting)
{
  return draw (plan, cltts_plan_temporary (plan, &moments->view, moments->view.channels / 2),
      moments, setting);
}

ClttsTensor *
cltts_inverse_spline (
    ClttsPlan *plan, ClttsTensor *x, ClttsTensor *knots, gfloat scale, gfloat bound)
{
  ClttsTensor *y = cltts_plan_temporary (plan, &x->view, 1);

  cltts_plan_expect (plan,
      x->view.channels == 1 && knots->view.channels % 3 == 2 && knots->view.lag == x->view.lag,
      "3n - 1 knots for one channel");
  cltts_plan_reads (plan, y, knots, 0);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "spline",
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (x), CLTTS_TENSOR (knots), CLTTS_VALUE (scale),
              CLTTS_VALUE (bound) } });
  return y;
}

const ClttsBuffer *
cltts_snake_new (
    ClttsWeights *weights, ClttsArray alpha, ClttsArray scale, ClttsArray bias, gfloat epsilon)
{
  gsize n = cltts_array_count (&alpha);
  gfloat *packed = cltts_weights_stage (weights, 4 * n);

  if (!packed)
    return NULL;
  cltts_array_copy (&alpha, 1, packed);
  for (gsize c = 0; c < n; c++) {
    packed[n + c] = 1 / (packed[c] + epsilon);
    packed[2 * n + c] = 1;
  }
  if (scale.data)
    cltts_array_copy (&scale, 1, packed + 2 * n);
  if (bias.data)
    cltts_array_copy (&bias, 1, packed + 3 * n);
  return cltts_weights_upload (weights, packed, 4 * n);
}

ClttsTensor *
cltts_snake (ClttsPlan *plan, ClttsTensor *x, const ClttsBuffer *snake)
{
  ClttsTensor *y = cltts_plan_temporary (plan, &x->view, x->view.channels);
  guint tile = cltts_plan_light_tile (plan);
  g_autofree gchar *defines = g_strdup_printf ("-DTILE=%u", tile);

  cltts_plan_expect (plan, snake && snake->size == 4 * sizeof (gfloat) * x->view.channels,
      "an alpha for each channel");
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "snake",
          .defines = defines,
          .tile = tile,
          .across = y->view.channels,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (x), CLTTS_BUFFER (snake) } });
  return y;
}
