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
#include "gst/lib/elements/gstcltts.h"

#include "gst/lib/elements/audio/gstclttsplayer.h"
#include "gst/lib/elements/common/gstclttscontext.h"
#include "gst/lib/elements/common/gstclttsinstalled.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/text/gstclttsmarker.h"
#include "gst/lib/elements/text/gstclttsreader.h"

#define GST_CAT_DEFAULT gst_cltts_debug

struct _GstCltts {
  GstElement parent;

  GstPad *sinkpad;
  GstPad *srcpad;
  GstClttsShared *shared;
  GstClttsInbox *inbox;
  /* Each belongs to its thread while that runs. They are started and joined under the source
   * pad's stream lock. */
  GstClttsReader *reader;
  GstClttsPlayer *player;
};

enum { PROP_DEVICE_NAME = 1, PROP_STATS, PROP_CONFIG };

/* pango-markup comes first, since it keeps the names of the speakers. */
static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS ("text/x-raw, format = (string) pango-markup; "
                         "text/x-raw, format = (string) utf8; application/ssml+xml"));

static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLTTS_CAPS));

G_DEFINE_TYPE (GstCltts, gst_cltts, GST_TYPE_ELEMENT);
GST_ELEMENT_REGISTER_DEFINE (cltts, "cltts", GST_RANK_NONE, GST_TYPE_CLTTS);

/* Drops all text and wakes all threads. Upstream then gets @flow. */
static void
stop_threads (GstCltts *self, GstFlowReturn flow)
{
  g_autoptr (GstClttsEpoch) epoch = gst_cltts_inbox_stop (self->inbox, flow);

  GST_DEBUG_OBJECT (self, "stopping: %s", gst_flow_get_name (flow));
  gst_cltts_pacer_set_flushing (self->shared->pacer, TRUE);
  gst_cltts_queue_stop (self->shared->queue);
  gst_cltts_queue_drop_epoch (self->shared->queue, epoch);
}

static void
on_player_stop (GstFlowReturn flow, gpointer user_data)
{
  stop_threads (user_data, flow);
}

/* Needs the source pad's stream lock. @flush_stop: (nullable) */
static gboolean
start_threads (GstCltts *self, GstEvent *flush_stop)
{
  GST_DEBUG_OBJECT (self, "starting");
  gst_cltts_reader_join (self->reader);
  gst_cltts_pacer_set_flushing (self->shared->pacer, FALSE);
  gst_cltts_queue_start (self->shared->queue);
  gst_cltts_inbox_start (self->inbox);
  return gst_cltts_reader_start (self->reader) && gst_cltts_player_start (self->player, flush_stop);
}

static guint64
speak (GstCltts *self, const gchar *text)
{
  GstClttsInput input = { .id = gst_cltts_shared_new_id (self->shared) };

  if (!text || !g_utf8_validate (text, -1, NULL)) {
    gst_cltts_warn (GST_ELEMENT (self), "The text for \"speak\" is not UTF-8. Convert it.");
    return 0;
  }
  GST_DEBUG_OBJECT (self, "message %" G_GUINT64_FORMAT ": \"%s\"", input.id, text);
  input.message = g_strdup (text);
  input.config = gst_cltts_shared_dup_config (self->shared);
  if (!gst_cltts_inbox_offer (self->inbox, &input)) {
    gst_cltts_warn (GST_ELEMENT (self),
        "\"speak\" was refused: the stream has ended, or hours of text are waiting.");
    return 0;
  }
  return input.id;
}

/* Returns: (transfer full): the result of an interruption */
static GstStructure *
describe_heard (GstCltts *self)
{
  GstClttsHeard heard = gst_cltts_shared_get_heard (self->shared);

  GST_INFO_OBJECT (self, "interrupted at character %" G_GUINT64_FORMAT " of id %" G_GUINT64_FORMAT,
      heard.offset, heard.id);
  return gst_structure_new ("cltts-interrupted", "id", G_TYPE_UINT64, heard.id, "offset",
      G_TYPE_UINT64, heard.offset, NULL);
}

/* Whether the stream has begun and has a known size, as a file has. All of its text then exists. */
static gboolean
reads_whole_document (GstCltts *self)
{
  g_autoptr (GstEvent) start = gst_pad_get_sticky_event (self->sinkpad, GST_EVENT_STREAM_START, 0);
  gint64 size = 0;

  return start && gst_pad_peer_query_duration (self->sinkpad, GST_FORMAT_BYTES, &size) && size > 0;
}

static GstStructure *
interrupt (GstCltts *self)
{
  g_autoptr (GObject) token =
      reads_whole_document (self) ? NULL : g_object_new (G_TYPE_OBJECT, NULL);
  g_autoptr (GstClttsEpoch) epoch = gst_cltts_inbox_interrupt (
      self->inbox, gst_cltts_pacer_get_time (self->shared->pacer), token);

  if (token)
    gst_cltts_marker_send (self->sinkpad, token);
  gst_cltts_queue_drop_epoch (self->shared->queue, epoch);
  return describe_heard (self);
}

static GstStructure *
interrupt_in_band (GstCltts *self)
{
  g_autoptr (GstClttsEpoch) epoch = gst_cltts_inbox_interrupt_in_band (self->inbox);

  gst_cltts_queue_drop_epoch (self->shared->queue, epoch);
  return describe_heard (self);
}

static guint
get_latency_property (GstCltts *self)
{
  g_autoptr (GstClttsConfig) config = gst_cltts_shared_dup_config (self->shared);

  return config->latency;
}

/* Returns: the minimum latency at our output */
static GstClockTime
update_latency (GstCltts *self)
{
  GstClockTime latency = gst_cltts_pacer_update (
      self->shared->pacer, self->sinkpad, get_latency_property (self) * GST_MSECOND);

  GST_DEBUG_OBJECT (self, "live: %d, with a latency of %" GST_TIME_FORMAT,
      gst_cltts_pacer_is_live (self->shared->pacer), GST_TIME_ARGS (latency));
  return latency;
}

static GstFlowReturn
sink_chain_list (GstPad *pad, GstObject *parent, GstBufferList *list)
{
  GstCltts *self = GST_CLTTS (parent);
  GstClttsInput input = { .buffers = list,
    .is_live = gst_cltts_pacer_is_live (self->shared->pacer) };

  if (gst_buffer_list_length (list) == 0) {
    gst_buffer_list_unref (list);
    return GST_FLOW_OK;
  }
  GST_LOG_OBJECT (pad, "received %" GST_PTR_FORMAT, gst_buffer_list_get (list, 0));
  /* A live source must not wait, so its text keeps the properties that it came under. */
  if (input.is_live)
    input.config = gst_cltts_shared_dup_config (self->shared);
  return gst_cltts_inbox_push (self->inbox, &input);
}

/* @buffer: (transfer full) */
static GstFlowReturn
chain_one (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstBufferList *list = gst_buffer_list_new_sized (1);

  gst_buffer_list_add (list, buffer);
  return sink_chain_list (pad, parent, list);
}

static GstFlowReturn
sink_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  guint64 n_old = gst_cltts_inbox_count_old_bytes (GST_CLTTS (parent)->inbox);

  /* One read from a pipe can hold the last text before an interruption and the first after it. */
  if (n_old > 0 && n_old < gst_buffer_get_size (buffer)) {
    chain_one (pad, parent, gst_buffer_copy_region (buffer, GST_BUFFER_COPY_ALL, 0, n_old));
    buffer = gst_buffer_make_writable (buffer);
    gst_buffer_resize (buffer, (gssize) n_old, -1);
  }
  return chain_one (pad, parent, buffer);
}

static gboolean
flush_start (GstCltts *self, GstEvent *event)
{
  gboolean ok;

  stop_threads (self, GST_FLOW_FLUSHING);
  ok = gst_pad_push_event (self->srcpad, event);
  gst_pad_pause_task (self->srcpad);
  return ok;
}

static gboolean
flush_stop (GstCltts *self, GstEvent *event)
{
  g_autoptr (GstEvent) own = gst_event_ref (event);
  gboolean ok;

  /* A flush may stop without having started, and the task must be at rest. */
  stop_threads (self, GST_FLOW_FLUSHING);
  gst_pad_pause_task (self->srcpad);
  ok = gst_pad_push_event (self->srcpad, event);

  GST_PAD_STREAM_LOCK (self->srcpad);
  if (gst_pad_is_active (self->srcpad))
    start_threads (self, own);
  GST_PAD_STREAM_UNLOCK (self->srcpad);
  return ok;
}

static GstFlowReturn
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstCltts *self = GST_CLTTS (parent);

  GST_DEBUG_OBJECT (pad, "received %" GST_PTR_FORMAT, event);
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

/* Waits until all the text so far was spoken and pushed, or until a flush. */
static gboolean
drain (GstCltts *self)
{
  g_autoptr (GstPromise) drained = gst_promise_new ();

  GST_DEBUG_OBJECT (self, "draining");
  gst_cltts_inbox_push (self->inbox, &(GstClttsInput){ .drained = gst_promise_ref (drained) });
  return gst_promise_wait (drained) == GST_PROMISE_RESULT_REPLIED;
}

static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (gst_cltts_context_answer (GST_ELEMENT (parent), query))
    return TRUE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN)
    return drain (GST_CLTTS (parent));
  /* Downstream's buffers and allocators are for audio, and its pad is the task's. */
  if (GST_QUERY_IS_SERIALIZED (query))
    return FALSE;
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

static gboolean
can_follow_seek (GstCltts *self, GstEvent *seek)
{
  GstFormat format;
  gdouble rate;

  gst_event_parse_seek (seek, &rate, &format, NULL, NULL, NULL, NULL, NULL);
  return format == GST_FORMAT_TIME && rate > 0 && has_timed_input (self);
}

static gboolean
src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstCltts *self = GST_CLTTS (parent);
  GstClockTime latency;

  GST_DEBUG_OBJECT (pad, "received %" GST_PTR_FORMAT, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_LATENCY) {
    gst_event_parse_latency (event, &latency);
    gst_cltts_pacer_set_sink_latency (self->shared->pacer, latency);
    gst_pad_event_default (pad, parent, event);
    return TRUE;
  }
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK && !can_follow_seek (self, event)) {
    gst_event_unref (event);
    return FALSE;
  }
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
      gst_cltts_pacer_heed_deadline (self->shared->pacer);
      gst_query_set_latency (
          query, gst_cltts_pacer_is_live (self->shared->pacer), latency, GST_CLOCK_TIME_NONE);
      return TRUE;
    case GST_QUERY_POSITION:
      gst_query_parse_position (query, &format, NULL);
      if (format == GST_FORMAT_TIME)
        gst_query_set_position (
            query, format, (gint64) gst_cltts_shared_get_position (self->shared));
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
  gboolean has_started;

  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  if (active) {
    GST_PAD_STREAM_LOCK (pad);
    has_started = start_threads (self, NULL);
    GST_PAD_STREAM_UNLOCK (pad);
    return has_started;
  }

  stop_threads (self, GST_FLOW_FLUSHING);
  if (!gst_pad_stop_task (pad))
    return FALSE;
  GST_PAD_STREAM_LOCK (pad);
  /* A flush may have started the reader again meanwhile. */
  stop_threads (self, GST_FLOW_FLUSHING);
  gst_cltts_reader_join (self->reader);
  GST_PAD_STREAM_UNLOCK (pad);
  return TRUE;
}

/* Lets go of the models and the voices. The pads must be inactive. */
static void
renew_sides (GstCltts *self)
{
  g_clear_pointer (&self->reader, gst_cltts_reader_free);
  g_clear_pointer (&self->player, gst_cltts_player_free);
  self->reader = gst_cltts_reader_new (self->shared, self->inbox);
  self->player = gst_cltts_player_new (&(GstClttsPlayerParams){
      .shared = self->shared, .pad = self->srcpad, .on_stop = on_player_stop, .user_data = self });
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstCltts *self = GST_CLTTS (element);
  GstStateChangeReturn result;

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    gst_cltts_context_request (element, self->srcpad, self->sinkpad);
    gst_cltts_shared_reset (self->shared);
    gst_cltts_pacer_reset (self->shared->pacer);
    update_latency (self);
  }
  gst_cltts_pacer_set_playing (
      self->shared->pacer, GST_STATE_TRANSITION_NEXT (transition) == GST_STATE_PLAYING);
  result = GST_ELEMENT_CLASS (gst_cltts_parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    renew_sides (self);
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCltts *self = GST_CLTTS (object);
  guint old_latency = get_latency_property (self);

  GST_DEBUG_OBJECT (self, "setting %s", pspec->name);
  gst_cltts_shared_set_property (self->shared, id - PROP_CONFIG, value);
  if (get_latency_property (self) != old_latency)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCltts *self = GST_CLTTS (object);
  g_autoptr (GstClttsConfig) config = gst_cltts_shared_dup_config (self->shared);

  if (id == PROP_STATS)
    g_value_take_boxed (value, gst_cltts_shared_dup_stats (self->shared));
  else if (id == PROP_DEVICE_NAME)
    g_value_take_string (value, gst_cltts_shared_dup_device (self->shared));
  else
    gst_cltts_config_get (config, id - PROP_CONFIG, value);
}

static void
finalize (GObject *object)
{
  GstCltts *self = GST_CLTTS (object);

  gst_cltts_reader_free (self->reader);
  gst_cltts_player_free (self->player);
  gst_cltts_inbox_free (self->inbox);
  gst_cltts_shared_free (self->shared);

  G_OBJECT_CLASS (gst_cltts_parent_class)->finalize (object);
}

static GstStructure *
list_voices (GstElement *element)
{
  return gst_cltts_list_installed ();
}

GstMessage *
gst_cltts_adopt_message (GstElement *owner, GstMessage *message)
{
  if (GST_IS_CLTTS (GST_MESSAGE_SRC (message)) &&
      GST_MESSAGE_TYPE (message) &
          (GST_MESSAGE_ELEMENT | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_PROGRESS) &&
      !GST_MESSAGE_TYPE_IS_EXTENDED (message)) {
    message = gst_message_make_writable (message);
    gst_object_replace (&GST_MESSAGE_SRC (message), GST_OBJECT (owner));
  }
  return message;
}

void
gst_cltts_handle_bin_message (GstBin *bin, GstMessage *message)
{
  GST_BIN_CLASS (g_type_class_peek (GST_TYPE_BIN))
      ->handle_message (bin, gst_cltts_adopt_message (GST_ELEMENT (bin), message));
}

static gboolean
drop_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return TRUE;
}

GstPad *
gst_cltts_link_new_pad (GstElement *tts, GstPadDirection direction, gpointer data)
{
  GstPad *pad = gst_object_ref_sink (gst_pad_new (NULL, direction));

  gst_pad_set_element_private (pad, data);
  gst_pad_set_event_function (pad, drop_event);
  if (direction == GST_PAD_SRC)
    gst_pad_link_full (pad, GST_CLTTS (tts)->sinkpad, GST_PAD_LINK_CHECK_NOTHING);
  else
    gst_pad_link_full (GST_CLTTS (tts)->srcpad, pad, GST_PAD_LINK_CHECK_NOTHING);
  return pad;
}

void
gst_cltts_install_interface (
    GObjectClass *klass, guint first_id, const GstClttsSignalHandlers *handlers)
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
   * GstCltts::list-voices:
   *
   * Lists the installed models and their voices, with their languages. It works in any state.
   *
   * Returns: (transfer full): a structure with the array `models`
   */
  g_signal_new_class_handler ("list-voices", G_TYPE_FROM_CLASS (klass), flags,
      G_CALLBACK (list_voices), NULL, NULL, NULL, GST_TYPE_STRUCTURE, 0);
  if (!handlers)
    return;

  /**
   * GstCltts::speak:
   * @text: a whole message, in plain text
   *
   * Queues @text after all that is waiting. It never blocks.
   *
   * Returns: the id in the bus messages about it, or 0 if it was refused
   */
  g_signal_new_class_handler ("speak", G_TYPE_FROM_CLASS (klass), flags, handlers->speak, NULL,
      NULL, NULL, G_TYPE_UINT64, 1, G_TYPE_STRING);
  /**
   * GstCltts::interrupt:
   *
   * Fades the speech out and drops all that is queued. It sends no flush. Text
   * that was sent before the call and is still upstream is dropped when it arrives.
   *
   * Returns: (transfer full): the `id` and the character `offset` reached
   */
  g_signal_new_class_handler ("interrupt", G_TYPE_FROM_CLASS (klass), flags, handlers->interrupt,
      NULL, NULL, NULL, GST_TYPE_STRUCTURE, 0);
  /**
   * GstCltts::interrupt-in-band:
   *
   * As #GstCltts::interrupt, but it drops all buffers up to the serialized event
   * `cltts/resume`, which the application must send after them.
   *
   * Returns: (transfer full): the `id` and the character `offset` reached
   */
  g_signal_new_class_handler ("interrupt-in-band", G_TYPE_FROM_CLASS (klass), flags,
      handlers->interrupt_in_band, NULL, NULL, NULL, GST_TYPE_STRUCTURE, 0);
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

  gst_cltts_install_interface (object_class, PROP_DEVICE_NAME,
      &(GstClttsSignalHandlers){ .speak = G_CALLBACK (speak),
          .interrupt = G_CALLBACK (interrupt),
          .interrupt_in_band = G_CALLBACK (interrupt_in_band) });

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
  self->shared = gst_cltts_shared_new (GST_ELEMENT (self));
  renew_sides (self);
}

ClttsStream *
gst_cltts_dup_stream (GstElement *element)
{
  return gst_cltts_inbox_dup_stream (GST_CLTTS (element)->inbox);
}

GstClttsExtras *
gst_cltts_get_extras (GstElement *element)
{
  return &GST_CLTTS (element)->shared->extras;
}

void
gst_cltts_set_config (GstElement *element, GstClttsConfig *config)
{
  gst_cltts_shared_set_config (GST_CLTTS (element)->shared, config);
}
