/* The audio side of cltts: the source pad's task. It decides when
 * each thing that the queue brings is heard. Whenever it waits behind a live
 * source, the output goes on. */
#pragma once

#include "gst/plugin/gstcltts.h"

/* @element: (transfer none): outlives the player */
GstClttsPlayer *gst_cltts_player_new (GstCltts *element);
void gst_cltts_player_free (GstClttsPlayer *self);

/* Starts the task, and with it a new segment.
 * @flush_stop: (nullable): the event that it starts after */
gboolean gst_cltts_player_start (GstClttsPlayer *self, GstEvent *flush_stop);
