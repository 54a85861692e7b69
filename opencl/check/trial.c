#include "opencl/check/trial.h"

#include <math.h>

#include "opencl/plan/plan-private.h"

/* A driver's exp, sqrt and division may each be off by a few units in the last place, and tensor
 * cores keep 16 bits of an input. A fault in a kernel or its compiler is far larger. */
#define TOLERANCE 2e-4
#define INTEGER_TOLERANCE 3e-3

#define TIMED_RUNS 5

typedef struct {
  const ClttsMatrix *values;
  gboolean is_fixed;
} Input;

ClttsTrial *
cltts_trial_new (const ClttsWeights *load, gboolean is_large)
{
  ClttsTrial *self = g_new0 (ClttsTrial, 1);

  self->weights = cltts_weights_new_beside (load);
  self->weights->dot = load->dot;
  self->is_large = is_large;
  self->result.tolerance = TOLERANCE;
  self->random = g_rand_new_with_seed (1);
  self->matrices = g_ptr_array_new_with_free_func (g_free);
  self->inputs = g_array_new (FALSE, FALSE, sizeof (Input));
  return self;
}

void
cltts_trial_free (ClttsTrial *self)
{
  g_clear_pointer (&self->plan, cltts_plan_free);
  cltts_weights_free (self->weights);
  g_clear_error (&self->error);
  g_rand_free (self->random);
  g_ptr_array_unref (self->matrices);
  g_array_unref (self->inputs);
  g_free (self);
}

ClttsPlan *
cltts_trial_begin (ClttsTrial *self, guint length, gboolean streams)
{
  self->row = (ClttsRow){ .length = (gint) length, .key = { 0x243F6A88, 0x85A308D3 } };
  self->plan = cltts_plan_new (self->weights,
      &(ClttsPlanParams){
          .rows = 1, .frames = streams ? length / 2 + 1 : length, .slots = streams ? 1 : 0 });
  return self->plan;
}

ClttsMatrix *
cltts_trial_keep (ClttsTrial *self, ClttsMatrix *matrix)
{
  g_ptr_array_add (self->matrices, matrix);
  return matrix;
}

ClttsMatrix *
cltts_trial_random (ClttsTrial *self, guint length, guint channels, gdouble scale)
{
  ClttsMatrix *matrix = cltts_trial_keep (self, cltts_matrix_new (length, channels));

  for (gsize i = 0; i < (gsize) length * channels; i++)
    matrix->values[i] = (gfloat) g_rand_double_range (self->random, -scale, scale);
  return matrix;
}

ClttsTensor *
cltts_trial_input (ClttsTrial *self, const ClttsMatrix *values)
{
  g_array_append_vals (self->inputs, &(Input){ .values = values }, 1);
  return cltts_plan_input (self->plan, values->channels, 0);
}

ClttsTensor *
cltts_trial_fixed_input (ClttsTrial *self, const ClttsMatrix *values)
{
  g_array_append_vals (self->inputs, &(Input){ .values = values, .is_fixed = TRUE }, 1);
  return cltts_plan_input (self->plan, values->channels, values->length);
}

static void
write_inputs (ClttsTrial *self)
{
  for (guint i = 0; i < self->inputs->len; i++) {
    const Input *input = &g_array_index (self->inputs, Input, i);
    guint first = input->is_fixed ? 0 : self->row.start;
    guint end = MIN (input->is_fixed ? G_MAXUINT : (guint) self->row.end, input->values->length);

    if (end > first)
      memcpy (cltts_plan_input_data (self->plan, i, 0), &CLTTS_AT (input->values, first, 0),
          sizeof (gfloat) * (end - first) * input->values->channels);
  }
}

/* For the worker. */
static gboolean
run_range (gpointer data, GError **error)
{
  ClttsTrial *self = data;

  return cltts_plan_run (self->plan, &self->row, 1, error);
}

/* Runs on the worker. The inputs are uploaded first, so that no transfer is timed. */
static gboolean
time_range (gpointer data, GError **error)
{
  ClttsTrial *self = data;
  const ClttsSubmission commands = {
    .plan = self->plan, .rows = &self->row, .n_rows = 1, .end = self->plan->commands->len
  };

  self->result.seconds = INFINITY;
  for (guint i = 0; i < TIMED_RUNS; i++) {
    gint64 start;

    /* The commands may have overwritten their inputs, so the inputs are uploaded again. */
    if (!cltts_plan_submit_borrowing (
            &(ClttsSubmission){
                .plan = self->plan, .rows = &self->row, .n_rows = 1, .writes_inputs = TRUE },
            error))
      return FALSE;
    start = g_get_monotonic_time ();
    if (!cltts_plan_submit_borrowing (&commands, error))
      return FALSE;
    self->result.seconds = MIN (
        self->result.seconds, (gdouble) (g_get_monotonic_time () - start + 1) / G_USEC_PER_SEC);
  }
  return TRUE;
}

static gboolean
call_worker (ClttsTrial *self, ClttsFeedFunc func)
{
  cltts_feed_push (self->weights->feed, func, self, NULL);
  return cltts_feed_drain (self->weights->feed, &self->error);
}

/* Takes the work and the tolerance from the commands of the run that was just made. */
static void
describe_run (ClttsTrial *self)
{
  self->result.flops = 0;
  for (guint i = 0; i < self->plan->commands->len; i++) {
    const ClttsCommand *command = &g_array_index (self->plan->commands, ClttsCommand, i);

    self->result.flops +=
        command->launch.flops * (gdouble) cltts_command_count_positions (command, &self->row, 1);
    if (command->launch.has_integers)
      self->result.tolerance = INTEGER_TOLERANCE;
  }
}

ClttsMatrix *
cltts_trial_run_again (ClttsTrial *self)
{
  const ClttsView *view = cltts_plan_output_view (self->plan, 0);
  ClttsMatrix *y = cltts_trial_keep (
      self, cltts_matrix_new (self->row.length * view->rate + view->fixed, view->channels));

  self->row.end = 0;
  for (guint done = 0; !self->error && done < y->length;) {
    guint count;

    self->row.start = self->row.end;
    self->row.end += (gint) self->plan->params.frames;
    write_inputs (self);
    if (!call_worker (self, run_range))
      break;
    count = cltts_view_count (view, &self->row);
    memcpy (&CLTTS_AT (y, done, 0), cltts_plan_output_data (self->plan, 0, 0),
        sizeof (gfloat) * count * y->channels);
    done += count;
  }
  return y;
}

ClttsMatrix *
cltts_trial_run (ClttsTrial *self, ClttsTensor *y)
{
  ClttsMatrix *values;

  cltts_plan_output (self->plan, y);
  if (cltts_feed_drain (self->weights->feed, &self->error) &&
      cltts_plan_finish (self->plan, &self->error))
    cltts_plan_warm (&self->plan, 1, &self->error);
  values = cltts_trial_run_again (self);
  if (self->error)
    return values;
  describe_run (self);
  if (self->is_large)
    call_worker (self, time_range);
  return values;
}

void
cltts_trial_compare (ClttsTrial *self, const ClttsMatrix *actual, ClttsMatrix *expected)
{
  self->result.error = cltts_matrix_error (actual, cltts_trial_keep (self, expected));
}
