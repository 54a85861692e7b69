#include "opencl/ops/merge.h"

#include "opencl/ops/conv.h"

/* Each row of the matrix is a position of a convolution with one tap. */
static gfloat *
merge (ClttsWeights *own, ClttsArray base, ClttsArray up, ClttsArray down, gfloat scale,
    GError **error)
{
  g_autoptr (ClttsPlan) plan =
      cltts_plan_new (own, &(ClttsPlanParams){ .rows = 1, .frames = base.size[0] });
  const ClttsConv *conv = cltts_conv_new (
      own, &(ClttsConvSpec){ .weight = cltts_array_swap (down, 0, 1), .large = TRUE });
  ClttsTensor *x = cltts_plan_input (plan, up.size[1], 0);

  cltts_plan_output (plan,
      cltts_conv (
          plan, x, conv, CLTTS_WITH (.residual = cltts_plan_input (plan, base.size[1], 0))));
  if (!cltts_feed_drain (own->feed, error) || !cltts_plan_finish (plan, error) ||
      !cltts_plan_warm (&plan, 1, error))
    return NULL;

  cltts_array_copy (&up, scale, cltts_plan_input_data (plan, 0, 0));
  cltts_array_copy (&base, 1, cltts_plan_input_data (plan, 1, 0));
  if (!cltts_plan_run_once (plan, error))
    return NULL;
  return g_memdup2 (
      cltts_plan_output_data (plan, 0, 0), cltts_array_count (&base) * sizeof (gfloat));
}

gfloat *
cltts_merge_low_rank (
    ClttsWeights *weights, ClttsArray base, ClttsArray up, ClttsArray down, gfloat scale)
{
  g_autoptr (ClttsWeights) own = cltts_weights_new_beside (weights);
  GError *error = NULL;
  gfloat *merged =
      cltts_feed_failed (weights->feed) ? NULL : merge (own, base, up, down, scale, &error);

  if (error)
    cltts_feed_fail (weights->feed, error);
  return merged;
}
