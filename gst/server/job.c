#include "gst/server/job.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gst/app/app.h>
#include <gst/audio/audio.h>
#include <unistd.h>

#include "gst/command/commands.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "opencl/base/macros.h"
#include "opencl/base/regex.h"

#define MAX_BUFFERS 32
/* Some clients read no line of over 64 kB, and a piece goes into one as Base64. */
#define MAX_PULL 24576
#define MAX_VOLUME 10
/* A style takes room in the slot, seven positions for each token. */
#define MAX_STYLE_BYTES 600
/* A language model's pauses are longer than the element expects. */
#define TURN_TIMEOUT_MS 1500
#define LANGUAGE_CODE "^[A-Za-z]{1,3}(?:[-_][A-Za-z0-9]{1,8}){0,4}\\z"

typedef enum { WAITING, RUNNING, STOPPING } Stage;

struct _ClttsJob {
  ClttsServer *server;
  ClttsProtocol protocol;
  gboolean is_keeper;
  Stage stage;
  GstElement *pipeline;
  GstElement *source, *speaker, *sink; /* the pipeline's */
  GSource *news;
  guint64 characters;
  gboolean takes_text; /* it is a stream whose text has not ended */
  gint64 waits_since;  /* from its first text to its first audio, else 0 */
  GstClockTime told_position;
  ClttsTiming *timing; /* nullable */

  /* For a whole file. */
  gint file; /* else -1 */
  goffset size, pulled;

  GMutex lock; /* guards all below, which the pipeline's threads set */
  GError *error;
  GError *warning;       /* the first */
  GPtrArray *messages;   /* GstStructure, for the timing; nullable */
  guint64 spoken_offset; /* of the last turn that was finished */
  gboolean has_begun;    /* the stream has started, so the element holds its model */
  gboolean has_spoken;
  gboolean has_ended;
};

typedef struct {
  GSource parent;
  void (*on_news) (gpointer user_data);
  gpointer user_data;
} News;

static gboolean
dispatch_news (GSource *source, GSourceFunc unused, gpointer data)
{
  g_source_set_ready_time (source, -1);
  if (((News *) source)->on_news)
    ((News *) source)->on_news (((News *) source)->user_data);
  return G_SOURCE_CONTINUE;
}

static GstFlowReturn
on_sample (GstAppSink *sink, gpointer data)
{
  g_source_set_ready_time (((ClttsJob *) data)->news, 0);
  return GST_FLOW_OK;
}

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  ClttsJob *self = data;
  CLTTS_LOCKED (&self->lock);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && !self->error)
    self->error = gst_cltts_message_dup_error (message);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING && !self->warning &&
      gst_cltts_message_get_unspoken (message, NULL))
    self->warning = gst_cltts_message_dup_error (message);
  self->has_begun |= GST_MESSAGE_TYPE (message) == GST_MESSAGE_STREAM_START;
  self->has_spoken |= gst_message_has_name (message, "cltts-started");
  self->has_ended |= GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
  if (self->messages && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ELEMENT)
    g_ptr_array_add (self->messages, gst_structure_copy (gst_message_get_structure (message)));
  if (gst_message_has_name (message, "cltts-turn-finished"))
    gst_structure_get_uint64 (gst_message_get_structure (message), "offset", &self->spoken_offset);
  if (self->error || self->has_ended || GST_MESSAGE_TYPE (message) == GST_MESSAGE_ELEMENT ||
      GST_MESSAGE_TYPE (message) == GST_MESSAGE_STREAM_START)
    g_source_set_ready_time (self->news, 0);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

/* Clients take a file with no audio for a fault, so "..." gets 0.1 s of silence. */
static GstPadProbeReturn
on_first_audio (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstAudioInfo info;

  if (gst_buffer_get_size (probe->data) == 0 && gst_audio_info_from_caps (&info, caps)) {
    gsize size = (gsize) info.rate / 10 * info.bpf;
    GstBuffer *silence = gst_buffer_new_wrapped (g_malloc0 (size), size);

    GST_BUFFER_PTS (silence) = 0;
    GST_BUFFER_DURATION (silence) = GST_SECOND / 10;
    gst_buffer_unref (probe->data);
    probe->data = silence;
  }
  return GST_PAD_PROBE_REMOVE;
}

/* Some clients name a language by a letter, which only some models understand. */
static gboolean
has_language (const ClttsJobParams *params)
{
  gboolean takes_letters =
      (params->choice->offer->model->capabilities & CLTTS_MODEL_LANGUAGE_LETTERS) != 0;

  return params->language && strlen (params->language) > (takes_letters ? 0 : 1);
}

static gboolean
configure (ClttsJob *self, const ClttsJobParams *params, GError **error)
{
  const ClttsOffer *offer = params->choice->offer;
  gdouble volume;

  if (offer->stays_loaded)
    g_object_set (self->speaker, "keep-alive", G_MAXUINT, NULL);
  if (params->is_streamed) {
    gst_util_set_object_arg (G_OBJECT (self->speaker), "low-latency", "on");
    g_object_set (self->speaker, "turn-timeout", TURN_TIMEOUT_MS, NULL);
  }
  if (!cltts_elements_set_all (self->speaker, self->server->settings, error))
    return FALSE;

  g_object_set (self->speaker, "model", offer->source, NULL);
  if (params->choice->voice)
    g_object_set (self->speaker, "voice-id", params->choice->voice, "reference", NULL,
        "reference-text", NULL, NULL);
  if (has_language (params) && !cltts_regex_matches (LANGUAGE_CODE, params->language))
    return cltts_refuse_value (
        error, "language-code", "The language must be a code such as de or pt-BR.");
  if (has_language (params))
    g_object_set (self->speaker, "language-code", params->language, NULL);
  if (params->speed > 0)
    g_object_set (self->speaker, "speed", params->speed, NULL);
  g_object_get (self->speaker, "volume", &volume, NULL);
  if (params->volume)
    g_object_set (self->speaker, "volume", MIN (volume * *params->volume, MAX_VOLUME), NULL);
  if (params->is_verbatim)
    g_object_set (self->speaker, "normalize", FALSE, NULL);
  if (params->style && *params->style && offer->model->capabilities & CLTTS_MODEL_TAKES_STYLE) {
    g_autofree gchar *style = g_strndup (params->style, MAX_STYLE_BYTES);
    const gchar *end;

    g_utf8_validate (style, -1, &end);
    style[end - style] = '\0';
    g_object_set (self->speaker, "style", style, "clone-mode", CLTTS_CLONE_REFERENCE, NULL);
  }
  return TRUE;
}

/* An encoder goes back to mend its header, so a whole file is written to the disk. */
static gboolean
make_file_sink (ClttsJob *self, GError **error)
{
  g_autofree gchar *path = NULL;

  self->file = g_file_open_tmp ("cltts-XXXXXX", &path, error);
  if (self->file < 0)
    return FALSE;
  g_unlink (path);
  self->sink = gst_element_factory_make_full ("fdsink", "fd", self->file, "sync", FALSE, NULL);
  return TRUE;
}

static void
make_stream_sink (ClttsJob *self, GstElement *encoder)
{
  self->sink = gst_element_factory_make_full ("appsink", "sync", FALSE, "async", FALSE,
      "max-buffers", MAX_BUFFERS, "enable-last-sample", FALSE, NULL);
  gst_app_sink_set_callbacks (
      GST_APP_SINK (self->sink), &(GstAppSinkCallbacks){ .new_sample = on_sample }, self, NULL);
  cltts_encoder_never_rewind (encoder);
}

static gboolean
build (ClttsJob *self, const ClttsJobParams *params, GError **error)
{
  g_autoptr (GstCaps) text = gst_caps_from_string ("text/x-raw, format=utf8");
  g_autoptr (GstCaps) audio = params->rate
      ? gst_caps_new_simple ("audio/x-raw", "rate", G_TYPE_INT, params->rate, NULL)
      : NULL;
  g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);
  g_autoptr (GstPad) pad = NULL;
  GstElement *encoder;

  self->source = gst_element_factory_make_full ("appsrc", "caps", text, NULL);
  if (!self->source)
    return cltts_refuse (error, SOUP_STATUS_INTERNAL_SERVER_ERROR,
        "The element appsrc is missing. Install GStreamer's base plugins.");
  self->speaker = cltts_elements_new_speaker ();
  encoder = cltts_audio_format_new_encoder (params->format, error);
  gst_bin_add_many (GST_BIN (self->pipeline), self->source, self->speaker, encoder, NULL);
  if (!encoder || !configure (self, params, error) ||
      (params->is_whole && !make_file_sink (self, error)))
    return FALSE;
  if (!params->is_whole)
    make_stream_sink (self, encoder);
  if (params->bitrate)
    cltts_encoder_set_rates (encoder, params->rate, params->bitrate);

  gst_bin_add (GST_BIN (self->pipeline), self->sink);
  gst_element_link (self->source, self->speaker);
  gst_element_link_filtered (self->speaker, encoder, audio);
  gst_element_link (encoder, self->sink);
  pad = gst_element_get_static_pad (self->speaker, "src");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_first_audio, NULL, NULL);
  gst_bus_set_sync_handler (bus, on_message, self, NULL);
  return TRUE;
}

gboolean
cltts_job_is_loading (ClttsJob *self)
{
  CLTTS_LOCKED (&self->lock);

  return !self->has_begun && !self->error;
}

gboolean
cltts_job_is_idle (ClttsJob *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->takes_text && self->stage == RUNNING && self->spoken_offset >= self->characters;
}

/* The jobs that count against the server's limit. */
typedef struct {
  guint at_stage[STOPPING + 1];  /* but not the idle ones */
  guint idle[CLTTS_N_PROTOCOLS]; /* these have a limit of their own */
} Census;

static Census
count_jobs (const ClttsServer *server)
{
  Census census = { 0 };

  for (GList *link = server->jobs.head; link; link = link->next) {
    ClttsJob *job = link->data;

    if (cltts_job_is_idle (job))
      census.idle[job->protocol]++;
    else if (!job->is_keeper)
      census.at_stage[job->stage]++;
  }
  return census;
}

static void
start_waiting_jobs (ClttsServer *server)
{
  Census census = count_jobs (server);
  gint n_pipelines = (gint) (census.at_stage[RUNNING] + census.at_stage[STOPPING]);

  for (GList *link = server->jobs.head; link; link = link->next) {
    ClttsJob *job = link->data;

    if (job->stage != WAITING || (!job->is_keeper && n_pipelines++ >= server->max_requests))
      continue;
    job->stage = RUNNING;
    gst_element_set_state (job->pipeline, GST_STATE_PLAYING);
  }
}

static gboolean
has_room (const ClttsServer *server, const ClttsJobParams *params, GError **error)
{
  Census census = count_jobs (server);
  guint limit = server->max_requests;

  if (census.at_stage[WAITING] + census.at_stage[RUNNING] >= limit)
    return cltts_refuse (error, CLTTS_STATUS_BUSY,
        "The server has %u requests under way, which is its limit. Try again shortly.", limit);
  if (params->is_streamed && census.idle[params->protocol] >= limit)
    return cltts_refuse (error, CLTTS_STATUS_BUSY,
        "The server has %u streams that wait for text, which is its limit. End some.", limit);
  return TRUE;
}

ClttsJob *
cltts_job_new (ClttsServer *server, const ClttsJobParams *params, GError **error)
{
  static GSourceFuncs news_funcs = { .dispatch = dispatch_news };
  g_autoptr (ClttsJob) self = NULL;

  if (!params->is_keeper && !has_room (server, params, error))
    return NULL;
  self = g_new (ClttsJob, 1);
  *self = (ClttsJob){ .server = server,
    .protocol = params->protocol,
    .is_keeper = params->is_keeper,
    .pipeline = gst_object_ref_sink (gst_pipeline_new (NULL)),
    .news = g_source_new (&news_funcs, sizeof (News)),
    .takes_text = params->is_streamed,
    .file = -1 };
  g_mutex_init (&self->lock);
  if (params->is_timed) {
    self->timing = cltts_timing_new (!params->is_streamed);
    self->messages = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_structure_free);
  }
  ((News *) self->news)->on_news = params->on_news;
  ((News *) self->news)->user_data = params->user_data;
  g_source_attach (self->news, NULL);
  server->metrics.active += !self->is_keeper;
  g_queue_push_tail (&server->jobs, self);
  if (!build (self, params, error))
    return NULL;
  start_waiting_jobs (server);
  return g_steal_pointer (&self);
}

static gboolean
on_stopped (gpointer data)
{
  g_autofree ClttsJob *self = data;

  if (self->warning)
    cltts_command_log ("%s", self->warning->message);
  g_queue_remove (&self->server->jobs, self);
  start_waiting_jobs (self->server);
  gst_object_unref (self->pipeline);
  if (self->file >= 0)
    g_close (self->file, NULL);
  g_clear_pointer (&self->timing, cltts_timing_free);
  g_clear_pointer (&self->messages, g_ptr_array_unref);
  g_source_unref (self->news);
  g_clear_error (&self->warning);
  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
  return G_SOURCE_REMOVE;
}

static void
stop (GstElement *pipeline, gpointer data)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_idle_add_full (G_PRIORITY_DEFAULT, on_stopped, data, NULL);
}

static GstClockTime
get_position (const ClttsJob *self)
{
  gint64 position = 0;

  if (self->speaker)
    gst_element_query_position (self->speaker, GST_FORMAT_TIME, &position);
  return MAX (position, 0);
}

void
cltts_job_free (ClttsJob *self)
{
  gboolean has_started = self->stage == RUNNING;

  self->server->metrics.audio_seconds += (gdouble) get_position (self) / GST_SECOND;
  self->server->metrics.active -= !self->is_keeper;
  self->stage = STOPPING;
  g_source_destroy (self->news);
  /* To stop waits for a step, or for a kernel's build. */
  if (has_started)
    gst_element_call_async (self->pipeline, stop, self, NULL);
  else
    on_stopped (self);
}

gboolean
cltts_job_push (ClttsJob *self, const gchar *text, GError **error)
{
  guint64 length = g_utf8_strlen (text, -1);

  if (self->characters + length > (guint) self->server->max_text)
    return cltts_refuse_member (error, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE, "text",
        "The text has over %d characters. Send it in parts.", self->server->max_text);
  if (length == 0)
    return TRUE;
  if (self->characters == 0)
    self->waits_since = g_get_monotonic_time ();
  self->characters += length;
  self->server->metrics.characters += length;
  if (self->timing)
    cltts_timing_add_text (self->timing, text);
  gst_app_src_push_buffer (GST_APP_SRC (self->source), gst_buffer_new_memdup (text, strlen (text)));
  return TRUE;
}

void
cltts_job_flush (ClttsJob *self)
{
  gst_element_send_event (self->source,
      gst_event_new_custom (
          GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty ("cltts/end-of-turn")));
}

void
cltts_job_end_text (ClttsJob *self)
{
  self->takes_text = FALSE;
  gst_app_src_end_of_stream (GST_APP_SRC (self->source));
}

/* @has_audio: without speech, that is the silence of a text that failed whole */
static gboolean
check (ClttsJob *self, gboolean has_audio, gboolean *has_ended, GError **error)
{
  CLTTS_LOCKED (&self->lock);
  const GError *problem = has_audio && !self->error && !self->has_spoken && self->characters > 0
      ? self->warning
      : self->error;

  *has_ended = self->has_ended;
  if (problem && self->characters > 0)
    cltts_refuse_for_cause (error, problem);
  else if (problem)
    g_propagate_error (error, g_error_copy (problem));
  return problem == NULL;
}

static GBytes *
pull_from_stream (ClttsJob *self, GError **error)
{
  g_autoptr (GByteArray) data = g_byte_array_new ();
  gboolean has_ended;

  while (data->len < MAX_PULL) {
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (GST_APP_SINK (self->sink), 0);
    GstBuffer *buffer = sample ? gst_sample_get_buffer (sample) : NULL;
    guint size = data->len;

    if (!buffer)
      break;
    g_byte_array_set_size (data, size + gst_buffer_get_size (buffer));
    if (data->len > size)
      gst_buffer_extract (buffer, 0, data->data + size, data->len - size);
  }
  /* The sink posts its EOS only once it is empty. */
  if (!check (self, data->len > 0, &has_ended, error) || (data->len == 0 && !has_ended))
    return NULL;
  return g_byte_array_free_to_bytes (g_steal_pointer (&data));
}

static GBytes *
pull_from_file (ClttsJob *self, GError **error)
{
  g_autofree guint8 *data = NULL;
  gboolean has_ended;
  gssize size;

  if (!check (self, FALSE, &has_ended, error) || !has_ended ||
      !check (self, TRUE, &has_ended, error))
    return NULL;
  data = g_malloc (MAX_PULL);
  self->size = lseek (self->file, 0, SEEK_END);
  size = pread (self->file, data, MAX_PULL, self->pulled);
  if (size < 0) {
    cltts_refuse (error, SOUP_STATUS_INTERNAL_SERVER_ERROR,
        "The server could not read its temporary file: %s.", g_strerror (errno));
    return NULL;
  }
  self->pulled += size;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

GBytes *
cltts_job_pull (ClttsJob *self, GError **error)
{
  GBytes *audio = self->file >= 0 ? pull_from_file (self, error) : pull_from_stream (self, error);

  if (audio && self->waits_since) {
    cltts_metrics_add_first_audio (
        &self->server->metrics, g_get_monotonic_time () - self->waits_since);
    self->waits_since = 0;
  }
  return audio;
}

GTimeSpan
cltts_job_take_duration (ClttsJob *self)
{
  GstClockTime before = self->told_position;

  self->told_position = MAX (get_position (self), before);
  return (GTimeSpan) ((self->told_position - before) / GST_USECOND);
}

goffset
cltts_job_get_size (const ClttsJob *self)
{
  return self->size;
}

ClttsTiming *
cltts_job_get_timing (ClttsJob *self)
{
  CLTTS_LOCKED (&self->lock);

  for (guint i = 0; i < self->messages->len; i++)
    cltts_timing_add_message (self->timing, self->messages->pdata[i]);
  g_ptr_array_set_size (self->messages, 0);
  return self->timing;
}
