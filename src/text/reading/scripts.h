/* Whether a text is written so that a voice of some language can read it. */
#pragma once

#include "src/text/core/text.h"

/* Latin letters are only foreign if the voice @lacks_latin, since espeak-ng reads them anywhere.
 * @pronunciations: (nullable) (element-type ClttsNote): the parts of @text that are not read
 * Returns: (nullable): the English name, interned, of the first script in @text that @language is
 * not written in */
const gchar *cltts_scripts_find_foreign (const ClttsText *text, const GArray *pronunciations,
    const gchar *language, gboolean lacks_latin);

/* Whether @text is in Arabic letters, and few of its vowels are marked. */
gboolean cltts_scripts_lacks_vowel_marks (const ClttsText *text);
