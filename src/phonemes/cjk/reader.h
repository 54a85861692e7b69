/* Readers of Japanese and Mandarin, which espeak-ng cannot read well enough: both are written
 * without spaces, and a character's sound depends on the word that it is in.
 *
 * A reader finds the words of a sentence and gives their phonemes, in the IPA of Kokoro's training
 * text. It leaves words in Latin letters to the caller, who reads them as English. A reader's
 * dictionary is loaded for the first sentence, and stays for the life of the process. */
#pragma once

#include "src/text/core/text.h"

typedef struct {
  gchar *phonemes;  /* empty if the dictionary lacks the word's characters */
  guint start, end; /* indices into the sentence */
} ClttsReadWord;

/* Both functions are thread-safe. Their errors name the package that is missing. */
typedef struct {
  /* Returns: (transfer none) (nullable): the installed dictionary's path. Loads nothing. */
  const gchar *(*find_dictionary) (GError **error);
  /* Returns: (transfer full) (element-type ClttsReadWord): in order, and without overlaps */
  GArray *(*read) (const ClttsText *sentence, GError **error);
} ClttsCjkReader;

extern const ClttsCjkReader cltts_japanese_reader;
extern const ClttsCjkReader cltts_mandarin_reader;

/* The rest is for the readers themselves. */

/* Returns: (transfer full) (element-type ClttsReadWord) */
GArray *cltts_read_words_new (void);
/* Adds the characters [@start, @end) of @text, which cltts_cjk_spell_out() has made. The words that
 * one number has become all stand for the same characters, and so are joined with spaces.
 * @is_attached: whether to join the word to the one before it, with no space */
void cltts_read_words_add (GArray *words, const ClttsText *text, guint start, guint end,
    const gchar *phonemes, gboolean is_attached);

/* @variable: an environment variable that may name the file or folder
 * @paths: where distributions install it; ends with NULL
 * Returns: (transfer none) (nullable): NULL if it is not there */
const gchar *cltts_cjk_find_dictionary (const gchar *variable, const gchar *const *paths);
