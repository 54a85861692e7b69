#include "opencl/ops/voxcpm.h"

#include "opencl/plan/launch.h"

static gboolean
same_shape (const ClttsTensor *a, const ClttsTensor *b)
{
  return !a || (a->view.channels == b->view.channels && a->view.fixed == b->view.fixed);
}

ClttsTensor *
cltts_voxcpm_select (
    ClttsPlan *plan, guint setting, ClttsTensor *chosen, ClttsTensor *addend, ClttsTensor *other)
{
  ClttsTensor *y = cltts_plan_temporary (plan, &chosen->view, chosen->view.channels);

  cltts_plan_expect (plan,
      setting < CLTTS_ROW_VALUES && y->view.fixed > 0 && same_shape (addend, y) &&
          same_shape (other, y),
      "alternatives of one shape");
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "voxcpm-select",
          .across = y->view.channels,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (chosen), CLTTS_TENSOR (addend),
              CLTTS_TENSOR (other), CLTTS_VALUE (setting) } });
  return y;
}

ClttsTensor *
cltts_voxcpm_join (ClttsPlan *plan, const ClttsVoxcpmJoin *join)
{
  ClttsTensor *const *parts = join->parts;
  gint channels = parts[4]->view.channels, sequences = MAX (join->sequences, 1), positions = 0;
  ClttsTensor *y;

  for (guint i = 0; i < G_N_ELEMENTS (join->parts); i++) {
    cltts_plan_expect (plan,
        !parts[i] || (parts[i]->view.channels == channels && parts[i]->view.fixed > 0),
        "parts of one width");
    positions += parts[i] ? parts[i]->view.fixed : 0;
  }
  cltts_plan_expect (plan, !join->addend || join->addend->view.channels == channels,
      "an addend as wide as the parts");
  y = cltts_plan_temporary (plan, &(ClttsView){ .fixed = positions * sequences }, channels);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "voxcpm-join",
          .across = y->view.channels,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (parts[0]), CLTTS_TENSOR (parts[1]),
              CLTTS_TENSOR (parts[2]), CLTTS_TENSOR (parts[3]), CLTTS_TENSOR (parts[4]),
              CLTTS_TENSOR (join->addend), CLTTS_VALUE (sequences), CLTTS_VALUE (join->guided) } });
  return y;
}

ClttsTensor *
cltts_voxcpm_guided_step (
    ClttsPlan *plan, ClttsTensor *x, ClttsTensor *velocities, ClttsTensor *dt, guint setting)
{
  const ClttsView *v = &velocities->view;
  ClttsTensor *y = cltts_plan_temporary (plan, &x->view, x->view.channels);

  cltts_plan_expect (plan,
      setting < CLTTS_ROW_VALUES && v->channels == y->view.channels && v->fixed > 0 &&
          (v->fixed == y->view.fixed || v->fixed == 2 * y->view.fixed),
      "one or two velocities for each position");
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "voxcpm-guided-step",
          .across = y->view.channels,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (x), CLTTS_TENSOR (velocities),
              CLTTS_TENSOR (dt), CLTTS_VALUE (setting) } });
  return y;
}
