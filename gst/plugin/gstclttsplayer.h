/* The audio side of cltts: the source pad's task. It waits for the model,
 * negotiates, and pushes what the queue brings. */
#pragma once

#include "gst/plugin/gstcltts.h"

/* @element: (transfer none): outlives the player */
GstClttsPlayer *gst_cltts_player_new (GstCltts *element);
void gst_cltts_player_free (GstClttsPlayer *self);

/* Starts the task. Its output begins at time 0, in a new segment. */
gboolean gst_cltts_player_start (GstClttsPlayer *self, guint32 seqnum);
