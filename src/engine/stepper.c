#include "src/engine/stepper.h"

#include "opencl/counters.h"

G_STATIC_ASSERT (CLTTS_BATCH_IDLE == CLTTS_WORKER_IDLE);

/* All of it belongs to the worker. */
struct _ClttsStepper {
  ClttsWorker *worker;
  ClttsWorkerClient client;
  ClttsBatch *batch;
  ClttsModel *model;
  ClttsFailureFunc failed;
  gpointer user_data;

  ClttsSeat *seats; /* these two by slot */
  ClttsRequest **requests;
  guint *chosen; /* these two by row of a step */
  ClttsSeat **rows;
};

static GTimeSpan
duration_of (const ClttsStepper *self, guint64 n_samples)
{
  return (GTimeSpan) (n_samples * G_TIME_SPAN_SECOND / self->model->sample_rate);
}

static void
vacate (ClttsStepper *self, ClttsSeat *seat)
{
  self->model->family->release (self->model, seat);
  cltts_batch_vacate (self->batch, seat->slot, seat->error, g_get_monotonic_time ());
  g_clear_pointer (&seat->audio, g_bytes_unref);
  g_clear_error (&seat->error);
}

static void
vacate_dead (ClttsStepper *self)
{
  guint slot;

  while (cltts_batch_find_dead (self->batch, &slot))
    vacate (self, &self->seats[slot]);
}

static gboolean
run_errand (ClttsStepper *self, GError **error)
{
  ClttsRequest *request = cltts_batch_peek_errand (self->batch);
  ClttsErrand *errand = request ? cltts_request_get_payload (request) : NULL;
  gboolean finished = FALSE;

  if (errand && !errand->advance (errand, &finished, error))
    return FALSE;
  if (finished)
    cltts_batch_end_errand (self->batch, NULL);
  return TRUE;
}

static gboolean
admit (ClttsStepper *self, GError **error)
{
  ClttsRequest *request;
  guint slot;

  while ((request = cltts_batch_admit (self->batch, g_get_monotonic_time (), &slot))) {
    ClttsSeat *seat = &self->seats[slot];

    *seat = (ClttsSeat){ .slot = slot, .script = cltts_request_get_payload (request) };
    self->requests[slot] = request;
    if (!self->model->family->admit (self->model, seat, error))
      return FALSE;
    if (seat->error || seat->finished)
      vacate (self, seat);
    else if (seat->script->n_samples > 0)
      cltts_request_set_duration (request, duration_of (self, seat->script->n_samples));
  }
  return TRUE;
}

/* Returns: the duration that was delivered */
static GTimeSpan
deliver (ClttsStepper *self, ClttsSeat *seat, gint64 now)
{
  gsize size = seat->audio ? g_bytes_get_size (seat->audio) : 0;
  GTimeSpan duration = duration_of (self, size / sizeof (gfloat));

  if (size > 0)
    cltts_request_deliver (
        self->requests[seat->slot], g_steal_pointer (&seat->audio), duration, now);
  g_clear_pointer (&seat->audio, g_bytes_unref);
  return duration;
}

static gboolean
step (ClttsStepper *self, GError **error)
{
  gint64 start = g_get_monotonic_time (), now;
  guint n_rows = cltts_batch_choose (self->batch, start, self->chosen);
  GTimeSpan audio = 0;

  if (n_rows == 0)
    return TRUE;
  for (guint i = 0; i < n_rows; i++)
    self->rows[i] = &self->seats[self->chosen[i]];
  if (!self->model->family->step (self->model, self->rows, n_rows, error))
    return FALSE;

  cltts_counter_add (CLTTS_COUNT_STEPS, 1);
  cltts_counter_add (CLTTS_COUNT_ROWS, n_rows);
  cltts_counter_raise (CLTTS_COUNT_MAX_ROWS, n_rows);

  now = g_get_monotonic_time ();
  for (guint i = 0; i < n_rows; i++) {
    audio += deliver (self, self->rows[i], now);
    if (self->rows[i]->error || self->rows[i]->finished)
      vacate (self, self->rows[i]);
  }
  cltts_batch_report (self->batch, n_rows, now - start, audio);
  return TRUE;
}

static void
turn (gpointer data)
{
  ClttsStepper *self = data;
  g_autoptr (GError) error = NULL;

  vacate_dead (self);
  if (run_errand (self, &error) && admit (self, &error) && step (self, &error))
    return;
  self->failed (error, self->user_data);
  cltts_batch_fail (self->batch, error);
  vacate_dead (self);
}

static gint64
due (gpointer data)
{
  return cltts_batch_due (((ClttsStepper *) data)->batch, g_get_monotonic_time ());
}

ClttsStepper *
cltts_stepper_new (ClttsWorker *worker, ClttsBatch *batch, guint slots, ClttsModel *model,
    ClttsFailureFunc failed, gpointer user_data)
{
  ClttsStepper *self = g_new (ClttsStepper, 1);

  *self = (ClttsStepper){
    .worker = worker,
    .client = { due, turn, self },
    .batch = batch,
    .model = model,
    .failed = failed,
    .user_data = user_data,
    .seats = g_new0 (ClttsSeat, slots),
    .requests = g_new0 (ClttsRequest *, slots),
    .chosen = g_new0 (guint, slots),
    .rows = g_new0 (ClttsSeat *, slots),
  };
  cltts_worker_add_client (worker, &self->client);
  return self;
}

void
cltts_stepper_free (ClttsStepper *self)
{
  cltts_worker_remove_client (self->worker, &self->client);
  g_free (self->seats);
  g_free (self->requests);
  g_free (self->chosen);
  g_free (self->rows);
  g_free (self);
}
