/* A Mandarin syllable, and its IPA as Kokoro's training text has it. */
#pragma once

#include <glib.h>

#define CLTTS_NEUTRAL_TONE 5

typedef struct {
  gchar letters[8]; /* pinyin without its tone, with v for ü; empty if the syllable is unknown */
  guint tone;       /* from 1 to 5 */
} ClttsSyllable;

/* @pinyin: starts with a syllable such as "zhong1". Without a digit, the tone is neutral. */
ClttsSyllable cltts_syllable_parse (const gchar *pinyin);

/* An arrow after the vowel shows the tone. */
void cltts_syllable_append_ipa (ClttsSyllable syllable, GString *out);
