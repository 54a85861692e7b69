#include "src/engine/request.h"

#include "opencl/base/log.h"
#include "src/engine/schedule-private.h"

GMutex cltts_schedule_lock;

ClttsStream *
cltts_stream_new (void)
{
  ClttsStream *self = g_atomic_rc_box_new0 (ClttsStream);

  self->stretch = 1;
  return self;
}

CLTTS_DEFINE_REF_COUNTING (ClttsStream, cltts_stream, NULL)

void
cltts_stream_set_offline (ClttsStream *self)
{
  CLTTS_SCHEDULE_LOCKED;

  self->playback = CLTTS_PLAYBACK_OFFLINE;
}

gint64
cltts_stream_get_busy_since (ClttsStream *self)
{
  CLTTS_SCHEDULE_LOCKED;

  return self->busy_since;
}

ClttsRequest *
cltts_request_new (const ClttsRequestParams *params)
{
  ClttsRequest *self = g_atomic_rc_box_new0 (ClttsRequest);

  self->params = *params;
  self->room = params->max_duration;
  if (params->stream)
    self->params.stream = cltts_stream_ref (params->stream);
  if (params->stretch == 0)
    self->params.stretch = 1;
  g_cond_init (&self->changed);
  return self;
}

void
cltts_request_set_pause (ClttsRequest *self, GTimeSpan pause)
{
  self->pause = pause;
}

static void
request_clear (ClttsRequest *self)
{
  if (self->params.free_payload)
    self->params.free_payload (self->params.payload);
  g_clear_pointer (&self->params.stream, cltts_stream_unref);
  g_clear_error (&self->error);
  g_cond_clear (&self->changed);
}

CLTTS_DEFINE_REF_COUNTING (ClttsRequest, cltts_request, request_clear)

gpointer
cltts_request_get_payload (ClttsRequest *self)
{
  return self->params.payload;
}

GList *
cltts_stream_find_head (const ClttsStream *self)
{
  GList *link = self ? self->requests.head : NULL;

  while (link && ((ClttsRequest *) link->data)->state == CLTTS_REQUEST_DONE)
    link = link->next;
  return link;
}

/* What a stream's requests may do depends on each other, in whatever batch. */
static void
wake_batches (ClttsStream *stream)
{
  for (GList *link = cltts_stream_find_head (stream); link; link = link->next) {
    ClttsRequest *request = link->data;

    if (request->state == CLTTS_REQUEST_QUEUED) {
      request->waker->wake (request->waker->user_data);
      return;
    }
  }
}

/* @duration: of the request's latest audio */
static void
add_playable (const ClttsRequest *self, GTimeSpan duration, gint64 now)
{
  ClttsStream *stream = self->params.stream;
  GTimeSpan pause = stream->heard && duration == self->made ? self->pause : 0;

  if (duration == 0)
    return;
  if (!stream->heard)
    stream->since = now;
  stream->dry_at =
      MAX (stream->dry_at, now) + pause + (GTimeSpan) ((gdouble) duration / self->params.stretch);
  stream->active_at = now;
  stream->heard = TRUE;
}

void
cltts_request_enter (ClttsRequest *self, const ClttsWaker *waker, gint64 now)
{
  ClttsStream *stream = self->params.stream;

  if (stream && !cltts_stream_find_head (stream) && stream->dry_at < now) {
    stream->dry_at = now;
    stream->heard = FALSE;
  }
  if (stream && !cltts_stream_find_head (stream))
    stream->busy_since = now;
  if (stream) {
    stream->priority = self->params.priority;
    stream->stretch = self->params.stretch;
    g_queue_push_tail (&stream->requests, self);
  }
  self->state = CLTTS_REQUEST_QUEUED;
  self->waker = waker;
  cltts_request_ref (self);
}

void
cltts_request_leave (ClttsRequest *self)
{
  self->waker = NULL;
  cltts_request_unref (self);
}

void
cltts_request_end (ClttsRequest *self, const GError *error, gint64 now)
{
  ClttsStream *stream = self->params.stream;
  GList *head = cltts_stream_find_head (stream);

  if (self->state == CLTTS_REQUEST_DONE)
    return;
  self->state = CLTTS_REQUEST_DONE;
  self->room = self->made;
  self->served = error == NULL;
  if (error)
    self->error = g_error_copy (error);
  g_cond_broadcast (&self->changed);

  /* What was made ahead of it can now be played. */
  for (GList *link = head && head->data == self ? head->next : NULL; link; link = link->next) {
    ClttsRequest *later = link->data;

    add_playable (later, later->made, now);
    if (later->state != CLTTS_REQUEST_DONE)
      break;
  }
  wake_batches (stream);
}

void
cltts_request_fulfil (ClttsRequest *self, const GPtrArray *audio)
{
  CLTTS_SCHEDULE_LOCKED;

  for (guint i = 0; i < audio->len; i++)
    g_queue_push_tail (&self->outbox, g_bytes_ref (audio->pdata[i]));
  self->state = CLTTS_REQUEST_DONE;
  self->served = TRUE;
}

static void
cancel (ClttsRequest *self)
{
  g_autoptr (GError) error =
      g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, "The utterance was cancelled.");

  cltts_request_end (self, error, g_get_monotonic_time ());
  g_clear_error (&self->error);
  self->error = g_steal_pointer (&error);
  g_queue_clear_full (&self->outbox, (GDestroyNotify) g_bytes_unref);
  if (self->params.stream) {
    g_queue_remove (&self->params.stream->requests, self);
    wake_batches (self->params.stream);
  }
  if (self->waker)
    self->waker->wake (self->waker->user_data);
}

void
cltts_stream_cancel (ClttsStream *self)
{
  CLTTS_SCHEDULE_LOCKED;

  while (self->requests.length > 0)
    cancel (g_queue_peek_tail (&self->requests));
  self->dry_at = self->active_at = 0;
}

void
cltts_request_free (ClttsRequest *self)
{
  g_mutex_lock (&cltts_schedule_lock);
  cancel (self);
  g_mutex_unlock (&cltts_schedule_lock);
  cltts_request_unref (self);
}

GBytes *
cltts_request_read (ClttsRequest *self, GError **error)
{
  CLTTS_SCHEDULE_LOCKED;

  while (self->outbox.length == 0 && self->state != CLTTS_REQUEST_DONE)
    g_cond_wait (&self->changed, &cltts_schedule_lock);
  if (self->outbox.length == 0 && self->error)
    g_propagate_error (error, g_error_copy (self->error));
  return g_queue_pop_head (&self->outbox);
}

gboolean
cltts_request_has_ended (ClttsRequest *self)
{
  CLTTS_SCHEDULE_LOCKED;

  return self->state == CLTTS_REQUEST_DONE;
}

gboolean
cltts_request_is_ready (ClttsRequest *self, GTimeSpan duration)
{
  CLTTS_SCHEDULE_LOCKED;

  return self->state == CLTTS_REQUEST_DONE || (self->outbox.length > 0 && self->made >= duration);
}

static void
wake_waiters (GCancellable *cancellable, gpointer data)
{
  CLTTS_SCHEDULE_LOCKED;

  g_cond_broadcast (&((ClttsRequest *) data)->changed);
}

gboolean
cltts_request_wait (ClttsRequest *self, GCancellable *cancellable, GError **error)
{
  gulong handler =
      cancellable ? g_cancellable_connect (cancellable, G_CALLBACK (wake_waiters), self, NULL) : 0;
  gboolean served;

  g_mutex_lock (&cltts_schedule_lock);
  while (self->state != CLTTS_REQUEST_DONE && !g_cancellable_is_cancelled (cancellable))
    g_cond_wait (&self->changed, &cltts_schedule_lock);
  served = self->served;
  if (!served && !g_cancellable_set_error_if_cancelled (cancellable, error))
    g_propagate_error (error, g_error_copy (self->error));
  g_mutex_unlock (&cltts_schedule_lock);

  g_cancellable_disconnect (cancellable, handler);
  return served;
}

void
cltts_request_set_duration (ClttsRequest *self, GTimeSpan duration)
{
  CLTTS_SCHEDULE_LOCKED;

  self->room = MIN (self->room, duration);
  wake_batches (self->params.stream);
}

void
cltts_request_deliver (ClttsRequest *self, GBytes *audio, GTimeSpan duration, gint64 now)
{
  CLTTS_SCHEDULE_LOCKED;

  if (self->state == CLTTS_REQUEST_DONE) {
    g_bytes_unref (audio);
    return;
  }
  self->made += duration;
  if (self->params.stream && !cltts_request_is_ahead (self)) {
    add_playable (self, duration, now);
    wake_batches (self->params.stream);
  }
  g_queue_push_tail (&self->outbox, audio);
  g_cond_broadcast (&self->changed);
}

gboolean
cltts_request_is_ahead (const ClttsRequest *self)
{
  return cltts_stream_find_head (self->params.stream)->data != self;
}

gboolean
cltts_request_has_room (const ClttsRequest *self)
{
  GTimeSpan taken = 0;

  for (GList *link = self->params.stream->requests.head; link->data != self; link = link->next) {
    const ClttsRequest *earlier = link->data;

    if (earlier->state == CLTTS_REQUEST_QUEUED)
      return FALSE;
    taken += earlier->room;
  }
  if (taken == 0 || taken + self->room <= CLTTS_STREAM_ROOM)
    return TRUE;
  CLTTS_LOG (ENGINE, "stream %p holds all the audio that it may", (gpointer) self->params.stream);
  return FALSE;
}

gint64
cltts_request_deadline (const ClttsRequest *self, gint64 now)
{
  const ClttsStream *stream = self->params.stream;
  GList *link = cltts_stream_find_head (stream);
  const ClttsRequest *head = link->data;
  gint64 deadline;

  if (head == self)
    return stream->dry_at;
  deadline = MAX (stream->dry_at, now) - head->made + self->made;
  for (; link->data != self; link = link->next)
    deadline += ((ClttsRequest *) link->data)->room;
  return deadline;
}
