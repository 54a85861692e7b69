/* All the text that came between two interruptions or flushes. Whatever is made
 * of that text refers to its turn, and is dropped once that is cancelled. */
#pragma once

#include "src/engine/request.h"

typedef struct {
  GCancellable *cancellable;
  ClttsStream *stream;
} GstClttsTurn;

GstClttsTurn *gst_cltts_turn_new (void);
GstClttsTurn *gst_cltts_turn_ref (GstClttsTurn *self);
void gst_cltts_turn_unref (GstClttsTurn *self);
/* @turn: (nullable) */
void gst_cltts_turn_replace (GstClttsTurn **place, GstClttsTurn *turn);

/* @self: (nullable) */
gboolean gst_cltts_turn_is_cancelled (const GstClttsTurn *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsTurn, gst_cltts_turn_unref)
