#include "src/engine/stepper.h"

#include "opencl/base/counters.h"
#include "opencl/base/log.h"

G_STATIC_ASSERT (CLTTS_BATCH_IDLE == CLTTS_WORKER_IDLE);

/* For each slot, this many rows may wait with their state in host memory. */
#define MAX_PREEMPTED_PER_SLOT 4

typedef struct {
  ClttsSequence sequence;
  ClttsRequest *request; /* a reference */
  guint8 *saved;         /* a host copy of its slot, while it is preempted */
} Row;

/* Only the worker uses these fields. */
struct _ClttsStepper {
  ClttsWorker *worker;
  ClttsWorkerClient client;
  ClttsBatch *batch;
  ClttsModel *model;
  ClttsFailureFunc failed;
  gpointer user_data;

  guint n_slots;
  Row **table;          /* by slot */
  GPtrArray *preempted; /* Row: the preempted rows, which have no slot */
  /* The slot and the sequence of each row in the current step. */
  guint *chosen;
  ClttsSequence **sequences;
};

static GTimeSpan
duration_of (const ClttsStepper *self, guint64 n_samples)
{
  return (GTimeSpan) (n_samples * G_TIME_SPAN_SECOND / self->model->sample_rate);
}

static void
free_row (Row *row)
{
  g_clear_pointer (&row->sequence.audio, g_bytes_unref);
  g_clear_error (&row->sequence.error);
  cltts_request_unref (row->request);
  g_free (row->saved);
  g_free (row);
}

static void
vacate (ClttsStepper *self, guint slot)
{
  Row *row = g_steal_pointer (&self->table[slot]);

  self->model->family->release (self->model, &row->sequence);
  cltts_batch_vacate (self->batch, slot, row->sequence.error, g_get_monotonic_time ());
  CLTTS_DEBUG (ENGINE, "request %p has left slot %u", (gpointer) row->request, slot);
  free_row (row);
}

static gboolean
find_ended_preempted (const ClttsStepper *self, guint *index)
{
  for (*index = 0; *index < self->preempted->len; (*index)++) {
    if (cltts_request_has_ended (((Row *) self->preempted->pdata[*index])->request))
      return TRUE;
  }
  return FALSE;
}

/* Releases the rows that were cancelled or have failed. */
static void
release_ended (ClttsStepper *self)
{
  guint index;

  while (cltts_batch_find_dead (self->batch, &index))
    vacate (self, index);
  while (find_ended_preempted (self, &index)) {
    Row *row = g_ptr_array_steal_index_fast (self->preempted, index);

    self->model->family->release (self->model, &row->sequence);
    free_row (row);
  }
}

static gboolean
run_background_job (ClttsStepper *self, GError **error)
{
  ClttsRequest *request = cltts_batch_peek_background_job (self->batch);
  ClttsBackgroundJob *job = request ? cltts_request_get_payload (request) : NULL;
  gboolean finished = FALSE;

  if (job && !job->advance (job, &finished, error))
    return FALSE;
  if (finished)
    cltts_batch_end_background_job (self->batch);
  return TRUE;
}

/* Returns: (transfer full) (element-type ClttsSlotMemory) */
static GArray *
list_slot_memory (const ClttsStepper *self, const Row *row)
{
  GArray *memory = g_array_new (FALSE, FALSE, sizeof (ClttsSlotMemory));

  if (self->model->family->list_slot_memory)
    self->model->family->list_slot_memory (self->model, &row->sequence, memory);
  return memory;
}

typedef enum { SAVE, RESTORE } Direction;

/* Copies between the row's slot and its saved state. */
static gboolean
copy_slot (const ClttsStepper *self, Row *row, Direction direction, GError **error)
{
  g_autoptr (GArray) memory = list_slot_memory (self, row);
  guint8 *host = row->saved;

  for (guint i = 0; i < memory->len; i++) {
    const ClttsSlotMemory *part = &g_array_index (memory, ClttsSlotMemory, i);
    gsize offset = part->buffer->size / self->n_slots * row->sequence.slot;

    if (part->size == 0)
      continue;
    if (direction == SAVE ? !cltts_buffer_read (part->buffer, offset, host, part->size, error)
                          : !cltts_buffer_write (part->buffer, offset, host, part->size, error))
      return FALSE;
    host += part->size;
  }
  return TRUE;
}

/* Frees one slot for a listener who is waiting, if some row can wait. */
static gboolean
preempt (ClttsStepper *self, GError **error)
{
  g_autoptr (GArray) memory = NULL;
  gsize size = 1;
  guint slot;
  Row *row;

  if (self->preempted->len >= MAX_PREEMPTED_PER_SLOT * self->n_slots ||
      !cltts_batch_find_preemptable (self->batch, g_get_monotonic_time (), &slot))
    return TRUE;
  row = self->table[slot];
  memory = list_slot_memory (self, row);
  for (guint i = 0; i < memory->len; i++)
    size += g_array_index (memory, ClttsSlotMemory, i).size;

  /* Without the memory, the listener just waits for a row to end. */
  row->saved = g_try_malloc (size);
  if (!row->saved)
    return TRUE;
  if (!copy_slot (self, row, SAVE, error))
    return FALSE;
  g_ptr_array_add (self->preempted, g_steal_pointer (&self->table[slot]));
  CLTTS_DEBUG (ENGINE, "request %p can wait, and gives slot %u up", (gpointer) row->request, slot);
  cltts_batch_preempt (self->batch, slot);
  cltts_counter_add (CLTTS_COUNT_PREEMPTIONS, 1);
  return TRUE;
}

static gboolean
has_request (gconstpointer row, gconstpointer request)
{
  return ((const Row *) row)->request == request;
}

/* Starts @request in @slot, or restores it there if it was preempted. */
static gboolean
place_request (ClttsStepper *self, ClttsRequest *request, guint slot, GError **error)
{
  guint index;
  Row *row;

  if (g_ptr_array_find_with_equal_func (self->preempted, request, has_request, &index)) {
    row = self->table[slot] = g_ptr_array_steal_index_fast (self->preempted, index);
    row->sequence.slot = slot;
    if (!copy_slot (self, row, RESTORE, error))
      return FALSE;
    g_clear_pointer (&row->saved, g_free);
    return TRUE;
  }
  row = self->table[slot] = g_new0 (Row, 1);
  row->request = cltts_request_ref (request);
  row->sequence = (ClttsSequence){ .slot = slot, .input = cltts_request_get_payload (request) };
  return self->model->family->admit (self->model, &row->sequence, error);
}

/* Delivers the new audio of the row in @slot, and frees the slot if the row has ended.
 * Returns: the duration of the audio that was computed */
static GTimeSpan
collect (ClttsStepper *self, guint slot, gint64 now)
{
  Row *row = self->table[slot];
  ClttsSequence *sequence = &row->sequence;
  gsize n_samples = sequence->audio ? g_bytes_get_size (sequence->audio) / sizeof (gfloat) : 0;
  GTimeSpan worked =
      duration_of (self, sequence->samples_worked ? sequence->samples_worked : n_samples);

  if (sequence->input->n_samples > 0)
    cltts_request_set_duration (row->request, duration_of (self, sequence->input->n_samples));
  if (n_samples > 0)
    cltts_request_deliver (
        row->request, g_steal_pointer (&sequence->audio), duration_of (self, n_samples), now);
  g_clear_pointer (&sequence->audio, g_bytes_unref);
  sequence->samples_worked = 0;
  sequence->was_skipped = FALSE;
  if (sequence->error || sequence->finished)
    vacate (self, slot);
  return worked;
}

static gboolean
admit (ClttsStepper *self, gint64 start, GError **error)
{
  for (gint64 now = start;; now = g_get_monotonic_time ()) {
    ClttsRequest *request;
    guint slot;

    if (!preempt (self, error))
      return FALSE;
    request = cltts_batch_admit (self->batch, now, now - start, &slot);
    if (!request)
      return TRUE;
    CLTTS_DEBUG (ENGINE, "admitting request %p to slot %u", (gpointer) request, slot);
    if (!place_request (self, request, slot, error))
      return FALSE;
    cltts_batch_charge (self->batch, slot, g_get_monotonic_time () - now, now);
    collect (self, slot, now);
  }
}

static gboolean
run_step (ClttsStepper *self, gint64 admission_start, GError **error)
{
  gint64 start = g_get_monotonic_time ();
  ClttsStepReport report = { .start = start, .admission = start - admission_start };
  guint n_chosen = cltts_batch_choose (self->batch, start, report.admission, self->chosen);

  if (n_chosen == 0)
    return TRUE;
  for (guint i = 0; i < n_chosen; i++)
    self->sequences[i] = &self->table[self->chosen[i]]->sequence;
  if (!self->model->family->step (self->model, self->sequences, n_chosen, error))
    return FALSE;

  for (guint i = 0; i < n_chosen; i++)
    report.n_rows += !self->sequences[i]->was_skipped;
  cltts_counter_add (CLTTS_COUNT_STEPS, 1);
  cltts_counter_add (CLTTS_COUNT_ROWS, report.n_rows);
  cltts_counter_raise (CLTTS_COUNT_MAX_ROWS, report.n_rows);

  report.end = g_get_monotonic_time ();
  for (guint i = 0; i < n_chosen; i++) {
    if (!self->sequences[i]->was_skipped)
      cltts_batch_charge (
          self->batch, self->chosen[i], (report.end - start) / MAX (report.n_rows, 1), report.end);
    report.audio += collect (self, self->chosen[i], report.end);
  }
  CLTTS_LOG (ENGINE, "a step of %u rows made %.0f ms of audio in %.1f ms", report.n_rows,
      (gdouble) report.audio / 1e3, (gdouble) (report.end - report.start) / 1e3);
  cltts_batch_report (self->batch, &report);
  return TRUE;
}

static gboolean
serve (ClttsStepper *self, GError **error)
{
  gint64 admission_start;

  if (!run_background_job (self, error))
    return FALSE;
  admission_start = g_get_monotonic_time ();
  return admit (self, admission_start, error) && run_step (self, admission_start, error);
}

static void
stepper_run (gpointer data)
{
  ClttsStepper *self = data;
  g_autoptr (GError) error = NULL;

  release_ended (self);
  if (serve (self, &error))
    return;
  self->failed (error, self->user_data);
  cltts_batch_fail (self->batch, error);
  release_ended (self);
}

static gint64
stepper_get_due (gpointer data)
{
  ClttsStepper *self = data;
  gint64 due = cltts_batch_due (self->batch, g_get_monotonic_time ());
  guint index;

  return find_ended_preempted (self, &index) ? 0 : due;
}

ClttsStepper *
cltts_stepper_new (ClttsWorker *worker, ClttsBatch *batch, guint slots, ClttsModel *model,
    ClttsFailureFunc failed, gpointer user_data)
{
  ClttsStepper *self = g_new (ClttsStepper, 1);

  *self = (ClttsStepper){
    .worker = worker,
    .client = { .get_due = stepper_get_due, .run = stepper_run, .data = self },
    .batch = batch,
    .model = model,
    .failed = failed,
    .user_data = user_data,
    .n_slots = slots,
    .table = g_new0 (Row *, slots),
    .preempted = g_ptr_array_new (),
    .chosen = g_new0 (guint, slots),
    .sequences = g_new0 (ClttsSequence *, slots),
  };
  cltts_worker_add_client (worker, &self->client);
  return self;
}

void
cltts_stepper_free (ClttsStepper *self)
{
  cltts_worker_remove_client (self->worker, &self->client);
  g_free (self->table);
  g_ptr_array_unref (self->preempted);
  g_free (self->chosen);
  g_free (self->sequences);
  g_free (self);
}
