#include "tests/kernels/rig.h"

#include "opencl/plan/plan-private.h"

#include <math.h>

#include "opencl/device/scratch.h"

#define SLOTS 3
#define TIMED_RUNS 9

typedef struct {
  const ClttsMatrix *values;
  gboolean fixed;
} Input;

ClttsMatrix *
matrix_random (guint length, guint channels, gdouble scale)
{
  ClttsMatrix *m = cltts_matrix_new (length, channels);

  for (gsize i = 0; i < (gsize) length * channels; i++)
    m->values[i] = (gfloat) g_test_rand_double_range (-scale, scale);
  return m;
}

Rig *
rig_new (ClttsDevice *device, guint length, guint chunk)
{
  Rig *self = g_new0 (Rig, 1);

  self->frames = chunk ? chunk : length;
  self->weights = cltts_weights_new (device, NULL);
  self->plan =
      cltts_plan_new (self->weights, &(ClttsPlanParams){ 2, self->frames, chunk ? SLOTS : 0 });
  self->row = (ClttsRow){ .slot = SLOTS - 1, .length = (gint) length };
  self->inputs = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
rig_free (Rig *self)
{
  cltts_plan_free (self->plan);
  cltts_weights_free (self->weights);
  g_ptr_array_unref (self->inputs);
  g_free (self);
}

ClttsTensor *
rig_input (Rig *self, const ClttsMatrix *values, gboolean fixed)
{
  if (!values)
    return NULL;
  g_ptr_array_add (self->inputs, g_memdup2 (&(Input){ values, fixed }, sizeof (Input)));
  return cltts_plan_input (self->plan, values->channels, fixed ? values->length : 0);
}

static void
soil_scratch (gpointer data, gpointer unused)
{
  Rig *self = data;
  ClttsScratch *scratch = self->weights->device->scratch;
  ClttsBuffer *arena = cltts_scratch_borrow (scratch, self->plan->arena_size, NULL);

  /* A simulator finds such reads by itself, in a buffer that was never written. */
  if (is_simulated (self->weights->device)) {
    cltts_scratch_drop (arena);
    return;
  }
  g_assert_true (cltts_buffer_fill (arena, NAN, NULL));
  cltts_scratch_give_back (scratch, arena);
}

static void
run_in_slices (Rig *self, const ClttsRow *rows, GError **error)
{
  g_autoptr (ClttsSlicedRun) run = cltts_sliced_run_new (self->plan, rows, 2, error);
  guint slices = 0;

  while (run && cltts_sliced_run_get_progress (run) < 1 && cltts_sliced_run_advance (run, 1, error))
    slices++;
  g_assert_cmpuint (slices, >, 1);
}

static void
run_rows (gpointer data, gpointer rows)
{
  Rig *self = data;
  gint64 before = g_get_monotonic_time ();
  g_autoptr (GError) error = NULL;

  if (self->is_sliced)
    run_in_slices (self, rows, &error);
  else
    cltts_plan_run (self->plan, rows, 2, &error);
  self->seconds = (gdouble) (g_get_monotonic_time () - before) / G_USEC_PER_SEC;
  g_assert_no_error (error);
}

static void
run_range (Rig *self, gint start, gint end, gboolean alone)
{
  ClttsRow rows[2] = { { 0, start, alone ? start : end, self->row.length / 2 }, self->row };

  rows[1].start = start;
  rows[1].end = end;
  for (guint i = 0; i < self->inputs->len; i++) {
    const Input *input = self->inputs->pdata[i];
    gint first = input->fixed ? 0 : start,
         last = input->fixed ? (gint) input->values->length : MIN (end, self->row.length);

    if (last > first)
      memcpy (cltts_plan_input_data (self->plan, i, 1), &CLTTS_AT (input->values, first, 0),
          sizeof (gfloat) * (last - first) * input->values->channels);
  }

  cltts_worker_call (self->weights->device->worker, run_rows, self, rows);
  self->row = rows[1];
}

static void
print_time (Rig *self, const gchar *label, gdouble flops)
{
  gdouble best = INFINITY;

  for (guint i = 0; i < TIMED_RUNS; i++) {
    run_range (self, 0, (gint) self->frames, TRUE);
    best = MIN (best, self->seconds);
  }
  g_test_message ("%-44s %9.1f us %7.1f GFLOP/s", label, best * 1e6,
      flops * MIN (1.0 * self->frames / self->row.length, 1) / best / 1e9);
}

ClttsMatrix *
rig_run (Rig *self, ClttsTensor *result, const gchar *label, gdouble flops)
{
  const ClttsView *view = &result->view;
  ClttsMatrix *y = cltts_matrix_new (self->row.length * view->rate + view->fixed, view->channels);
  gboolean streams = cltts_plan_params (self->plan)->slots > 0;
  g_autoptr (GError) error = NULL;
  guint done = 0;

  cltts_plan_output (self->plan, result);
  if (cltts_plan_finish (self->plan, &error))
    cltts_plan_warm (&self->plan, 1, &error);
  g_assert_no_error (error);

  for (gint start = 0; done < y->length; start = self->row.end) {
    guint count;

    cltts_worker_call (self->weights->device->worker, soil_scratch, self, NULL);
    run_range (self, start,
        start +
            (streams && !self->is_regular && g_test_rand_bit ()
                    ? g_test_rand_int_range (1, (gint) self->frames + 1)
                    : (gint) self->frames),
        FALSE);
    count = cltts_view_count (view, &self->row);
    g_assert_cmpuint (done + count, <=, y->length);
    memcpy (&CLTTS_AT (y, done, 0), cltts_plan_output_data (self->plan, 0, 1),
        sizeof (gfloat) * count * y->channels);
    done += count;
  }
  if (g_test_perf ())
    print_time (self, label, flops);
  return y;
}
