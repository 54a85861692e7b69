/* An epoch is all the text that came between two interruptions or flushes. Whatever is made of
 * that text refers to its epoch, and whichever thread meets it drops it once that is cancelled. */
#pragma once

#include "src/engine/request.h"

typedef struct {
  GCancellable *cancellable;
  ClttsStream *stream;
} GstClttsEpoch;

GstClttsEpoch *gst_cltts_epoch_new (void);
GstClttsEpoch *gst_cltts_epoch_ref (GstClttsEpoch *self);
void gst_cltts_epoch_unref (GstClttsEpoch *self);
/* @epoch: (nullable) */
void gst_cltts_epoch_replace (GstClttsEpoch **place, GstClttsEpoch *epoch);

/* @self: (nullable) */
gboolean gst_cltts_epoch_is_cancelled (const GstClttsEpoch *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsEpoch, gst_cltts_epoch_unref)
