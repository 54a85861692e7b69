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

#include "gst/plugin/gstclttsclip.h"
#include "gst/plugin/gstclttscontext.h"
#include "gst/plugin/gstclttsmessages.h"
#include "gst/plugin/gstclttsplayer.h"
#include "gst/plugin/gstclttsreader.h"
#include "opencl/scratch.h"
#include "opencl/util.h"
#include "src/models/store.h"
#include "src/models/voices.h"

enum { PROP_DEVICE_NAME = 1, PROP_STATS, PROP_CONFIG };

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS ("text/x-raw, format = (string) utf8"));

static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
        GST_STATIC_CAPS ("audio/x-raw, format = (string) { F32LE, S16LE }, rate = (int) [ 1000, "
                         "384000 ], channels = (int) 1, layout = (string) interleaved"));

G_DEFINE_TYPE (GstCltts, gst_cltts, GST_TYPE_ELEMENT);
GST_ELEMENT_REGISTER_DEFINE (cltts, "cltts", GST_RANK_NONE, GST_TYPE_CLTTS);

GstClttsConfig *
gst_cltts_dup_config (GstCltts *self)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  return gst_cltts_config_copy (self->config);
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

static ClttsEngine *
acquire_engine (GstCltts *self, const GstClttsConfig *config, GError **error)
{
  g_autofree gchar *device = gst_cltts_context_get (GST_ELEMENT (self), "device", config->device);
  g_autofree gchar *group = gst_cltts_context_get (GST_ELEMENT (self), "group", NULL);
  const ClttsModelFamily *family;
  g_autofree gchar *path = cltts_store_resolve (config->model, &family, error);
  guint64 scratch_limit =
      config->scratch_limit < 0 ? CLTTS_SCRATCH_AUTOMATIC : (guint64) config->scratch_limit;

  return path ? cltts_engine_acquire (
                    &(ClttsEngineParams){
                        { family, path, config->lora && *config->lora ? config->lora : NULL,
                            config->weights },
                        device, group, config->slots, scratch_limit, config->keep_alive },
                    error)
              : NULL;
}

static void
announce_engine (GstCltts *self, const GstClttsConfig *config, ClttsEngine *engine)
{
  guint slots = cltts_engine_get_slots (engine);

  GST_INFO_OBJECT (self, "%s on %s, %u slots", config->model,
      cltts_engine_get_device (engine)->info.name, slots);
  GST_OBJECT_LOCK (self);
  g_free (self->stats.device);
  self->stats.device = g_strdup (cltts_engine_get_device (engine)->info.name);
  GST_OBJECT_UNLOCK (self);

  if (config->slots != 0 && config->slots != slots) {
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("\"slots\" is %u, but the model already runs with %u. Its first user fixes the width; "
         "give all the same, or separate them by context group.",
            config->slots, slots),
        (NULL));
  }
}

static gchar *
name_model (const GstClttsConfig *config)
{
  return g_strjoin ("\n", config->model, config->lora, NULL);
}

ClttsEngine *
gst_cltts_dup_engine (GstCltts *self, const GstClttsConfig *config, GError **error)
{
  g_autofree gchar *model = name_model (config);
  g_autoptr (ClttsEngine) old = NULL;
  ClttsEngine *engine;
  gboolean is_new;

  g_mutex_lock (&self->engine_lock);
  is_new = !self->engine || !g_str_equal (self->engine_model, model);
  if (is_new) {
    old = self->engine;
    self->engine = acquire_engine (self, config, error);
    g_free (self->engine_model);
    self->engine_model = g_steal_pointer (&model);
  }
  engine = self->engine ? cltts_engine_ref (self->engine) : NULL;
  g_mutex_unlock (&self->engine_lock);

  if (engine && is_new)
    announce_engine (self, config, engine);
  return engine;
}

gboolean
gst_cltts_narrate (GstCltts *self, ClttsNarrator *narrator, const GstClttsConfig *config,
    const ClttsText *text, ClttsEmitFunc emit, gpointer user_data, GError **error)
{
  g_autoptr (GCancellable) cancellable = gst_cltts_queue_get_cancellable (self->queue);
  g_autoptr (ClttsEngine) engine = gst_cltts_dup_engine (self, config, error);
  g_autofree gchar *name = name_model (config);
  g_auto (ClttsVoice) voice = { 0 };
  ClttsSpeaker speaker = { engine, &config->settings, &voice, name,
    gst_cltts_queue_get_stream (self->queue), cancellable, emit, user_data };

  return engine &&
      cltts_voices_resolve (
          &voice, engine, &config->settings, gst_cltts_clip_read, cancellable, error) &&
      cltts_narrator_say (narrator, &speaker, text, error);
}

static GstFlowReturn
sink_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstFlowReturn flow = gst_cltts_reader_push (GST_CLTTS (parent)->reader, buffer);

  gst_buffer_unref (buffer);
  return flow;
}

static gboolean
flush_start (GstCltts *self, GstEvent *event)
{
  gboolean ok;

  gst_cltts_queue_stop (self->queue, GST_FLOW_FLUSHING);
  ok = gst_pad_push_event (self->srcpad, event);
  gst_pad_pause_task (self->srcpad);
  return ok;
}

static gboolean
flush_stop (GstCltts *self, GstEvent *event)
{
  guint32 seqnum = gst_event_get_seqnum (event);
  gboolean ok;

  /* A flush may stop without having started, and the task must be at rest. */
  gst_cltts_queue_stop (self->queue, GST_FLOW_FLUSHING);
  gst_pad_pause_task (self->srcpad);
  gst_cltts_reader_flush (self->reader);
  ok = gst_pad_push_event (self->srcpad, event);

  GST_PAD_STREAM_LOCK (self->srcpad);
  if (gst_pad_is_active (self->srcpad) && self->player) {
    gst_cltts_queue_start (self->queue);
    gst_cltts_player_start (self->player, seqnum);
  }
  GST_PAD_STREAM_UNLOCK (self->srcpad);
  return ok;
}

static GstFlowReturn
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstCltts *self = GST_CLTTS (parent);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
      return flush_start (self, event) ? GST_FLOW_OK : GST_FLOW_ERROR;
    case GST_EVENT_FLUSH_STOP:
      return flush_stop (self, event) ? GST_FLOW_OK : GST_FLOW_ERROR;
    case GST_EVENT_CAPS:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_GAP:
      /* These describe the text. The player sends its own for the audio. */
      gst_event_unref (event);
      return GST_FLOW_OK;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      gst_cltts_reader_finish (self->reader);
      break;
    default:
      if (!GST_EVENT_IS_SERIALIZED (event))
        return gst_pad_event_default (pad, parent, event) ? GST_FLOW_OK : GST_FLOW_ERROR;
  }
  return gst_cltts_queue_push (self->queue, &(GstClttsItem){ .event = event });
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

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstCltts *self = GST_CLTTS (parent);
  GstFormat format;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_POSITION:
      gst_query_parse_position (query, &format, NULL);
      GST_OBJECT_LOCK (self);
      if (format == GST_FORMAT_TIME)
        gst_query_set_position (query, format, (gint64) self->stats.position);
      GST_OBJECT_UNLOCK (self);
      return format == GST_FORMAT_TIME;
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
      gst_query_set_seeking (query, format, FALSE, 0, -1);
      return TRUE;
    case GST_QUERY_DURATION:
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

  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  if (active) {
    gst_cltts_queue_start (self->queue);
    return gst_cltts_player_start (self->player, gst_util_seqnum_next ());
  }
  gst_cltts_queue_stop (self->queue, GST_FLOW_FLUSHING);
  return gst_pad_stop_task (pad);
}

/* Only while the pads are inactive. */
static void
reset (GstCltts *self)
{
  g_clear_pointer (&self->reader, gst_cltts_reader_free);
  g_clear_pointer (&self->player, gst_cltts_player_free);
  g_clear_pointer (&self->engine, cltts_engine_release);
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
    GST_OBJECT_UNLOCK (self);
  }
  result = GST_ELEMENT_CLASS (gst_cltts_parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    reset (self);
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (object));

  gst_cltts_config_set (GST_CLTTS (object)->config, id - PROP_CONFIG, value);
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
  gst_cltts_config_free (self->config);
  g_clear_pointer (&self->engine, cltts_engine_release);
  g_free (self->engine_model);
  g_free (self->stats.device);
  g_mutex_clear (&self->engine_lock);
  G_OBJECT_CLASS (gst_cltts_parent_class)->finalize (object);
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

  gst_cltts_config_install (object_class, PROP_CONFIG);
  g_object_class_install_property (object_class, PROP_DEVICE_NAME,
      g_param_spec_string ("device-name", "Device name",
          "The OpenCL device in use, once it is open", NULL,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Diagnostic counters of the process and of this element", GST_TYPE_STRUCTURE,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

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
  gst_pad_set_event_full_function (self->sinkpad, sink_event);
  gst_pad_set_query_function (self->sinkpad, sink_query);
  GST_PAD_SET_ACCEPT_INTERSECT (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_set_query_function (self->srcpad, src_query);
  gst_pad_set_activatemode_function (self->srcpad, src_activate_mode);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);

  g_mutex_init (&self->engine_lock);
  self->config = gst_cltts_config_new ();
  self->queue = gst_cltts_queue_new ();
  reset (self);
}
