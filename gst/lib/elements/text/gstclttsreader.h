/* The text side of cltts: a thread that takes inputs from the inbox, and sorts their text into
 * cues, messages and a stream. It queues the resulting utterances for the player, in order with the
 * events. */
#pragma once

#include "gst/lib/elements/common/gstclttsshared.h"
#include "gst/lib/elements/text/gstclttsinbox.h"

typedef struct _GstClttsReader GstClttsReader;

/* @shared, @inbox: (transfer none): they outlive the reader */
GstClttsReader *gst_cltts_reader_new (GstClttsShared *shared, GstClttsInbox *inbox);
void gst_cltts_reader_free (GstClttsReader *self);

gboolean gst_cltts_reader_start (GstClttsReader *self);
/* Call after stopping the inbox and the queue. Waits for the thread, and drops unfinished text.
 * The caps and the voices stay. */
void gst_cltts_reader_join (GstClttsReader *self);
