/* Matches the voice with the language of the subtitles. */
#pragma once

#include <gst/cltts/cltts.h>

#include "src/documents/subtitles/subtitles.h"

/* Returns: (nullable): the language to look for among a film's tracks, interned: "language-code"
 * if that is set, or else the language of the voice. NULL for a voice of many languages. */
const gchar *cltts_subtitles_get_wanted_language (GstClttsSettings *settings);

/* Chooses a voice for @subtitles, as far as @settings leave that open, and sets subtitles->language
 * to the language that will be spoken. "language-code" overrides what a film's track claims.
 *
 * Fails if the voice cannot read that language. That is only a line in @warnings if the user has
 * chosen both the voice and the track (@names_track), and so may know that the track is
 * mislabelled.
 */
gboolean cltts_subtitles_choose_voice (ClttsSubtitles *subtitles, GstClttsSettings *settings,
    gboolean names_track, GPtrArray *warnings, GError **error);
