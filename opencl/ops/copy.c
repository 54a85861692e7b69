/* Ops that only move values. */
#include "opencl/ops/ops.h"
#include "opencl/plan/launch.h"

static void
copy (ClttsPlan *plan, ClttsTensor *to, ClttsTensor *from, gint shift)
{
  cltts_plan_expect_whole (plan);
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
  const ClttsView axis = { .rate = x->view.rate,
    .fixed = x->view.fixed + (gint) (mirrored + zeros) };
  ClttsTensor *y = cltts_plan_temporary (plan, &axis, x->view.channels);

  copy (plan, y, x, (gint) mirrored);
  return y;
}
