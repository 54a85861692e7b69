/* The word breaks and the pinyin of Chinese text, from three sources.
 *
 * ICU finds the words, and has the usual mainland reading of each character. Rime's Terra Pinyin
 * dictionary has the words in which a character is read otherwise, such as 银行. That dictionary is
 * in traditional characters, to which OpenCC converts the text. */
#pragma once

#include "src/phonemes/cjk/pinyin.h"

typedef struct {
  gunichar c; /* simplified */
  ClttsSyllable syllable;
  gboolean starts_word;
  gboolean is_settled; /* the dictionary has a word with this character in it */
} ClttsHanzi;

/* Returns: (transfer none) (nullable): the dictionary's path, if it is installed. Loads nothing. */
const gchar *cltts_mandarin_dictionary_find (GError **error);

/* Thread-safe. @utf8: Chinese characters alone, simplified or traditional
 * Returns: (transfer full): an entry for each character, and then an empty one that starts a word
 */
ClttsHanzi *cltts_mandarin_dictionary_look_up (const gchar *utf8, GError **error);
