#include "gst/server/elevenlabs/elevenlabs-options.h"

#include "opencl/base/regex.h"

/* One of ElevenLabs' own voices, or what Python makes of none. */
#define THEIR_VOICE "^(?:[A-Za-z0-9]{20}|None)$"
#define FORMAT \
  "^(?|(pcm|wav)_(8000|11025|12000|16000|22050|24000|32000|44100|48000)()|([ua]law)_(8000)()|" \
  "(mp3)_(16000|22050|24000|32000|44100|48000)_(32|48|64|96|128|192)|" \
  "(opus)_(48000)_(32|64|96|128|192))$"

static gboolean
read_format (ClttsSynthesisParams *synthesis, const gchar *name, GError **error)
{
  g_auto (GStrv) parts = cltts_regex_fetch (FORMAT, *name ? name : CLTTS_ELEVENLABS_DEFAULT_FORMAT);

  if (!parts)
    return cltts_refuse_value (error, "output_format",
        "\"output_format\" must be one such as pcm_16000, wav_44100, ulaw_8000, alaw_8000, "
        "mp3_44100_128 or opus_48000_64.");
  synthesis->format = cltts_audio_format_find (g_str_equal (parts[1], "pcm") ? "raw" : parts[1]);
  synthesis->rate = g_ascii_strtoull (parts[2], NULL, 10);
  synthesis->bitrate = g_ascii_strtoull (parts[3], NULL, 10);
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
  if (!read_format (&self->synthesis, names->format, error) ||
      !choose_voice (&self->choice, models, names, error))
    return FALSE;
  self->synthesis.is_verbatim = g_str_equal (names->normalization, "off");
  return TRUE;
}

void
cltts_elevenlabs_options_clear (ClttsElevenlabsOptions *self)
{
  cltts_choice_clear (&self->choice);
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
