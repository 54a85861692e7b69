#include "gst/server/openai/openai.h"

#include "gst/server/net/members.h"
#include "gst/server/speech-reply.h"
#include "src/text/core/rewrite.h"

#define MAX_VOLUME 10
#define DONE \
  "{\"type\":\"speech.audio.done\",\"usage\":{\"input_tokens\":0,\"output_tokens\":0," \
  "\"total_tokens\":0}}"

/* Errors */

static const gchar *
get_code (guint status)
{
  switch (status) {
    case SOUP_STATUS_UNAUTHORIZED:
      return "\"invalid_api_key\"";
    case SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE:
      return "\"request_too_large\"";
    case CLTTS_STATUS_BUSY:
      return "\"rate_limit_exceeded\"";
    default:
      return "null";
  }
}

/* Returns: (nullable) */
static const gchar *
get_param (const GError *error)
{
  static const ClttsPair names[] = { { "text", "input" }, { "voice-id", "voice" },
    { "language-code", "lang_code" }, { "style", "instructions" }, { NULL } };
  const gchar *member = cltts_get_member_at_fault (error);
  const gchar *own_name = member ? cltts_look_up (names, member) : NULL;

  return own_name ? own_name : member;
}

gchar *
cltts_openai_describe_error (const GError *error)
{
  guint status = cltts_get_status (error);
  g_autofree gchar *message = cltts_json_quote (cltts_get_public_message (error));
  const gchar *member = get_param (error);
  g_autofree gchar *param = cltts_json_quote (member);
  const gchar *type = status == CLTTS_STATUS_BUSY ? "rate_limit_error" : "invalid_request_error";

  return g_strdup_printf ("{\"error\":{\"message\":%s,\"type\":\"%s\",\"param\":%s,\"code\":%s}}",
      message, SOUP_STATUS_IS_SERVER_ERROR (status) ? "server_error" : type, param,
      status == SOUP_STATUS_NOT_FOUND && member ? "\"model_not_found\"" : get_code (status));
}

/* Lists */

/* One reply serves both of the routes that list models. */
void
cltts_openai_list_models (ClttsHttpRequest *request)
{
  const GPtrArray *offers = request->client->server->catalog->offers;
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < offers->len; i++) {
    g_autofree gchar *name = cltts_json_quote (((ClttsOffer *) offers->pdata[i])->name);

    g_string_append_printf (list,
        "%s{\"id\":%s,\"name\":%s,\"object\":\"model\",\"created\":0,\"owned_by\":\"cltts\"}",
        i ? "," : "", name, name);
  }
  cltts_http_request_reply (request, SOUP_STATUS_OK, CLTTS_JSON,
      g_strdup_printf (
          "{\"object\":\"list\",\"data\":[%s],\"models\":[%s]}", list->str, list->str));
}

static void
append_voice (GString *list, const ClttsOfferedVoice *voice)
{
  const ClttsOffer *offer = voice->offer;
  g_autofree gchar *id = g_strjoin ("#", offer->name, voice->voice, NULL);
  g_autofree gchar *label = voice->voice ? g_strdup_printf ("%s (%s)", voice->voice, offer->name)
                                         : g_strdup (offer->name);

  cltts_append_quoted (g_string_append (list, "{\"id\":"), id);
  cltts_append_quoted (g_string_append (list, ",\"name\":"), label);
  cltts_append_quoted (g_string_append (list, ",\"model\":"), offer->name);
  g_string_append_printf (list, ",\"takes_instructions\":%s}",
      offer->model->capabilities & CLTTS_MODEL_TAKES_STYLE ? "true" : "false");
}

void
cltts_openai_list_voices (ClttsHttpRequest *request)
{
  g_autoptr (GArray) voices = cltts_catalog_list_voices (request->client->server->catalog);
  GString *json = g_string_new ("{\"voices\":[");

  for (guint i = 0; i < voices->len; i++)
    append_voice (
        g_string_append (json, i ? "," : ""), &g_array_index (voices, ClttsOfferedVoice, i));
  cltts_http_request_reply (
      request, SOUP_STATUS_OK, CLTTS_JSON, g_string_free (g_string_append (json, "]}"), FALSE));
}

/* Speech */

static void
append_event (GString *body, const gchar *json)
{
  g_string_append_printf (body, "data: %s\n\n", json);
}

static void
append_audio_event (GString *body, const ClttsPiece *piece)
{
  if (g_bytes_get_size (piece->audio) == 0) {
    append_event (body, DONE);
    return;
  }
  g_string_append (body, "data: {\"type\":\"speech.audio.delta\",\"audio\":\"");
  cltts_append_base64 (body, piece->audio);
  g_string_append (body, "\"}\n\n");
}

/* Closes an object whose audio has been written. */
static void
append_timestamps (GString *body, const ClttsPiece *piece)
{
  ClttsTiming *timing = cltts_job_get_timing (piece->job);
  g_autoptr (GArray) words = cltts_timing_take_words (timing);

  g_string_append_printf (
      body, "\",\"audio_format\":\"%s\",\"timestamps\":[", piece->format->media_type);
  for (guint i = 0; i < words->len; i++) {
    const ClttsTimedWord *word = &g_array_index (words, ClttsTimedWord, i);
    g_autofree gchar *text = cltts_timing_dup_text (timing, word);

    cltts_append_quoted (g_string_append (body, i ? ",{\"word\":" : "{\"word\":"), text);
    g_string_append_printf (body,
        ",\"start_time\":%.3f,\"end_time\":%.3f,\"offset\":%" G_GUINT64_FORMAT "}",
        (gdouble) word->start / 1000, (gdouble) word->end / 1000, word->offset);
  }
  g_string_append (body, "]}\n");
}

static void
append_captioned_line (GString *body, const ClttsPiece *piece)
{
  cltts_append_base64 (g_string_append (body, "{\"audio\":\""), piece->audio);
  append_timestamps (body, piece);
}

static void
append_captioned_file (GString *body, const ClttsPiece *piece)
{
  cltts_append_base64 (
      g_string_append (body, piece->is_first ? "{\"audio\":\"" : ""), piece->audio);
  if (g_bytes_get_size (piece->audio) == 0)
    append_timestamps (body, piece);
}

/* What a request for speech asks for. Its strings belong to its body. */
typedef struct {
  const gchar *input;
  gboolean wants_events;
  gdouble volume;
  ClttsChoice choice;
  ClttsJobParams job;
} Order;

static gboolean
read_formats (Order *order, JsonNode *body, GError **error)
{
  static const gchar *const formats[] = { "mp3", "opus", "aac", "flac", "wav", "pcm", NULL };
  const gchar *format = "mp3", *framing = "audio";
  gboolean streams = TRUE;

  if (!cltts_members_get_string (body, "response_format", &format, error) ||
      !cltts_members_get_string (body, "stream_format", &framing, error) ||
      !cltts_members_get_boolean (body, "stream", &streams, error))
    return FALSE;
  if (!g_strv_contains (formats, format))
    return cltts_refuse_value (
        error, "response_format", "\"response_format\" must be mp3, opus, aac, flac, wav or pcm.");
  order->job.format = cltts_audio_format_find (format);
  order->job.is_whole = !streams;
  order->wants_events = g_str_equal (framing, "sse");
  if (order->wants_events || g_str_equal (framing, "audio"))
    return TRUE;
  return cltts_refuse_value (error, "stream_format", "\"stream_format\" must be audio or sse.");
}

static gboolean
read_order (Order *order, const ClttsCatalog *catalog, JsonNode *body, GError **error)
{
  /* A custom voice is an object. */
  const gchar *voice_member = cltts_json_find (body, "voice.id") ? "voice.id" : "voice";
  const gchar *model = "", *voice = "";
  ClttsJobParams *job = &order->job;

  *order = (Order){
    .input = "", .volume = 1, .job = { .choice = &order->choice, .volume = &order->volume }
  };
  if (!cltts_members_get_string (body, "input", &order->input, error) ||
      !cltts_members_get_string (body, "model", &model, error) ||
      !cltts_members_get_string (body, voice_member, &voice, error) ||
      !cltts_members_get_string (body, "instructions", &job->style, error) ||
      !cltts_members_get_string (body, "lang_code", &job->language, error) ||
      !cltts_members_get_speed (body, "speed", &job->speed, error) ||
      !cltts_members_get_number (body, "volume_multiplier", 0, MAX_VOLUME, &order->volume, error) ||
      !read_formats (order, body, error) ||
      !cltts_catalog_choose (catalog, model, voice, &order->choice, error))
    return FALSE;
  job->is_verbatim =
      !cltts_json_boolean (cltts_json_find (body, "normalization_options.normalize"), TRUE);
  return *order->input ||
      cltts_refuse_value (error, "input", "\"input\" must hold the text to speak.");
}

static void
speak (ClttsHttpRequest *request, gboolean has_captions)
{
  static const ClttsFraming events = { "text/event-stream", append_audio_event, append_event };
  static const ClttsFraming captioned_lines = { CLTTS_JSON, append_captioned_line };
  static const ClttsFraming captioned_file = { CLTTS_JSON, append_captioned_file };
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) body = cltts_members_parse_body (request->message, &error);
  Order order = { 0 };

  if (!body || !read_order (&order, request->client->server->catalog, body, &error)) {
    cltts_speech_reply_refuse (request, error);
  } else if (has_captions) {
    order.job.is_timed = TRUE;
    cltts_speech_reply_start (
        request, order.input, &order.job, order.job.is_whole ? &captioned_file : &captioned_lines);
  } else {
    cltts_speech_reply_start (
        request, order.input, &order.job, order.wants_events ? &events : NULL);
  }
  cltts_choice_clear (&order.choice);
}

void
cltts_openai_speak (ClttsHttpRequest *request)
{
  speak (request, FALSE);
}

void
cltts_openai_speak_with_captions (ClttsHttpRequest *request)
{
  speak (request, TRUE);
}
