/* The text side of cltts: a thread that sorts the inbox into passages, and
 * passes its events on to the queue. */
#pragma once

#include "gst/plugin/gstcltts.h"

/* @element: (transfer none): outlives the reader */
GstClttsReader *gst_cltts_reader_new (GstCltts *element);
void gst_cltts_reader_free (GstClttsReader *self);

gboolean gst_cltts_reader_start (GstClttsReader *self);
/* Once the element was stopped: waits for the thread, and drops unfinished text.
 * The caps and the voices stay. */
void gst_cltts_reader_join (GstClttsReader *self);
