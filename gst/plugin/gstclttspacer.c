#include "gst/plugin/gstclttspacer.h"

#include "opencl/util.h"

/* How early audio goes out, and so how much is still heard after an interruption. */
#define LEAD (40 * GST_MSECOND)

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

GstClockTime
gst_cltts_pacer_update (GstClttsPacer *self, GstPad *sinkpad, GstClockTime own)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime latency = 0;
  gboolean live = FALSE;

  if (gst_pad_peer_query (sinkpad, query))
    gst_query_parse_latency (query, &live, &latency, NULL);
  latency = live ? latency + own : 0;

  g_mutex_lock (&self->lock);
  self->live = live;
  self->latency = latency;
  g_mutex_unlock (&self->lock);
  return latency;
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
  CLTTS_LOCKED (&self->lock);

  self->playing = playing;
  self->clockless = playing && !clock;
  wake (self);
}

void
gst_cltts_pacer_set_flushing (GstClttsPacer *self, gboolean flushing)
{
  CLTTS_LOCKED (&self->lock);

  self->flushing = flushing;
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

/* Returns: GST_CLOCK_UNSCHEDULED if the state changed before @time was due */
static GstClockReturn
wait_once (GstClttsPacer *self, GstClockTime time, GstClockTime *overslept)
{
  g_autoptr (GstClock) clock = gst_element_get_clock (self->element);
  GstClockTime base = gst_element_get_base_time (self->element), due, entered, now;
  GstClockReturn result = GST_CLOCK_UNSCHEDULED;
  GstClockID id;

  if (!clock)
    return GST_CLOCK_OK;
  entered = gst_clock_get_time (clock);

  g_mutex_lock (&self->lock);
  due = base + MAX (time + self->latency, LEAD) - LEAD;
  id = gst_clock_new_single_shot_id (clock, due);
  if (self->playing && !self->flushing) {
    self->waiting = id;
    g_mutex_unlock (&self->lock);
    result = gst_clock_id_wait (id, NULL);
    g_mutex_lock (&self->lock);
    self->waiting = NULL;
  }
  g_mutex_unlock (&self->lock);
  gst_clock_id_unref (id);

  now = gst_clock_get_time (clock);
  *overslept = now - MIN (now, MAX (due, entered));
  return result;
}

gboolean
gst_cltts_pacer_wait (GstClttsPacer *self, GstClockTime time, GstClockTime *overslept)
{
  *overslept = 0;
  while (gst_cltts_pacer_wait_for_playing (self)) {
    if (wait_once (self, time, overslept) != GST_CLOCK_UNSCHEDULED)
      return TRUE;
  }
  return FALSE;
}

GstClockTime
gst_cltts_pacer_get_missed (GstClttsPacer *self, gboolean *is_strict)
{
  GstClockTime now = gst_element_get_current_running_time (self->element);
  CLTTS_LOCKED (&self->lock);
  GstClockTime latency = MAX (self->latency, self->sink_latency);

  if (is_strict)
    *is_strict = self->sink_latency > 0;
  return self->playing && GST_CLOCK_TIME_IS_VALID (now) && now > latency ? now - latency : 0;
}
