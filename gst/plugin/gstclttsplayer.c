#include "gst/plugin/gstclttsmessages.h"
#include "gst/plugin/gstclttsplayer-private.h"
#include "src/error.h"

/* gst-launch-1.0 1.22 never quits after an error that comes before its main loop runs. */
#define ERROR_GRACE (200 * G_TIME_SPAN_MILLISECOND)
/* It doubles whenever speech runs dry, so a model that is slower than real time
 * soon speaks whole sentences with pauses between, and does not stutter. */
#define MIN_CUSHION (200 * G_TIME_SPAN_MILLISECOND)
#define MAX_CUSHION (60 * G_TIME_SPAN_SECOND)
/* How long a demuxer has to send a cue that overlaps the last. */
#define OVERLAP_PATIENCE (20 * G_TIME_SPAN_MILLISECOND)

GstClttsPlayer *
gst_cltts_player_new (GstCltts *element)
{
  GstClttsPlayer *self = g_new0 (GstClttsPlayer, 1);

  self->element = element;
  return self;
}

void
gst_cltts_player_free (GstClttsPlayer *self)
{
  g_clear_pointer (&self->next, gst_cltts_item_free);
  g_clear_pointer (&self->output, gst_cltts_output_free);
  g_free (self);
}

gboolean
gst_cltts_player_is_live (const GstClttsPlayer *self)
{
  return self->model_rate && gst_cltts_pacer_is_live (self->element->pacer);
}

const GstClttsTimeline *
gst_cltts_player_get_timeline (const GstClttsPlayer *self)
{
  return gst_cltts_output_get_timeline (self->output);
}

static guint64
get_position (const GstClttsPlayer *self)
{
  return gst_cltts_timeline_get_position (gst_cltts_player_get_timeline (self));
}

static guint64
to_position (const GstClttsPlayer *self, GstClockTime time)
{
  return gst_cltts_timeline_to_position (gst_cltts_player_get_timeline (self), time);
}

static guint64
to_samples (const GstClttsPlayer *self, GstClockTime duration)
{
  return gst_util_uint64_scale_round (
      duration, gst_cltts_timeline_get_rate (gst_cltts_player_get_timeline (self)), GST_SECOND);
}

static GstFlowReturn
report (GstClttsPlayer *self, const GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return GST_CLTTS_FLOW_INTERRUPTED;
  /* All that came before it is heard. */
  if (gst_cltts_player_get_timeline (self))
    gst_cltts_output_drain (self->output);
  if (!gst_cltts_queue_sleep (self->element->queue, self->started_at + ERROR_GRACE))
    return GST_FLOW_FLUSHING;
  gst_cltts_post_error (GST_ELEMENT (self->element), GST_MESSAGE_ERROR, error);
  return GST_FLOW_ERROR;
}

static GstFlowReturn
negotiate (GstClttsPlayer *self)
{
  GstFlowReturn flow = gst_cltts_output_negotiate (self->output, self->model_rate);

  return flow == GST_FLOW_OK ? gst_cltts_output_catch_up (self->output) : flow;
}

/* One buffer of a live output. Upstream may only just have turned out to be live. */
static GstFlowReturn
keep_playing (GstClttsPlayer *self)
{
  GstFlowReturn flow = gst_cltts_player_get_timeline (self) ? GST_FLOW_OK : negotiate (self);

  return flow == GST_FLOW_OK ? gst_cltts_output_step (self->output, G_MAXUINT64) : flow;
}

/* Adds to @flow whether the turn that is playing was cancelled. */
static GstFlowReturn
check_turn (GstClttsPlayer *self, GstFlowReturn flow)
{
  const GstClttsTurn *turn = gst_cltts_output_get_turn (self->output);

  return flow == GST_FLOW_OK && (!turn || gst_cltts_turn_is_cancelled (turn))
      ? GST_CLTTS_FLOW_INTERRUPTED
      : flow;
}

GstFlowReturn
gst_cltts_player_begin (GstClttsPlayer *self, const GstClttsItem *item)
{
  GstFlowReturn flow = negotiate (self);

  if (flow != GST_FLOW_OK)
    return flow;
  if (gst_cltts_output_get_turn (self->output) != item->turn) {
    self->has_spoken = FALSE;
    self->last_cue_start = self->cues_end = 0;
  }
  gst_cltts_output_set_turn (self->output, item->turn);
  return check_turn (self, flow);
}

GstFlowReturn
gst_cltts_player_advance (GstClttsPlayer *self, guint64 position)
{
  return check_turn (self, gst_cltts_output_push_until (self->output, position));
}

GstFlowReturn
gst_cltts_player_peek (GstClttsPlayer *self, GTimeSpan patience, GstClttsTurn *turn)
{
  GstFlowReturn flow = GST_FLOW_OK;

  while (flow == GST_FLOW_OK && !self->next) {
    gboolean live = gst_cltts_player_is_live (self);
    gboolean was_idle = gst_cltts_inbox_is_idle (self->element->inbox);
    gint64 until = patience == GST_CLTTS_FOREVER ? patience : g_get_monotonic_time () + patience;

    if (!gst_cltts_queue_pop (self->element->queue, live ? 0 : until, turn, &self->next))
      return GST_FLOW_FLUSHING;
    if (gst_cltts_turn_is_cancelled (turn))
      return GST_CLTTS_FLOW_INTERRUPTED;
    if (self->next || (was_idle && patience != GST_CLTTS_FOREVER))
      break;
    if (live)
      flow = keep_playing (self);
  }
  return flow;
}

static GstFlowReturn
wait_for_model (GstClttsPlayer *self, ClttsEngine *engine)
{
  GstElement *element = GST_ELEMENT (self->element);
  g_autoptr (GCancellable) cancellable = NULL;
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = GST_FLOW_OK;
  gdouble progress = 0;

  if (cltts_engine_is_loaded (engine))
    return GST_FLOW_OK;

  cancellable = gst_cltts_queue_get_cancellable (self->element->queue);
  gst_cltts_post_progress (element, GST_PROGRESS_TYPE_START, 0);
  while (flow == GST_FLOW_OK && !error && progress < 1) {
    if (gst_cltts_player_is_live (self) && !cltts_engine_has_news (engine, progress))
      flow = keep_playing (self);
    else if (cltts_engine_wait (engine, &progress, cancellable, &error))
      gst_cltts_post_progress (element,
          progress < 1 ? GST_PROGRESS_TYPE_CONTINUE : GST_PROGRESS_TYPE_COMPLETE, progress);
  }
  self->loaded_at = g_get_monotonic_time ();
  if (flow != GST_FLOW_OK || g_cancellable_is_cancelled (cancellable)) {
    gst_cltts_post_progress (element, GST_PROGRESS_TYPE_CANCELED, progress);
    return flow != GST_FLOW_OK ? flow : GST_FLOW_FLUSHING;
  }
  if (error)
    gst_cltts_post_progress (element, GST_PROGRESS_TYPE_ERROR, progress);
  return error ? report (self, error) : GST_FLOW_OK;
}

/* Meanwhile a live output goes on, though not past the position @until. */
static GstFlowReturn
read_piece (GstClttsPlayer *self, GstClttsPhrase *phrase, GTimeSpan ahead, guint64 until)
{
  ClttsUtterance *utterance = gst_cltts_phrase_get_open (phrase);
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = wait_for_model (self, utterance->engine);

  while (flow == GST_FLOW_OK && gst_cltts_player_is_live (self) &&
      !cltts_utterance_is_ready (utterance, ahead)) {
    if (ahead == 0 && get_position (self) >= until)
      ahead = self->cushion = MIN (2 * self->cushion, MAX_CUSHION);
    flow = check_turn (self, gst_cltts_output_step (self->output, until));
  }
  if (flow == GST_FLOW_OK && !gst_cltts_phrase_read (phrase, &error))
    return report (self, error);
  return check_turn (self, flow);
}

GstFlowReturn
gst_cltts_player_read (GstClttsPlayer *self, GstClttsPhrase *phrase, GTimeSpan ahead)
{
  return read_piece (self, phrase, ahead, G_MAXUINT64);
}

GstFlowReturn
gst_cltts_player_speak (GstClttsPlayer *self, GstClttsPhrase *phrase, gboolean may_be_mixed)
{
  gboolean pushes = !may_be_mixed && !gst_cltts_player_is_live (self);
  guint64 fade = to_samples (self, GST_CLTTS_FADE);
  GstFlowReturn flow = GST_FLOW_OK;

  self->has_spoken |= *gst_cltts_phrase_get_content (phrase) != 0;
  while (flow == GST_FLOW_OK) {
    guint64 end = gst_cltts_phrase_write (phrase, self->output);
    /* An interruption needs something to fade out. */
    guint64 safe = end - MIN (end, fade);

    if (!gst_cltts_phrase_get_open (phrase))
      return pushes ? check_turn (self, gst_cltts_output_drain (self->output)) : GST_FLOW_OK;
    if (pushes)
      flow = gst_cltts_player_advance (self, safe);
    if (flow == GST_FLOW_OK)
      flow = read_piece (self, phrase, 0, safe);
  }
  return flow;
}

/* @item: (transfer full): speech or silence that is no part of a cue */
static GstFlowReturn
play_untimed (GstClttsPlayer *self, GstClttsItem *item)
{
  g_autoptr (GstClttsItem) own = item;
  g_autoptr (GstClttsPhrase) phrase = NULL;
  GstFlowReturn flow = gst_cltts_player_begin (self, item);
  gboolean is_speech = item->kind == GST_CLTTS_ITEM_SPEECH;
  gint64 queued_at = item->queued_at;
  guint64 start, length, pause;

  if (flow != GST_FLOW_OK)
    return flow;
  pause = to_samples (self, is_speech && !self->has_spoken ? 0 : item->pause);
  item->pause = 0;
  phrase = gst_cltts_phrase_new (GST_ELEMENT (self->element),
      gst_cltts_timeline_get_rate (gst_cltts_player_get_timeline (self)), item->id);
  gst_cltts_phrase_add (phrase, g_steal_pointer (&own));
  while (flow == GST_FLOW_OK && !gst_cltts_phrase_can_be_placed (phrase))
    flow = gst_cltts_player_read (self, phrase, self->cushion);
  gst_cltts_phrase_get_length (phrase, &length);
  if (flow != GST_FLOW_OK || (is_speech && length == 0))
    return flow;

  if (is_speech)
    gst_cltts_output_set_busy (self->output, MAX (queued_at, self->loaded_at));
  start = gst_cltts_output_get_end (self->output) + (is_speech ? pause : 0);
  start = MAX (start, get_position (self));
  flow = gst_cltts_player_advance (self, start);
  if (flow != GST_FLOW_OK)
    return flow;
  gst_cltts_phrase_place (
      phrase, &(GstClttsPlacement){ start, 1, G_MAXUINT64, GST_CLOCK_TIME_NONE }, self->output);
  if (!is_speech)
    gst_cltts_output_write (self->output, start + pause, NULL);
  return gst_cltts_player_speak (self, phrase, FALSE);
}

static GstFlowReturn
end_message (GstClttsPlayer *self, const GstClttsItem *item)
{
  GstFlowReturn flow = gst_cltts_player_begin (self, item);

  if (flow != GST_FLOW_OK)
    return flow;
  gst_cltts_output_schedule (self->output,
      &(GstClttsMoment){ MAX (gst_cltts_output_get_end (self->output), get_position (self)),
          gst_structure_new ("cltts-finished", "id", G_TYPE_UINT64, item->id, NULL) });
  return gst_cltts_player_is_live (self) ? GST_FLOW_OK : gst_cltts_output_drain (self->output);
}

static GstFlowReturn
push_until_time (GstClttsPlayer *self, GstClockTime time)
{
  GstFlowReturn flow = negotiate (self);

  /* The clock moves a live output on. */
  while (flow == GST_FLOW_OK && !gst_cltts_player_is_live (self) &&
      get_position (self) < to_position (self, time))
    flow = gst_cltts_output_step (self->output, to_position (self, time));
  return flow;
}

static GstFlowReturn
finish_stream (GstClttsPlayer *self, gboolean is_eos)
{
  GstFlowReturn flow = push_until_time (self, self->cues_end);

  if (flow == GST_FLOW_OK)
    flow = gst_cltts_output_drain (self->output);
  if (flow != GST_FLOW_OK || !is_eos)
    return flow;
  /* Without any buffer, wavenc leaves a header that claims 2 GB. */
  if (gst_cltts_timeline_to_time (gst_cltts_player_get_timeline (self), get_position (self)) == 0) {
    GstBuffer *empty = gst_buffer_new ();

    GST_BUFFER_PTS (empty) = GST_BUFFER_DURATION (empty) = 0;
    gst_pad_push (self->element->srcpad, empty);
  }
  gst_cltts_post (GST_ELEMENT (self->element), gst_cltts_dup_stats (self->element));
  return GST_FLOW_OK;
}

static GstFlowReturn
forward (GstClttsPlayer *self, const GstClttsItem *item)
{
  GstEventType type = GST_EVENT_TYPE (item->event);
  GstStreamFlags flags;
  GstFlowReturn flow;

  if (type == GST_EVENT_STREAM_START) {
    gst_event_parse_stream_flags (item->event, &flags);
    self->is_sparse = (flags & GST_STREAM_FLAG_SPARSE) != 0;
    gst_cltts_output_start_stream (self->output, item->event);
    return GST_FLOW_OK;
  }
  if (type == GST_EVENT_SEGMENT) {
    flow = gst_cltts_player_get_timeline (self) ? push_until_time (self, item->end) : GST_FLOW_OK;
    gst_cltts_output_set_segment (self->output, item->event);
    return flow;
  }
  if (type == GST_EVENT_GAP) {
    self->has_gaps = TRUE;
    return push_until_time (self, item->end);
  }

  flow = negotiate (self);
  if (flow == GST_FLOW_OK && (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE))
    flow = finish_stream (self, type == GST_EVENT_EOS);
  else if (flow == GST_FLOW_OK && self->cues_end == 0)
    flow = gst_cltts_output_drain (self->output);
  if (flow == GST_FLOW_OK)
    gst_pad_push_event (self->element->srcpad, gst_event_ref (item->event));
  return flow;
}

static GstFlowReturn
load (GstClttsPlayer *self, ClttsEngine *engine)
{
  if (!self->model_rate)
    self->model_rate = cltts_engine_get_model (engine)->sample_rate;
  return wait_for_model (self, engine);
}

/* Waits for an item, or a little while. A demuxer sends no GAP before the last
 * cue's end, and may never get there unless our silence does. */
static GstFlowReturn
idle (GstClttsPlayer *self)
{
  GstFlowReturn flow = GST_FLOW_OK;
  guint64 owed;

  if (gst_cltts_player_is_live (self)) {
    flow = negotiate (self);
    if (flow == GST_FLOW_OK)
      flow = gst_cltts_player_peek (self, 0, NULL);
    return flow == GST_FLOW_OK && !self->next ? keep_playing (self) : flow;
  }

  owed = self->cues_end && (self->is_sparse || self->has_gaps)
      ? MAX (to_position (self, self->cues_end), gst_cltts_output_get_end (self->output))
      : 0;
  for (GTimeSpan patience = OVERLAP_PATIENCE;
       flow == GST_FLOW_OK && !self->next && owed && get_position (self) < owed; patience /= 2) {
    flow = gst_cltts_player_peek (self, MAX (patience, 100), NULL);
    if (flow == GST_FLOW_OK && !self->next)
      flow = gst_cltts_output_step (self->output, owed);
  }
  return flow == GST_FLOW_OK ? gst_cltts_player_peek (self, GST_CLTTS_FOREVER, NULL) : flow;
}

static GstFlowReturn
play_next (GstClttsPlayer *self)
{
  g_autoptr (GstClttsItem) item = g_steal_pointer (&self->next);

  switch (item->kind) {
    case GST_CLTTS_ITEM_MODEL:
      return load (self, item->engine);
    case GST_CLTTS_ITEM_EVENT:
      return forward (self, item);
    case GST_CLTTS_ITEM_ERROR:
      return report (self, item->error);
    case GST_CLTTS_ITEM_CUE:
      return gst_cltts_player_play_cue (self, item);
    case GST_CLTTS_ITEM_END:
      return end_message (self, item);
    default:
      return play_untimed (self, g_steal_pointer (&item));
  }
}

static void
loop (gpointer data)
{
  GstClttsPlayer *self = data;
  GstCltts *element = self->element;
  GstFlowReturn flow = self->next ? play_next (self) : idle (self);

  if (flow == GST_CLTTS_FLOW_INTERRUPTED)
    flow = gst_cltts_output_drain (self->output);
  if (flow == GST_FLOW_OK)
    return;

  GST_DEBUG_OBJECT (element, "pausing the task: %s", gst_flow_get_name (flow));
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (element, flow);
  if (flow == GST_FLOW_EOS)
    gst_cltts_post (GST_ELEMENT (element), gst_cltts_dup_stats (element));
  /* A recording of what was spoken so far stays whole. */
  if (flow != GST_FLOW_FLUSHING && gst_cltts_player_get_timeline (self))
    gst_pad_push_event (element->srcpad, gst_event_new_eos ());
  gst_cltts_stop (element, flow);
  g_clear_pointer (&self->next, gst_cltts_item_free);
  gst_pad_pause_task (element->srcpad);
}

gboolean
gst_cltts_player_start (GstClttsPlayer *self, GstEvent *flush_stop)
{
  GstClttsStart start = { flush_stop ? gst_event_get_seqnum (flush_stop)
                                     : gst_util_seqnum_next () };

  if (flush_stop)
    gst_event_parse_flush_stop (flush_stop, &start.time_was_reset);
  if (flush_stop && !start.time_was_reset && gst_cltts_player_get_timeline (self))
    start.origin =
        gst_cltts_timeline_to_time (gst_cltts_player_get_timeline (self), get_position (self));

  g_clear_pointer (&self->next, gst_cltts_item_free);
  g_clear_pointer (&self->output, gst_cltts_output_free);
  self->output = gst_cltts_output_new (self->element, &start);
  self->started_at = g_get_monotonic_time ();
  self->cushion = MIN_CUSHION;
  self->last_cue_start = self->cues_end = 0;
  return gst_pad_start_task (self->element->srcpad, loop, self, NULL);
}
