#include "src/engine/batch.h"

#include <stdlib.h>

#include "src/engine/schedule-private.h"
#include "src/error.h"

/* The time that a step aims for. A step cannot be interrupted, so a new request may wait this
 * long. */
#define STEP_BUDGET (250 * G_TIME_SPAN_MILLISECOND)
/* Admission may take this much of that budget, so that some is left for the rows. */
#define ADMISSION_BUDGET (STEP_BUDGET * 3 / 5)
/* A row is urgent if its listener would run out of audio within this time. */
#define HORIZON (2 * STEP_BUDGET)
/* A row with this much audio in hand can be preempted, and will not need a slot again at once. */
#define FAR_AHEAD (2 * HORIZON)
/* A batch that is slower than real time misses its deadlines anyway, so they count as this much
 * later. It then does not starve the device's other batches. */
#define SLOW_GRACE (2 * G_TIME_SPAN_SECOND)
/* A stream that higher priorities have kept silent for this long is admitted before them. The batch
 * grants that once in this time, so that many such streams cannot crowd out a caller in turn. */
#define MAX_STARVATION (2 * G_TIME_SPAN_SECOND)
/* The factor by which the sums over recent steps decay at each step. */
#define DECAY 0.9

struct _ClttsBatch {
  guint width;
  gboolean has_fixed_cost;
  ClttsWaker waker;

  ClttsRequest **table;
  guint n_admitted;
  GQueue queue;
  GQueue background_jobs;
  GError *refusal; /* set once the batch is closed or has failed */

  gint64 stepped_at;  /* when its last step ended */
  gint64 relieved_at; /* when a starving stream was last admitted */

  /* Decaying sums over recent steps. */
  gdouble rows;
  gdouble elapsed;
  gdouble audio;
};

typedef struct {
  guint slot;
  gint64 deadline;
  gint64 stream_deadline;
} Candidate;

static gboolean
is_done (const ClttsRequest *request)
{
  return request->state == CLTTS_REQUEST_DONE;
}

static void
drop_done (GQueue *queue)
{
  GList *next;

  for (GList *link = queue->head; link; link = next) {
    next = link->next;
    if (is_done (link->data)) {
      cltts_request_leave (link->data);
      g_queue_delete_link (queue, link);
    }
  }
}

ClttsBatch *
cltts_batch_new (guint width, ClttsBatchWakeFunc wake, gpointer user_data)
{
  ClttsBatch *self = g_new0 (ClttsBatch, 1);

  self->width = width;
  self->waker = (ClttsWaker){ .wake = wake, .user_data = user_data };
  self->table = g_new0 (ClttsRequest *, width);
  return self;
}

void
cltts_batch_free (ClttsBatch *self)
{
  guint slot;

  cltts_batch_close (self);
  cltts_batch_fail (self, self->refusal);
  while (cltts_batch_find_dead (self, &slot))
    cltts_batch_vacate (self, slot, NULL, 0);
  g_mutex_lock (&cltts_schedule_lock);
  drop_done (&self->queue);
  drop_done (&self->background_jobs);
  g_mutex_unlock (&cltts_schedule_lock);
  g_error_free (self->refusal);
  g_free (self->table);
  g_free (self);
}

void
cltts_batch_reconfigure (ClttsBatch *self, guint width, gpointer user_data)
{
  CLTTS_SCHEDULE_LOCKED;

  g_return_if_fail (self->n_admitted == 0);

  g_free (self->table);
  self->table = g_new0 (ClttsRequest *, width);
  self->width = width;
  self->waker.user_data = user_data;
}

void
cltts_batch_submit (ClttsBatch *self, ClttsRequest *request, gint64 now)
{
  CLTTS_SCHEDULE_LOCKED;

  if (self->refusal) {
    cltts_request_end (request, self->refusal, now);
    return;
  }
  /* The owner drops cancelled requests between steps, but it runs none while its model loads. */
  drop_done (&self->queue);
  cltts_request_enter (request, &self->waker, now);
  g_queue_push_tail (request->params.stream ? &self->queue : &self->background_jobs, request);
  self->waker.wake (self->waker.user_data);
}

void
cltts_batch_close (ClttsBatch *self)
{
  CLTTS_SCHEDULE_LOCKED;

  cltts_fail (&self->refusal, CLTTS_ERROR_CLOSED, "The engine was shut down.");
}

static void
end_all (GQueue *queue, const GError *error, gint64 now)
{
  for (GList *link = queue->head; link; link = link->next)
    cltts_request_end (link->data, error, now);
}

void
cltts_batch_fail (ClttsBatch *self, const GError *error)
{
  CLTTS_SCHEDULE_LOCKED;
  gint64 now = g_get_monotonic_time ();

  if (!self->refusal)
    self->refusal = g_error_copy (error);
  end_all (&self->queue, error, now);
  end_all (&self->background_jobs, error, now);
  for (guint slot = 0; slot < self->width; slot++) {
    if (self->table[slot])
      cltts_request_end (self->table[slot], error, now);
  }
}

/* Whether the model is slower than real time. Skipping rows then prevents no underrun. */
static gboolean
is_slow (const ClttsBatch *self)
{
  return self->elapsed > self->audio && self->audio > G_TIME_SPAN_SECOND / 4.0;
}

/* @spare: the free slots */
static gboolean
may_start (const ClttsBatch *self, const ClttsRequest *request, guint spare, gint64 now)
{
  const ClttsStream *stream = request->params.stream;

  if (spare == 0 || is_done (request) || !cltts_request_has_room (request))
    return FALSE;
  if (!cltts_request_is_ahead (request))
    return TRUE;
  return stream->heard && 4 * (spare - 1) >= self->width &&
      (is_slow (self) || stream->dry_at > now + HORIZON);
}

static gboolean
is_starving (const ClttsBatch *self, const ClttsRequest *request, gint64 now)
{
  return now >= MAX (cltts_request_deadline (request, now), self->relieved_at) + MAX_STARVATION;
}

static GList *
find_best (const ClttsBatch *self, guint spare, gint64 now)
{
  gint64 best_deadline = 0, best_priority = 0;
  GList *best = NULL;

  for (GList *link = self->queue.head; link; link = link->next) {
    const ClttsRequest *request = link->data;
    gint64 priority, deadline;

    if (!may_start (self, request, spare, now))
      continue;
    priority = is_starving (self, request, now) ? G_MAXINT64 : request->params.priority;
    deadline = cltts_request_deadline (request, now);
    if (!best || priority > best_priority ||
        (priority == best_priority && deadline < best_deadline)) {
      best = link;
      best_priority = priority;
      best_deadline = deadline;
    }
  }
  return best;
}

/* Returns: (nullable): the waiting request that the row in @slot should make room for */
static const ClttsRequest *
find_preemption (const ClttsBatch *self, gint64 now, guint *slot)
{
  GList *best = self->n_admitted == self->width ? find_best (self, 1, now) : NULL;
  const ClttsRequest *waiting = best ? best->data : NULL;
  gint64 latest = now + FAR_AHEAD;

  if (!waiting || cltts_request_deadline (waiting, now) > now + HORIZON)
    return NULL;
  for (guint i = 0; i < self->width; i++) {
    const ClttsRequest *row = self->table[i];

    if (!is_done (row) &&
        (row->params.priority <= waiting->params.priority || is_starving (self, waiting, now)) &&
        cltts_request_deadline (row, now) > latest) {
      latest = cltts_request_deadline (row, now);
      *slot = i;
    }
  }
  return latest > now + FAR_AHEAD ? waiting : NULL;
}

gint64
cltts_batch_due (ClttsBatch *self, gint64 now)
{
  CLTTS_SCHEDULE_LOCKED;
  gint64 due = CLTTS_BATCH_IDLE;
  const ClttsRequest *waiting;
  GList *best;
  guint victim;

  drop_done (&self->queue);
  drop_done (&self->background_jobs);
  best = find_best (self, self->width - self->n_admitted, now);
  waiting = best ? best->data : find_preemption (self, now, &victim);
  if (waiting)
    due = cltts_request_deadline (waiting, now);
  if (self->background_jobs.length > 0)
    due = MIN (due, now + HORIZON);

  for (guint slot = 0; slot < self->width; slot++) {
    if (self->table[slot] && is_done (self->table[slot]))
      return 0;
    if (self->table[slot])
      due = MIN (due, cltts_request_deadline (self->table[slot], now));
  }
  if (due == CLTTS_BATCH_IDLE)
    return due;
  return MAX (due - HORIZON + (is_slow (self) ? SLOW_GRACE : 0), self->stepped_at);
}

ClttsRequest *
cltts_batch_admit (ClttsBatch *self, gint64 now, GTimeSpan spent, guint *slot)
{
  CLTTS_SCHEDULE_LOCKED;
  GList *best =
      spent < ADMISSION_BUDGET ? find_best (self, self->width - self->n_admitted, now) : NULL;
  ClttsRequest *request;

  if (!best)
    return NULL;
  request = best->data;
  g_queue_delete_link (&self->queue, best);
  if (is_starving (self, request, now))
    self->relieved_at = now;

  for (*slot = 0; self->table[*slot]; (*slot)++)
    continue;
  self->table[*slot] = request;
  self->n_admitted++;
  request->state = CLTTS_REQUEST_ADMITTED;
  return request;
}

static gint
earlier_first (gconstpointer one, gconstpointer other)
{
  const Candidate *a = one, *b = other;

  return (a->deadline > b->deadline) - (a->deadline < b->deadline);
}

/* Whether a step of @n_rows should end within @budget, going by the last steps. */
static gboolean
fits_budget (const ClttsBatch *self, guint n_rows, GTimeSpan budget)
{
  return n_rows == 1 || n_rows * self->elapsed <= (gdouble) budget * self->rows;
}

/* Whether a step within the budget would only make the @n_rows rows fall further behind. That is so
 * if the model is slower than real time. If a short step costs nearly as much as a full one, it is
 * so as soon as the model cannot keep up with all of the rows. */
static gboolean
needs_full_steps (const ClttsBatch *self, guint n_rows)
{
  return self->elapsed * (self->has_fixed_cost ? n_rows : 1) > self->audio;
}

guint
cltts_batch_choose (ClttsBatch *self, gint64 now, GTimeSpan spent, guint *slots)
{
  CLTTS_SCHEDULE_LOCKED;
  Candidate *rows = g_newa (Candidate, self->width);
  GTimeSpan budget = STEP_BUDGET - MIN (spent, ADMISSION_BUDGET);
  guint n_rows = 0, n_chosen = 0;
  gboolean has_urgent;

  for (guint slot = 0; slot < self->width; slot++) {
    const ClttsRequest *request = self->table[slot];

    if (request && !is_done (request))
      rows[n_rows++] = (Candidate){
        .slot = slot,
        .deadline = cltts_request_deadline (request, now),
        .stream_deadline = request->params.stream->dry_at,
      };
  }
  qsort (rows, n_rows, sizeof (Candidate), earlier_first);
  has_urgent = n_rows > 0 && rows[0].deadline <= now + HORIZON;

  for (guint i = 0; i < n_rows; i++) {
    gint64 deadline = is_slow (self) ? rows[i].stream_deadline : rows[i].deadline;

    if (has_urgent && deadline > now + HORIZON)
      continue;
    if (!(has_urgent && needs_full_steps (self, n_rows)) &&
        !fits_budget (self, n_chosen + 1, budget))
      break;
    slots[n_chosen++] = rows[i].slot;
  }
  return n_chosen;
}

void
cltts_batch_set_fixed_cost (ClttsBatch *self)
{
  CLTTS_SCHEDULE_LOCKED;

  self->has_fixed_cost = TRUE;
}

void
cltts_batch_report (ClttsBatch *self, const ClttsStepReport *step)
{
  CLTTS_SCHEDULE_LOCKED;

  self->stepped_at = step->end;
  self->rows = DECAY * self->rows + step->n_rows;
  self->elapsed = DECAY * self->elapsed + (gdouble) (step->end - step->start);
  self->audio = DECAY * self->audio + (gdouble) step->audio;
}

gboolean
cltts_batch_find_preemptable (ClttsBatch *self, gint64 now, guint *slot)
{
  CLTTS_SCHEDULE_LOCKED;

  return find_preemption (self, now, slot) != NULL;
}

void
cltts_batch_preempt (ClttsBatch *self, guint slot)
{
  CLTTS_SCHEDULE_LOCKED;
  ClttsRequest *request = g_steal_pointer (&self->table[slot]);

  if (!is_done (request))
    request->state = CLTTS_REQUEST_QUEUED;
  g_queue_push_tail (&self->queue, request);
  self->n_admitted--;
}

gboolean
cltts_batch_find_dead (ClttsBatch *self, guint *slot)
{
  CLTTS_SCHEDULE_LOCKED;

  for (*slot = 0; *slot < self->width; (*slot)++) {
    if (self->table[*slot] && is_done (self->table[*slot]))
      return TRUE;
  }
  return FALSE;
}

void
cltts_batch_vacate (ClttsBatch *self, guint slot, const GError *error, gint64 now)
{
  CLTTS_SCHEDULE_LOCKED;

  cltts_request_end (self->table[slot], error, now);
  g_clear_pointer (&self->table[slot], cltts_request_leave);
  self->n_admitted--;
}

ClttsRequest *
cltts_batch_peek_background_job (ClttsBatch *self)
{
  CLTTS_SCHEDULE_LOCKED;

  drop_done (&self->background_jobs);
  return g_queue_peek_head (&self->background_jobs);
}

void
cltts_batch_end_background_job (ClttsBatch *self, const GError *error)
{
  CLTTS_SCHEDULE_LOCKED;

  cltts_request_end (g_queue_peek_head (&self->background_jobs), error, 0);
  drop_done (&self->background_jobs);
}
