/* The audio side of cltts, which runs on the source pad's task. The player takes items from the
 * queue, waits for their audio, and decides when each is heard. */
#pragma once

#include "gst/lib/elements/common/gstclttsshared.h"

typedef struct _GstClttsPlayer GstClttsPlayer;

typedef struct {
  /* Not owned; both outlive the player. */
  GstClttsShared *shared;
  GstPad *pad;
  /* Called on the task when the task stops because of @flow. The function must stop the queue. */
  void (*on_stop) (GstFlowReturn flow, gpointer user_data);
  gpointer user_data;
} GstClttsPlayerParams;

GstClttsPlayer *gst_cltts_player_new (const GstClttsPlayerParams *params);
/* The pad's task must be paused or stopped. */
void gst_cltts_player_free (GstClttsPlayer *self);

/* Starts the task, and with it a new segment. Hold the pad's stream lock.
 * @flush_stop: (nullable): the event that ended a flush, if the start follows one */
gboolean gst_cltts_player_start (GstClttsPlayer *self, GstEvent *flush_stop);
