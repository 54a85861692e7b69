#include "gst/server/elevenlabs/elevenlabs-options.h"

#include "opencl/base/regex.h"

/* One of ElevenLabs' own voices, or what Python makes of none. */
#define THEIR_VOICE "^(?:[A-Za-z0-9]{20}|None)$"
/* As in ElevenLabs' own API. */
#define MAX_DIALOGUE_VOICES 10
#define FORMAT \
  "^(?|(pcm|wav)_(8000|11025|12000|16000|22050|24000|32000|44100|48000)()|([ua]law)_(8000)()|" \
  "(mp3)_(16000|22050|24000|32000|44100|48000)_(32|48|64|96|128|192)|" \
  "(opus)_(48000)_(32|64|96|128|192))$"

static gboolean
read_format (ClttsElevenlabsOptions *self, const gchar *name, GError **error)
{
  ClttsSynthesisParams *synthesis = &self->synthesis;
  g_auto (GStrv) parts = cltts_regex_fetch (FORMAT, *name ? name : CLTTS_ELEVENLABS_DEFAULT_FORMAT);

  if (!parts)
    return cltts_refuse_value (error, "output_format",
        "\"output_format\" must be one such as pcm_16000, wav_44100, ulaw_8000, alaw_8000, "
        "mp3_44100_128 or opus_48000_64.");
  synthesis->format = cltts_audio_format_find (g_str_equal (parts[1], "pcm") ? "raw" : parts[1]);
  synthesis->rate = g_ascii_strtoull (parts[2], NULL, 10);
  synthesis->bitrate = g_ascii_strtoull (parts[3], NULL, 10);
  if (g_str_equal (parts[1], "mp3"))
    self->bytes_per_second = synthesis->bitrate * 1000 / 8;
  else if (!g_str_equal (parts[1], "opus"))
    self->bytes_per_second = synthesis->rate * (g_str_has_suffix (parts[1], "law") ? 1 : 2);
  return TRUE;
}

static gboolean
choose_voice (ClttsChoice *choice, const ClttsModels *models, const ClttsElevenlabsNames *names,
    GError **error)
{
  const gchar *model = g_str_has_prefix (names->model, "eleven_") ? "" : names->model;
  g_autofree gchar *voice = g_strdelimit (g_strdup (names->voice), CLTTS_ELEVENLABS_SEPARATOR, '#');

  /* An alias, or a name of ours, may have the same form as one of ElevenLabs' ids. */
  if (!cltts_choice_init (choice, models, model, voice, NULL) &&
      !cltts_choice_init (
          choice, models, model, cltts_regex_matches (THEIR_VOICE, voice) ? "" : voice, error))
    return FALSE;
  if (*names->language)
    cltts_choice_follow_language (choice, models, names->language);
  /* "en" is no reason to make a British voice American, but "en-US" is. */
  if (!choice->language && choice->names_voice && strpbrk (names->language, "-_"))
    choice->language = g_strdup (names->language);
  return TRUE;
}

gboolean
cltts_elevenlabs_options_init (ClttsElevenlabsOptions *self, const ClttsModels *models,
    const ClttsElevenlabsNames *names, GError **error)
{
  if (!read_format (self, names->format, error) ||
      !choose_voice (&self->choice, models, names, error))
    return FALSE;
  self->synthesis.tags |= CLTTS_TAGS_ELEVENLABS;
  self->synthesis.is_verbatim = g_str_equal (names->normalization, "off");
  return TRUE;
}

gboolean
cltts_elevenlabs_options_init_dialogue (ClttsElevenlabsOptions *self, const ClttsModels *models,
    const ClttsElevenlabsNames *names, JsonNode *voices, GError **error)
{
  ClttsElevenlabsNames own = *names;

  self->voice_ids = g_ptr_array_new_with_free_func (g_free);
  self->synthesis.other_voices = self->other_voices = g_ptr_array_new_with_free_func (g_free);
  self->speaking = -1;
  for (guint i = 0; i < MAX (cltts_json_length (voices), 1); i++) {
    JsonNode *entry = cltts_json_element (voices, i);
    g_auto (ClttsChoice) other = { 0 };

    own.voice =
        cltts_json_string (entry, cltts_json_string (cltts_json_member (entry, "voice_id"), NULL));
    if (own.voice &&
        g_ptr_array_find_with_equal_func (self->voice_ids, own.voice, g_str_equal, NULL))
      continue;
    if (!own.voice || self->voice_ids->len == MAX_DIALOGUE_VOICES)
      return cltts_refuse_value (error, "voice-id",
          "A dialogue names 1 to %d voices: a WebSocket first in \"voices\", and each of the "
          "\"inputs\" as its \"voice_id\".",
          MAX_DIALOGUE_VOICES);
    if (i == 0 ? !cltts_elevenlabs_options_init (self, models, &own, error)
               : !choose_voice (&other, models, &own, error))
      return FALSE;
    g_ptr_array_add (self->voice_ids, g_strdup (own.voice));
    if (i > 0)
      g_ptr_array_add (self->other_voices, cltts_choice_to_string (&other));
  }
  return TRUE;
}

gboolean
cltts_elevenlabs_push_input (ClttsElevenlabsOptions *self, ClttsSynthesis *synthesis,
    JsonNode *input, gboolean starts_line, GError **error)
{
  const gchar *text = cltts_json_string (cltts_json_member (input, "text"), NULL);
  const gchar *id = cltts_json_string (cltts_json_member (input, "voice_id"), "");
  guint voice;

  if (!text || !g_ptr_array_find_with_equal_func (self->voice_ids, id, g_str_equal, &voice))
    return cltts_refuse_value (error, "text",
        "Each input needs a \"text\", and the \"voice_id\" of one of the dialogue's voices.");
  if (starts_line || (gint) voice != self->speaking) {
    /* Clients find the words of an alignment by their spaces. The space also makes each line count
     * against the limit on the text. */
    if (self->speaking >= 0 && !self->ends_in_space &&
        !cltts_synthesis_push (synthesis, " ", error))
      return FALSE;
    cltts_synthesis_start_line (synthesis, voice, id);
    self->speaking = (gint) voice;
  }
  self->ends_in_space = cltts_regex_matches ("\\s$", text);
  return cltts_synthesis_push (synthesis, text, error);
}

void
cltts_elevenlabs_options_clear (ClttsElevenlabsOptions *self)
{
  cltts_choice_clear (&self->choice);
  g_clear_pointer (&self->voice_ids, g_ptr_array_unref);
  g_clear_pointer (&self->other_voices, g_ptr_array_unref);
}

const gchar *
cltts_elevenlabs_name_error (const GError *error)
{
  switch (cltts_get_status (error)) {
    case SOUP_STATUS_UNAUTHORIZED:
      return "invalid_api_key";
    case SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE:
      return "max_character_limit_exceeded";
    case CLTTS_STATUS_BUSY:
      return "too_many_concurrent_requests";
    case SOUP_STATUS_INTERNAL_SERVER_ERROR:
      return "internal_error";
    default:
      return "invalid_request";
  }
}
