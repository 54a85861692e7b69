/* The text side of cltts: turns buffers into utterances, and queues them. */
#pragma once

#include "gst/plugin/gstcltts.h"

/* @element: (transfer none): outlives the reader */
GstClttsReader *gst_cltts_reader_new (GstCltts *element);
void gst_cltts_reader_free (GstClttsReader *self);

/* These block while the queue is full. */
GstFlowReturn gst_cltts_reader_push (GstClttsReader *self, GstBuffer *buffer);
/* Speaks what is left. The next buffer starts a new text. */
GstFlowReturn gst_cltts_reader_finish (GstClttsReader *self);

/* Drops what is left. */
void gst_cltts_reader_flush (GstClttsReader *self);
