#include "gst/server/elevenlabs/elevenlabs.h"

#include "gst/server/elevenlabs/elevenlabs-options.h"
#include "gst/server/net/members.h"
#include "gst/server/speech-reply.h"

gchar *
cltts_elevenlabs_describe_error (const GError *error)
{
  g_autofree gchar *message = cltts_json_quote (cltts_get_public_message (error));

  return g_strdup_printf ("{\"detail\":{\"status\":\"%s\",\"message\":%s}}",
      cltts_elevenlabs_name_error (error), message);
}

gboolean
cltts_elevenlabs_is_caller (const ClttsHttpRequest *request)
{
  const gchar *agent = cltts_http_request_get_header (request, "User-Agent");

  return cltts_http_request_get_header (request, "xi-api-key") ||
      (agent && strstr (agent, "elevenlabs"));
}

/* Lists */

static void
reply (const ClttsHttpRequest *request, GString *json, const gchar *end)
{
  cltts_http_request_reply (
      request, SOUP_STATUS_OK, CLTTS_JSON, g_string_free (g_string_append (json, end), FALSE));
}

static void
append_voice (GString *json, const ClttsOfferedVoice *voice)
{
  const gchar *model = voice->offer->name;
  g_autofree gchar *id = g_strjoin (CLTTS_ELEVENLABS_SEPARATOR, model, voice->voice, NULL);
  g_autofree gchar *language = g_strndup (voice->languages, strcspn (voice->languages, " _-"));

  cltts_append_quoted (g_string_append (json, "{\"voice_id\":"), id);
  cltts_append_quoted (g_string_append (json, ",\"name\":"), voice->voice ? voice->voice : model);
  cltts_append_quoted (g_string_append (json, ",\"labels\":{\"language\":"), language);
  cltts_append_quoted (g_string_append (json, ",\"model\":"), model);
  g_string_append (json, "},\"category\":\"premade\"}");
}

void
cltts_elevenlabs_list_voices (ClttsHttpRequest *request)
{
  g_autoptr (GArray) voices = cltts_catalog_list_voices (request->client->server->catalog);
  const gchar *search = cltts_http_request_get_parameter (request, "search", "");
  GString *json = g_string_new ("{\"voices\":[");
  guint count = 0;

  for (guint i = 0; i < voices->len; i++) {
    const ClttsOfferedVoice *voice = &g_array_index (voices, ClttsOfferedVoice, i);
    g_autofree gchar *words = g_strjoin (" ", voice->offer->name, voice->voice, NULL);

    if (g_str_match_string (search, words, TRUE))
      append_voice (g_string_append (json, count++ ? "," : ""), voice);
  }
  g_string_append_printf (json, "],\"has_more\":false,\"total_count\":%u", count);
  reply (request, json, "}");
}

void
cltts_elevenlabs_show_voice (ClttsHttpRequest *request)
{
  const ClttsCatalog *catalog = request->client->server->catalog;
  const ClttsElevenlabsNames names = { request->name, "", "", "", "" };
  g_auto (ClttsElevenlabsOptions) options = { 0 };
  g_autoptr (GArray) voices = cltts_catalog_list_voices (catalog);
  g_autoptr (GError) error = NULL;
  ClttsOfferedVoice voice;
  GString *json;

  if (!cltts_elevenlabs_options_init (&options, catalog, &names, &error)) {
    /* Here the voice is the very thing that was asked for. */
    error->code = SOUP_STATUS_NOT_FOUND;
    cltts_http_request_reply_error (request, error);
    return;
  }
  voice = (ClttsOfferedVoice){ .offer = options.choice.offer,
    .voice = options.choice.voice,
    .languages = options.choice.offer->model->languages };
  for (guint i = 0; i < voices->len; i++) {
    const ClttsOfferedVoice *listed = &g_array_index (voices, ClttsOfferedVoice, i);

    if (listed->offer == voice.offer && g_strcmp0 (listed->voice, voice.voice) == 0)
      voice = *listed;
  }
  json = g_string_new (NULL);
  append_voice (json, &voice);
  reply (request, json, "");
}

void
cltts_elevenlabs_list_models (ClttsHttpRequest *request)
{
  const ClttsServer *server = request->client->server;
  GString *json = g_string_new ("[");

  for (guint i = 0; i < server->catalog->offers->len; i++) {
    const ClttsOffer *offer = server->catalog->offers->pdata[i];
    g_autofree gchar *name = cltts_json_quote (offer->name);
    g_auto (GStrv) languages = g_strsplit (offer->model->languages, " ", -1);

    g_string_append_printf (json,
        "%s{\"model_id\":%s,\"name\":%s,\"can_do_text_to_speech\":true,"
        "\"maximum_text_length_per_request\":%d,\"languages\":[",
        i ? "," : "", name, name, server->max_text);
    for (guint j = 0; languages[j]; j++) {
      g_autofree gchar *code = cltts_json_quote (g_strdelimit (languages[j], "_", '-'));

      g_string_append_printf (json, "%s{\"language_id\":%s,\"name\":%s}", j ? "," : "", code, code);
    }
    g_string_append (json, "]}");
  }
  reply (request, json, "]");
}

/* Speech */

/* Returns: (transfer full) */
static gchar *
describe_alignment (const GArray *characters)
{
  g_autoptr (GString) texts = g_string_new (NULL);
  g_autoptr (GString) starts = g_string_new (NULL);
  g_autoptr (GString) ends = g_string_new (NULL);

  if (characters->len == 0)
    return g_strdup ("null");
  for (guint i = 0; i < characters->len; i++) {
    const ClttsTimedCharacter *timed = &g_array_index (characters, ClttsTimedCharacter, i);
    const gchar *comma = i ? "," : "";

    cltts_append_character (g_string_append (texts, comma), timed->character);
    g_string_append_printf (starts, "%s%.3f", comma, (gdouble) timed->start / 1000);
    g_string_append_printf (ends, "%s%.3f", comma, (gdouble) timed->end / 1000);
  }
  return g_strdup_printf ("{\"characters\":[%s],\"character_start_times_seconds\":[%s],"
                          "\"character_end_times_seconds\":[%s]}",
      texts->str, starts->str, ends->str);
}

/* Closes an object whose audio has been written. */
static void
append_alignment (GString *body, const ClttsPiece *piece)
{
  g_autoptr (GArray) characters = cltts_timing_take_characters (
      cltts_job_get_timing (piece->job), g_bytes_get_size (piece->audio) == 0);
  g_autofree gchar *alignment = describe_alignment (characters);

  g_string_append_printf (
      body, "\",\"alignment\":%s,\"normalized_alignment\":%s}\n", alignment, alignment);
}

static void
append_timed_line (GString *body, const ClttsPiece *piece)
{
  cltts_append_base64 (g_string_append (body, "{\"audio_base64\":\""), piece->audio);
  append_alignment (body, piece);
}

static void
append_timed_file (GString *body, const ClttsPiece *piece)
{
  g_string_append (body, piece->is_first ? "{\"audio_base64\":\"" : "");
  cltts_append_base64 (body, piece->audio);
  if (g_bytes_get_size (piece->audio) == 0)
    append_alignment (body, piece);
}

/* @text: (out) (transfer none) */
static gboolean
read_body (const ClttsHttpRequest *request, JsonNode *body, ClttsElevenlabsOptions *options,
    const gchar **text, GError **error)
{
  ClttsElevenlabsNames names = { .voice = request->name,
    .model = "",
    .language = "",
    .format = cltts_http_request_get_parameter (request, "output_format", ""),
    .normalization = "" };

  if (!cltts_members_get_string (body, "text", text, error) ||
      !cltts_members_get_string (body, "model_id", &names.model, error) ||
      !cltts_members_get_string (body, "language_code", &names.language, error) ||
      !cltts_members_get_string (body, "apply_text_normalization", &names.normalization, error) ||
      !cltts_members_get_speed (body, "voice_settings.speed", &options->job.speed, error) ||
      !cltts_elevenlabs_options_init (options, request->client->server->catalog, &names, error))
    return FALSE;
  return **text || cltts_refuse_value (error, "text", "\"text\" must hold the text to speak.");
}

/* @framing: (nullable): for the times */
static void
speak (ClttsHttpRequest *request, gboolean is_whole, const ClttsFraming *framing)
{
  g_auto (ClttsElevenlabsOptions)
      options = { .job = { .is_whole = is_whole, .is_timed = framing != NULL } };
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) body = cltts_members_parse_body (request->message, &error);
  const gchar *text = "";

  if (body && read_body (request, body, &options, &text, &error))
    cltts_speech_reply_start (request, text, &options.job, framing);
  else
    cltts_speech_reply_refuse (request, error);
}

void
cltts_elevenlabs_speak (ClttsHttpRequest *request)
{
  speak (request, TRUE, NULL);
}

void
cltts_elevenlabs_speak_with_times (ClttsHttpRequest *request)
{
  static const ClttsFraming framing = { .media_type = CLTTS_JSON, .append = append_timed_file };

  speak (request, TRUE, &framing);
}

void
cltts_elevenlabs_stream (ClttsHttpRequest *request)
{
  speak (request, FALSE, NULL);
}

void
cltts_elevenlabs_stream_with_times (ClttsHttpRequest *request)
{
  static const ClttsFraming framing = { .media_type = CLTTS_JSON, .append = append_timed_line };

  speak (request, FALSE, &framing);
}
