/* Kokoro's languages, and the symbols in which it was taught their sounds.
 *
 * The symbols are IPA, but for single letters that stand for diphthongs and affricates: A, I, W,
 * Y, O and Q are eɪ, aɪ, aʊ, ɔɪ, oʊ and əʊ, and T is the flap. A stress mark stands before its
 * vowel, not before its syllable. */
#pragma once

#include "src/phonemes/cjk/reader.h"

/* Their name in SSML's <phoneme alphabet>. */
#define CLTTS_KOKORO_ALPHABET "x-kokoro"
/* What espeak-ng is asked to put between the letters of one sound. */
#define CLTTS_KOKORO_TIE '^'

#define CLTTS_KOKORO_PRIMARY_STRESS "ˈ"
#define CLTTS_KOKORO_SECONDARY_STRESS "ˌ"

typedef enum {
  CLTTS_KOKORO_NOT_ENGLISH,
  CLTTS_KOKORO_AMERICAN,
  CLTTS_KOKORO_BRITISH,
} ClttsKokoroAccent;

typedef struct {
  const gchar *code;
  const gchar *espeak_voice;
  const ClttsCjkReader *reader; /* nullable; then espeak-ng only reads the text's English words */
  ClttsKokoroAccent accent;
  gchar letter; /* with which its voices' names start */
} ClttsKokoroLanguage;

/* @voice: a name or a path. One that is not of the form af_name is American. */
const ClttsKokoroLanguage *cltts_kokoro_language_of_voice (const gchar *voice);
/* @code: such as en-GB, or a voice's first letter */
const ClttsKokoroLanguage *cltts_kokoro_language_find (const gchar *code, GError **error);

/* From espeak-ng's IPA with ties. Returns: (transfer full) */
gchar *cltts_kokoro_symbols_from_espeak (const gchar *ipa, ClttsKokoroAccent accent);
/* From IPA as people and dictionaries write it. Returns: (transfer full) */
gchar *cltts_kokoro_symbols_from_ipa (const gchar *ipa, ClttsKokoroAccent accent);

/* The reverse, for a lexicon. Returns: (transfer full) */
gchar *cltts_kokoro_symbols_to_ipa (const gchar *symbols);

gboolean cltts_kokoro_is_vowel (gunichar symbol);
