#include "gst/lib/jobs/subtitle-voice.h"

#include "gst/lib/elements/common/gstclttsmodels.h"
#include "gst/lib/settings-private.h"
#include "src/error.h"
#include "src/text/core/language-code.h"

/* Returns: (transfer full): the languages that the voice reads; empty if they are not known */
static GStrv
list_languages (GstClttsSettings *settings)
{
  g_auto (ClttsNamedVoice) named = { 0 };
  GStrv languages;

  if (!gst_cltts_config_find_voice (gst_cltts_settings_get_config (settings), &named, NULL))
    return g_new0 (gchar *, 1);
  languages = cltts_named_voice_list_languages (&named);
  /* If each voice has one language, that of a voice's file need not be the default voice's. */
  if (named.advice && g_strv_length (languages) == 1)
    g_clear_pointer (languages, g_free);
  return languages;
}

static const gchar *
get_stated_language (GstClttsSettings *settings)
{
  const gchar *code = gst_cltts_settings_get_config (settings)->settings.language;

  return code ? cltts_language_code_intern (code) : NULL;
}

const gchar *
cltts_subtitles_get_wanted_language (GstClttsSettings *settings)
{
  const gchar *stated = get_stated_language (settings);
  g_auto (GStrv) own = stated ? NULL : list_languages (settings);

  return own && own[0] && !own[1] ? cltts_language_code_intern (own[0]) : stated;
}

gboolean
cltts_subtitles_choose_voice (ClttsSubtitles *subtitles, GstClttsSettings *settings,
    gboolean names_track, GPtrArray *warnings, GError **error)
{
  const gchar *stated = get_stated_language (settings);
  const gchar *language = stated ? stated : subtitles->language;
  g_auto (GStrv) own = NULL;

  if (language && !gst_cltts_settings_choose_voice_for (settings, language, error))
    return FALSE;
  subtitles->language = language ? language : cltts_subtitles_get_wanted_language (settings);
  if (stated || !language)
    return TRUE;

  own = list_languages (settings);
  if (!own[0] || cltts_language_code_find (language, own) >= 0) {
    /* A voice of many languages would have to guess, from cues of a few words. */
    if (own[0] && own[1])
      g_object_set (settings, "language-code", language, NULL);
    return TRUE;
  }
  if (!names_track)
    return cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "language-code",
        "The film's subtitles are in the language %s, and the voice reads %s. Name no model or "
        "voice, and an installed one is chosen. If the track is mislabelled, give its language.",
        language, own[0]);
  g_ptr_array_add (warnings,
      g_strdup_printf ("These subtitles are in the language %s, and the voice reads %s. Name no "
                       "model or voice, and an installed one is chosen.",
          language, own[0]));
  return TRUE;
}
