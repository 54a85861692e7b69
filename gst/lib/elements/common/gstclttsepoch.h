/* An epoch stands for all the text that arrives between two interruptions or flushes. Every input,
 * queue item and piece of audio refers to the epoch of its text. An interruption only cancels the
 * epoch and starts a new one. Each thread then drops the work of the cancelled epoch when it comes
 * to it, so no thread has to wait for another. */
#pragma once

#include "src/engine/request.h"

typedef struct {
  GCancellable *cancellable;
  ClttsStream *stream; /* the epoch's requests in the engine */
} GstClttsEpoch;

GstClttsEpoch *gst_cltts_epoch_new (void);
GstClttsEpoch *gst_cltts_epoch_ref (GstClttsEpoch *self);
void gst_cltts_epoch_unref (GstClttsEpoch *self);
/* Stores a new reference to @epoch (nullable) in @place, and drops the old one. */
void gst_cltts_epoch_replace (GstClttsEpoch **place, GstClttsEpoch *epoch);

/* @self: (nullable) */
gboolean gst_cltts_epoch_is_cancelled (const GstClttsEpoch *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsEpoch, gst_cltts_epoch_unref)
