/* What the player shares with its part for cues. */
#pragma once

#include "gst/plugin/gstclttsphrase.h"
#include "gst/plugin/gstclttsplayer.h"

/* The work in hand belongs to a cancelled turn, and is to be dropped. */
#define GST_CLTTS_FLOW_INTERRUPTED GST_FLOW_CUSTOM_SUCCESS

#define GST_CLTTS_FOREVER G_MAXINT64

struct _GstClttsPlayer {
  GstCltts *element;
  guint model_rate; /* 0 until the first model is open */
  gint64 loaded_at;
  gboolean is_sparse; /* upstream is a demuxer, which other streams can block */
  gboolean has_gaps;

  /* Since the last start. */
  gint64 started_at;
  GstClttsOutput *output;
  GstClttsItem *next; /* popped, and not yet played */
  gboolean has_spoken;
  GTimeSpan cushion; /* the audio that a live utterance needs before it plays */
  GstClockTime last_cue_start;
  GstClockTime cues_end;
};

gboolean gst_cltts_player_is_live (const GstClttsPlayer *self);
const GstClttsTimeline *gst_cltts_player_get_timeline (const GstClttsPlayer *self);

/* Negotiates, and makes what follows part of @item's turn. */
GstFlowReturn gst_cltts_player_begin (GstClttsPlayer *self, const GstClttsItem *item);
/* Waits for @next. Unless upstream is live, it gives up once no text has come
 * for @patience. It is interrupted with @turn (nullable). */
GstFlowReturn gst_cltts_player_peek (GstClttsPlayer *self, GTimeSpan patience, GstClttsTurn *turn);
/* Reads a piece of @phrase, once @ahead of it is there. */
GstFlowReturn gst_cltts_player_read (GstClttsPlayer *self, GstClttsPhrase *phrase, GTimeSpan ahead);
/* Pushes up to @position, and reports an interruption. */
GstFlowReturn gst_cltts_player_advance (GstClttsPlayer *self, guint64 position);
/* Writes all of a placed @phrase. If @may_be_mixed, nothing is pushed that
 * need not be, since the next one may start inside it. */
GstFlowReturn gst_cltts_player_speak (
    GstClttsPlayer *self, GstClttsPhrase *phrase, gboolean may_be_mixed);

/* Takes the items up to the cue's end. */
GstFlowReturn gst_cltts_player_play_cue (GstClttsPlayer *self, const GstClttsItem *cue);
