#include "gst/lib/modules/av/tracks.h"

#include "src/error.h"
#include "src/text/core/language-code.h"

/* Returns: a higher number for a better track. Each property outweighs all those after it. */
static guint
rank (const ClttsTrack *track, const gchar *language)
{
  return 16 * track->is_readable + 8 * !track->is_secondary +
      4 * cltts_language_code_is_same (track->language, language) +
      2 * (language && !cltts_language_code_intern (track->language)) + track->is_default;
}

/* @kind: "audio" or "subtitle". Returns: (nullable): NULL without an error if there is no track */
static const ClttsTrack *
choose (const GArray *tracks, const gchar *kind, const gchar *choice, const gchar *language,
    GError **error)
{
  g_autoptr (GString) all = g_string_new (NULL);
  g_autofree gchar *setting = g_strconcat (kind, "-track", NULL);
  const ClttsTrack *best = NULL;
  guint64 number = 0;

  if (choice)
    g_ascii_string_to_unsigned (choice, 10, 1, G_MAXUINT, &number, NULL);
  for (guint i = 0; i < tracks->len; i++) {
    const ClttsTrack *track = &g_array_index (tracks, ClttsTrack, i);
    gboolean matches = !choice || number == i + 1 ||
        cltts_language_code_is_same (choice, track->language) ||
        g_ascii_strcasecmp (choice, track->language) == 0;

    if (matches && (!best || rank (track, language) > rank (best, language)))
      best = track;
    g_string_append_printf (all, "%s%u (%s)", i ? ", " : "", i + 1, track->language);
  }
  if (choice && !best)
    cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, g_intern_string (setting),
        "The film has no %s track \"%s\". It has %s. Give a number or a language from those.", kind,
        choice, all->len ? all->str : "none");
  return best;
}

gboolean
cltts_film_choose_audio (
    const ClttsFilm *film, const gchar *choice, const ClttsTrack **track, GError **error)
{
  *track = choose (film->audio_tracks, "audio", choice, NULL, error);
  return *track || !choice;
}

gboolean
cltts_film_read_subtitles (const ClttsFilm *film, const gchar *choice, const gchar *language,
    ClttsSubtitles *subtitles, GCancellable *cancellable, GError **error)
{
  const ClttsAv *av = cltts_av_get ("read a film", error);
  const ClttsTrack *track = choose (film->subtitle_tracks, "subtitle", choice, language, error);
  g_autoptr (GArray) packets = NULL;

  if (!track)
    return cltts_fail (
        error, CLTTS_ERROR_FORMAT, "%s has no subtitles in it. Give a file of them.", film->path);
  packets = av->read_subtitles (film, track, cancellable, error);
  if (!packets)
    return FALSE;
  if (track->is_secondary && !(choice && g_ascii_isdigit (*choice)))
    g_ptr_array_add (subtitles->warnings,
        g_strdup ("These subtitles are only the forced ones or a commentary, so much of the "
                  "dialogue may be missing. Give a file of the full subtitles."));
  subtitles->language = cltts_language_code_intern (track->language);
  subtitles->film_duration = (GTimeSpan) (film->duration / GST_USECOND);
  cltts_subtitles_add_track (subtitles, packets);
  return TRUE;
}
