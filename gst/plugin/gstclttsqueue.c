#include "gst/plugin/gstclttsqueue.h"
#include "opencl/util.h"

/* Beyond an utterance for each slot, which is what look-ahead can use. */
#define SPARE_ITEMS 8

struct _GstClttsQueue {
  ClttsStream *stream;
  GMutex lock; /* guards all below */
  GCond changed;
  GQueue items;
  guint limit;
  GstFlowReturn flow;
  GCancellable *cancellable;
};

void
gst_cltts_item_free (GstClttsItem *self)
{
  gst_clear_event (&self->event);
  g_clear_error (&self->error);
  g_clear_pointer (&self->utterance, cltts_utterance_free);
  g_free (self);
}

GstClttsQueue *
gst_cltts_queue_new (void)
{
  GstClttsQueue *self = g_new0 (GstClttsQueue, 1);

  self->stream = cltts_stream_new ();
  self->limit = SPARE_ITEMS;
  self->cancellable = g_cancellable_new ();
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  gst_cltts_queue_stop (self, GST_FLOW_FLUSHING);
  return self;
}

void
gst_cltts_queue_free (GstClttsQueue *self)
{
  gst_cltts_queue_stop (self, GST_FLOW_FLUSHING);
  cltts_stream_unref (self->stream);
  g_object_unref (self->cancellable);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}

ClttsStream *
gst_cltts_queue_get_stream (GstClttsQueue *self)
{
  return self->stream;
}

void
gst_cltts_queue_start (GstClttsQueue *self)
{
  CLTTS_LOCKED (&self->lock);

  self->flow = GST_FLOW_OK;
  g_object_unref (self->cancellable);
  self->cancellable = g_cancellable_new ();
}

void
gst_cltts_queue_stop (GstClttsQueue *self, GstFlowReturn flow)
{
  GQueue dropped;

  g_mutex_lock (&self->lock);
  if (self->flow == GST_FLOW_OK || flow == GST_FLOW_FLUSHING)
    self->flow = flow;
  dropped = self->items;
  g_queue_init (&self->items);
  g_cancellable_cancel (self->cancellable);
  cltts_stream_cancel (self->stream);
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  /* Not under the lock: the last user of an engine waits for it to close. */
  g_queue_clear_full (&dropped, (GDestroyNotify) gst_cltts_item_free);
}

GCancellable *
gst_cltts_queue_get_cancellable (GstClttsQueue *self)
{
  CLTTS_LOCKED (&self->lock);

  return g_object_ref (self->cancellable);
}

GstFlowReturn
gst_cltts_queue_push (GstClttsQueue *self, const GstClttsItem *item)
{
  g_autoptr (GstClttsItem) own = g_memdup2 (item, sizeof (*item));
  CLTTS_LOCKED (&self->lock);

  if (own->utterance)
    self->limit = cltts_engine_get_slots (own->utterance->engine) + SPARE_ITEMS;
  while (self->flow == GST_FLOW_OK && self->items.length >= self->limit)
    g_cond_wait (&self->changed, &self->lock);
  if (self->flow != GST_FLOW_OK)
    return self->flow;

  own->queued_at = g_get_monotonic_time ();
  if (own->utterance)
    cltts_utterance_submit (own->utterance);
  g_queue_push_tail (&self->items, g_steal_pointer (&own));
  g_cond_broadcast (&self->changed);

  while (item->error && self->flow == GST_FLOW_OK)
    g_cond_wait (&self->changed, &self->lock);
  return self->flow;
}

GstClttsItem *
gst_cltts_queue_pop (GstClttsQueue *self)
{
  CLTTS_LOCKED (&self->lock);

  while (self->flow == GST_FLOW_OK && self->items.length == 0)
    g_cond_wait (&self->changed, &self->lock);
  g_cond_broadcast (&self->changed);
  return g_queue_pop_head (&self->items);
}

GstFlowReturn
gst_cltts_queue_get_flow (GstClttsQueue *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->flow;
}

GstFlowReturn
gst_cltts_queue_sleep (GstClttsQueue *self, gint64 until)
{
  CLTTS_LOCKED (&self->lock);

  while (self->flow == GST_FLOW_OK && g_cond_wait_until (&self->changed, &self->lock, until))
    continue;
  return self->flow;
}
