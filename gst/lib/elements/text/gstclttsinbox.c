#include "gst/lib/elements/text/gstclttsinbox.h"

#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/text/gstclttsmarker.h"
#include "opencl/base/macros.h"

#define GST_CAT_DEFAULT gst_cltts_text_debug

/* Room for hours of speech, so that a live source's text is all here, and not in its own queue,
 * when an interruption comes. */
#define MAX_BYTES (256 << 10)
/* An event or an empty buffer counts as this much. */
#define MIN_BYTES 16

struct _GstClttsInbox {
  GMutex lock; /* guards all below */
  GCond changed;
  GQueue inputs;
  gsize n_bytes;
  guint64 n_pushed, n_popped, n_read;
  GstFlowReturn flow;
  gboolean has_ended;
  GstClttsEpoch *epoch;

  GstSegment segment;

  /* Of the last interruption. */
  GstClttsEpoch *interrupted; /* nullable */
  GstClockTime cut_time;
  GWeakRef awaited_token; /* of its marker, until that arrives or is dropped on the way */
  guint64 n_old_bytes;    /* that are still to come, whatever the marker says */
  /* Interruptions in band, less resume events. An event may overtake its call. */
  gint n_awaited_events;
};

void
gst_cltts_input_free (GstClttsInput *self)
{
  gst_clear_buffer_list (&self->buffers);
  gst_clear_event (&self->event);
  if (self->drained) {
    gst_promise_expire (self->drained);
    gst_promise_unref (self->drained);
  }
  g_clear_pointer (&self->config, gst_cltts_config_unref);
  g_clear_pointer (&self->epoch, gst_cltts_epoch_unref);
  g_free (self->message);
  g_free (self);
}

GstClttsInbox *
gst_cltts_inbox_new (void)
{
  GstClttsInbox *self = g_new0 (GstClttsInbox, 1);

  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  g_weak_ref_init (&self->awaited_token, NULL);
  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  self->flow = GST_FLOW_FLUSHING;
  self->epoch = gst_cltts_epoch_new ();
  return self;
}

void
gst_cltts_inbox_free (GstClttsInbox *self)
{
  g_queue_clear_full (&self->inputs, (GDestroyNotify) gst_cltts_input_free);
  g_clear_pointer (&self->interrupted, gst_cltts_epoch_unref);
  gst_cltts_epoch_unref (self->epoch);
  g_weak_ref_clear (&self->awaited_token);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}

void
gst_cltts_inbox_start (GstClttsInbox *self)
{
  CLTTS_LOCKED (&self->lock);

  self->flow = GST_FLOW_OK;
}

/* Needs the lock. Returns: (transfer full): the old epoch */
static GstClttsEpoch *
cancel_epoch (GstClttsInbox *self)
{
  GstClttsEpoch *old = self->epoch;

  self->epoch = gst_cltts_epoch_new ();
  g_cancellable_cancel (old->cancellable);
  g_cond_broadcast (&self->changed);
  return old;
}

GstClttsEpoch *
gst_cltts_inbox_stop (GstClttsInbox *self, GstFlowReturn flow)
{
  CLTTS_LOCKED (&self->lock);

  if (self->flow == GST_FLOW_OK || flow == GST_FLOW_FLUSHING)
    self->flow = flow;
  self->has_ended = self->flow != GST_FLOW_FLUSHING;
  g_queue_clear_full (&self->inputs, (GDestroyNotify) gst_cltts_input_free);
  self->n_bytes = 0;
  self->n_read = self->n_popped = self->n_pushed;

  /* A flush takes upstream's old text away, and the markers and resume events in it. */
  gst_cltts_epoch_replace (&self->interrupted, NULL);
  g_weak_ref_set (&self->awaited_token, NULL);
  self->n_old_bytes = 0;
  self->n_awaited_events = 0;
  return cancel_epoch (self);
}

GstClttsEpoch *
gst_cltts_inbox_interrupt_in_band (GstClttsInbox *self)
{
  CLTTS_LOCKED (&self->lock);

  gst_cltts_epoch_replace (&self->interrupted, self->epoch);
  self->cut_time = GST_CLOCK_TIME_NONE;
  self->n_awaited_events++;
  return cancel_epoch (self);
}

GstClttsEpoch *
gst_cltts_inbox_interrupt (GstClttsInbox *self, GstClockTime now, GObject *token)
{
  CLTTS_LOCKED (&self->lock);

  gst_cltts_epoch_replace (&self->interrupted, self->epoch);
  self->cut_time = now;
  g_weak_ref_set (&self->awaited_token, token);
  self->n_old_bytes = token ? 0 : G_MAXUINT64;
  return cancel_epoch (self);
}

ClttsStream *
gst_cltts_inbox_dup_stream (GstClttsInbox *self)
{
  CLTTS_LOCKED (&self->lock);

  return cltts_stream_ref (self->epoch->stream);
}

guint64
gst_cltts_inbox_count_old_bytes (GstClttsInbox *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->n_old_bytes;
}

static gsize
count_bytes (const GstClttsInput *input)
{
  if (input->buffers)
    return MAX (gst_buffer_list_calculate_size (input->buffers), MIN_BYTES);
  return MAX (input->message ? strlen (input->message) : 0, MIN_BYTES);
}

/* A live source's timestamps tell when its buffers were made, and "do-timestamp" sets the DTS to
 * the same. Some programs put a zero where they have no time.
 * Needs the lock. Returns: a running time, or GST_CLOCK_TIME_NONE */
static GstClockTime
read_stamp (const GstClttsInbox *self, const GstClttsInput *input)
{
  GstBuffer *buffer = gst_buffer_list_get (input->buffers, 0);
  GstClockTime stamp = GST_BUFFER_PTS (buffer);

  if (self->segment.format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (stamp) || stamp == 0)
    return GST_CLOCK_TIME_NONE;
  if (!input->is_live && GST_BUFFER_DTS (buffer) != stamp)
    return GST_CLOCK_TIME_NONE;
  return gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, stamp);
}

/* Needs the lock. Returns: whether the buffers of @input are from before the last interruption */
static gboolean
note_buffers (GstClttsInbox *self, const GstClttsInput *input)
{
  /* A cue's timestamp says when it is to be heard, and not when it was pushed. */
  gboolean is_cue = GST_BUFFER_DURATION_IS_VALID (gst_buffer_list_get (input->buffers, 0));
  GstClockTime stamp = is_cue ? GST_CLOCK_TIME_NONE : read_stamp (self, input);
  g_autoptr (GObject) awaited = g_weak_ref_get (&self->awaited_token);
  gboolean is_before_cut = awaited || self->n_old_bytes > 0;

  self->n_old_bytes -= MIN (self->n_old_bytes, gst_buffer_list_calculate_size (input->buffers));
  if (!self->interrupted)
    return FALSE;
  if (self->n_awaited_events > 0)
    return TRUE;
  if (GST_CLOCK_TIME_IS_VALID (stamp) && GST_CLOCK_TIME_IS_VALID (self->cut_time))
    return stamp < self->cut_time;
  return !is_cue && is_before_cut;
}

/* Needs the lock. */
static void
note_event (GstClttsInbox *self, GstEvent *event)
{
  g_autoptr (GObject) awaited = g_weak_ref_get (&self->awaited_token);
  guint n_old_bytes = 0;

  self->has_ended = GST_EVENT_TYPE (event) == GST_EVENT_EOS;
  if (awaited && gst_cltts_marker_parse (event, &n_old_bytes) == awaited) {
    g_weak_ref_set (&self->awaited_token, NULL);
    self->n_old_bytes = n_old_bytes;
  }
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    self->n_old_bytes = 0;
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    gst_event_copy_segment (event, &self->segment);
  if (gst_event_has_name (event, GST_CLTTS_RESUME_EVENT))
    self->n_awaited_events--;
}

/* Old text is queued like any other, since offsets in a stream count all of its characters.
 * Needs the lock. */
static void
assign_epoch (GstClttsInbox *self, GstClttsInput *input)
{
  gboolean is_old = input->buffers && note_buffers (self, input);

  if (is_old)
    GST_DEBUG ("%" G_GSIZE_FORMAT " bytes are from before the interruption", count_bytes (input));
  if (input->event)
    note_event (self, input->event);
  input->epoch = gst_cltts_epoch_ref (is_old ? self->interrupted : self->epoch);
}

/* Needs the lock. @input: (transfer full) */
static void
enqueue (GstClttsInbox *self, GstClttsInput *input)
{
  input->arrived_at = g_get_monotonic_time ();
  self->n_bytes += count_bytes (input);
  self->n_pushed++;
  g_queue_push_tail (&self->inputs, input);
  g_cond_broadcast (&self->changed);
}

GstFlowReturn
gst_cltts_inbox_push (GstClttsInbox *self, const GstClttsInput *input)
{
  g_autoptr (GstClttsInput) own = g_memdup2 (input, sizeof (*input));
  g_autoptr (GstClttsEpoch) epoch = NULL;
  CLTTS_LOCKED (&self->lock);
  guint64 number;

  if (self->flow != GST_FLOW_OK)
    return self->flow;
  assign_epoch (self, own);
  epoch = gst_cltts_epoch_ref (own->epoch);
  while (self->flow == GST_FLOW_OK && self->n_bytes >= MAX_BYTES)
    g_cond_wait (&self->changed, &self->lock);
  if (self->flow != GST_FLOW_OK)
    return self->flow;

  enqueue (self, g_steal_pointer (&own));
  number = self->n_pushed;
  if (!input->buffers || input->is_live)
    return GST_FLOW_OK;
  while (self->n_read < number && !gst_cltts_epoch_is_cancelled (epoch))
    g_cond_wait (&self->changed, &self->lock);
  return self->flow;
}

gboolean
gst_cltts_inbox_offer (GstClttsInbox *self, const GstClttsInput *input)
{
  g_autoptr (GstClttsInput) own = g_memdup2 (input, sizeof (*input));
  CLTTS_LOCKED (&self->lock);

  if (self->has_ended || self->n_bytes >= MAX_BYTES)
    return FALSE;
  assign_epoch (self, own);
  enqueue (self, g_steal_pointer (&own));
  return TRUE;
}

GstFlowReturn
gst_cltts_inbox_pop (GstClttsInbox *self, gint64 until, GstClttsInput **input)
{
  CLTTS_LOCKED (&self->lock);

  *input = NULL;
  self->n_read = self->n_popped;
  g_cond_broadcast (&self->changed);
  while (self->flow == GST_FLOW_OK && self->inputs.length == 0) {
    if (!g_cond_wait_until (&self->changed, &self->lock, until))
      break;
  }
  if (self->flow != GST_FLOW_OK || self->inputs.length == 0)
    return self->flow;

  *input = g_queue_pop_head (&self->inputs);
  self->n_bytes -= count_bytes (*input);
  self->n_popped++;
  g_cond_broadcast (&self->changed);
  return GST_FLOW_OK;
}
