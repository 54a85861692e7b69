#include "src/engine/load.h"

#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "opencl/check/checks.h"
#include "opencl/device/exit-guard.h"
#include "opencl/device/free-memory.h"
#include "opencl/device/scratch.h"
#include "opencl/ops/dot.h"
#include "src/error.h"

/* Each attempt reads all the weights again, so the slots fall in large steps. */
#define SLOTS_DIVISOR 4
/* A smaller work-group makes a different program, which the driver may refuse again. */
#define MAX_REFUSED_GROUPS 4

void
cltts_load_choose_slots (ClttsLoad *self, ClttsDevice *device)
{
  ClttsDeviceInfo available = device->info;

  self->slots = self->asked_slots;
  if (self->slots > 0)
    return;
  available.memory = cltts_device_query_free_memory (device);
  self->slots = self->model->family->choose_slots (self->model, &available);
}

gboolean
cltts_load_blames_device (const GError *error)
{
  if (error->domain == CLTTS_CL_ERROR)
    return error->code != CLTTS_CL_ERROR_INVALID;
  return g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_TOO_LARGE);
}

gboolean
cltts_load_undo (ClttsLoad *self)
{
  if (!self->weights)
    return TRUE;
  if (!cltts_exit_guard_enter (NULL))
    return FALSE;
  /* A failed load may have left uploads with the worker, which refer to the model's plans. */
  cltts_feed_drain (self->weights->feed, NULL);
  self->model->family->unload (self->model);
  cltts_scratch_clear (self->weights->device->scratch);
  g_clear_pointer (&self->weights, cltts_weights_free);
  cltts_exit_guard_leave ();
  return TRUE;
}

static gboolean
attempt (ClttsLoad *self, gboolean is_last_resort, GError **error)
{
  ClttsWeights *weights = self->weights;

  weights->progress = self->progress;
  weights->user_data = self->user_data;
  if (self->precision == CLTTS_PRECISION_AUTO || self->precision == CLTTS_PRECISION_Q8)
    cltts_dot_allow (weights);
  if (!self->model->family->load (self->model, weights, self->slots, error))
    return FALSE;
  /* CPU drivers are covered by the project's own tests, and each self-test program would add a
   * second to the first start. So a CPU is only tested if another device could take over. */
  if (weights->device->info.is_cpu && !weights->device->info.is_software_gpu && is_last_resort)
    return TRUE;
  return cltts_checks_run_for_model (weights, error);
}

gboolean
cltts_load_run (ClttsLoad *self, ClttsDevice *device, gboolean is_last_resort, GError **error)
{
  /* These weights stay empty. They carry the work-group limits from one attempt to the next. */
  g_autoptr (ClttsWeights) limits = cltts_weights_new (device, self->cancellable);
  guint n_refused_groups = 0;

  for (;;) {
    g_autoptr (GError) problem = NULL;
    gboolean needs_fewer_slots, needs_smaller_groups;

    self->weights = cltts_weights_new_beside (limits);
    if (attempt (self, is_last_resort, &problem))
      return TRUE;

    needs_fewer_slots = g_error_matches (problem, CLTTS_CL_ERROR, CLTTS_CL_ERROR_MEMORY) &&
        self->asked_slots == 0 && self->slots > 1;
    needs_smaller_groups = g_error_matches (problem, CLTTS_CL_ERROR, CLTTS_CL_ERROR_GROUP_SIZE) &&
        n_refused_groups++ < MAX_REFUSED_GROUPS;
    if (!(needs_fewer_slots || needs_smaller_groups) || !cltts_load_undo (self))
      return cltts_fail_with (error, g_steal_pointer (&problem));
    if (needs_fewer_slots)
      self->slots = MAX (self->slots / SLOTS_DIVISOR, 1);
    CLTTS_WARNING (
        ENGINE, "loading again with %u slots, after this: %s", self->slots, problem->message);
  }
}
