#include "gst/server/elevenlabs/elevenlabs.h"

#include "gst/server/elevenlabs/elevenlabs-alignment.h"
#include "gst/server/elevenlabs/elevenlabs-options.h"
#include "gst/server/net/members.h"
#include "gst/server/net/speech-reply.h"

JsonNode *
cltts_elevenlabs_describe_error (const GError *error)
{
  return cltts_json_new_object ("detail",
      cltts_json_new_object ("status", cltts_json_new_string (cltts_elevenlabs_name_error (error)),
          "message", cltts_json_new_string (cltts_get_public_message (error)), NULL),
      NULL);
}

gboolean
cltts_elevenlabs_is_caller (const ClttsHttpRequest *request)
{
  const gchar *agent = cltts_http_request_get_header (request, "User-Agent");

  return cltts_http_request_get_header (request, "xi-api-key") ||
      (agent && strstr (agent, "elevenlabs"));
}

/* Lists */

/* @voice: (nullable): NULL for the model's default voice */
static JsonNode *
describe_voice (const ClttsCatalogueModel *model, const gchar *voice, GStrv languages)
{
  g_autofree gchar *id = g_strjoin (CLTTS_ELEVENLABS_SEPARATOR, model->name, voice, NULL);
  g_autofree gchar *language =
      *languages ? g_strndup (*languages, strcspn (*languages, "-")) : g_strdup ("");

  return cltts_json_new_object ("voice_id", cltts_json_new_string (id), "name",
      cltts_json_new_string (voice ? voice : model->name), "labels",
      cltts_json_new_object ("language", cltts_json_new_string (language), "model",
          cltts_json_new_string (model->name), NULL),
      "category", cltts_json_new_string ("premade"), NULL);
}

void
cltts_elevenlabs_list_voices (ClttsHttpRequest *request)
{
  g_autoptr (GPtrArray) voices = cltts_choices_list (request->client->server->models);
  const gchar *search = cltts_http_request_get_parameter (request, "search", "");
  JsonNode *list = cltts_json_new_array ();

  for (guint i = 0; i < voices->len; i++) {
    const ClttsCatalogueVoice *voice = voices->pdata[i];

    if (g_str_match_string (search, voice->name, TRUE))
      cltts_json_append (list, describe_voice (voice->model, voice->id, voice->languages));
  }
  cltts_http_request_reply_json (request,
      cltts_json_new_object ("voices", list, "has_more", cltts_json_new_boolean (FALSE),
          "total_count", cltts_json_new_int (cltts_json_length (list)), NULL));
}

void
cltts_elevenlabs_show_voice (ClttsHttpRequest *request)
{
  const ClttsModels *models = request->client->server->models;
  const ClttsElevenlabsNames names = { request->name, "", "", "", "" };
  g_auto (ClttsElevenlabsOptions) options = { 0 };
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) languages = NULL;
  const gchar *voice;

  if (!cltts_elevenlabs_options_init (&options, models, &names, &error)) {
    /* Here the voice is the very thing that was asked for. */
    error->code = SOUP_STATUS_NOT_FOUND;
    cltts_http_request_reply_error (request, error);
    return;
  }
  /* The server's default voice may be a file, whose path is not for clients. */
  voice = options.choice.names_voice ? options.choice.voice : NULL;
  languages = cltts_choice_list_languages (&options.choice);
  cltts_http_request_reply_json (request, describe_voice (options.choice.model, voice, languages));
}

void
cltts_elevenlabs_list_models (ClttsHttpRequest *request)
{
  const ClttsServer *server = request->client->server;
  JsonNode *list = cltts_json_new_array ();

  for (guint i = 0; i < server->models->catalogue->models->len; i++) {
    ClttsCatalogueModel *model = server->models->catalogue->models->pdata[i];
    g_auto (GStrv) codes =
        g_strsplit (cltts_catalogue_model_describe (model, NULL)->languages, " ", -1);
    JsonNode *languages = cltts_json_new_array ();

    for (guint j = 0; codes[j]; j++) {
      g_strdelimit (codes[j], "_", '-');
      cltts_json_append (languages,
          cltts_json_new_object ("language_id", cltts_json_new_string (codes[j]), "name",
              cltts_json_new_string (codes[j]), NULL));
    }
    cltts_json_append (list,
        cltts_json_new_object ("model_id", cltts_json_new_string (model->name), "name",
            cltts_json_new_string (model->name), "can_do_text_to_speech",
            cltts_json_new_boolean (TRUE), "maximum_text_length_per_request",
            cltts_json_new_int (server->max_text), "languages", languages, NULL));
  }
  cltts_http_request_reply_json (request, list);
}

/* Speech */

static JsonNode *
describe_times (ClttsSynthesis *synthesis, const ClttsAudioFormat *format, gboolean is_last)
{
  ClttsTiming *timing = cltts_synthesis_get_timing (synthesis);
  g_autoptr (GArray) characters = cltts_timing_take_characters (timing, is_last);
  JsonNode *alignment = cltts_elevenlabs_align_seconds (characters);
  JsonNode *object = cltts_json_new_object (
      "alignment", alignment, "normalized_alignment", json_node_copy (alignment), NULL);

  if (cltts_timing_get_speaker (timing, 0))
    cltts_json_set (object, "voice_segments", cltts_elevenlabs_list_segments (timing, characters));
  return object;
}

/* What a request asks to be spoken: a text, or the inputs of a dialogue. Both belong to its body.
 */
typedef struct {
  ClttsElevenlabsOptions *options;
  const gchar *text;
  JsonNode *inputs; /* nullable */
} Script;

static gboolean
push_script (ClttsSynthesis *synthesis, gconstpointer data, GError **error)
{
  const Script *script = data;

  for (guint i = 0; i < cltts_json_length (script->inputs); i++) {
    if (!cltts_elevenlabs_push_input (
            script->options, synthesis, cltts_json_element (script->inputs, i), TRUE, error))
      return FALSE;
  }
  return cltts_synthesis_push (synthesis, script->text, error);
}

static gboolean
read_script (Script *script, const ClttsHttpRequest *request, JsonNode *body, GError **error)
{
  const ClttsModels *models = request->client->server->models;
  ClttsElevenlabsNames names = { .voice = request->name,
    .model = "",
    .language = "",
    .format = cltts_http_request_get_parameter (request, "output_format", ""),
    .normalization = "" };

  if (!cltts_members_get_string (body, "model_id", &names.model, error) ||
      !cltts_members_get_string (body, "language_code", &names.language, error) ||
      !cltts_members_get_string (body, "apply_text_normalization", &names.normalization, error))
    return FALSE;
  if (request->flags & CLTTS_ROUTE_DIALOGUE) {
    script->inputs = cltts_json_member (body, "inputs");
    return cltts_elevenlabs_options_init_dialogue (
        script->options, models, &names, script->inputs, error);
  }
  if (!cltts_members_get_string (body, "text", &script->text, error) ||
      !cltts_members_get_speed (
          body, "voice_settings.speed", &script->options->synthesis.speed, error) ||
      !cltts_elevenlabs_options_init (script->options, models, &names, error))
    return FALSE;
  return *script->text ||
      cltts_refuse_value (error, "text", "\"text\" must hold the text to speak.");
}

void
cltts_elevenlabs_speak (ClttsHttpRequest *request)
{
  static const ClttsFraming with_times = { "audio_base64", describe_times };
  g_auto (ClttsElevenlabsOptions) options = { 0 };
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) body = cltts_members_parse_body (request->message, &error);
  Script script = { .options = &options, .text = "" };

  options.synthesis.is_whole = (request->flags & CLTTS_ROUTE_WHOLE) != 0;
  options.synthesis.is_timed = (request->flags & CLTTS_ROUTE_TIMED) != 0;
  if (body && read_script (&script, request, body, &error))
    cltts_speech_reply_start (request, push_script, &script, &options.choice, &options.synthesis,
        options.synthesis.is_timed ? &with_times : NULL);
  else
    cltts_http_request_reply_error (request, error);
}
