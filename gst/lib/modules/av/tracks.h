/* Chooses among a film's tracks. This is part of the library, and not of the module.
 *
 * A user names a track by its number among the tracks of its kind, from 1, or by its language in
 * any code: "en" finds "eng", and "fra" finds "fre". */
#pragma once

#include "gst/lib/modules/av/av.h"

/* @choice: (nullable): NULL for the track that a player would choose
 * @track: (out) (transfer none): NULL if the film is silent */
gboolean cltts_film_choose_audio (
    const ClttsFilm *film, const gchar *choice, const ClttsTrack **track, GError **error);

/* Adds the cues of one of @film's subtitle tracks to @subtitles, and sets their language. A full
 * track is always preferred to a forced one, which has only the signs and the foreign lines.
 * @choice: (nullable): NULL to prefer a track in @language (nullable), and then the default track
 */
gboolean cltts_film_read_subtitles (const ClttsFilm *film, const gchar *choice,
    const gchar *language, ClttsSubtitles *subtitles, GCancellable *cancellable, GError **error);
