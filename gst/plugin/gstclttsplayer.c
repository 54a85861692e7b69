#include "gst/plugin/gstclttsplayer.h"

#include "gst/plugin/gstclttsmessages.h"
#include "gst/plugin/gstclttsresampler.h"
#include "gst/plugin/gstclttstimeline.h"
#include "src/error.h"

/* gst-launch-1.0 1.22 never quits after an error that comes before its main loop runs. */
#define ERROR_GRACE (200 * G_TIME_SPAN_MILLISECOND)

struct _GstClttsPlayer {
  GstCltts *element;
  guint model_rate; /* 0 until the first model is loaded */
  gint64 loaded_at;
  gint64 busy_since; /* when there first was text and a loaded model */

  /* Since the last start. */
  gint64 started_at;
  guint32 seqnum;
  GstClttsTimeline *timeline;
  gboolean has_spoken;
};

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
  g_clear_pointer (&self->timeline, gst_cltts_timeline_free);
  g_free (self);
}

static GstFlowReturn
report (GstClttsPlayer *self, const GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ||
      gst_cltts_queue_sleep (self->element->queue, self->started_at + ERROR_GRACE) != GST_FLOW_OK)
    return GST_FLOW_FLUSHING;
  gst_cltts_post_error (GST_ELEMENT (self->element), GST_MESSAGE_ERROR, error);
  return GST_FLOW_ERROR;
}

static gboolean
wait_for_model (GstClttsPlayer *self, ClttsEngine *engine, GError **error)
{
  GstElement *element = GST_ELEMENT (self->element);
  g_autoptr (GCancellable) cancellable = NULL;
  gdouble progress = 0;

  if (cltts_engine_is_loaded (engine))
    return TRUE;

  cancellable = gst_cltts_queue_get_cancellable (self->element->queue);
  gst_cltts_post_progress (element, GST_PROGRESS_TYPE_START, 0);
  while (progress < 1) {
    if (!cltts_engine_wait (engine, &progress, cancellable, error)) {
      gst_cltts_post_progress (element,
          g_cancellable_is_cancelled (cancellable) ? GST_PROGRESS_TYPE_CANCELED
                                                   : GST_PROGRESS_TYPE_ERROR,
          progress);
      return FALSE;
    }
    gst_cltts_post_progress (
        element, progress < 1 ? GST_PROGRESS_TYPE_CONTINUE : GST_PROGRESS_TYPE_COMPLETE, progress);
  }
  self->loaded_at = g_get_monotonic_time ();
  return TRUE;
}

/* Before any text, so that a wrong model or voice is reported at once. */
static GstFlowReturn
load_first_model (GstClttsPlayer *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClttsConfig) config = gst_cltts_dup_config (self->element);
  g_autoptr (ClttsEngine) engine = gst_cltts_dup_engine (self->element, config, &error);
  g_autoptr (ClttsNarrator) narrator = cltts_narrator_new ();

  if (!engine || !wait_for_model (self, engine, &error) ||
      !gst_cltts_narrate (self->element, narrator, config, &(ClttsText){ 0 }, NULL, NULL, &error))
    return report (self, error);
  self->model_rate = cltts_engine_get_model (engine)->sample_rate;
  return GST_FLOW_OK;
}

static GstCaps *
choose_caps (GstPad *pad, guint rate)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (pad, template);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);
  g_autoptr (GstCaps) native =
      gst_caps_new_simple ("audio/x-raw", "rate", G_TYPE_INT, (gint) rate, NULL);
  GstCaps *caps;

  if (current && gst_caps_can_intersect (current, allowed))
    return g_steal_pointer (&current);
  if (gst_caps_is_empty (allowed))
    return NULL;

  caps = gst_caps_can_intersect (allowed, native)
      ? gst_caps_intersect_full (allowed, native, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_copy (allowed);
  caps = gst_caps_make_writable (gst_caps_truncate (caps));
  gst_structure_fixate_field_nearest_int (gst_caps_get_structure (caps, 0), "rate", (gint) rate);
  return gst_caps_fixate (caps);
}

static void
ensure_stream_start (GstClttsPlayer *self)
{
  GstPad *pad = self->element->srcpad;
  g_autofree gchar *id = gst_pad_get_stream_id (pad);

  if (!id) {
    id = gst_pad_create_stream_id (pad, GST_ELEMENT (self->element), NULL);
    gst_pad_push_event (pad, gst_event_new_stream_start (id));
  }
}

static GstClockTime
get_time (const GstClttsPlayer *self)
{
  return self->timeline ? gst_cltts_timeline_to_time (
                              self->timeline, gst_cltts_timeline_get_position (self->timeline))
                        : 0;
}

/* Sources of text often have no caps and no time, so we make both. */
static GstFlowReturn
negotiate (GstClttsPlayer *self)
{
  GstPad *pad = self->element->srcpad;
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);
  g_autoptr (GstCaps) caps = NULL;
  GstClockTime origin = get_time (self);
  GstAudioInfo info;

  if (!gst_pad_check_reconfigure (pad) && self->timeline)
    return GST_FLOW_OK;
  caps = choose_caps (pad, self->model_rate);
  if (!caps || !gst_audio_info_from_caps (&info, caps))
    return GST_PAD_IS_FLUSHING (pad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  if (caps == current && self->timeline)
    return GST_FLOW_OK;

  ensure_stream_start (self);
  gst_pad_push_event (pad, gst_event_new_caps (caps));
  if (!self->timeline) {
    GstSegment segment;
    GstEvent *event;

    gst_segment_init (&segment, GST_FORMAT_TIME);
    event = gst_event_new_segment (&segment);
    gst_event_set_seqnum (event, self->seqnum);
    gst_pad_push_event (pad, event);
  }
  g_clear_pointer (&self->timeline, gst_cltts_timeline_free);
  self->timeline = gst_cltts_timeline_new (&info, origin);
  return GST_FLOW_OK;
}

static void
count (GstClttsPlayer *self, GstBuffer *buffer)
{
  GstClttsStats *stats = &self->element->stats;

  GST_OBJECT_LOCK (self->element);
  stats->last_audio_time = (g_get_monotonic_time () - self->busy_since) * GST_USECOND;
  if (stats->audio_time == 0)
    stats->first_audio_time = stats->last_audio_time;
  stats->audio_time += GST_BUFFER_DURATION (buffer);
  stats->position = GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer);
  GST_OBJECT_UNLOCK (self->element);
}

static GstFlowReturn
push_until (GstClttsPlayer *self, guint64 position)
{
  GstFlowReturn flow = GST_FLOW_OK;
  GstBuffer *buffer;

  while (flow == GST_FLOW_OK && (buffer = gst_cltts_timeline_pull (self->timeline, position))) {
    count (self, buffer);
    flow = gst_pad_push (self->element->srcpad, buffer);
  }
  return flow;
}

/* Pushes @first, then the rest of the utterance as it is made. */
static GstFlowReturn
push_speech (GstClttsPlayer *self, ClttsUtterance *utterance, GBytes *first, GError **error)
{
  g_autoptr (GstClttsResampler) resampler =
      gst_cltts_resampler_new (cltts_engine_get_model (utterance->engine)->sample_rate,
          gst_cltts_timeline_get_rate (self->timeline));
  g_autoptr (GBytes) audio = g_bytes_ref (first);

  for (;;) {
    g_autoptr (GBytes) samples = gst_cltts_resampler_process (resampler, audio);
    GstFlowReturn flow = push_until (self,
        gst_cltts_timeline_place (
            self->timeline, gst_cltts_timeline_get_position (self->timeline), samples));

    if (flow != GST_FLOW_OK || !audio)
      return flow;
    g_bytes_unref (audio);
    audio = cltts_utterance_read (utterance, error);
  }
}

static void
post_utterance (GstClttsPlayer *self, const GstClttsItem *item, GstClockTime start)
{
  g_autofree gchar *content = cltts_text_to_utf8 (item->utterance->text);

  gst_cltts_post (GST_ELEMENT (self->element),
      gst_structure_new ("cltts-utterance", "id", G_TYPE_UINT64, item->id, "running-time",
          G_TYPE_UINT64, start, "content", G_TYPE_STRING, content, "pts", G_TYPE_UINT64, start,
          "input-duration", G_TYPE_UINT64, GST_CLOCK_TIME_NONE, "actual-duration", G_TYPE_UINT64,
          get_time (self) - start, "compression-factor", G_TYPE_DOUBLE, 1.0, "takes", G_TYPE_UINT,
          cltts_utterance_get_takes (item->utterance), NULL));
}

static GstFlowReturn
handle_failure (GstClttsPlayer *self, const GstClttsItem *item, GError *error)
{
  g_autofree gchar *content = cltts_text_to_utf8 (item->utterance->text);
  g_autoptr (GError) warning = NULL;

  if (!g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_UTTERANCE) &&
      !g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_RUNAWAY))
    return report (self, error);
  cltts_fail (&warning, CLTTS_ERROR_UTTERANCE, "In \"%s\": %s", content, error->message);
  gst_cltts_post_error (GST_ELEMENT (self->element), GST_MESSAGE_WARNING, warning);
  return GST_FLOW_OK;
}

static GstFlowReturn
play (GstClttsPlayer *self, const GstClttsItem *item)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) first = NULL;
  GstClockTime start;
  GstFlowReturn flow;

  if (wait_for_model (self, item->utterance->engine, &error))
    first = cltts_utterance_read (item->utterance, &error);
  if (!first)
    return error ? handle_failure (self, item, error) : GST_FLOW_OK;
  if (self->busy_since == 0)
    self->busy_since = MAX (item->queued_at, self->loaded_at);

  flow = negotiate (self);
  if (flow == GST_FLOW_OK && self->has_spoken) {
    guint64 pause = gst_util_uint64_scale_round (
        item->pause, gst_cltts_timeline_get_rate (self->timeline), GST_SECOND);

    flow = push_until (self, gst_cltts_timeline_get_position (self->timeline) + pause);
  }
  if (flow != GST_FLOW_OK)
    return flow;

  self->has_spoken = TRUE;
  start = get_time (self);
  flow = push_speech (self, item->utterance, first, &error);
  if (flow == GST_FLOW_OK && error)
    flow = handle_failure (self, item, error);
  if (flow == GST_FLOW_OK)
    post_utterance (self, item, start);
  return flow;
}

static GstBuffer *
new_empty_buffer (void)
{
  GstBuffer *buffer = gst_buffer_new ();

  GST_BUFFER_PTS (buffer) = GST_BUFFER_DURATION (buffer) = 0;
  return buffer;
}

static GstFlowReturn
forward (GstClttsPlayer *self, GstEvent *event)
{
  GstFlowReturn flow =
      GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START ? GST_FLOW_OK : negotiate (self);

  if (flow != GST_FLOW_OK)
    return flow;
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    /* Without any buffer, wavenc leaves a header that claims 2 GB. */
    if (get_time (self) == 0)
      gst_pad_push (self->element->srcpad, new_empty_buffer ());
    gst_cltts_post (GST_ELEMENT (self->element), gst_cltts_dup_stats (self->element));
  }
  gst_pad_push_event (self->element->srcpad, gst_event_ref (event));
  return GST_FLOW_OK;
}

static GstFlowReturn
play_next (GstClttsPlayer *self)
{
  g_autoptr (GstClttsItem) item = gst_cltts_queue_pop (self->element->queue);

  if (!item)
    return GST_FLOW_FLUSHING;
  if (item->error)
    return report (self, item->error);
  return item->event ? forward (self, item->event) : play (self, item);
}

static void
loop (gpointer data)
{
  GstClttsPlayer *self = data;
  GstCltts *element = self->element;
  GstFlowReturn flow = self->model_rate ? play_next (self) : load_first_model (self);

  if (flow == GST_FLOW_OK)
    return;

  GST_DEBUG_OBJECT (element, "pausing the task: %s", gst_flow_get_name (flow));
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (element, flow);
  /* A recording of what was spoken so far stays whole. */
  if (flow != GST_FLOW_FLUSHING && self->timeline)
    gst_pad_push_event (element->srcpad, gst_event_new_eos ());
  gst_cltts_queue_stop (element->queue, flow);
  gst_pad_pause_task (element->srcpad);
}

gboolean
gst_cltts_player_start (GstClttsPlayer *self, guint32 seqnum)
{
  g_clear_pointer (&self->timeline, gst_cltts_timeline_free);
  self->has_spoken = FALSE;
  self->seqnum = seqnum;
  self->started_at = g_get_monotonic_time ();
  return gst_pad_start_task (self->element->srcpad, loop, self, NULL);
}
