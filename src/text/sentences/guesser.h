/* Tells the language of a text that nobody has named one for, by its commonest words.
 *
 * It would rather not know than be wrong: a number that is left in digits is read well enough, and
 * one in the words of another language is not. For one thread. */
#pragma once

#include "src/text/core/text.h"

typedef struct _ClttsGuesser ClttsGuesser;

ClttsGuesser *cltts_guesser_new (void);
void cltts_guesser_free (ClttsGuesser *self);
/* Forgets the text so far. */
void cltts_guesser_reset (ClttsGuesser *self);

void cltts_guesser_push (ClttsGuesser *self, gunichar c);

/* These return a static code, "und" for a language that has no module, or NULL when in doubt. */

/* The language of the text so far, in which the latest words count most. */
const gchar *cltts_guesser_get_language (const ClttsGuesser *self);
/* That of one of its sentences, which only differs if the sentence clearly shows it. */
const gchar *cltts_guesser_judge_sentence (const ClttsGuesser *self, const ClttsText *sentence);
