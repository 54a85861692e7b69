/* The bounded queue from an element's text side to its source task. It carries
 * the task's flow return back. All calls are thread-safe. */
#pragma once

#include <gst/gst.h>

#include "src/engine/utterance.h"

/* One of an event, an utterance and an error. */
typedef struct {
  GstEvent *event;
  GError *error;
  ClttsUtterance *utterance;
  guint64 id;
  GstClockTime pause; /* before it, unless it is the first */
  gint64 queued_at;
} GstClttsItem;

void gst_cltts_item_free (GstClttsItem *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsItem, gst_cltts_item_free)

typedef struct _GstClttsQueue GstClttsQueue;

/* It starts out stopped. */
GstClttsQueue *gst_cltts_queue_new (void);
void gst_cltts_queue_free (GstClttsQueue *self);

/* Returns: (transfer none): the stream that its utterances must belong to */
ClttsStream *gst_cltts_queue_get_stream (GstClttsQueue *self);

void gst_cltts_queue_start (GstClttsQueue *self);
/* Drops all items, cancels their work and wakes both sides, whose calls then
 * fail with @flow. */
void gst_cltts_queue_stop (GstClttsQueue *self, GstFlowReturn flow);
/* Returns: (transfer full): cancelled by the next stop, or by the last if stopped */
GCancellable *gst_cltts_queue_get_cancellable (GstClttsQueue *self);

/* Waits for room, then takes the fields of @item and submits its utterance. For
 * an error it waits for the stop, so that upstream's own error comes second. */
GstFlowReturn gst_cltts_queue_push (GstClttsQueue *self, const GstClttsItem *item);
/* Waits for an item. Returns: (transfer full) (nullable): NULL once stopped */
GstClttsItem *gst_cltts_queue_pop (GstClttsQueue *self);
GstFlowReturn gst_cltts_queue_get_flow (GstClttsQueue *self);
/* Waits until the monotonic time @until, or a stop. */
GstFlowReturn gst_cltts_queue_sleep (GstClttsQueue *self, gint64 until);
