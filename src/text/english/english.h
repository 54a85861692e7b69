/* English as people write it, to English as they would read it aloud. */
#pragma once

#include "src/text/text.h"

/* Whether @sentence is to be read as English.
 * @language: (nullable): a code such as en-GB; without one, its letters and
 * short words decide, and English wins a tie */
gboolean cltts_english_applies (const ClttsText *sentence, const gchar *language);

/* Spells out the numbers, symbols and abbreviations of a tidy sentence.
 * @language: (nullable): its region tells whether 03/04 is in March */
void cltts_english_normalize (ClttsText *sentence, const gchar *language);

/* Reads @content as SSML's say-as asks. @format, @language: (nullable)
 * Returns: (transfer full) (nullable): NULL if it is best read as plain text */
gchar *cltts_english_say_as (
    const gchar *content, const gchar *kind, const gchar *format, const gchar *language);
