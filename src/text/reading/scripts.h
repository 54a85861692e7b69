/* Finds text in a script that a voice cannot read, such as Chinese for an English voice. */
#pragma once

#include "src/text/core/text.h"

/* The letters of a text that are in scripts which a language is not written in. */
typedef struct {
  const gchar *script; /* the English name of the first such script; NULL if there is none */
  guint start, end;    /* from the first such letter to just after the last, as indexes */
  gboolean is_all;     /* the text has no letter that can be read */
} ClttsForeignLetters;

/* Latin letters are only foreign if the voice @lacks_latin, since espeak-ng reads them anywhere.
 * @pronunciations: (nullable) (element-type ClttsNote): parts of @text that need no reading */
ClttsForeignLetters cltts_scripts_find_foreign (const ClttsText *text, const GArray *pronunciations,
    const gchar *language, gboolean lacks_latin, gboolean reads_kanji);

/* Whether @text is in Arabic letters, and few of its vowels are marked. */
gboolean cltts_scripts_lacks_vowel_marks (const ClttsText *text);
