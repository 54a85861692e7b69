/* Stress marks in Cyrillic text. An acute accent after a vowel tells за́мок, a castle, from замо́к, a
 * lock. espeak-ng ignores the accent at best, so the stress is moved in its phonemes. */
#pragma once

#include <glib.h>

/* Returns: (transfer full): @text without its stress marks */
gchar *cltts_stress_marks_remove (const gchar *text);

/* @ipa: what the espeak-ng voice @voice made of @word without its mark
 * Returns: (transfer full) (nullable): @ipa with the stress on the marked vowel; NULL if @word has
 * no stress mark */
gchar *cltts_stress_marks_apply (const gchar *word, const gchar *ipa, const gchar *voice);
