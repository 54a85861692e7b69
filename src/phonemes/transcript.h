/* Turns a sentence into phonemes with espeak-ng, and tells which word each phoneme belongs to.
 *
 * espeak-ng does not report word boundaries, and joins words such as "of the". So each word is also
 * transcribed alone, and the two results are aligned by their edit distance. Then two kinds of
 * word are corrected: English heteronyms, and Cyrillic words with a stress mark. */
#pragma once

#include "src/phonemes/heteronyms/heteronyms.h"
#include "src/text/core/notes.h"
#include "src/text/core/words.h"

#define CLTTS_NO_WORD G_MAXUINT

typedef struct {
  gunichar c;
  guint word; /* an index into the words */
} ClttsPhoneme;

typedef struct {
  const gchar *voice; /* espeak-ng's; NULL if the phonemes are the characters */
  gchar tie;          /* what espeak-ng puts between the letters of one sound, or 0 */
  /* Turns espeak-ng's IPA into a model's symbols. Without it, the IPA is decomposed.
   * Returns: (transfer full) */
  gchar *(*convert) (const gchar *ipa, gconstpointer user_data);
  gconstpointer user_data;
  const GArray *pronunciations; /* nullable; a word that has one ends where that does */
  /* Nullable. A model whose symbols are not IPA chooses the heteronyms itself, converts their
   * forms, and passes them here. */
  GArray *heteronyms;
  guint max_phonemes; /* no phoneme gets its word in a sentence with more */
} ClttsTranscriptParams;

/* @words: (out) (transfer full) (element-type ClttsSpan)
 * Returns: (transfer full) (element-type ClttsPhoneme) */
GArray *cltts_transcribe (
    const ClttsText *text, const ClttsTranscriptParams *params, GArray **words, GError **error);

/* Puts the IPA of the pronunciations in @params in the place of espeak-ng's.
 * @mend_letters: whether to do that for the English letter A as well
 * Returns: (transfer full) (element-type ClttsPhoneme) */
GArray *cltts_apply_pronunciations (const GArray *phonemes, const ClttsText *text,
    const GArray *words, const ClttsTranscriptParams *params, gboolean mend_letters);

/* espeak-ng reads the A of "U S A" and of "plan A" as the article.
 * Returns: whether the character at @index is such an A */
gboolean cltts_is_letter_a (const ClttsText *text, gint64 index);
