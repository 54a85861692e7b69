/* Guesses the language of a text by counting each language's commonest words.
 *
 * In doubt the guesser gives no answer, because a wrong answer costs more: a model reads plain
 * digits well enough, but nobody understands a number spelled out in another language. Not
 * thread-safe. */
#pragma once

#include "src/text/core/text.h"

/* Zero it to start a text. Its fields are private. */
typedef struct {
  gdouble scores[16]; /* for each module, and for all other languages together */
  gunichar word[32];  /* under way, in small letters */
  guint length;
  gboolean is_capital; /* the word's first letter */
  gunichar before;     /* the last visible character before the word; 0 at the start */
} ClttsGuesser;

void cltts_guesser_push (ClttsGuesser *self, gunichar c);

/* These two return a static code, "und" for a language without rules here, or NULL in doubt. */

/* The language of the text so far, in which the latest words count most. */
const gchar *cltts_guesser_get_language (const ClttsGuesser *self);
/* The language of one @sentence: that of the text so far, unless the sentence clearly differs. */
const gchar *cltts_guesser_judge_sentence (const ClttsGuesser *self, const ClttsText *sentence);
