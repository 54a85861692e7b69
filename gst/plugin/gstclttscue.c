/* The player's part for cues: when one starts, and what if its speech is too long. */
#include "gst/plugin/gstclttsmessages.h"
#include "gst/plugin/gstclttsplayer-private.h"

/* A cue is held in memory until it is placed. Past this, it goes in parts. */
#define MAX_SECONDS 300
/* A demuxer that sends nothing for so long is blocked by its other streams. */
#define DEMUXER_PATIENCE (250 * G_TIME_SPAN_MILLISECOND)

static guint64
to_position (const GstClttsPlayer *self, GstClockTime time)
{
  return gst_cltts_timeline_to_position (gst_cltts_player_get_timeline (self), time);
}

/* Adds the cue's items to @phrase, and leaves its last utterance open.
 * @is_whole: (out): whether that was all of the cue */
static GstFlowReturn
gather (GstClttsPlayer *self, const GstClttsItem *cue, GstClttsPhrase *phrase, gboolean *is_whole)
{
  guint64 max_length =
      (guint64) MAX_SECONDS * gst_cltts_timeline_get_rate (gst_cltts_player_get_timeline (self));

  for (;;) {
    GstFlowReturn flow = gst_cltts_player_peek (self, GST_CLTTS_FOREVER, cue->turn);
    guint64 length;

    if (flow != GST_FLOW_OK)
      return flow;
    *is_whole = self->next->kind == GST_CLTTS_ITEM_END || self->next->kind == GST_CLTTS_ITEM_ERROR;
    if (self->next->kind == GST_CLTTS_ITEM_END)
      g_clear_pointer (&self->next, gst_cltts_item_free);
    while (flow == GST_FLOW_OK && !*is_whole && gst_cltts_phrase_get_open (phrase))
      flow = gst_cltts_player_read (self, phrase, 0);
    gst_cltts_phrase_get_length (phrase, &length);
    if (flow != GST_FLOW_OK || *is_whole || length > max_length)
      return flow;
    gst_cltts_phrase_add (phrase, g_steal_pointer (&self->next));
  }
}

/* A change of speaker or of segment may stand between two cues. */
static gboolean
may_look_past (const GstClttsItem *item)
{
  GstEventType type = item->event ? GST_EVENT_TYPE (item->event) : GST_EVENT_UNKNOWN;

  return type == GST_EVENT_SEGMENT || type == GST_EVENT_TAG || type == GST_EVENT_CUSTOM_DOWNSTREAM;
}

/* @until: (inout): the position by which the speech is to end */
static GstFlowReturn
add_free_time (GstClttsPlayer *self, const GstClttsItem *cue, guint64 *until)
{
  GstFlowReturn flow;
  GQueue events = G_QUEUE_INIT;

  if (gst_cltts_player_is_live (self) || self->has_gaps)
    return GST_FLOW_OK;
  for (;;) {
    flow = gst_cltts_player_peek (
        self, self->is_sparse ? DEMUXER_PATIENCE : GST_CLTTS_FOREVER, cue->turn);
    if (flow != GST_FLOW_OK || !self->next || !may_look_past (self->next))
      break;
    g_queue_push_head (&events, g_steal_pointer (&self->next));
  }
  if (flow == GST_FLOW_OK && self->next && self->next->kind == GST_CLTTS_ITEM_CUE)
    *until = MAX (*until, to_position (self, self->next->start));

  while (events.length > 0) {
    if (self->next)
      gst_cltts_queue_put_back (self->element->queue, self->next);
    self->next = g_queue_pop_head (&events);
  }
  return flow;
}

/* Sets the compression and the length of a @placement that has its start. */
static GstFlowReturn
fit (GstClttsPlayer *self, const GstClttsItem *cue, guint64 length, GstClttsPlacement *placement)
{
  const GstClttsConfig *config = cue->config;
  guint64 until = to_position (self, cue->end + config->max_overflow * GST_MSECOND), room;
  gboolean compresses = config->overflow == GST_CLTTS_OVERFLOW_COMPRESS;
  GstFlowReturn flow = GST_FLOW_OK;

  if (compresses && placement->start + length > until)
    flow = add_free_time (self, cue, &until);
  room = until - MIN (until, placement->start);

  if (compresses && (gdouble) length > (gdouble) room * config->max_compression) {
    placement->compression = config->max_compression;
  } else if (compresses && length > room) {
    placement->compression = (gdouble) length / (gdouble) room;
    /* Stretching is exact only to a period of the voice. */
    placement->max_length = room;
  } else if (config->overflow == GST_CLTTS_OVERFLOW_CLIP) {
    placement->max_length = room;
  }
  return flow;
}

static void
warn_of_losses (GstClttsPlayer *self, const GstClttsItem *cue, const GstClttsPhrase *phrase,
    GstClockTime lateness)
{
  if (lateness > 0 && *gst_cltts_phrase_get_content (phrase))
    gst_cltts_warn (GST_ELEMENT (self->element),
        "The cue \"%s\" starts %" G_GUINT64_FORMAT " ms late. %s",
        gst_cltts_phrase_get_content (phrase), (lateness + GST_MSECOND - 1) / GST_MSECOND,
        gst_cltts_player_is_live (self) ? "Raise \"latency\", or choose a faster model."
                                        : "Put the cues in the order of their times.");
  if (cue->config->overflow == GST_CLTTS_OVERFLOW_CLIP && gst_cltts_phrase_was_cut (phrase))
    gst_cltts_warn (GST_ELEMENT (self->element),
        "The speech of \"%s\" is longer than its cue, and was clipped. Raise \"max-overflow\", or "
        "set \"overflow\" to compress.",
        gst_cltts_phrase_get_content (phrase));
}

static GstFlowReturn
play_part (GstClttsPlayer *self, const GstClttsItem *cue, GstClttsPhrase *phrase, gboolean is_first)
{
  const GstClttsTimeline *timeline = gst_cltts_player_get_timeline (self);
  GstClttsOverflow overflow = cue->config->overflow;
  gboolean mixes = overflow == GST_CLTTS_OVERFLOW_CLIP || overflow == GST_CLTTS_OVERFLOW_OVERLAP;
  GstClttsPlacement placement = { 0, 1, G_MAXUINT64, cue->end - cue->start };
  GstFlowReturn flow = GST_FLOW_OK;
  GstClockTime lateness = 0;
  guint64 length, wanted;

  while (flow == GST_FLOW_OK && !gst_cltts_phrase_get_length (phrase, &length) &&
      (!gst_cltts_phrase_can_be_placed (phrase) || overflow == GST_CLTTS_OVERFLOW_COMPRESS))
    flow = gst_cltts_player_read (self, phrase, 0);
  if (flow != GST_FLOW_OK)
    return flow;
  gst_cltts_output_set_busy (self->output, MAX (cue->queued_at, self->loaded_at));

  wanted = to_position (self, cue->start);
  if (!mixes || !is_first)
    wanted = MAX (wanted, gst_cltts_output_get_end (self->output));
  placement.start = MAX (wanted, gst_cltts_timeline_get_position (timeline));
  if (is_first && (placement.start > wanted || cue->start < self->last_cue_start))
    lateness = gst_cltts_timeline_to_time (timeline, placement.start) - cue->start;

  flow = gst_cltts_player_advance (self, placement.start);
  if (flow == GST_FLOW_OK)
    flow = fit (self, cue, length, &placement);
  if (flow != GST_FLOW_OK)
    return flow;
  gst_cltts_phrase_place (phrase, &placement, self->output);
  flow = gst_cltts_player_speak (self, phrase, mixes);
  if (flow == GST_FLOW_OK)
    warn_of_losses (self, cue, phrase, lateness);
  return flow;
}

GstFlowReturn
gst_cltts_player_play_cue (GstClttsPlayer *self, const GstClttsItem *cue)
{
  GstFlowReturn flow = gst_cltts_player_begin (self, cue);
  gboolean is_whole = FALSE;

  for (gboolean is_first = TRUE; flow == GST_FLOW_OK && !is_whole; is_first = FALSE) {
    g_autoptr (GstClttsPhrase) phrase = gst_cltts_phrase_new (GST_ELEMENT (self->element),
        gst_cltts_timeline_get_rate (gst_cltts_player_get_timeline (self)), cue->id);

    flow = gather (self, cue, phrase, &is_whole);
    if (flow == GST_FLOW_OK)
      flow = play_part (self, cue, phrase, is_first);
  }
  self->last_cue_start = cue->start;
  self->cues_end = flow == GST_FLOW_OK ? MAX (self->cues_end, cue->end) : 0;
  return flow;
}
