/* The audio side of cltts, which runs on the source pad's task. It takes the queue's items, and
 * decides when each is heard. It knows utterances only by their audio, and nothing of text. */
#pragma once

#include "gst/lib/elements/common/gstclttsshared.h"

typedef struct _GstClttsPlayer GstClttsPlayer;

typedef struct {
  /* These two outlive the player. */
  GstClttsShared *shared;
  GstPad *pad;
  /* Called on the task when it has to stop, for the reason @flow. It must stop the queue. */
  void (*on_stop) (GstFlowReturn flow, gpointer user_data);
  gpointer user_data;
} GstClttsPlayerParams;

GstClttsPlayer *gst_cltts_player_new (const GstClttsPlayerParams *params);
/* The task must be at rest. */
void gst_cltts_player_free (GstClttsPlayer *self);

/* Starts the task, and with it a new segment. It needs the pad's stream lock.
 * @flush_stop: (nullable): the event that it starts after */
gboolean gst_cltts_player_start (GstClttsPlayer *self, GstEvent *flush_stop);
