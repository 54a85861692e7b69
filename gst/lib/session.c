#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/gstcltts.h"
#include "gst/lib/sentence-private.h"
#include "gst/lib/session-private.h"
#include "gst/lib/settings-private.h"
#include "opencl/base/macros.h"
#include "src/error.h"

#define MAX_BUFFERS 32

enum { SENTENCE_STARTED, SENTENCE_FINISHED, MARK, WARNING, READY, MESSAGE, N_SIGNALS };

static guint signals[N_SIGNALS];

struct _GstClttsSession {
  GObject parent;
  GstElement *pipeline;
  GstElement *source, *element; /* the pipeline's */
  GstElement *sink;             /* the pipeline's appsink; nullable */
  GstStructure *started;        /* the message of the sentence that is being spoken; nullable */
  GError *error;                /* the first */
  gboolean is_finished, is_stopping;
  GSource *after_stop; /* see gst_cltts_session_stop_async(); nullable */

  /* The pipeline's threads queue messages and audio, and then wake the session's thread. */
  GAsyncQueue *messages;
  GMutex lock; /* guards the two fields below */
  gboolean has_news;
  GSource *ready; /* NULL until the session is attached */
  GCond news;
};

G_DEFINE_FINAL_TYPE (GstClttsSession, gst_cltts_session, G_TYPE_OBJECT)

/* On the pipeline's threads */

void
gst_cltts_session_wake (GstClttsSession *self)
{
  CLTTS_LOCKED (&self->lock);

  self->has_news = TRUE;
  g_cond_signal (&self->news);
  if (self->ready)
    g_source_set_ready_time (self->ready, 0);
}

static GstFlowReturn
on_sample (GstAppSink *sink, gpointer data)
{
  gst_cltts_session_wake (data);
  return GST_FLOW_OK;
}

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  GstClttsSession *self = data;

  if (GST_MESSAGE_TYPE (message) & (GST_MESSAGE_STATE_CHANGED | GST_MESSAGE_STREAM_STATUS)) {
    gst_message_unref (message);
  } else {
    g_async_queue_push (self->messages, message);
    gst_cltts_session_wake (self);
  }
  return GST_BUS_DROP;
}

/* Making and stopping */

static void
detach (GstClttsSession *self)
{
  CLTTS_LOCKED (&self->lock);

  if (self->ready)
    g_source_destroy (self->ready);
  g_clear_pointer (&self->ready, g_source_unref);
}

static void
finalize (GObject *object)
{
  GstClttsSession *self = GST_CLTTS_SESSION (object);

  detach (self);
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (self->pipeline), NULL, NULL, NULL);
  g_async_queue_unref (self->messages);
  gst_object_unref (self->pipeline);
  gst_clear_structure (&self->started);
  g_clear_error (&self->error);
  g_cond_clear (&self->news);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (gst_cltts_session_parent_class)->finalize (object);
}

#define NEW_SIGNAL(name, ...) \
  g_signal_new (name, GST_TYPE_CLTTS_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, \
      __VA_ARGS__)

static void
gst_cltts_session_class_init (GstClttsSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  signals[SENTENCE_STARTED] = NEW_SIGNAL ("sentence-started", 1, GST_TYPE_CLTTS_SENTENCE);
  signals[SENTENCE_FINISHED] = NEW_SIGNAL ("sentence-finished", 1, GST_TYPE_CLTTS_SENTENCE);
  signals[MARK] = NEW_SIGNAL ("mark", 2, G_TYPE_STRING, G_TYPE_UINT64);
  signals[WARNING] = NEW_SIGNAL ("warning", 1, G_TYPE_ERROR);
  signals[READY] = NEW_SIGNAL ("ready", 0);
  signals[MESSAGE] = NEW_SIGNAL ("message", 1, GST_TYPE_MESSAGE);
}

static void
gst_cltts_session_init (GstClttsSession *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->news);
  self->messages = g_async_queue_new_full ((GDestroyNotify) gst_mini_object_unref);
  self->pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (self->pipeline), on_message, self, NULL);
}

GstElement *
gst_cltts_parse_bin (const gchar *description, const gchar *package, GError **error)
{
  g_autoptr (GstParseContext) context = gst_parse_context_new ();
  GstElement *bin = gst_parse_bin_from_description_full (
      description, TRUE, context, GST_PARSE_FLAG_FATAL_ERRORS, NULL);
  g_auto (GStrv) missing = gst_parse_context_get_missing_elements (context);

  if (!bin)
    cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "GStreamer lacks the element %s. Install its plugin (Debian: apt install %s).",
        missing ? *missing : description, package);
  return bin;
}

GstClttsSession *
gst_cltts_session_new_full (GstClttsSettings *settings, GstElement *downstream, GError **error)
{
  g_autoptr (GstClttsSession) self = g_object_new (GST_TYPE_CLTTS_SESSION, NULL);
  g_autoptr (GstPad) output = gst_element_get_static_pad (downstream, "src");

  /* Both types are in libgstapp, so no plugin can be missing. */
  self->source = g_object_new (GST_TYPE_APP_SRC, NULL);
  self->element = g_object_new (GST_TYPE_CLTTS, NULL);
  gst_cltts_set_config (self->element, gst_cltts_settings_get_config (settings));
  gst_bin_add_many (GST_BIN (self->pipeline), self->source, self->element, downstream, NULL);
  if (output) {
    self->sink = g_object_new (GST_TYPE_APP_SINK, "sync", FALSE, "async", FALSE, "max-buffers",
        MAX_BUFFERS, "enable-last-sample", FALSE, NULL);
    gst_app_sink_set_callbacks (
        GST_APP_SINK (self->sink), &(GstAppSinkCallbacks){ .new_sample = on_sample }, self, NULL);
    gst_bin_add (GST_BIN (self->pipeline), self->sink);
  }
  if (gst_element_link_many (self->source, self->element, downstream, self->sink, NULL))
    return g_steal_pointer (&self);
  cltts_fail (error, CLTTS_ERROR_SETTINGS,
      "Speech is mono, in F32LE or S16LE, and the output takes neither. Choose another format.");
  return NULL;
}

void
gst_cltts_session_start (GstClttsSession *self)
{
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
}

GstClttsSession *
gst_cltts_session_new (GstClttsSettings *settings, GstCaps *caps, GError **error)
{
  GstElement *filter;
  GstClttsSession *self;

  g_return_val_if_fail (GST_IS_CLTTS_SETTINGS (settings), NULL);
  filter = gst_element_factory_make_full ("capsfilter", "caps", caps, NULL);
  if (!filter) {
    cltts_fail (
        error, CLTTS_ERROR_NOT_FOUND, "GStreamer lacks its core elements. Install it again.");
    return NULL;
  }
  self = gst_cltts_session_new_full (settings, filter, error);
  if (self)
    gst_cltts_session_start (self);
  return self;
}

static void
stop (GstElement *pipeline, gpointer data)
{
  GstClttsSession *self = data;
  g_autoptr (GSource) after_stop = g_steal_pointer (&self->after_stop);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_object_unref (self);
  if (after_stop)
    g_source_attach (after_stop, NULL);
}

void
gst_cltts_session_stop_async (GstClttsSession *self, GSourceFunc done, gpointer user_data)
{
  detach (self);
  self->is_stopping = TRUE;
  if (done) {
    self->after_stop = g_timeout_source_new (0);
    g_source_set_callback (self->after_stop, done, user_data, NULL);
  }
  gst_element_call_async (self->pipeline, stop, self, NULL);
}

GstAppSrc *
gst_cltts_session_get_source (GstClttsSession *self)
{
  return GST_APP_SRC (self->source);
}

GstElement *
gst_cltts_session_get_element (GstClttsSession *self)
{
  return self->element;
}

/* Text in */

void
gst_cltts_session_set_ssml (GstClttsSession *self)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple ("application/ssml+xml");

  g_return_if_fail (GST_IS_CLTTS_SESSION (self));
  gst_app_src_set_caps (GST_APP_SRC (self->source), caps);
}

void
gst_cltts_session_push_text (GstClttsSession *self, const gchar *text)
{
  g_autoptr (GstCaps) caps = NULL;

  g_return_if_fail (GST_IS_CLTTS_SESSION (self) && text);
  /* The source starts without caps, which a job needs for text that the element is to decode. */
  caps = gst_app_src_get_caps (GST_APP_SRC (self->source));
  if (!caps) {
    caps = gst_caps_from_string ("text/x-raw, format=utf8");
    gst_app_src_set_caps (GST_APP_SRC (self->source), caps);
  }
  if (*text)
    gst_app_src_push_buffer (
        GST_APP_SRC (self->source), gst_buffer_new_memdup (text, strlen (text)));
}

void
gst_cltts_session_flush_text (GstClttsSession *self)
{
  g_return_if_fail (GST_IS_CLTTS_SESSION (self));
  gst_element_send_event (self->source,
      gst_event_new_custom (
          GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty ("cltts/end-of-turn")));
}

void
gst_cltts_session_end_text (GstClttsSession *self)
{
  g_return_if_fail (GST_IS_CLTTS_SESSION (self));
  gst_app_src_end_of_stream (GST_APP_SRC (self->source));
}

/* Audio and events out */

static void
finish_sentence (GstClttsSession *self, const GstStructure *finished, GstClockTime end)
{
  g_autoptr (GstStructure) started = g_steal_pointer (&self->started);
  g_autoptr (GstClttsSentence) sentence =
      started ? gst_cltts_sentence_new (started, finished, end) : NULL;

  if (sentence)
    g_signal_emit (self, signals[SENTENCE_FINISHED], 0, sentence);
}

void
gst_cltts_session_cut_sentence (GstClttsSession *self, GstClockTime end)
{
  finish_sentence (self, NULL, end);
}

static void
emit_typed (GstClttsSession *self, const GstStructure *fields)
{
  GstClockTime time = 0, duration = 0;

  gst_structure_get_uint64 (fields, "running-time", &time);
  if (gst_structure_has_name (fields, "cltts-started")) {
    g_autoptr (GstClttsSentence) sentence =
        gst_cltts_sentence_new (fields, NULL, GST_CLOCK_TIME_NONE);

    /* Cues may overlap. */
    finish_sentence (self, NULL, time);
    self->started = gst_structure_copy (fields);
    g_signal_emit (self, signals[SENTENCE_STARTED], 0, sentence);
  } else if (gst_structure_has_name (fields, "cltts-utterance")) {
    gst_structure_get_uint64 (fields, "actual-duration", &duration);
    finish_sentence (self, fields, time + duration);
  } else if (gst_structure_has_name (fields, "cltts-mark")) {
    g_signal_emit (self, signals[MARK], 0, gst_structure_get_string (fields, "name"), time);
  }
}

static void
dispatch_messages (GstClttsSession *self)
{
  while (!self->is_stopping) {
    g_autoptr (GstMessage) message = g_async_queue_try_pop (self->messages);
    GstMessageType type = message ? GST_MESSAGE_TYPE (message) : GST_MESSAGE_UNKNOWN;

    if (!message)
      return;
    g_signal_emit (self, signals[MESSAGE], 0, message);
    /* An appsink lets the pipeline end only once all of its audio was pulled. */
    self->is_finished |= type == GST_MESSAGE_EOS;
    if (type == GST_MESSAGE_ERROR && !self->error)
      self->error = gst_cltts_message_dup_error (message);
    if (self->is_stopping || GST_MESSAGE_SRC (message) != GST_OBJECT (self->element))
      continue;
    if (type == GST_MESSAGE_WARNING) {
      g_autoptr (GError) warning = gst_cltts_message_dup_error (message);

      g_signal_emit (self, signals[WARNING], 0, warning);
    } else if (type == GST_MESSAGE_ELEMENT) {
      emit_typed (self, gst_message_get_structure (message));
    }
  }
}

/* Returns: FALSE at the monotonic time @deadline */
static gboolean
wait_for_news (GstClttsSession *self, gint64 deadline)
{
  CLTTS_LOCKED (&self->lock);

  while (!self->has_news && g_cond_wait_until (&self->news, &self->lock, deadline))
    continue;
  self->has_news = FALSE;
  return g_get_monotonic_time () < deadline;
}

GstSample *
gst_cltts_session_pull_audio (GstClttsSession *self, GstClockTime timeout, GError **error)
{
  g_autoptr (GstClttsSession) kept = NULL; /* a signal's handler may drop the caller's reference */
  gint64 deadline = g_get_monotonic_time () + (gint64) (MIN (timeout, G_MAXINT64) / GST_USECOND);

  g_return_val_if_fail (GST_IS_CLTTS_SESSION (self), NULL);
  kept = g_object_ref (self);
  do {
    /* The error is read first, so that no audio can arrive unseen before it. */
    gboolean has_failed = self->error != NULL;
    GstSample *sample =
        self->sink ? gst_app_sink_try_pull_sample (GST_APP_SINK (self->sink), 0) : NULL;

    dispatch_messages (self);
    if (sample || (self->is_finished && !self->error))
      return sample;
    if (has_failed) {
      g_propagate_error (error, g_error_copy (self->error));
      return NULL;
    }
  } while (self->error || (timeout > 0 && wait_for_news (self, deadline)));
  return NULL;
}

gboolean
gst_cltts_session_is_finished (GstClttsSession *self)
{
  g_return_val_if_fail (GST_IS_CLTTS_SESSION (self), TRUE);
  return self->is_finished;
}

GstClockTime
gst_cltts_session_get_position (GstClttsSession *self)
{
  gint64 position = 0;

  gst_element_query_position (self->element, GST_FORMAT_TIME, &position);
  return MAX (position, 0);
}

static gboolean
dispatch_ready (GSource *source, GSourceFunc unused, gpointer data)
{
  g_source_set_ready_time (source, -1);
  g_signal_emit (data, signals[READY], 0);
  return G_SOURCE_CONTINUE;
}

void
gst_cltts_session_attach (GstClttsSession *self, GMainContext *context)
{
  static GSourceFuncs funcs = { .dispatch = dispatch_ready };

  g_return_if_fail (GST_IS_CLTTS_SESSION (self) && !self->ready);
  g_mutex_lock (&self->lock);
  self->ready = g_source_new (&funcs, sizeof (GSource));
  g_source_set_callback (self->ready, NULL, self, NULL);
  g_source_attach (self->ready, context);
  g_mutex_unlock (&self->lock);
  gst_cltts_session_wake (self);
}
