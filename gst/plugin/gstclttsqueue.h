/* The bounded queue from an element's reader to its player. All calls are
 * thread-safe. */
#pragma once

#include "gst/plugin/gstclttsconfig.h"
#include "gst/plugin/gstclttsturn.h"
#include "src/engine/utterance.h"

typedef enum {
  GST_CLTTS_ITEM_MODEL,   /* engine: it is to be loaded before the rest is played */
  GST_CLTTS_ITEM_EVENT,   /* event; end: the time that a GAP or SEGMENT reaches */
  GST_CLTTS_ITEM_ERROR,   /* error */
  GST_CLTTS_ITEM_SPEECH,  /* utterance, written, marks, metas, and a pause unless it is the first */
  GST_CLTTS_ITEM_SILENCE, /* marks, then a pause */
  GST_CLTTS_ITEM_CUE,     /* start, end, config: of the items up to the next end */
  GST_CLTTS_ITEM_END,     /* of a cue or a message */
} GstClttsItemKind;

typedef struct {
  GstClttsItemKind kind;
  GstClttsTurn *turn; /* NULL if it outlasts an interruption */
  guint64 id;
  ClttsEngine *engine;
  GstEvent *event;
  GError *error;
  ClttsUtterance *utterance;
  ClttsText *written;
  GArray *marks;        /* ClttsNote */
  GstBufferList *metas; /* the buffers of text that have any */
  GstClockTime pause;
  GstClockTime start, end; /* running times */
  GstClttsConfig *config;
  gint64 queued_at;
} GstClttsItem;

void gst_cltts_item_free (GstClttsItem *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsItem, gst_cltts_item_free)

typedef struct _GstClttsQueue GstClttsQueue;

/* It starts out stopped. */
GstClttsQueue *gst_cltts_queue_new (void);
void gst_cltts_queue_free (GstClttsQueue *self);

void gst_cltts_queue_start (GstClttsQueue *self);
/* Drops all items and wakes both sides, whose calls then fail. */
void gst_cltts_queue_stop (GstClttsQueue *self);
/* Returns: (transfer full): cancelled by the next stop, or by the last if stopped */
GCancellable *gst_cltts_queue_get_cancellable (GstClttsQueue *self);
/* Drops the items of a cancelled @turn, and ends its work. */
void gst_cltts_queue_drop_turn (GstClttsQueue *self, GstClttsTurn *turn);

/* Waits for room, then takes the fields of @item and submits its utterance. For
 * an error it waits for the stop, so that upstream's own error comes second.
 * Returns: FALSE if the queue has stopped, or the item's turn is cancelled */
gboolean gst_cltts_queue_push (GstClttsQueue *self, const GstClttsItem *item);
/* Waits for an item until the monotonic time @until, or the end of @turn (nullable).
 * @item: (out) (transfer full) (nullable). Returns: FALSE once stopped */
gboolean gst_cltts_queue_pop (
    GstClttsQueue *self, gint64 until, GstClttsTurn *turn, GstClttsItem **item);
/* Undoes a pop. @item: (transfer full) */
void gst_cltts_queue_put_back (GstClttsQueue *self, GstClttsItem *item);
/* Waits until the monotonic time @until. Returns: FALSE once stopped */
gboolean gst_cltts_queue_sleep (GstClttsQueue *self, gint64 until);
