#include "gst/lib/elements/common/gstclttsqueue.h"

#include "opencl/base/macros.h"

/* Beyond an utterance for each slot, which is what look-ahead can use. */
#define SPARE_UTTERANCES 8
#define MAX_ITEMS 4096

struct _GstClttsQueue {
  GMutex lock; /* guards all below */
  GCond changed;
  GQueue items;
  guint n_utterances;
  GCancellable *stopped;
};

void
gst_cltts_item_free (GstClttsItem *self)
{
  g_clear_pointer (&self->utterance, cltts_utterance_free);
  g_clear_pointer (&self->engine, cltts_engine_release);
  g_clear_pointer (&self->epoch, gst_cltts_epoch_unref);
  g_clear_pointer (&self->written, cltts_text_free);
  g_clear_pointer (&self->marks, g_array_unref);
  g_clear_pointer (&self->parts, g_array_unref);
  g_clear_pointer (&self->config, gst_cltts_config_unref);
  gst_clear_buffer_list (&self->metas);
  gst_clear_event (&self->event);
  if (self->drained) {
    gst_promise_expire (self->drained);
    gst_promise_unref (self->drained);
  }
  g_free (self->voice);
  g_clear_pointer (&self->sound.level, cltts_voice_level_unref);
  g_clear_error (&self->error);
  gst_clear_structure (&self->notice);
  g_free (self);
}

GstClttsQueue *
gst_cltts_queue_new (void)
{
  GstClttsQueue *self = g_new0 (GstClttsQueue, 1);

  self->stopped = g_cancellable_new ();
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  gst_cltts_queue_stop (self);
  return self;
}

void
gst_cltts_queue_free (GstClttsQueue *self)
{
  gst_cltts_queue_stop (self);
  g_object_unref (self->stopped);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}

void
gst_cltts_queue_start (GstClttsQueue *self)
{
  CLTTS_LOCKED (&self->lock);

  g_object_unref (self->stopped);
  self->stopped = g_cancellable_new ();
}

/* Needs the lock. */
static gboolean
is_running (const GstClttsQueue *self)
{
  return !g_cancellable_is_cancelled (self->stopped);
}

/* The items are freed outside the lock, since the last user of an engine waits for it to close. */
static void
free_items (GQueue *items)
{
  g_queue_clear_full (items, (GDestroyNotify) gst_cltts_item_free);
}

void
gst_cltts_queue_stop (GstClttsQueue *self)
{
  GQueue dropped;

  g_mutex_lock (&self->lock);
  g_cancellable_cancel (self->stopped);
  dropped = self->items;
  g_queue_init (&self->items);
  self->n_utterances = 0;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  free_items (&dropped);
}

void
gst_cltts_queue_drop_epoch (GstClttsQueue *self, GstClttsEpoch *epoch)
{
  GQueue dropped = G_QUEUE_INIT;

  g_return_if_fail (gst_cltts_epoch_is_cancelled (epoch));

  g_mutex_lock (&self->lock);
  for (guint n = self->items.length; n > 0; n--) {
    GstClttsItem *item = g_queue_pop_head (&self->items);

    if (item->epoch == epoch && item->utterance)
      self->n_utterances--;
    g_queue_push_tail (item->epoch == epoch ? &dropped : &self->items, item);
  }
  cltts_stream_cancel (epoch->stream);
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  free_items (&dropped);
}

GCancellable *
gst_cltts_queue_get_cancellable (GstClttsQueue *self)
{
  CLTTS_LOCKED (&self->lock);

  return g_object_ref (self->stopped);
}

gboolean
gst_cltts_queue_push (GstClttsQueue *self, const GstClttsItem *item)
{
  g_autoptr (GstClttsItem) own = g_memdup2 (item, sizeof (*item));
  ClttsEngine *engine = own->utterance ? own->utterance->engine : NULL;
  guint limit = engine ? cltts_engine_get_slots (engine) + SPARE_UTTERANCES : G_MAXUINT;
  CLTTS_LOCKED (&self->lock);

  for (;;) {
    if (!is_running (self) || gst_cltts_epoch_is_cancelled (own->epoch))
      return FALSE;
    if (self->n_utterances < limit && self->items.length < MAX_ITEMS)
      break;
    g_cond_wait (&self->changed, &self->lock);
  }

  /* Under the lock, so that the end of its epoch cannot come between the check and this. */
  if (engine)
    cltts_utterance_submit (own->utterance);
  if (own->utterance)
    self->n_utterances++;
  own->queued_at = g_get_monotonic_time ();
  g_queue_push_tail (&self->items, g_steal_pointer (&own));
  g_cond_broadcast (&self->changed);
  return TRUE;
}

void
gst_cltts_queue_fail (GstClttsQueue *self, GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_error_free (error);
  else if (gst_cltts_queue_push (
               self, &(GstClttsItem){ .kind = GST_CLTTS_ITEM_ERROR, .error = error }))
    gst_cltts_queue_sleep (self, G_MAXINT64);
}

gboolean
gst_cltts_queue_pop (
    GstClttsQueue *self, gboolean may_wait, GstClttsEpoch *epoch, GstClttsItem **item)
{
  CLTTS_LOCKED (&self->lock);

  while (may_wait && is_running (self) && self->items.length == 0 &&
      !gst_cltts_epoch_is_cancelled (epoch))
    g_cond_wait (&self->changed, &self->lock);
  *item = g_queue_pop_head (&self->items);
  if (*item && (*item)->utterance)
    self->n_utterances--;
  if (*item)
    g_cond_broadcast (&self->changed);
  return is_running (self);
}

gboolean
gst_cltts_queue_sleep (GstClttsQueue *self, gint64 until)
{
  CLTTS_LOCKED (&self->lock);

  while (is_running (self) && g_cond_wait_until (&self->changed, &self->lock, until))
    continue;
  return is_running (self);
}
