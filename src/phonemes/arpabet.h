/* The ARPAbet of the CMU Pronouncing Dictionary, which ElevenLabs' <phoneme> tags mostly use. */
#pragma once

#include <glib.h>

/* @arpabet: such as "M AE1 D IH0 S AH0 N"
 * Returns: (transfer full) (nullable): IPA, with each stress mark before its vowel; NULL if
 * @arpabet has an unknown symbol */
gchar *cltts_arpabet_to_ipa (const gchar *arpabet);
