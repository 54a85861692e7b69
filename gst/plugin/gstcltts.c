/**
 * SECTION:element-cltts
 * @title: cltts
 *
 * Speaks text with a neural model on an OpenCL device. All elements of a
 * process that use one model share it, and are computed as one batch.
 *
 * ## Example launch line
 * |[
 * echo "Hello." | gst-launch-1.0 fdsrc ! cltts ! wavenc ! filesink location=hello.wav
 * ]|
 */
#include "gst/plugin/gstcltts.h"

#include "gst/plugin/gstclttscontext.h"
#include "gst/plugin/gstclttsmessages.h"
#include "gst/plugin/gstclttsplayer.h"
#include "gst/plugin/gstclttsreader.h"
#include "opencl/util.h"

enum { PROP_DEVICE_NAME = 1, PROP_STATS, PROP_CONFIG };

/* subparse cannot make utf8 of WebVTT, so pango-markup comes first. */
static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS ("text/x-raw, format = (string) pango-markup; "
                         "text/x-raw, format = (string) utf8; application/ssml+xml"));

static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLTTS_CAPS));

G_DEFINE_TYPE (GstCltts, gst_cltts, GST_TYPE_ELEMENT);
GST_ELEMENT_REGISTER_DEFINE (cltts, "cltts", GST_RANK_NONE, GST_TYPE_CLTTS);

GstClttsConfig *
gst_cltts_dup_config (GstCltts *self)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  return gst_cltts_config_ref (self->config);
}

GstStructure *
gst_cltts_dup_stats (GstCltts *self)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));
  GstStructure *stats = gst_cltts_new_stats (self->stats.device);

  gst_structure_set (stats, "audio-time", G_TYPE_UINT64, self->stats.audio_time, "first-audio-time",
      G_TYPE_UINT64, self->stats.first_audio_time, "last-audio-time", G_TYPE_UINT64,
      self->stats.last_audio_time, NULL);
  return stats;
}

guint64
gst_cltts_new_id (GstCltts *self)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  return ++self->last_id;
}

void
gst_cltts_stop (GstCltts *self, GstFlowReturn flow)
{
  g_autoptr (GstClttsTurn) turn = gst_cltts_inbox_stop (self->inbox, flow);

  gst_cltts_pacer_set_flushing (self->pacer, TRUE);
  gst_cltts_queue_stop (self->queue);
  gst_cltts_queue_drop_turn (self->queue, turn);
}

/* Under the source pad's stream lock. @flush_stop: (nullable) */
static gboolean
start (GstCltts *self, GstEvent *flush_stop)
{
  gst_cltts_reader_join (self->reader);
  /* Of what the player had put back. */
  gst_cltts_queue_stop (self->queue);
  gst_cltts_pacer_set_flushing (self->pacer, FALSE);
  gst_cltts_queue_start (self->queue);
  gst_cltts_inbox_start (self->inbox);
  return gst_cltts_reader_start (self->reader) && gst_cltts_player_start (self->player, flush_stop);
}

static guint64
speak (GstCltts *self, const gchar *text)
{
  guint64 id = gst_cltts_new_id (self);

  if (!text || !g_utf8_validate (text, -1, NULL))
    gst_cltts_warn (GST_ELEMENT (self), "The text for \"speak\" is not UTF-8. Convert it.");
  else if (!gst_cltts_inbox_offer (self->inbox,
               &(GstClttsInput){
                   .message = g_strdup (text), .id = id, .config = gst_cltts_dup_config (self) }))
    gst_cltts_warn (GST_ELEMENT (self),
        "\"speak\" was refused: the stream has ended, or hours of text are waiting.");
  else
    return id;
  return 0;
}

static GstStructure *
interrupt (GstCltts *self)
{
  g_autoptr (GstClttsTurn) turn = gst_cltts_inbox_interrupt (self->inbox);
  GstClttsHeard heard;

  gst_cltts_queue_drop_turn (self->queue, turn);
  gst_cltts_inbox_resume (self->inbox);

  GST_OBJECT_LOCK (self);
  heard = self->heard;
  GST_OBJECT_UNLOCK (self);
  return gst_structure_new ("cltts-interrupted", "id", G_TYPE_UINT64, heard.id, "offset",
      G_TYPE_UINT64, heard.offset, NULL);
}

/* Returns: the minimum latency at our output */
static GstClockTime
update_latency (GstCltts *self)
{
  g_autoptr (GstClttsConfig) config = gst_cltts_dup_config (self);

  return gst_cltts_pacer_update (self->pacer, self->sinkpad, config->latency * GST_MSECOND);
}

static GstFlowReturn
sink_chain_list (GstPad *pad, GstObject *parent, GstBufferList *list)
{
  GstCltts *self = GST_CLTTS (parent);

  if (gst_buffer_list_length (list) == 0) {
    gst_buffer_list_unref (list);
    return GST_FLOW_OK;
  }
  /* A live source must not wait, so its text keeps the properties that it came under. */
  return gst_cltts_inbox_push (self->inbox,
      &(GstClttsInput){ list,
          .config = gst_cltts_pacer_is_live (self->pacer) ? gst_cltts_dup_config (self) : NULL });
}

static GstFlowReturn
sink_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstBufferList *list = gst_buffer_list_new_sized (1);

  gst_buffer_list_add (list, buffer);
  return sink_chain_list (pad, parent, list);
}

static gboolean
flush_start (GstCltts *self, GstEvent *event)
{
  gboolean ok;

  gst_cltts_stop (self, GST_FLOW_FLUSHING);
  ok = gst_pad_push_event (self->srcpad, event);
  gst_pad_pause_task (self->srcpad);
  return ok;
}

static gboolean
flush_stop (GstCltts *self, GstEvent *event)
{
  g_autoptr (GstEvent) own = gst_event_ref (event);
  gboolean ok;

  GST_OBJECT_LOCK (self);
  self->flush_seqnum = gst_event_get_seqnum (event);
  GST_OBJECT_UNLOCK (self);

  /* A flush may stop without having started, and the task must be at rest. */
  gst_cltts_stop (self, GST_FLOW_FLUSHING);
  gst_pad_pause_task (self->srcpad);
  ok = gst_pad_push_event (self->srcpad, event);

  GST_PAD_STREAM_LOCK (self->srcpad);
  if (gst_pad_is_active (self->srcpad))
    start (self, own);
  GST_PAD_STREAM_UNLOCK (self->srcpad);
  return ok;
}

static GstFlowReturn
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstCltts *self = GST_CLTTS (parent);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START)
    return flush_start (self, event) ? GST_FLOW_OK : GST_FLOW_ERROR;
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    return flush_stop (self, event) ? GST_FLOW_OK : GST_FLOW_ERROR;
  if (!GST_EVENT_IS_SERIALIZED (event))
    return gst_pad_event_default (pad, parent, event) ? GST_FLOW_OK : GST_FLOW_ERROR;

  /* Upstream may have been linked only now. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    update_latency (self);
  return gst_cltts_inbox_push (self->inbox, &(GstClttsInput){ .event = event });
}

static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (gst_cltts_context_answer (GST_ELEMENT (parent), query))
    return TRUE;
  /* Downstream's buffers and allocators are for audio, and its pad is the task's. */
  if (GST_QUERY_IS_SERIALIZED (query))
    return GST_QUERY_TYPE (query) == GST_QUERY_DRAIN;
  return gst_pad_query_default (pad, parent, query);
}

/* Times in the text are those of the audio. Its bytes mean nothing downstream. */
static gboolean
has_timed_input (GstCltts *self)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (self->sinkpad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment = NULL;

  if (event)
    gst_event_parse_segment (event, &segment);
  return !segment || segment->format == GST_FORMAT_TIME;
}

/* subparse answers with a seek of its own, and notes where ours leads only once
 * its source runs again, which is often too late. By a second seek it knows. */
static gboolean
seek (GstCltts *self, GstEvent *event)
{
  g_autoptr (GstEvent) own = event;
  gboolean was_replaced;
  GstSeekFlags flags;
  GstFormat format;
  gdouble rate;

  gst_event_parse_seek (own, &rate, &format, &flags, NULL, NULL, NULL, NULL);
  if (format != GST_FORMAT_TIME || rate < 0 || !has_timed_input (self) ||
      !gst_pad_push_event (self->sinkpad, gst_event_ref (own)))
    return FALSE;

  GST_OBJECT_LOCK (self);
  was_replaced = (flags & GST_SEEK_FLAG_FLUSH) && self->flush_seqnum != gst_event_get_seqnum (own);
  GST_OBJECT_UNLOCK (self);
  if (was_replaced)
    gst_pad_push_event (self->sinkpad, gst_event_ref (own));
  return TRUE;
}

static gboolean
src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstCltts *self = GST_CLTTS (parent);
  GstClockTime latency;

  if (GST_EVENT_TYPE (event) == GST_EVENT_LATENCY) {
    gst_event_parse_latency (event, &latency);
    gst_cltts_pacer_set_sink_latency (self->pacer, latency);
    gst_pad_event_default (pad, parent, event);
    return TRUE;
  }
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    return seek (self, event);
  return gst_pad_event_default (pad, parent, event);
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstCltts *self = GST_CLTTS (parent);
  GstClockTime latency;
  GstFormat format;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_LATENCY:
      /* No maximum: a live appsrc has one of 0, which no mixer could meet. */
      latency = update_latency (self);
      gst_query_set_latency (
          query, gst_cltts_pacer_is_live (self->pacer), latency, GST_CLOCK_TIME_NONE);
      return TRUE;
    case GST_QUERY_POSITION:
      gst_query_parse_position (query, &format, NULL);
      GST_OBJECT_LOCK (self);
      if (format == GST_FORMAT_TIME)
        gst_query_set_position (query, format, (gint64) self->stats.position);
      GST_OBJECT_UNLOCK (self);
      return format == GST_FORMAT_TIME;
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
      if (format != GST_FORMAT_TIME || !has_timed_input (self) ||
          !gst_pad_peer_query (self->sinkpad, query))
        gst_query_set_seeking (query, format, FALSE, 0, -1);
      return TRUE;
    case GST_QUERY_DURATION:
      gst_query_parse_duration (query, &format, NULL);
      return format == GST_FORMAT_TIME && has_timed_input (self) &&
          gst_pad_peer_query (self->sinkpad, query);
    case GST_QUERY_CONVERT:
    case GST_QUERY_SCHEDULING:
      /* Upstream would answer for the text. */
      return FALSE;
    default:
      return gst_cltts_context_answer (GST_ELEMENT (self), query) ||
          gst_pad_query_default (pad, parent, query);
  }
}

static gboolean
src_activate_mode (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstCltts *self = GST_CLTTS (parent);
  gboolean ok = mode == GST_PAD_MODE_PUSH;

  if (ok && !active) {
    gst_cltts_stop (self, GST_FLOW_FLUSHING);
    ok = gst_pad_stop_task (pad);
  }
  GST_PAD_STREAM_LOCK (pad);
  if (ok && active) {
    ok = start (self, NULL);
  } else if (ok) {
    /* A flush may have started it again meanwhile. */
    gst_cltts_stop (self, GST_FLOW_FLUSHING);
    gst_cltts_reader_join (self->reader);
  }
  GST_PAD_STREAM_UNLOCK (pad);
  return ok;
}

/* Only while the pads are inactive. */
static void
reset (GstCltts *self)
{
  g_clear_pointer (&self->reader, gst_cltts_reader_free);
  g_clear_pointer (&self->player, gst_cltts_player_free);
  self->reader = gst_cltts_reader_new (self);
  self->player = gst_cltts_player_new (self);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstCltts *self = GST_CLTTS (element);
  GstStateChangeReturn result;

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    gst_cltts_context_request (element, self->srcpad, self->sinkpad);
    GST_OBJECT_LOCK (self);
    self->stats = (GstClttsStats){ .device = self->stats.device };
    self->heard = (GstClttsHeard){ 0 };
    GST_OBJECT_UNLOCK (self);
    gst_cltts_pacer_set_sink_latency (self->pacer, 0);
    update_latency (self);
  }
  gst_cltts_pacer_set_playing (
      self->pacer, GST_STATE_TRANSITION_NEXT (transition) == GST_STATE_PLAYING);
  result = GST_ELEMENT_CLASS (gst_cltts_parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    reset (self);
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCltts *self = GST_CLTTS (object);
  g_autoptr (GstClttsConfig) old = NULL;
  gboolean latency_changed;

  GST_OBJECT_LOCK (self);
  old = self->config;
  self->config = gst_cltts_config_with (old, id - PROP_CONFIG, value);
  latency_changed = self->config->latency != old->latency;
  GST_OBJECT_UNLOCK (self);

  if (latency_changed)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCltts *self = GST_CLTTS (object);

  if (id == PROP_STATS) {
    g_value_take_boxed (value, gst_cltts_dup_stats (self));
    return;
  }
  GST_OBJECT_LOCK (self);
  if (id == PROP_DEVICE_NAME)
    g_value_set_string (value, self->stats.device);
  else
    gst_cltts_config_get (self->config, id - PROP_CONFIG, value);
  GST_OBJECT_UNLOCK (self);
}

static void
finalize (GObject *object)
{
  GstCltts *self = GST_CLTTS (object);

  gst_cltts_reader_free (self->reader);
  gst_cltts_player_free (self->player);
  gst_cltts_queue_free (self->queue);
  gst_cltts_inbox_free (self->inbox);
  gst_cltts_pacer_free (self->pacer);
  gst_cltts_config_unref (self->config);
  g_free (self->stats.device);

  G_OBJECT_CLASS (gst_cltts_parent_class)->finalize (object);
}

void
gst_cltts_install_interface (
    GObjectClass *klass, guint first_id, GCallback on_speak, GCallback on_interrupt)
{
  const GSignalFlags flags = G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION;
  guint shift = first_id - PROP_DEVICE_NAME;

  gst_cltts_config_install (klass, shift + PROP_CONFIG);
  g_object_class_install_property (klass, shift + PROP_DEVICE_NAME,
      g_param_spec_string ("device-name", "Device name",
          "The OpenCL device in use, once it is open", NULL,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, shift + PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Diagnostic counters of the process and of this element", GST_TYPE_STRUCTURE,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  /**
   * GstCltts::speak:
   * @text: a whole message, in plain text
   *
   * Queues @text after all that is waiting. It never blocks.
   *
   * Returns: the id in the bus messages about it, or 0 if it was refused
   */
  g_signal_new_class_handler ("speak", G_TYPE_FROM_CLASS (klass), flags, on_speak, NULL, NULL, NULL,
      G_TYPE_UINT64, 1, G_TYPE_STRING);
  /**
   * GstCltts::interrupt:
   *
   * Fades the speech out and drops all that is queued. It sends no flush.
   *
   * Returns: (transfer full): the `id` and the character `offset` reached
   */
  g_signal_new_class_handler ("interrupt", G_TYPE_FROM_CLASS (klass), flags, on_interrupt, NULL,
      NULL, NULL, GST_TYPE_STRUCTURE, 0);
}

static void
gst_cltts_class_init (GstClttsClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  element_class->change_state = change_state;

  gst_cltts_install_interface (
      object_class, PROP_DEVICE_NAME, G_CALLBACK (speak), G_CALLBACK (interrupt));

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "OpenCL text-to-speech",
      "Filter/Converter/Text/Audio", "Speaks text with a neural model on an OpenCL device",
      "The gst-cltts contributors");
}

static void
gst_cltts_init (GstCltts *self)
{
  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sinkpad, sink_chain);
  gst_pad_set_chain_list_function (self->sinkpad, sink_chain_list);
  gst_pad_set_event_full_function (self->sinkpad, sink_event);
  gst_pad_set_query_function (self->sinkpad, sink_query);
  GST_PAD_SET_ACCEPT_INTERSECT (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_set_event_function (self->srcpad, src_event);
  gst_pad_set_query_function (self->srcpad, src_query);
  gst_pad_set_activatemode_function (self->srcpad, src_activate_mode);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);

  self->inbox = gst_cltts_inbox_new ();
  self->pacer = gst_cltts_pacer_new (GST_ELEMENT (self));
  self->config = gst_cltts_config_new ();
  self->queue = gst_cltts_queue_new ();
  reset (self);
}
