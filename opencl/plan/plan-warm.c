/* Gets plans ready at a model's load, so that no step has to build anything. */
#include "opencl/base/log.h"
#include "opencl/plan/plan-private.h"

static gboolean
submit_task (gpointer submission, GError **error)
{
  return cltts_plan_submit_borrowing (submission, error);
}

static gboolean
submit_on_worker (ClttsSubmission *submission, GError **error)
{
  ClttsFeed *feed = submission->plan->weights->feed;

  cltts_feed_push (feed, submit_task, submission, NULL);
  return cltts_feed_drain (feed, error);
}

gboolean
cltts_plan_run_once (ClttsPlan *self, GError **error)
{
  ClttsSubmission all = {
    .plan = self,
    .rows = &(ClttsRow){ .end = (gint) self->params.frames, .length = (gint) self->params.frames },
    .n_rows = 1,
    .end = self->commands->len,
    .writes_inputs = TRUE,
    .reads_outputs = TRUE,
  };

  return submit_on_worker (&all, error);
}

static ClttsCommand *
get_command (ClttsPlan *plan, guint index)
{
  return &g_array_index (plan->commands, ClttsCommand, index);
}

/* Appends a warm-up for the first command of each program that was never launched. */
static void
find_cold (ClttsPlan *plan, GHashTable *seen, GArray *warm_ups)
{
  static const ClttsRow no_frames;

  for (guint i = 0; i < plan->commands->len; i++) {
    ClttsProgram *program = get_command (plan, i)->program;
    ClttsSubmission warm_up = {
      .plan = plan, .rows = &no_frames, .n_rows = 1, .first = i, .end = i + 1, .is_warm_up = TRUE
    };

    g_hash_table_add (plan->weights->programs, program);
    if (g_hash_table_add (seen, program) && !cltts_program_was_launched (program))
      g_array_append_val (warm_ups, warm_up);
  }
}

/* Makes the kernels, and for a plan that is not sliced also its arena. */
static gboolean
make_ready (ClttsPlan *plan, GError **error)
{
  ClttsSubmission idle = {
    .plan = plan, .rows = &(ClttsRow){ 0 }, .n_rows = 1, .end = plan->commands->len
  };

  if (plan->history)
    cltts_feed_push (plan->weights->feed, (ClttsFeedFunc) cltts_buffer_touch, plan->history, NULL);
  if (!plan->params.is_sliced)
    return submit_on_worker (&idle, error);

  for (guint i = 0; i < plan->commands->len; i++) {
    ClttsCommand *command = get_command (plan, i);

    if (!command->kernel)
      command->kernel = cltts_program_new_kernel (command->program, error);
    if (!command->kernel)
      return FALSE;
  }
  return cltts_feed_drain (plan->weights->feed, error);
}

/* Builds the program of @command, and sets @fits unless the driver allows it fewer work-items. */
static gboolean
build (ClttsWeights *weights, const ClttsCommand *command, gboolean *fits, GError **error)
{
  const ClttsLaunch *launch = &command->launch;
  guint items = launch->group[0] * launch->group[1];
  gsize limit = 1;

  if (!cltts_feed_drain (weights->feed, error) || !cltts_program_build (command->program, error) ||
      (items > 1 && !cltts_program_query_group_limit (command->program, &limit, error)))
    return FALSE;
  *fits = items <= limit;
  if (*fits)
    return TRUE;
  CLTTS_INFO (DEVICE, "%s may have only %zu work-items, and has %u", launch->kernel, limit, items);
  /* The ops divide their work by powers of two. */
  cltts_weights_lower_group_limit (weights, launch->kernel, 1U << (g_bit_storage (limit) - 1));
  return TRUE;
}

gboolean
cltts_plan_warm (ClttsPlan **plans, guint n_plans, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) warm_ups = g_array_new (FALSE, FALSE, sizeof (ClttsSubmission));
  ClttsWeights *weights = plans[0]->weights;
  const gchar *refused = NULL;

  for (guint i = 0; i < n_plans; i++)
    find_cold (plans[i], seen, warm_ups);

  for (guint i = 0; i < warm_ups->len; i++) {
    ClttsSubmission *warm_up = &g_array_index (warm_ups, ClttsSubmission, i);
    const ClttsCommand *command = get_command (warm_up->plan, warm_up->first);
    gboolean fits;

    if (!build (weights, command, &fits, error) || (fits && !submit_on_worker (warm_up, error)))
      return FALSE;
    /* Go on building after a refusal, so that the next attempt knows every kernel's limit. */
    if (fits)
      cltts_program_set_launched (command->program);
    else
      refused = command->launch.kernel;
    cltts_weights_report (weights, CLTTS_PHASE_PROGRAMS, (i + 1.0) / warm_ups->len);
  }
  if (refused)
    return cltts_cl_fail (error, CLTTS_CL_ERROR_GROUP_SIZE,
        "The driver of %s allows the kernel \"%s\" only work-groups of %u, which is too few. "
        "Update the driver, or choose another device.",
        weights->device->info.name, refused, cltts_weights_get_group_limit (weights, refused));

  for (guint i = 0; i < n_plans; i++) {
    if (!make_ready (plans[i], error))
      return FALSE;
  }
  return TRUE;
}
