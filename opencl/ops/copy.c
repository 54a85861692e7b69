/* Ops that only move values. */
#include "opencl/ops/ops.h"
#include "opencl/plan/launch.h"

static void
copy (ClttsPlan *plan, ClttsTensor *to, ClttsTensor *from, gint shift)
{
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "copy",
          .across = to->view.channels,
          .args = { CLTTS_TENSOR (to), CLTTS_TENSOR (from), CLTTS_VALUE (shift) } });
}

ClttsTensor *
cltts_concatenate (ClttsPlan *plan, ClttsTensor *const *parts, guint n_parts)
{
  guint channels = 0, first = 0;
  ClttsTensor *y;

  for (guint i = 0; i < n_parts; i++)
    channels += parts[i]->view.channels;
  y = cltts_plan_temporary (plan, &parts[0]->view, channels);
  for (guint i = 0; i < n_parts; i++) {
    cltts_plan_reads (plan, y, parts[i], 0);
    copy (plan, cltts_plan_slice (plan, y, first, parts[i]->view.channels), parts[i], 0);
    first += parts[i]->view.channels;
  }
  return y;
}

ClttsTensor *
cltts_pad (ClttsPlan *plan, ClttsTensor *x, guint mirrored, guint zeros)
{
  gboolean streams = cltts_plan_streams (plan);
  ClttsView axis = x->view;
  ClttsTensor *y;

  cltts_plan_lengthen (plan, &axis, (gint) (mirrored + zeros));
  /* The first position of the result is position @mirrored of @x, so a stream has to wait for that.
   */
  axis.lag += streams ? (gint) mirrored : 0;
  y = cltts_plan_temporary (plan, &axis, x->view.channels);
  if (streams)
    cltts_plan_reads (plan, y, x, mirrored);
  copy (plan, y, x, (gint) mirrored);
  return y;
}
