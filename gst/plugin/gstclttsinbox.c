#include "gst/plugin/gstclttsinbox.h"

#include "opencl/util.h"

/* Room for hours of speech, so that a live source's text is all here, and not
 * in its own queue, when an interruption comes. */
#define MAX_WEIGHT (256 << 10)
#define MIN_WEIGHT 16

#define QUIET (10 * G_TIME_SPAN_MILLISECOND)
#define MAX_RESUME (100 * G_TIME_SPAN_MILLISECOND)

struct _GstClttsInbox {
  GMutex lock; /* guards all below */
  GCond changed;
  GQueue inputs;
  gsize weight;
  guint64 n_pushed, n_popped, n_read;
  GstFlowReturn flow;
  gboolean ended;
  GstClttsTurn *turn;
  GstClttsTurn *interrupted; /* until it resumes */
  gint64 last_arrival;
};

void
gst_cltts_input_free (GstClttsInput *self)
{
  gst_clear_buffer_list (&self->buffers);
  gst_clear_event (&self->event);
  g_clear_pointer (&self->config, gst_cltts_config_unref);
  g_clear_pointer (&self->turn, gst_cltts_turn_unref);
  g_free (self->message);
  g_free (self);
}

GstClttsInbox *
gst_cltts_inbox_new (void)
{
  GstClttsInbox *self = g_new0 (GstClttsInbox, 1);

  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->flow = GST_FLOW_FLUSHING;
  self->turn = gst_cltts_turn_new ();
  return self;
}

void
gst_cltts_inbox_free (GstClttsInbox *self)
{
  g_queue_clear_full (&self->inputs, (GDestroyNotify) gst_cltts_input_free);
  gst_cltts_turn_unref (self->turn);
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

/* Needs the lock. */
static GstClttsTurn *
end_turn (GstClttsInbox *self)
{
  GstClttsTurn *old = self->turn;

  self->turn = gst_cltts_turn_new ();
  g_cancellable_cancel (old->cancellable);
  g_cond_broadcast (&self->changed);
  return old;
}

GstClttsTurn *
gst_cltts_inbox_stop (GstClttsInbox *self, GstFlowReturn flow)
{
  CLTTS_LOCKED (&self->lock);

  if (self->flow == GST_FLOW_OK || flow == GST_FLOW_FLUSHING)
    self->flow = flow;
  self->ended = self->flow != GST_FLOW_FLUSHING;
  g_queue_clear_full (&self->inputs, (GDestroyNotify) gst_cltts_input_free);
  self->weight = 0;
  self->n_read = self->n_popped = self->n_pushed;
  return end_turn (self);
}

GstClttsTurn *
gst_cltts_inbox_interrupt (GstClttsInbox *self)
{
  CLTTS_LOCKED (&self->lock);

  gst_cltts_turn_replace (&self->interrupted, self->turn);
  self->last_arrival = g_get_monotonic_time ();
  return end_turn (self);
}

void
gst_cltts_inbox_resume (GstClttsInbox *self)
{
  CLTTS_LOCKED (&self->lock);
  gint64 limit = g_get_monotonic_time () + MAX_RESUME;

  while (self->flow == GST_FLOW_OK &&
      g_get_monotonic_time () < MIN (self->last_arrival + QUIET, limit))
    g_cond_wait_until (&self->changed, &self->lock, MIN (self->last_arrival + QUIET, limit));
  gst_cltts_turn_replace (&self->interrupted, NULL);
}

static gsize
weigh (const GstClttsInput *input)
{
  gsize size = input->buffers ? gst_buffer_list_calculate_size (input->buffers) : 0;

  return MAX (input->message ? strlen (input->message) : size, MIN_WEIGHT);
}

/* Needs the lock. @input: (transfer full) */
static void
add (GstClttsInbox *self, GstClttsInput *input)
{
  gboolean is_late = self->interrupted && input->buffers &&
      !GST_BUFFER_DURATION_IS_VALID (gst_buffer_list_get (input->buffers, 0));

  input->turn = gst_cltts_turn_ref (is_late ? self->interrupted : self->turn);
  input->arrived_at = self->last_arrival = g_get_monotonic_time ();
  if (input->event)
    self->ended = GST_EVENT_TYPE (input->event) == GST_EVENT_EOS;
  self->weight += weigh (input);
  self->n_pushed++;
  g_queue_push_tail (&self->inputs, input);
  g_cond_broadcast (&self->changed);
}

GstFlowReturn
gst_cltts_inbox_push (GstClttsInbox *self, const GstClttsInput *input)
{
  g_autoptr (GstClttsInput) own = g_memdup2 (input, sizeof (*input));
  g_autoptr (GstClttsTurn) turn = NULL;
  CLTTS_LOCKED (&self->lock);

  while (self->flow == GST_FLOW_OK && self->weight >= MAX_WEIGHT)
    g_cond_wait (&self->changed, &self->lock);
  if (self->flow != GST_FLOW_OK)
    return self->flow;

  add (self, own);
  turn = gst_cltts_turn_ref (((GstClttsInput *) g_steal_pointer (&own))->turn);
  for (guint64 ticket = self->n_pushed; input->buffers && !input->config && self->n_read < ticket &&
       !gst_cltts_turn_is_cancelled (turn);)
    g_cond_wait (&self->changed, &self->lock);
  return self->flow;
}

gboolean
gst_cltts_inbox_offer (GstClttsInbox *self, const GstClttsInput *input)
{
  g_autoptr (GstClttsInput) own = g_memdup2 (input, sizeof (*input));
  CLTTS_LOCKED (&self->lock);

  if (self->ended || self->weight >= MAX_WEIGHT)
    return FALSE;
  add (self, g_steal_pointer (&own));
  return TRUE;
}

GstFlowReturn
gst_cltts_inbox_pop (GstClttsInbox *self, gint64 until, GstClttsInput **input)
{
  CLTTS_LOCKED (&self->lock);

  self->n_read = self->n_popped;
  g_cond_broadcast (&self->changed);
  while (self->flow == GST_FLOW_OK && self->inputs.length == 0 &&
      g_cond_wait_until (&self->changed, &self->lock, until))
    continue;

  *input = self->flow == GST_FLOW_OK ? g_queue_pop_head (&self->inputs) : NULL;
  if (*input) {
    self->weight -= weigh (*input);
    self->n_popped++;
    g_cond_broadcast (&self->changed);
  }
  return self->flow;
}

gboolean
gst_cltts_inbox_is_idle (GstClttsInbox *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->n_read == self->n_pushed;
}
