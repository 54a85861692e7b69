/* From Japanese kana to IPA, as Kokoro's training text has it. */
#pragma once

#include <glib.h>

/* Returns: (transfer full): @text with katakana in the place of its hiragana */
gchar *cltts_kana_to_katakana (const gchar *text);

/* Returns: the vowel of the katakana @kana, as one of "aiueo", or 0 */
gchar cltts_kana_get_vowel (gunichar kana);

/* @katakana: a word as it is pronounced, so with ー for a long vowel. Other characters are left
 * out. Returns: (transfer full) */
gchar *cltts_kana_to_ipa (const gchar *katakana);
