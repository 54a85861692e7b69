#include "gst/server/openai/openai.h"

#include "gst/lib/elements/common/gstclttsconfig.h"
#include "gst/server/net/members.h"
#include "gst/server/net/speech-reply.h"
#include "opencl/base/regex.h"
#include "src/text/core/rewrite.h"

#define MAX_TAGGED_VOICES 64
/* The characters of a short prompt, about 2 s. Its level may be 5 LU from its voice's average. */
#define MAX_PROMPT 30
/* The same for a client that plays nothing early. More would risk the timeout of a proxy. */
#define MAX_SAVED_PROMPT 1000

/* Errors */

/* Returns: (nullable) */
static const gchar *
get_code (const GError *error)
{
  switch (cltts_get_status (error)) {
    case SOUP_STATUS_UNAUTHORIZED:
      return "invalid_api_key";
    case SOUP_STATUS_NOT_FOUND:
      return cltts_get_member_at_fault (error) ? "model_not_found" : NULL;
    case SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE:
      return "request_too_large";
    case CLTTS_STATUS_BUSY:
      return "rate_limit_exceeded";
    default:
      return NULL;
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

JsonNode *
cltts_openai_describe_error (const GError *error)
{
  guint status = cltts_get_status (error);
  const gchar *type = status == CLTTS_STATUS_BUSY ? "rate_limit_error" : "invalid_request_error";

  return cltts_json_new_object ("error",
      cltts_json_new_object ("message", cltts_json_new_string (cltts_get_public_message (error)),
          "type",
          cltts_json_new_string (SOUP_STATUS_IS_SERVER_ERROR (status) ? "server_error" : type),
          "param", cltts_json_new_string (get_param (error)), "code",
          cltts_json_new_string (get_code (error)), NULL),
      NULL);
}

/* Lists */

/* One reply serves both of the routes that list models. */
void
cltts_openai_list_models (ClttsHttpRequest *request)
{
  const GPtrArray *models = request->client->server->models->catalogue->models;
  JsonNode *list = cltts_json_new_array ();

  for (guint i = 0; i < models->len; i++) {
    const gchar *name = ((ClttsCatalogueModel *) models->pdata[i])->name;

    cltts_json_append (list,
        cltts_json_new_object ("id", cltts_json_new_string (name), "name",
            cltts_json_new_string (name), "object", cltts_json_new_string ("model"), "created",
            cltts_json_new_int (0), "owned_by", cltts_json_new_string ("cltts"), NULL));
  }
  cltts_http_request_reply_json (request,
      cltts_json_new_object ("object", cltts_json_new_string ("list"), "data", list, "models",
          json_node_copy (list), NULL));
}

static JsonNode *
describe_voice (const gchar *id, const gchar *label, const gchar *model, gboolean takes_style)
{
  return cltts_json_new_object ("id", cltts_json_new_string (id), "name",
      cltts_json_new_string (label), "model", cltts_json_new_string (model), "takes_instructions",
      cltts_json_new_boolean (takes_style), NULL);
}

void
cltts_openai_list_voices (ClttsHttpRequest *request)
{
  g_autoptr (GPtrArray) voices = cltts_choices_list (request->client->server->models);
  g_autoptr (GPtrArray) downloads = cltts_downloads_list (request->client->server->downloads);
  JsonNode *list = cltts_json_new_array ();

  for (guint i = 0; i < voices->len; i++) {
    const ClttsCatalogueVoice *voice = voices->pdata[i];
    const gchar *model = voice->model->name;
    const ClttsModel *description = cltts_catalogue_model_describe (voice->model, NULL);
    g_autofree gchar *label =
        voice->id ? g_strdup_printf ("%s (%s)", voice->id, model) : g_strdup (model);

    cltts_json_append (list,
        describe_voice (
            voice->name, label, model, (description->capabilities & CLTTS_MODEL_TAKES_STYLE) != 0));
  }
  for (guint i = 0; i < downloads->len; i++) {
    const gchar *name = ((GstClttsVoice *) downloads->pdata[i])->name;

    cltts_json_append (list, describe_voice (name, name, name, FALSE));
  }
  cltts_http_request_reply_json (request, cltts_json_new_object ("voices", list, NULL));
}

/* Speech */

static JsonNode *
describe_event (ClttsSynthesis *synthesis, const ClttsAudioFormat *format, gboolean is_last)
{
  if (!is_last)
    return cltts_json_new_object ("type", cltts_json_new_string ("speech.audio.delta"), NULL);
  return cltts_json_new_object ("type", cltts_json_new_string ("speech.audio.done"), "usage",
      cltts_json_new_object ("input_tokens", cltts_json_new_int (0), "output_tokens",
          cltts_json_new_int (0), "total_tokens", cltts_json_new_int (0), NULL),
      NULL);
}

static JsonNode *
describe_captions (ClttsSynthesis *synthesis, const ClttsAudioFormat *format, gboolean is_last)
{
  ClttsTiming *timing = cltts_synthesis_get_timing (synthesis);
  g_autoptr (GArray) words = cltts_timing_take_words (timing);
  JsonNode *list = cltts_json_new_array ();

  for (guint i = 0; i < words->len; i++) {
    const ClttsTimedWord *word = &g_array_index (words, ClttsTimedWord, i);
    g_autofree gchar *text = cltts_timing_dup_text (timing, word);

    cltts_json_append (list,
        cltts_json_new_object ("word", cltts_json_new_string (text), "start_time",
            cltts_json_new_seconds (word->start), "end_time", cltts_json_new_seconds (word->end),
            "offset", cltts_json_new_int (word->offset), NULL));
  }
  return cltts_json_new_object (
      "audio_format", cltts_json_new_string (format->media_type), "timestamps", list, NULL);
}

/* What a request for speech asks for. Its strings belong to its body. */
typedef struct {
  const gchar *input;
  gboolean wants_events;
  gdouble volume;
  ClttsChoice choice;
  ClttsSynthesisParams synthesis;
} Order;

/* This route has no way to ask for a file, and most of its clients save one. So unless the client
 * says that it wants a stream, a short prompt is made whole, which puts it at its loudness exactly.
 * OpenAI's own clients tell in their headers whether they read the body as it comes. */
static void
guess_delivery (Order *order, const ClttsHttpRequest *request, gboolean is_raw)
{
  const gchar *reading = cltts_http_request_get_header (request, "X-Stainless-Raw-Response");
  const gchar *language = cltts_http_request_get_header (request, "X-Stainless-Lang");
  glong length = g_utf8_strlen (order->input, -1);

  if (g_strcmp0 (reading, "stream") == 0)
    return;
  order->synthesis.is_saved = g_strcmp0 (language, "python") == 0;
  order->synthesis.is_whole =
      order->synthesis.is_saved ? length <= MAX_SAVED_PROMPT : length <= MAX_PROMPT && !is_raw;
}

static gboolean
read_formats (Order *order, const ClttsHttpRequest *request, JsonNode *body, GError **error)
{
  static const gchar *const formats[] = { "mp3", "opus", "aac", "flac", "wav", "pcm", NULL };
  const gchar *format = "mp3", *framing = NULL;
  gboolean streams = -1;

  if (!cltts_members_get_string (body, "response_format", &format, error) ||
      !cltts_members_get_string (body, "stream_format", &framing, error) ||
      !cltts_members_get_boolean (body, "stream", &streams, error))
    return FALSE;
  if (!g_strv_contains (formats, format))
    return cltts_refuse_value (
        error, "response_format", "\"response_format\" must be mp3, opus, aac, flac, wav or pcm.");
  order->synthesis.format = cltts_audio_format_find (format);
  order->synthesis.is_whole = !streams;
  if (streams == -1 && !framing)
    guess_delivery (order, request, g_str_equal (format, "pcm"));
  order->wants_events = g_strcmp0 (framing, "sse") == 0;
  if (!framing || order->wants_events || g_str_equal (framing, "audio"))
    return TRUE;
  return cltts_refuse_value (error, "stream_format", "\"stream_format\" must be audio or sse.");
}

/* Returns: what @name stands for in the request's own "voice_aliases", or @name itself */
static const gchar *
expand_alias (JsonNode *body, const gchar *name)
{
  JsonNode *alias = cltts_json_member (cltts_json_member (body, "voice_aliases"), name);

  return cltts_json_string (alias, cltts_json_string (cltts_json_member (alias, "voice"), name));
}

/* A wrong name in a voice tag is refused before anything is spoken. */
static gboolean
find_tagged_voices (Order *order, const ClttsModels *models, JsonNode *body, GError **error)
{
  GHashTable *voices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GMatchInfo) match = NULL;

  order->synthesis.named_voices = voices;
  g_regex_match (cltts_regex_for_bytes (CLTTS_VOICE_TAG), order->input, 0, &match);
  for (; g_match_info_matches (match); g_match_info_next (match, NULL)) {
    g_autofree gchar *name = g_match_info_fetch (match, 1);
    const gchar *meant = expand_alias (body, name);
    g_auto (ClttsChoice) choice = { 0 };

    if (g_hash_table_contains (voices, name))
      continue;
    if (g_hash_table_size (voices) == MAX_TAGGED_VOICES)
      return cltts_refuse_value (error, "text", "A text may name %d voices.", MAX_TAGGED_VOICES);
    if (!cltts_choice_init (&choice, models, order->choice.model->name, meant, NULL) &&
        !cltts_choice_init (&choice, models, "", meant, NULL))
      return cltts_refuse_value (
          error, "text", "A [voice:] tag names no voice that /v1/audio/voices lists.");
    g_hash_table_insert (voices, g_steal_pointer (&name), cltts_choice_to_string (&choice));
  }
  return TRUE;
}

static gboolean
read_markup (Order *order, const ClttsModels *models, JsonNode *body, GError **error)
{
  gboolean has_voice_tags = FALSE;

  if (!cltts_members_get_boolean (body, "ssml", &order->synthesis.is_ssml, error) ||
      !cltts_members_get_boolean (body, "allow_voice_tags", &has_voice_tags, error))
    return FALSE;
  order->synthesis.tags = CLTTS_TAGS_KOKORO | (has_voice_tags ? CLTTS_TAGS_KOKORO_VOICES : 0);
  return !has_voice_tags || order->synthesis.is_ssml ||
      find_tagged_voices (order, models, body, error);
}

static gboolean
read_order (Order *order, const ClttsHttpRequest *request, JsonNode *body, GError **error)
{
  const ClttsModels *models = request->client->server->models;
  /* A custom voice is an object. */
  const gchar *voice_member = cltts_json_find (body, "voice.id") ? "voice.id" : "voice";
  const gchar *model = "", *voice = "", *language = NULL;
  ClttsSynthesisParams *synthesis = &order->synthesis;

  *order = (Order){ .input = "", .volume = 1, .synthesis = { .volume = &order->volume } };
  if (!cltts_members_get_string (body, "input", &order->input, error) ||
      !cltts_members_get_string (body, "model", &model, error) ||
      !cltts_members_get_string (body, voice_member, &voice, error) ||
      !cltts_members_get_string (body, "instructions", &synthesis->style, error) ||
      !cltts_members_get_string (body, "lang_code", &language, error) ||
      !cltts_members_get_speed (body, "speed", &synthesis->speed, error) ||
      !cltts_members_get_number (
          body, "volume_multiplier", 0, GST_CLTTS_MAX_VOLUME, &order->volume, error) ||
      !read_formats (order, request, body, error) ||
      !cltts_choice_init (&order->choice, models, model, expand_alias (body, voice), error) ||
      !read_markup (order, models, body, error))
    return FALSE;
  order->choice.language = g_strdup (language);
  synthesis->is_verbatim =
      !cltts_json_boolean (cltts_json_find (body, "normalization_options.normalize"), TRUE);
  return *order->input ||
      cltts_refuse_value (error, "input", "\"input\" must hold the text to speak.");
}

void
cltts_openai_speak (ClttsHttpRequest *request)
{
  static const ClttsFraming events = { "audio", describe_event, .has_events = TRUE };
  static const ClttsFraming captions = { "audio", describe_captions };
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) body = cltts_members_parse_body (request->message, &error);
  Order order = { 0 };

  if (body && read_order (&order, request, body, &error)) {
    order.synthesis.is_timed = (request->flags & CLTTS_ROUTE_TIMED) != 0;
    cltts_speech_reply_start (request, (ClttsPushFunc) cltts_synthesis_push, order.input,
        &order.choice, &order.synthesis,
        order.synthesis.is_timed ? &captions : (order.wants_events ? &events : NULL));
  } else {
    cltts_http_request_reply_error (request, error);
  }
  cltts_choice_clear (&order.choice);
  g_clear_pointer (&order.synthesis.named_voices, g_hash_table_unref);
}

/* Kokoro-FastAPI's reply has a list of tokens too, which it leaves empty. */
static JsonNode *
describe_phonemes (ClttsSynthesis *synthesis, const ClttsAudioFormat *format, gboolean is_last)
{
  const GArray *sentences = cltts_synthesis_get_check (synthesis)->sentences;
  g_autoptr (GString) phonemes = g_string_new (NULL);

  for (guint i = 0; i < sentences->len; i++)
    g_string_append_printf (
        phonemes, "%s ", g_array_index (sentences, ClttsCheckedSentence, i).phonemes->str);
  return cltts_json_new_object ("phonemes", cltts_json_new_string (g_strstrip (phonemes->str)),
      "tokens", cltts_json_new_array (), NULL);
}

void
cltts_openai_phonemize (ClttsHttpRequest *request)
{
  static const ClttsFraming framing = { .describe = describe_phonemes };
  const ClttsModels *models = request->client->server->models;
  const ClttsSynthesisParams params = {
    .format = cltts_audio_format_find ("raw"), .tags = CLTTS_TAGS_KOKORO, .is_dry = TRUE
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) body = cltts_members_parse_body (request->message, &error);
  g_auto (ClttsChoice) choice = { 0 };
  const gchar *text = "", *language = NULL, *voice = "";
  /* The route's own clients name no model, and expect Kokoro's symbols. */
  const gchar *model = cltts_catalogue_find_model (models->catalogue, "kokoro") ? "kokoro" : "";

  if (body && cltts_members_get_string (body, "text", &text, &error) &&
      cltts_members_get_string (body, "language", &language, &error) &&
      cltts_members_get_string (body, "model", &model, &error) &&
      cltts_members_get_string (body, "voice", &voice, &error) &&
      cltts_choice_init (&choice, models, model, voice, &error)) {
    choice.language = g_strdup (language);
    cltts_speech_reply_start (
        request, (ClttsPushFunc) cltts_synthesis_push, text, &choice, &params, &framing);
  } else {
    cltts_http_request_reply_error (request, error);
  }
}
