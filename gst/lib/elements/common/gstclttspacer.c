#include "gst/lib/elements/common/gstclttspacer.h"

#include "opencl/base/macros.h"

/* How early audio goes out, and so how much is still heard after an interruption. */
#define LEAD (40 * GST_MSECOND)
/* A buffer needs some time to get from us to whoever is waiting for it. */
#define TRANSIT (5 * GST_MSECOND)
/* An element that first plays later than this was added to a running pipeline. */
#define LATE_START GST_SECOND

struct _GstClttsPacer {
  GstElement *element;
  GMutex lock; /* guards all below */
  GCond changed;
  gboolean live;
  gboolean playing;
  gboolean flushing;
  gboolean clockless; /* then there is no pace to keep */
  GstClockTime latency;
  GstClockTime sink_latency;
  GstClockID waiting;
  gboolean has_played;
  GstClockTime joined_at; /* see gst_cltts_pacer_get_start() */

  gboolean deadline_is_heeded;
  GstClockTime pushed_at;  /* when the last push returned */
  GstClockTime own_delay;  /* how much of our lateness arose outside of pushes */
  gboolean was_in_time;    /* for the sinks, at the last push */
  GstClockTime hold_until; /* see gst_cltts_pacer_begin_push() */
};

GstClttsPacer *
gst_cltts_pacer_new (GstElement *element)
{
  GstClttsPacer *self = g_new0 (GstClttsPacer, 1);

  self->element = element;
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

void
gst_cltts_pacer_free (GstClttsPacer *self)
{
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}

void
gst_cltts_pacer_reset (GstClttsPacer *self)
{
  CLTTS_LOCKED (&self->lock);

  self->deadline_is_heeded = self->has_played = FALSE;
  self->sink_latency = 0;
}

static gboolean
can_seek (GstPad *sinkpad)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean is_seekable = FALSE;

  if (gst_pad_peer_query (sinkpad, query))
    gst_query_parse_seeking (query, NULL, &is_seekable, NULL, NULL);
  return is_seekable;
}

GstClockTime
gst_cltts_pacer_update (GstClttsPacer *self, GstPad *sinkpad, GstClockTime own)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime latency = 0;
  gboolean live = FALSE;

  if (gst_pad_peer_query (sinkpad, query))
    gst_query_parse_latency (query, &live, &latency, NULL);
  /* playbin's selector of subtitles calls every stream live, even that of a file. */
  if (live && latency == 0 && can_seek (sinkpad))
    live = FALSE;
  latency = live ? latency + own : 0;

  g_mutex_lock (&self->lock);
  self->live = live;
  self->latency = latency;
  g_mutex_unlock (&self->lock);
  return latency;
}

void
gst_cltts_pacer_heed_deadline (GstClttsPacer *self)
{
  CLTTS_LOCKED (&self->lock);

  self->deadline_is_heeded = TRUE;
}

void
gst_cltts_pacer_set_sink_latency (GstClttsPacer *self, GstClockTime latency)
{
  CLTTS_LOCKED (&self->lock);

  self->sink_latency = GST_CLOCK_TIME_IS_VALID (latency) ? latency : 0;
}

/* Needs the lock. */
static void
wake (GstClttsPacer *self)
{
  if (self->waiting)
    gst_clock_id_unschedule (self->waiting);
  g_cond_broadcast (&self->changed);
}

void
gst_cltts_pacer_set_playing (GstClttsPacer *self, gboolean playing)
{
  g_autoptr (GstClock) clock = gst_element_get_clock (self->element);
  GstClockTime now = gst_element_get_current_running_time (self->element);
  CLTTS_LOCKED (&self->lock);

  if (playing && !self->has_played && GST_CLOCK_TIME_IS_VALID (now) && now > LATE_START)
    self->joined_at = now;
  self->has_played |= playing;
  self->playing = playing;
  self->clockless = playing && !clock;
  wake (self);
}

void
gst_cltts_pacer_set_flushing (GstClttsPacer *self, gboolean flushing)
{
  CLTTS_LOCKED (&self->lock);

  self->flushing = flushing;
  self->pushed_at = self->own_delay = self->hold_until = self->joined_at = 0;
  wake (self);
}

gboolean
gst_cltts_pacer_is_live (GstClttsPacer *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->live && !self->clockless;
}

gboolean
gst_cltts_pacer_wait_for_playing (GstClttsPacer *self)
{
  CLTTS_LOCKED (&self->lock);

  while (!self->playing && !self->flushing)
    g_cond_wait (&self->changed, &self->lock);
  return !self->flushing;
}

static GstClockTime
subtract (GstClockTime time, GstClockTime amount)
{
  return time - MIN (time, amount);
}

/* When the buffer that starts at @time is to be pushed. Needs the lock. */
static GstClockTime
get_due_time (const GstClttsPacer *self, GstClockTime time)
{
  return subtract (time + GST_CLTTS_LIVE_BLOCK + self->latency, LEAD);
}

/* Returns: GST_CLOCK_UNSCHEDULED if the state changed before @time was due */
static GstClockReturn
wait_once (GstClttsPacer *self, GstClockTime time)
{
  g_autoptr (GstClock) clock = gst_element_get_clock (self->element);
  GstClockTime base = gst_element_get_base_time (self->element);
  GstClockReturn result;
  GstClockID id;

  if (!clock)
    return GST_CLOCK_OK;

  g_mutex_lock (&self->lock);
  if (!self->playing || self->flushing) {
    g_mutex_unlock (&self->lock);
    return GST_CLOCK_UNSCHEDULED;
  }
  id = self->waiting = gst_clock_new_single_shot_id (clock, base + get_due_time (self, time));
  g_mutex_unlock (&self->lock);

  result = gst_clock_id_wait (id, NULL);

  g_mutex_lock (&self->lock);
  self->waiting = NULL;
  g_mutex_unlock (&self->lock);
  gst_clock_id_unref (id);
  return result;
}

gboolean
gst_cltts_pacer_wait (GstClttsPacer *self, GstClockTime time)
{
  while (gst_cltts_pacer_wait_for_playing (self)) {
    if (wait_once (self, time) != GST_CLOCK_UNSCHEDULED)
      return TRUE;
  }
  return FALSE;
}

GstClockTime
gst_cltts_pacer_get_time (GstClttsPacer *self)
{
  GstClockTime now = gst_element_get_current_running_time (self->element);
  CLTTS_LOCKED (&self->lock);

  return self->playing ? now : GST_CLOCK_TIME_NONE;
}

/* A mixer stops waiting for a buffer once our declared latency has passed. But a sink that
 * keeps the pipeline's longer latency blocks each push until after that, and loses nothing. So
 * to be past our own deadline counts only if the time was lost outside of pushes. To fall behind
 * the sinks too counts whatever the cause, though only once, in case a sink is always that late. */
GstClockTime
gst_cltts_pacer_begin_push (GstClttsPacer *self, GstClockTime time)
{
  GstClockTime now = gst_cltts_pacer_get_time (self);
  CLTTS_LOCKED (&self->lock);
  GstClockTime due = get_due_time (self, time);
  gboolean is_in_time, was_held_up;

  if (!GST_CLOCK_TIME_IS_VALID (now) || !self->deadline_is_heeded)
    return 0;

  self->own_delay += subtract (now, MAX (due, self->pushed_at));
  self->own_delay = MIN (subtract (self->own_delay, GST_CLTTS_LIVE_BLOCK), subtract (now, due));
  was_held_up = self->own_delay > GST_CLTTS_LIVE_BLOCK && now + TRANSIT > time + self->latency;
  is_in_time = now <= time + MAX (self->latency, self->sink_latency);

  if (was_held_up || (self->was_in_time && !is_in_time)) {
    /* This is the start of the buffer that is due now. */
    self->hold_until = time + subtract (now, due);
    self->own_delay = 0;
  }
  self->was_in_time = is_in_time;
  return self->hold_until;
}

void
gst_cltts_pacer_end_push (GstClttsPacer *self)
{
  GstClockTime now = gst_cltts_pacer_get_time (self);
  CLTTS_LOCKED (&self->lock);

  if (GST_CLOCK_TIME_IS_VALID (now))
    self->pushed_at = now;
}

GstClockTime
gst_cltts_pacer_get_start (GstClttsPacer *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->joined_at;
}

GstClockTime
gst_cltts_pacer_get_missed (GstClttsPacer *self)
{
  GstClockTime now = gst_cltts_pacer_get_time (self);
  CLTTS_LOCKED (&self->lock);

  if (!GST_CLOCK_TIME_IS_VALID (now))
    return 0;
  return MAX (subtract (now, MAX (self->latency, self->sink_latency)), self->hold_until);
}
