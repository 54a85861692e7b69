#include "src/engine/batch.h"

#include <stdlib.h>

#include "src/engine/listeners.h"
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
/* Unless a listener would run dry, offline streams get at least one part in this many of the
 * device's time. */
#define OFFLINE_PARTS 10
/* Deferred work counts as due this much later, which is after all other work. */
#define DEFERRAL G_TIME_SPAN_DAY
/* The factor by which the sums over recent steps decay at each step. */
#define DECAY 0.9

struct _ClttsBatch {
  guint width;
  ClttsWaker waker;
  ClttsSpeed speed;

  ClttsRequest **table;
  guint n_admitted;
  GQueue queue;
  GQueue background_jobs;
  GError *refusal; /* set once the batch is closed or has failed */

  gint64 stepped_at;       /* when its last step ended */
  gint64 relieved_at;      /* when a starving stream was last admitted */
  gint64 offline_owed_at;  /* when the offline streams will have had less than their least share */
  gboolean defers_offline; /* as of the last update_deferrals() */

  /* Decaying sums over recent steps. */
  gdouble rows;
  gdouble elapsed;
  gdouble audio;
};

typedef struct {
  gint64 deadline; /* the key to sort by */
  gint64 stream_deadline;
  guint slot;
  gboolean rides_along; /* it is what a listener hears next, and adds little to a step's cost */
} Candidate;

static gboolean
is_done (const ClttsRequest *request)
{
  return request->state == CLTTS_REQUEST_DONE;
}

static void
update_deferrals (ClttsBatch *self, gint64 now)
{
  self->defers_offline = cltts_listeners_defer (&self->speed, now >= self->offline_owed_at, now);
}

static gboolean
has_listener (const ClttsRequest *request)
{
  return request->params.stream->speed != NULL;
}

static gboolean
is_deferred (const ClttsBatch *self, const ClttsRequest *request)
{
  return has_listener (request) ? request->params.stream->is_deferred : self->defers_offline;
}

/* Whether any row in the table is not deferred. */
static gboolean
has_pressing_row (const ClttsBatch *self)
{
  for (guint slot = 0; slot < self->width; slot++) {
    if (self->table[slot] && !is_done (self->table[slot]) && !is_deferred (self, self->table[slot]))
      return TRUE;
  }
  return FALSE;
}

/* Returns: how long the rows' sounding listeners can go without audio, or G_MAXINT64. Those who are
 * deferred or would run dry in any case do not count. */
static GTimeSpan
find_time_in_hand (const ClttsBatch *self, gint64 now)
{
  GTimeSpan least = G_MAXINT64;

  for (guint slot = 0; slot < self->width && !cltts_speed_is_too_slow (&self->speed); slot++) {
    const ClttsRequest *row = self->table[slot];

    if (row && !is_done (row) && has_listener (row) && row->params.stream->heard &&
        !is_deferred (self, row))
      least = MIN (least, row->params.stream->dry_at - now);
  }
  return least;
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
  cltts_speed_init (&self->speed, user_data);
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
  cltts_listeners_forget (&self->speed);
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
  self->speed.device = self->waker.user_data = user_data;
}

gboolean
cltts_batch_has_room (ClttsBatch *self, ClttsRoom room, gint64 now)
{
  CLTTS_SCHEDULE_LOCKED;

  return cltts_listeners_have_room (&self->speed, room == CLTTS_ROOM_FALLBACK ? 1 : CLTTS_FULL_LOAD,
      room != CLTTS_ROOM_BY_LOAD, now);
}

void
cltts_batch_add_listener (ClttsBatch *self, ClttsStream *stream, gint64 now)
{
  CLTTS_SCHEDULE_LOCKED;

  stream->playback = CLTTS_PLAYBACK_LIVE;
  cltts_listeners_add (stream, &self->speed, now);
}

gdouble
cltts_batch_get_load (ClttsBatch *self, gint64 now)
{
  CLTTS_SCHEDULE_LOCKED;

  return cltts_listeners_get_load (&self->speed, now);
}

static gboolean
is_played_live (const ClttsRequest *request)
{
  const ClttsStream *stream = request->params.stream;

  if (stream && stream->playback != CLTTS_PLAYBACK_AS_REQUESTED)
    return stream->playback == CLTTS_PLAYBACK_LIVE;
  return stream && request->params.is_live;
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
  /* A turn that is over has to end here, so that the stream's next turn is a newcomer. */
  update_deferrals (self, now);
  cltts_request_enter (request, &self->waker, now);
  request->speed = &self->speed;
  if (is_played_live (request))
    cltts_listeners_add (request->params.stream, &self->speed, now);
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

/* Returns: when the work on @request has to go on, for its next audio to be in time */
static gint64
find_latest_start (const ClttsBatch *self, const ClttsRequest *request, gint64 now)
{
  return cltts_request_deadline (request, now) -
      (has_listener (request) && request->made == 0
              ? cltts_speed_predict_lead_in (&self->speed, request->params.max_duration)
              : 0);
}

/* Returns: a number that is higher for the request that should get a slot sooner */
static gint64
rank (const ClttsBatch *self, const ClttsRequest *request, gint64 now)
{
  const gint64 tier = G_MAXUINT32 + G_GINT64_CONSTANT (1);

  if (is_deferred (self, request))
    return request->params.priority - tier;
  if (has_listener (request) && request->params.stream->heard &&
      find_latest_start (self, request, now) <= now + HORIZON)
    return request->params.priority + 2 * tier;
  return is_starving (self, request, now) ? tier : request->params.priority;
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
    priority = rank (self, request, now);
    deadline = find_latest_start (self, request, now);
    if (!best || priority > best_priority ||
        (priority == best_priority && deadline < best_deadline)) {
      best = link;
      best_priority = priority;
      best_deadline = deadline;
    }
  }
  return best;
}

/* Finds the deferred row whose deadline is the latest. */
static gboolean
find_deferred_row (const ClttsBatch *self, gint64 now, guint *slot)
{
  gint64 latest = G_MININT64;

  for (guint i = 0; i < self->width; i++) {
    const ClttsRequest *row = self->table[i];

    if (!is_done (row) && is_deferred (self, row) && cltts_request_deadline (row, now) > latest) {
      latest = cltts_request_deadline (row, now);
      *slot = i;
    }
  }
  return latest > G_MININT64;
}

/* Returns: (nullable): the waiting request that the row in @slot should make room for */
static const ClttsRequest *
find_preemption (const ClttsBatch *self, gint64 now, guint *slot)
{
  GList *best = self->n_admitted == self->width ? find_best (self, 1, now) : NULL;
  const ClttsRequest *waiting = best ? best->data : NULL;
  gint64 latest = now + FAR_AHEAD;

  if (!waiting || is_deferred (self, waiting))
    return NULL;
  if (has_listener (waiting) && find_deferred_row (self, now, slot))
    return waiting;
  if (find_latest_start (self, waiting, now) > now + HORIZON)
    return NULL;
  for (guint i = 0; i < self->width; i++) {
    const ClttsRequest *row = self->table[i];

    if (!is_done (row) && rank (self, row, now) <= rank (self, waiting, now) &&
        find_latest_start (self, row, now) > latest) {
      latest = find_latest_start (self, row, now);
      *slot = i;
    }
  }
  return latest > now + FAR_AHEAD ? waiting : NULL;
}

/* @deadline: of some work of the batch. Returns: when that work needs the device */
static gint64
find_due (const ClttsBatch *self, gint64 deadline, gboolean deferred)
{
  return MAX (deadline - HORIZON + (is_slow (self) ? SLOW_GRACE : 0), self->stepped_at) +
      (deferred ? DEFERRAL : 0);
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
  update_deferrals (self, now);
  best = find_best (self, self->width - self->n_admitted, now);
  waiting = best ? best->data : find_preemption (self, now, &victim);
  if (waiting)
    due = find_due (self, cltts_request_deadline (waiting, now), is_deferred (self, waiting));
  if (self->background_jobs.length > 0)
    due = MIN (due, find_due (self, now + HORIZON, self->defers_offline));

  for (guint slot = 0; slot < self->width; slot++) {
    const ClttsRequest *row = self->table[slot];

    if (row && is_done (row))
      return 0;
    if (row)
      due = MIN (due, find_due (self, cltts_request_deadline (row, now), is_deferred (self, row)));
  }
  return due;
}

ClttsRequest *
cltts_batch_admit (ClttsBatch *self, gint64 now, GTimeSpan spent, guint *slot)
{
  CLTTS_SCHEDULE_LOCKED;
  ClttsRequest *request;
  GList *best;

  update_deferrals (self, now);
  best = spent < ADMISSION_BUDGET ? find_best (self, self->width - self->n_admitted, now) : NULL;
  if (!best || (is_deferred (self, best->data) && has_pressing_row (self)))
    return NULL;
  request = best->data;
  /* An admission may be device work too, and comes before the step that a listener is waiting for.
   */
  if (find_time_in_hand (self, now) <= HORIZON &&
      find_latest_start (self, request, now) > now + HORIZON)
    return NULL;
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
  return self->elapsed * (self->speed.has_fixed_cost ? n_rows : 1) > self->audio;
}

guint
cltts_batch_choose (ClttsBatch *self, gint64 now, GTimeSpan spent, guint *slots)
{
  CLTTS_SCHEDULE_LOCKED;
  Candidate *rows = g_newa (Candidate, self->width);
  GTimeSpan budget = STEP_BUDGET - MIN (spent, ADMISSION_BUDGET);
  guint n_rows = 0, n_chosen = 0;
  gboolean has_urgent, skips_deferred;

  update_deferrals (self, now);
  skips_deferred = has_pressing_row (self);
  /* All rows get their audio at the step's end, and one who has just begun has little in hand. */
  if (!self->speed.has_fixed_cost)
    budget = CLAMP (find_time_in_hand (self, now) / 2, 0, budget);
  for (guint slot = 0; slot < self->width; slot++) {
    const ClttsRequest *request = self->table[slot];

    if (request && !is_done (request) && !(skips_deferred && is_deferred (self, request)))
      rows[n_rows++] = (Candidate){
        .slot = slot,
        .deadline = cltts_request_deadline (request, now),
        .stream_deadline = request->params.stream->dry_at,
        .rides_along = self->speed.has_fixed_cost && has_listener (request) &&
            !cltts_request_is_ahead (request),
      };
  }
  qsort (rows, n_rows, sizeof (Candidate), cltts_compare_times);
  has_urgent = n_rows > 0 && rows[0].deadline <= now + HORIZON;

  for (guint i = 0; i < n_rows; i++) {
    gint64 deadline = is_slow (self) ? rows[i].stream_deadline : rows[i].deadline;

    if (has_urgent && deadline > now + HORIZON && !rows[i].rides_along)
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

  self->speed.has_fixed_cost = TRUE;
}

void
cltts_batch_charge (ClttsBatch *self, guint slot, GTimeSpan time, gint64 now)
{
  CLTTS_SCHEDULE_LOCKED;
  ClttsRequest *request = self->table[slot];

  if (!has_listener (request)) {
    self->offline_owed_at = MIN (MAX (self->offline_owed_at, now) + (OFFLINE_PARTS - 1) * time,
        now + OFFLINE_PARTS * STEP_BUDGET);
  } else if (request->made == 0) {
    if (request->lead_in == 0)
      cltts_speed_add_request (&self->speed, request->params.max_duration, request->pause);
    cltts_speed_add_lead_in (&self->speed, time);
    request->lead_in += MAX (time, 1);
  }
}

void
cltts_batch_report (ClttsBatch *self, const ClttsStepReport *step)
{
  CLTTS_SCHEDULE_LOCKED;

  cltts_speed_add_step (
      &self->speed, step->admission + step->end - step->start, step->audio, step->n_rows);
  self->stepped_at = step->end;
  self->rows = DECAY * self->rows + step->n_rows;
  self->elapsed = DECAY * self->elapsed + (gdouble) (step->end - step->start);
  self->audio = DECAY * self->audio + (gdouble) step->audio;
}

gboolean
cltts_batch_find_preemptable (ClttsBatch *self, gint64 now, guint *slot)
{
  CLTTS_SCHEDULE_LOCKED;

  update_deferrals (self, now);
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
cltts_batch_end_background_job (ClttsBatch *self)
{
  CLTTS_SCHEDULE_LOCKED;

  cltts_request_end (g_queue_peek_head (&self->background_jobs), NULL, 0);
  drop_done (&self->background_jobs);
}
