#include "gst/plugin/gstclttsqueue.h"

#include "opencl/util.h"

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
  g_clear_pointer (&self->turn, gst_cltts_turn_unref);
  g_clear_pointer (&self->written, cltts_text_free);
  g_clear_pointer (&self->marks, g_array_unref);
  g_clear_pointer (&self->config, gst_cltts_config_unref);
  gst_clear_buffer_list (&self->metas);
  gst_clear_event (&self->event);
  g_clear_error (&self->error);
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

/* Drops the items of @turn; with none, stops and drops all. */
static void
drop (GstClttsQueue *self, const GstClttsTurn *turn)
{
  GQueue dropped = G_QUEUE_INIT;

  g_mutex_lock (&self->lock);
  if (!turn)
    g_cancellable_cancel (self->stopped);
  for (guint n = self->items.length; n > 0; n--) {
    GstClttsItem *item = g_queue_pop_head (&self->items);
    gboolean stays = turn && item->turn != turn;

    self->n_utterances -= !stays && item->utterance;
    g_queue_push_tail (stays ? &self->items : &dropped, item);
  }
  if (turn)
    cltts_stream_cancel (turn->stream);
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  /* Not under the lock: the last user of an engine waits for it to close. */
  g_queue_clear_full (&dropped, (GDestroyNotify) gst_cltts_item_free);
}

void
gst_cltts_queue_stop (GstClttsQueue *self)
{
  drop (self, NULL);
}

void
gst_cltts_queue_drop_turn (GstClttsQueue *self, GstClttsTurn *turn)
{
  drop (self, turn);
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
  guint limit = own->utterance ? cltts_engine_get_slots (own->utterance->engine) + SPARE_UTTERANCES
                               : G_MAXUINT;
  CLTTS_LOCKED (&self->lock);

  for (;;) {
    if (!is_running (self) || gst_cltts_turn_is_cancelled (own->turn))
      return FALSE;
    if (self->n_utterances < limit && self->items.length < MAX_ITEMS)
      break;
    g_cond_wait (&self->changed, &self->lock);
  }

  own->queued_at = g_get_monotonic_time ();
  if (own->utterance)
    cltts_utterance_submit (own->utterance);
  self->n_utterances += own->utterance != NULL;
  g_queue_push_tail (&self->items, g_steal_pointer (&own));
  g_cond_broadcast (&self->changed);

  while (item->error && is_running (self))
    g_cond_wait (&self->changed, &self->lock);
  return is_running (self);
}

gboolean
gst_cltts_queue_pop (GstClttsQueue *self, gint64 until, GstClttsTurn *turn, GstClttsItem **item)
{
  CLTTS_LOCKED (&self->lock);

  while (is_running (self) && self->items.length == 0 && !gst_cltts_turn_is_cancelled (turn) &&
      g_cond_wait_until (&self->changed, &self->lock, until))
    continue;
  *item = g_queue_pop_head (&self->items);
  if (*item) {
    self->n_utterances -= (*item)->utterance != NULL;
    g_cond_broadcast (&self->changed);
  }
  return is_running (self);
}

void
gst_cltts_queue_put_back (GstClttsQueue *self, GstClttsItem *item)
{
  CLTTS_LOCKED (&self->lock);

  self->n_utterances += item->utterance != NULL;
  g_queue_push_head (&self->items, item);
}

gboolean
gst_cltts_queue_sleep (GstClttsQueue *self, gint64 until)
{
  CLTTS_LOCKED (&self->lock);

  while (is_running (self) && g_cond_wait_until (&self->changed, &self->lock, until))
    continue;
  return is_running (self);
}
