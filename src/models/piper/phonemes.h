/* From phonemes to the ids that a voice takes. */
#pragma once

#include "src/models/piper/config.h"
#include "src/phonemes/phones.h"
#include "src/phonemes/transcript.h"

/* For a voice whose phonemes are the text's characters. Most such voices know only small letters,
 * and some know an accented letter only whole or only in parts.
 * Returns: (transfer full): @text in the characters that the voice has, where it can be */
gchar *cltts_piper_phonemes_from_text (const ClttsPiperConfig *config, const gchar *text);

/* Also sets `from` and `to` in @words to ranges of ids, and removes the words that have no ids.
 * @phones: gets the sounds, with their ranges of ids
 * Returns: (transfer full) (element-type guint): empty if there is nothing to say */
GArray *cltts_piper_phonemes_to_ids (
    const ClttsPiperConfig *config, const GArray *phonemes, GArray *words, GArray *phones);

/* @phonemes: (element-type ClttsPhoneme). Returns: (transfer full) */
gchar *cltts_piper_phonemes_to_utf8 (const GArray *phonemes);

/* Returns: (transfer full): ClttsModelInput's guesses, which are all words without a pronunciation
 */
GArray *cltts_piper_phonemes_list_guesses (const GArray *phonemes, const ClttsText *text,
    const GArray *words, const GArray *pronunciations);
