/**
 * SECTION:element-clttssink
 * @title: clttssink
 *
 * Speaks a player's subtitles through the clttsduck of its pipeline, over the film's lowered sound.
 *
 * The sink pad files each cue in the voice-over that the two elements share. A
 * thread takes the cues that are due from there, and has an inner cltts speak them one at a time.
 * That cltts has a timeline of its own, on which each cue follows the last, so it never sees a
 * seek.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 playbin3 uri=file:///path/film.mkv text-sink=clttssink audio-filter=clttsduck
 * ]|
 */
#include <gst/audio/audio.h>

#include "gst/lib/elements/common/gstclttsevents.h"
#include "gst/lib/elements/common/gstclttsfields.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/common/gstclttsvoiceover.h"
#include "gst/lib/elements/gstcltts.h"
#include "gst/lib/elements/gstclttselements.h"
#include "opencl/base/macros.h"
#include "src/documents/subtitles/subtitles.h"

#define GST_CAT_DEFAULT gst_cltts_sub_parse_debug

/* The time for the speech of a cue that has no duration, or that stays on the screen for long. */
#define MAX_DURATION (60 * GST_SECOND)
#define FIELD(name) G_STRUCT_OFFSET (GstClttsSink, name)
#define PROP_SHARED sizeof (GstClttsSink)

G_DECLARE_FINAL_TYPE (GstClttsSink, gst_cltts_sink, GST, CLTTS_SINK, GstBin)

struct _GstClttsSink {
  GstBin parent;
  GstElement *tts;
  GstPad *text_pad, *speech_pad; /* linked to the pads of @tts; they have no parent */

  /* Under the object lock. The voice-over is set in PAUSED and PLAYING. */
  gboolean is_muted, is_async;
  GstClttsVoiceOver *voice_over;
  GThread *thread;

  /* Under the sink pad's stream lock. */
  GstSegment segment;
  ClttsSubtitles *subtitles;
  ClttsCueSyntax syntax;
  gboolean is_text, has_warned;

  /* The thread and the task of @tts take turns with these: the thread waits while a cue is spoken.
   */
  gint rate;               /* atomic */
  GstClockTime speech_end; /* on the timeline of @tts */
  gsize n_silent;          /* samples that count only if more speech follows */
};

/* Subtitles in pictures are taken too, and ignored, since to refuse them would stop the film. */
static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS ("text/x-raw; application/x-ssa; application/x-ass; subpicture/x-dvd; "
                         "subpicture/x-dvb; subpicture/x-pgs; subpicture/x-xsub; "
                         "closedcaption/x-cea-608; closedcaption/x-cea-708"));

G_DEFINE_TYPE (GstClttsSink, gst_cltts_sink, GST_TYPE_BIN);
GST_ELEMENT_REGISTER_DEFINE (clttssink, "clttssink", GST_RANK_NONE, gst_cltts_sink_get_type ());

/* From the subtitles to the voice-over */

static void
forget_cues (GstClttsSink *self)
{
  g_clear_pointer (&self->subtitles, cltts_subtitles_free);
  self->subtitles = cltts_subtitles_new (NULL);
  gst_cltts_voice_over_clear (self->voice_over);
}

/* A cue may start before its segment, when a seek leads into the middle of the cue.
 * Returns: a stream time, or GST_CLOCK_TIME_NONE */
static GstClockTime
to_stream_time (const GstClttsSink *self, GstClockTime timestamp)
{
  guint64 time = GST_CLOCK_TIME_NONE;

  if (self->segment.format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (timestamp))
    return GST_CLOCK_TIME_NONE;
  return gst_segment_to_stream_time_full (&self->segment, GST_FORMAT_TIME, timestamp, &time) < 0
      ? 0
      : time;
}

static void
warn_once (GstClttsSink *self, const gchar *text)
{
  if (!self->has_warned)
    gst_cltts_warn (GST_ELEMENT (self), "%s", text);
  self->has_warned = TRUE;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *given)
{
  GstClttsSink *self = GST_CLTTS_SINK (parent);
  g_autoptr (GstBuffer) buffer = given;
  GstClockTime start = to_stream_time (self, GST_BUFFER_PTS (buffer));
  GstClockTime end = start + MIN (GST_BUFFER_DURATION (buffer), MAX_DURATION);
  GArray *cues = self->subtitles->cues;
  GstMapInfo map;

  if (!self->is_text || !GST_CLOCK_TIME_IS_VALID (start)) {
    warn_once (self,
        "These subtitles are not text with times, so they are not spoken. Choose "
        "another track.");
    return GST_FLOW_OK;
  }
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return GST_FLOW_ERROR;
  cltts_subtitles_add_packet (self->subtitles, self->syntax, (GTimeSpan) (start / GST_USECOND),
      (GTimeSpan) (end / GST_USECOND), (const gchar *) map.data, map.size);
  gst_buffer_unmap (buffer, &map);

  gst_cltts_warn_all (GST_ELEMENT (self), self->subtitles->warnings);
  gst_cltts_voice_over_add (self->voice_over, start, end,
      cues->len > 0 ? g_array_index (cues, ClttsCue, 0).markup : NULL);
  g_array_set_size (cues, 0);
  GST_LOG_OBJECT (self, "took the cue at %" G_GUINT64_FORMAT " ms", start / GST_MSECOND);
  if (!gst_cltts_voice_over_wait_for_sound (self->voice_over, start, GST_ELEMENT (self)))
    warn_once (self,
        "The subtitles are not spoken, since no sound passes a clttsduck. In a "
        "playbin, set audio-filter=clttsduck.");
  return GST_FLOW_OK;
}

static void
read_caps (GstClttsSink *self, GstEvent *event)
{
  const gchar *name;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  name = gst_structure_get_name (gst_caps_get_structure (caps, 0));
  self->syntax = g_str_has_prefix (name, "application/") ? CLTTS_CUE_ASS : CLTTS_CUE_TAGGED;
  self->is_text = self->syntax == CLTTS_CUE_ASS || g_str_has_prefix (name, "text/");
}

static void
stop_waiting (GstClttsSink *self)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  if (self->voice_over)
    gst_cltts_voice_over_stop_waiting (self->voice_over);
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *given)
{
  GstClttsSink *self = GST_CLTTS_SINK (parent);
  g_autoptr (GstEvent) event = given;
  GstClockTime time, duration;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
    case GST_EVENT_FLUSH_STOP:
      forget_cues (self);
      break;
    case GST_EVENT_FLUSH_START:
      stop_waiting (self);
      break;
    case GST_EVENT_CUSTOM_DOWNSTREAM_OOB:
      /* playbin has changed the track, and the old track's cues must get out of the way. */
      if (gst_event_has_name (event, "playsink-custom-subtitle-flush-finish"))
        stop_waiting (self);
      break;
    case GST_EVENT_CAPS:
      read_caps (self, event);
      break;
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &self->segment);
      break;
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, &time, &duration);
      time = to_stream_time (self, time + (GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0));
      if (GST_CLOCK_TIME_IS_VALID (time))
        gst_cltts_voice_over_add (self->voice_over, time, time, NULL);
      break;
    case GST_EVENT_EOS:
      gst_cltts_voice_over_add (self->voice_over, G_MAXINT64, G_MAXINT64, NULL);
      break;
    default:
      break;
  }
  return TRUE;
}

/* From the voice-over through cltts, and back */

static GstFlowReturn
take_speech (GstPad *pad, GstObject *parent, GstBuffer *given)
{
  GstClttsSink *self = gst_pad_get_element_private (pad);
  g_autoptr (GstBuffer) buffer = given;
  g_autoptr (GstStructure) heard = NULL;
  gsize count = gst_buffer_get_size (buffer) / sizeof (gfloat);
  GstMapInfo map;

  self->speech_end = GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer);
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP)) {
    self->n_silent += count;
  } else if (gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    if (!gst_cltts_voice_over_append (self->voice_over, self->n_silent, (gfloat *) map.data, count))
      g_signal_emit_by_name (self->tts, "interrupt", &heard);
    self->n_silent = 0;
    gst_buffer_unmap (buffer, &map);
  }
  return GST_FLOW_OK;
}

static gboolean
query_speech (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstClttsSink *self = gst_pad_get_element_private (pad);
  gint rate = g_atomic_int_get (&self->rate);
  g_autoptr (GstCaps) caps = NULL;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return gst_pad_query_default (pad, parent, query);
  caps = gst_caps_from_string (GST_CLTTS_CAPS);
  gst_caps_set_simple (caps, "format", G_TYPE_STRING, GST_AUDIO_NE (F32), NULL);
  if (rate > 0)
    gst_caps_set_simple (caps, "rate", G_TYPE_INT, rate, NULL);
  gst_query_set_caps_result (query, caps);
  return TRUE;
}

static gpointer
speak_cues (gpointer data)
{
  GstClttsSink *self = data;
  GstClockTime duration;
  gchar *markup;
  gint rate;

  /* The stream is flagged sparse, so that cltts never waits for the next cue. */
  gst_cltts_push_start (self->text_pad, GST_OBJECT_NAME (self), GST_STREAM_FLAG_SPARSE,
      "text/x-raw, format=pango-markup", GST_FORMAT_TIME);
  while ((markup = gst_cltts_voice_over_take_job (self->voice_over, &duration, &rate))) {
    g_autoptr (GstQuery) drain = gst_query_new_drain ();
    GstBuffer *cue = gst_buffer_new_wrapped (markup, strlen (markup));

    if (g_atomic_int_get (&self->rate) != rate) {
      g_atomic_int_set (&self->rate, rate);
      gst_pad_push_event (self->speech_pad, gst_event_new_reconfigure ());
    }
    self->n_silent = 0;
    GST_BUFFER_PTS (cue) = self->speech_end;
    GST_BUFFER_DURATION (cue) = duration;
    if (gst_pad_push (self->text_pad, cue) == GST_FLOW_OK)
      gst_pad_peer_query (self->text_pad, drain);
  }
  return NULL;
}

/* The element */

static void
set_voice_over (GstClttsSink *self, GstClttsVoiceOver *voice_over)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  g_clear_pointer (&self->voice_over, gst_cltts_voice_over_unref);
  self->voice_over = voice_over;
  if (voice_over)
    gst_cltts_voice_over_set_muted (voice_over, self->is_muted);
}

static void
open_voice_over (GstClttsSink *self)
{
  set_voice_over (self, gst_cltts_voice_over_find (GST_ELEMENT (self), TRUE));
  gst_cltts_voice_over_set_open (self->voice_over, TRUE);
  forget_cues (self);
  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  self->syntax = CLTTS_CUE_TAGGED;
  self->is_text = TRUE;
  self->has_warned = FALSE;
  self->speech_end = 0;
  gst_pad_set_active (self->text_pad, TRUE);
  gst_pad_set_active (self->speech_pad, TRUE);
}

static void
close_voice_over (GstClttsSink *self)
{
  gst_cltts_voice_over_set_open (self->voice_over, FALSE);
  g_clear_pointer (&self->thread, g_thread_join);
  gst_pad_set_active (self->text_pad, FALSE);
  gst_pad_set_active (self->speech_pad, FALSE);
  set_voice_over (self, NULL);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstClttsSink *self = GST_CLTTS_SINK (element);
  gboolean starts = transition == GST_STATE_CHANGE_READY_TO_PAUSED;
  g_autoptr (GError) error = NULL;
  GstStateChangeReturn result;

  /* Outside a player, the clttsduck must find the voice-over when it starts. */
  if (transition == GST_STATE_CHANGE_NULL_TO_READY)
    gst_cltts_voice_over_unref (gst_cltts_voice_over_find (element, TRUE));
  if (starts)
    open_voice_over (self);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY && self->voice_over)
    gst_cltts_voice_over_set_open (self->voice_over, FALSE);

  result = GST_ELEMENT_CLASS (gst_cltts_sink_parent_class)->change_state (element, transition);

  if (starts && result != GST_STATE_CHANGE_FAILURE)
    self->thread = g_thread_try_new ("cltts-cues", speak_cues, self, &error);
  if (error)
    gst_cltts_post_error (element, GST_MESSAGE_ERROR, error);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY || result == GST_STATE_CHANGE_FAILURE) {
    if (self->voice_over)
      close_voice_over (self);
  }
  return error ? GST_STATE_CHANGE_FAILURE : result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClttsSink *self = GST_CLTTS_SINK (object);

  if (id >= PROP_SHARED) {
    g_object_set_property (G_OBJECT (self->tts), pspec->name, value);
    return;
  }
  gst_cltts_fields_set_property (object, id, value, pspec);
  GST_OBJECT_LOCK (self);
  if (self->voice_over)
    gst_cltts_voice_over_set_muted (self->voice_over, self->is_muted);
  GST_OBJECT_UNLOCK (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id >= PROP_SHARED)
    g_object_get_property (G_OBJECT (GST_CLTTS_SINK (object)->tts), pspec->name, value);
  else
    gst_cltts_fields_get_property (object, id, value, pspec);
}

static void
finalize (GObject *object)
{
  GstClttsSink *self = GST_CLTTS_SINK (object);

  gst_object_unref (self->text_pad);
  gst_object_unref (self->speech_pad);
  g_clear_pointer (&self->subtitles, cltts_subtitles_free);
  G_OBJECT_CLASS (gst_cltts_sink_parent_class)->finalize (object);
}

static void
gst_cltts_sink_class_init (GstClttsSinkClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  const GstClttsField fields[] = {
    { FIELD (is_muted),
        g_param_spec_boolean (
            "mute", "Mute", "Switches the voice off", FALSE, flags | GST_PARAM_MUTABLE_PLAYING) },
    { FIELD (is_async),
        g_param_spec_boolean ("async", "Async",
            "Has no effect; playbin takes only a text sink that has this property", FALSE, flags) },
  };

  gst_cltts_fields_install (object_class, fields, G_N_ELEMENTS (fields));
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  element_class->change_state = change_state;
  GST_BIN_CLASS (klass)->handle_message = gst_cltts_handle_bin_message;

  gst_cltts_install_interface (object_class, PROP_SHARED, NULL);

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_set_static_metadata (element_class, "Spoken subtitles", "Sink/Subtitle",
      "Speaks a player's subtitles through the clttsduck of its pipeline",
      "The gst-cltts contributors");
}

static void
gst_cltts_sink_init (GstClttsSink *self)
{
  GstPad *pad = gst_pad_new_from_static_template (&sink_template, "sink");

  gst_pad_set_chain_function (pad, chain);
  gst_pad_set_event_function (pad, sink_event);
  GST_PAD_SET_ACCEPT_TEMPLATE (pad);
  gst_element_add_pad (GST_ELEMENT (self), pad);

  self->tts = g_object_new (GST_TYPE_CLTTS, "name", "tts", NULL);
  gst_bin_add (GST_BIN (self), self->tts);
  self->text_pad = gst_cltts_link_new_pad (self->tts, GST_PAD_SRC, self);
  self->speech_pad = gst_cltts_link_new_pad (self->tts, GST_PAD_SINK, self);
  gst_pad_set_chain_function (self->speech_pad, take_speech);
  gst_pad_set_query_function (self->speech_pad, query_speech);
}
