#include <errno.h>
#include <glib/gstdio.h>
#include <gst/audio/audio.h>
#include <unistd.h>

#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/gstcltts.h"
#include "gst/lib/session-private.h"
#include "gst/lib/settings-private.h"
#include "gst/lib/whole-level.h"
#include "gst/server/core/admission.h"
#include "gst/server/core/synthesis-private.h"
#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/error.h"

/* Some clients read no line of over 64 kB, and a piece goes into one line as Base64. */
#define MAX_PULL 18432
/* A style takes room in the slot, seven positions for each token. */
#define MAX_STYLE_BYTES 600
/* Audio that is less late than this is no underrun, since any player holds as much. */
#define JITTER (20 * G_TIME_SPAN_MILLISECOND)
/* A few tags can ask for hours of silence, which no limit on the text would stop. */
#define MAX_SILENCE_MINUTES 120
/* A model's first chunk lasts about 0.1 s, and on a busy machine any thread may be held up for that
 * long. */
#define RESERVE (400 * GST_MSECOND)
/* The speakers have numbers, since a structure interns the names of its fields for ever. */
#define SPEAKER_FORMAT "voice%u"
#define LANGUAGE_CODE "^[A-Za-z]{1,3}(?:[-_][A-Za-z0-9]{1,8}){0,4}\\z"

/* Making the session */

static gboolean
configure (GstClttsSettings *settings, const ClttsChoice *choice,
    const ClttsSynthesisParams *params, GError **error)
{
  ClttsCapabilities capabilities = cltts_choice_describe (choice)->capabilities;
  gdouble volume = gst_cltts_settings_get_config (settings)->volume;

  g_object_set (settings, "model", choice->model->source, NULL);
  if (choice->voice)
    g_object_set (
        settings, "voice-id", choice->voice, "reference", NULL, "reference-text", NULL, NULL);
  /* Some clients name a language by one letter, which only some models understand. */
  if (choice->language &&
      strlen (choice->language) > !(capabilities & CLTTS_MODEL_LANGUAGE_LETTERS)) {
    if (!cltts_regex_matches (LANGUAGE_CODE, choice->language))
      return cltts_refuse_value (
          error, "language-code", "The language must be a code such as de or pt-BR.");
    g_object_set (settings, "language-code", choice->language, NULL);
  }
  if (params->speed > 0)
    g_object_set (settings, "speed", params->speed, NULL);
  if (params->volume)
    g_object_set (settings, "volume", MIN (volume * *params->volume, GST_CLTTS_MAX_VOLUME), NULL);
  if (params->is_verbatim)
    g_object_set (settings, "normalize", FALSE, NULL);
  for (guint i = 0; params->other_voices && i < params->other_voices->len; i++) {
    g_autofree gchar *speaker = g_strdup_printf (SPEAKER_FORMAT, i + 1);

    gst_cltts_settings_map_speaker (settings, speaker, params->other_voices->pdata[i]);
  }
  if (params->style && *params->style && capabilities & CLTTS_MODEL_TAKES_STYLE) {
    g_autofree gchar *style = g_strndup (params->style, MAX_STYLE_BYTES);
    const gchar *end;

    g_utf8_validate (style, -1, &end);
    style[end - style] = '\0';
    g_object_set (settings, "style", style, "clone-mode", CLTTS_CLONE_REFERENCE, NULL);
  }
  return TRUE;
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

static GstPadProbeReturn
limit_silence (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstClockTime *silence = data;
  g_autoptr (GError) error = NULL;

  if (GST_BUFFER_FLAG_IS_SET (probe->data, GST_BUFFER_FLAG_GAP))
    *silence += GST_BUFFER_DURATION (probe->data);
  if (*silence <= GST_SECOND * 60 * MAX_SILENCE_MINUTES)
    return GST_PAD_PROBE_OK;
  cltts_fail (&error, CLTTS_ERROR_TOO_LONG,
      "The text has over %d minutes of pauses. Send it in parts.", MAX_SILENCE_MINUTES);
  gst_cltts_post_error (GST_PAD_PARENT (pad), GST_MESSAGE_ERROR, error);
  gst_buffer_unref (probe->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (probe) = GST_FLOW_FLUSHING;
  return GST_PAD_PROBE_HANDLED;
}

/* Returns: (transfer floating) (nullable): capsfilter ! encoder, and for a whole file, ! fdsink */
static GstElement *
make_downstream (ClttsSynthesis *self, const ClttsSynthesisParams *params, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple ("audio/x-raw");
  g_autofree gchar *path = NULL;
  GstElement *encoder, *filter, *bin, *sink = NULL;

  /* An encoder goes back to mend its header, so a whole file is written to the disk. */
  if (params->is_whole && (self->file = g_file_open_tmp ("cltts-XXXXXX", &path, error)) < 0)
    return NULL;
  if (path)
    g_unlink (path);
  encoder = cltts_audio_format_new_encoder (params->format, error);
  if (!encoder)
    return NULL;
  if (params->bitrate)
    cltts_encoder_set_rates (encoder, params->rate, params->bitrate);
  if (params->rate)
    gst_caps_set_simple (caps, "rate", G_TYPE_INT, params->rate, NULL);
  if (params->is_whole)
    sink = gst_element_factory_make_full ("fdsink", "fd", self->file, "sync", FALSE, NULL);
  else
    cltts_encoder_never_rewind (encoder);

  bin = gst_bin_new (NULL);
  filter = gst_element_factory_make_full ("capsfilter", "caps", caps, NULL);
  gst_bin_add_many (GST_BIN (bin), filter, encoder, sink, NULL);
  gst_element_link_many (filter, encoder, sink, NULL);
  gst_pad_add_probe (filter->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, on_first_audio, NULL, NULL);
  gst_pad_add_probe (filter->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, limit_silence,
      g_new0 (GstClockTime, 1), g_free);
  gst_element_add_pad (bin, gst_ghost_pad_new ("sink", filter->sinkpads->data));
  if (!sink)
    gst_element_add_pad (bin, gst_ghost_pad_new ("src", encoder->srcpads->data));
  return bin;
}

static void
on_message (ClttsSynthesis *self, GstMessage *message)
{
  const gchar *unspoken = GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING
      ? gst_cltts_message_get_unspoken (message)
      : NULL;

  if (unspoken)
    self->record->unspoken_characters += g_utf8_strlen (unspoken, -1);
  if (unspoken && !self->unspoken)
    self->unspoken = gst_cltts_message_dup_error (message);
  self->has_spoken |= gst_message_has_name (message, "cltts-started");
  if (gst_message_has_name (message, "cltts-utterance") ||
      GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    self->gathers_reserve = FALSE;
  if (gst_message_has_name (message, "cltts-turn-finished"))
    gst_structure_get_uint64 (gst_message_get_structure (message), "offset", &self->spoken_offset);
}

static void
set_markup (ClttsSynthesis *self, const ClttsChoice *choice, const ClttsSynthesisParams *params)
{
  GstClttsExtras *extras = gst_cltts_get_extras (gst_cltts_session_get_element (self->session));
  GHashTable *voices;

  if (params->named_voices)
    voices = g_hash_table_ref (params->named_voices);
  else if (params->is_ssml || params->tags & CLTTS_TAGS_SSML)
    voices = cltts_choices_map (self->server->models, choice);
  else
    voices = g_hash_table_new (g_str_hash, g_str_equal);
  extras->inline_tags = params->tags;
  extras->client_voices = voices;
  if (params->is_ssml)
    gst_cltts_session_set_ssml (self->session);
}

static gboolean
make_session (ClttsSynthesis *self, const ClttsChoice *choice, const ClttsSynthesisParams *params,
    GError **error)
{
  /* Other models stream inside a sentence anyway, and sound best if their first one is not cut. */
  gboolean streams_only_at_low_latency =
      (cltts_choice_describe (choice)->capabilities & CLTTS_MODEL_SPEAKS_WHOLE) != 0;
  g_autoptr (GstClttsSettings) settings =
      gst_cltts_settings_copy (params->is_streamed || (self->is_live && streams_only_at_low_latency)
              ? self->server->stream_settings
              : self->server->settings);
  GstElement *downstream =
      configure (settings, choice, params, error) ? make_downstream (self, params, error) : NULL;

  self->session = downstream ? gst_cltts_session_new_full (settings, downstream, error) : NULL;
  if (!self->session)
    return FALSE;
  self->stream = gst_cltts_dup_stream (gst_cltts_session_get_element (self->session));
  set_markup (self, choice, params);
  if (params->is_whole && !params->is_dry)
    cltts_whole_level_attach (self->session, settings, downstream);
  if (params->is_dry)
    cltts_check_attach (self->check = cltts_check_new (), self->session);
  g_object_connect (self->session, "swapped-signal::message", on_message, self,
      "swapped-signal::ready", params->on_ready, params->user_data, NULL);
  if (self->timing)
    g_object_connect (self->session, "swapped-signal::sentence-started", cltts_timing_add_sentence,
        self->timing, "swapped-signal::sentence-finished", cltts_timing_add_sentence, self->timing,
        NULL);
  gst_cltts_session_attach (self->session, NULL);
  return TRUE;
}

/* Starting and stopping */

ClttsSynthesis *
cltts_synthesis_new (ClttsServer *server, const ClttsChoice *choice,
    const ClttsSynthesisParams *params, GError **error)
{
  g_autoptr (ClttsSynthesis) self = NULL;

  cltts_record_set_voice (params->record, choice->model->name, choice->voice);
  if (!cltts_admission_check_limits (server, params->is_streamed, params->record->protocol, error))
    return NULL;
  self = cltts_new (ClttsSynthesis, .server = server, .record = params->record,
      .is_live = !params->is_whole && !params->is_saved && !params->is_dry,
      .has_one_voice = !(params->other_voices && params->other_voices->len > 0) &&
          !(params->named_voices && g_hash_table_size (params->named_voices) > 0),
      .caller = params->caller,
      .timing = params->is_timed ? cltts_timing_new (!params->is_streamed) : NULL,
      .takes_text = params->is_streamed, .audio = g_byte_array_new (), .file = -1);
  cltts_choice_copy (&self->choice, choice);
  server->metrics.active++;
  g_queue_push_tail (&server->syntheses, self);
  cltts_models_use (server->models, choice->model);
  if (!make_session (self, choice, params, error))
    return NULL;
  cltts_admission_start_waiting (server);
  return g_steal_pointer (&self);
}

static gboolean
on_stopped (gpointer data)
{
  g_autofree ClttsSynthesis *self = data;

  g_queue_remove (&self->server->syntheses, self);
  cltts_models_unuse (self->server->models, self->choice.model);
  cltts_admission_start_waiting (self->server);
  cltts_choice_clear (&self->choice);
  g_clear_pointer (&self->stream, cltts_stream_unref);
  g_clear_error (&self->refusal);
  if (self->file >= 0)
    g_close (self->file, NULL);
  g_clear_pointer (&self->timing, cltts_timing_free);
  g_clear_pointer (&self->check, cltts_check_free);
  g_byte_array_unref (self->audio);
  g_clear_error (&self->unspoken);
  return G_SOURCE_REMOVE;
}

void
cltts_synthesis_free (ClttsSynthesis *self)
{
  self->server->metrics.active--;
  if (self->stage == CLTTS_WAITING) {
    g_clear_object (&self->session);
    on_stopped (self);
    return;
  }
  self->record->audio = GST_TIME_AS_USECONDS (gst_cltts_session_get_position (self->session));
  self->record = NULL;
  self->stage = CLTTS_STOPPING;
  cltts_stream_set_offline (self->stream);
  gst_cltts_session_stop_async (g_steal_pointer (&self->session), on_stopped, self);
}

/* Text in */

gboolean
cltts_synthesis_push (ClttsSynthesis *self, const gchar *text, GError **error)
{
  guint64 length = g_utf8_strlen (text, -1);

  if (self->record->characters + length > (guint) self->server->max_text)
    return cltts_refuse_member (error, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE, "text",
        "The text has over %d characters. Send it in parts.", self->server->max_text);
  if (self->record->characters == 0 && length > 0)
    self->record->first_text = g_get_monotonic_time ();
  self->record->characters += length;
  self->server->metrics.characters += length;
  if (self->timing)
    cltts_timing_add_text (self->timing, text);
  gst_cltts_session_push_text (self->session, text);
  return TRUE;
}

void
cltts_synthesis_start_line (ClttsSynthesis *self, guint voice, const gchar *speaker)
{
  g_autofree gchar *name = voice > 0 ? g_strdup_printf (SPEAKER_FORMAT, voice) : NULL;

  if (self->timing)
    cltts_timing_add_line (self->timing, speaker);
  /* No speaker means the chosen voice, which the element starts with. */
  if (voice > 0 || self->record->characters > 0)
    gst_element_send_event (GST_ELEMENT (gst_cltts_session_get_source (self->session)),
        gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM,
            gst_structure_new (
                "rstranscribe/speaker-change", "speaker", G_TYPE_STRING, name, NULL)));
}

void
cltts_synthesis_flush (ClttsSynthesis *self)
{
  gst_cltts_session_flush_text (self->session);
}

void
cltts_synthesis_end_text (ClttsSynthesis *self)
{
  self->takes_text = FALSE;
  gst_cltts_session_end_text (self->session);
}

/* Audio out */

/* Takes what the session has, up to about one piece. Fails only once all earlier audio is out. */
static gboolean
collect_audio (ClttsSynthesis *self, GError **error)
{
  g_autoptr (GError) cause = NULL;

  while (self->audio->len < MAX_PULL) {
    g_autoptr (GstSample) sample = gst_cltts_session_pull_audio (self->session, 0, &cause);
    GstMapInfo map;

    if (!sample || !gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ))
      break;
    g_byte_array_append (self->audio, map.data, map.size);
    gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
  }
  if (self->check) {
    g_byte_array_set_size (self->audio, 0);
    self->has_spoken =
        gst_cltts_session_is_finished (self->session) && self->check->sentences->len > 0;
  }
  if (cause && (self->audio->len == 0 || !self->has_spoken))
    return cltts_refuse_for_cause (error, cause);
  if (gst_cltts_session_is_finished (self->session) && !self->has_spoken && self->unspoken)
    return cltts_refuse_for_cause (error, self->unspoken);
  return TRUE;
}

static GBytes *
read_file (ClttsSynthesis *self, GError **error)
{
  g_autofree guint8 *data = g_malloc (MAX_PULL);
  gssize size = pread (self->file, data, MAX_PULL, self->pulled);

  if (size < 0) {
    cltts_refuse (error, SOUP_STATUS_INTERNAL_SERVER_ERROR,
        "The server could not read its temporary file: %s.", g_strerror (errno));
    return NULL;
  }
  self->size = lseek (self->file, 0, SEEK_END);
  self->pulled += size;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

/* Call when audio is given out. A hole counts only if the client was waiting for the audio, and the
 * engine had the text in time. */
static void
check_for_underrun (ClttsSynthesis *self)
{
  GstClockTime position =
      MAX (gst_cltts_session_get_position (self->session), self->played_position);
  gint64 now = g_get_monotonic_time ();

  /* A file's header is no audio, and an encoder's last frames were counted before. */
  if (position == self->played_position)
    return;
  if (self->is_awaited && now > self->plays_until + JITTER &&
      cltts_stream_get_busy_since (self->stream) < self->plays_until) {
    self->record->underruns++;
    self->server->metrics.underruns++;
  }
  self->plays_until =
      MAX (self->plays_until, now) + (GTimeSpan) ((position - self->played_position) / GST_USECOND);
  self->played_position = position;
}

GBytes *
cltts_synthesis_pull (ClttsSynthesis *self, GError **error)
{
  gsize size;
  guint8 *data;

  if (self->refusal) {
    g_propagate_error (error, g_error_copy (self->refusal));
    return NULL;
  }
  if (!collect_audio (self, error))
    return NULL;
  if (self->gathers_reserve &&
      (self->audio->len >= MAX_PULL || gst_cltts_session_get_position (self->session) >= RESERVE))
    self->gathers_reserve = FALSE;
  /* Silence before the first word waits, since the text may yet turn out to be unreadable. */
  if (!gst_cltts_session_is_finished (self->session) &&
      (self->gathers_reserve || self->audio->len < (self->has_spoken ? 1 : MAX_PULL))) {
    self->is_awaited = TRUE;
    return NULL;
  }
  if (self->is_live && self->audio->len > 0)
    check_for_underrun (self);
  self->is_awaited = FALSE;
  if (self->record->first_text && !self->record->first_audio && !self->check) {
    self->record->first_audio = g_get_monotonic_time ();
    cltts_metrics_add_first_audio (
        &self->server->metrics, self->record->first_audio - self->record->first_text);
  }
  if (self->file >= 0)
    return read_file (self, error);
  data = g_byte_array_steal (self->audio, &size);
  return g_bytes_new_take (data, size);
}

GTimeSpan
cltts_synthesis_take_duration (ClttsSynthesis *self)
{
  GstClockTime before = self->told_position;

  self->told_position = MAX (gst_cltts_session_get_position (self->session), before);
  return (GTimeSpan) ((self->told_position - before) / GST_USECOND);
}

goffset
cltts_synthesis_get_size (const ClttsSynthesis *self)
{
  return self->size;
}

ClttsTiming *
cltts_synthesis_get_timing (ClttsSynthesis *self)
{
  return self->timing;
}

const ClttsCheck *
cltts_synthesis_get_check (const ClttsSynthesis *self)
{
  return self->check;
}
