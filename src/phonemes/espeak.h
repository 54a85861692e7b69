/* Turns text into IPA with libespeak-ng. All calls are thread-safe: the library's state is global,
 * so one lock guards it. No call changes the process's locale or depends on it. */
#pragma once

#include <glib.h>

/* Returns: (transfer full): espeak-ng's name for the voice of @language, a code such as de_DE.
 * The voice may not exist; cltts_espeak_check_voice() tells. */
gchar *cltts_espeak_name_voice (const gchar *language);
gboolean cltts_espeak_check_voice (const gchar *voice, GError **error);

/* Returns: (transfer full): a text that changes when espeak-ng or its data is replaced, since
 * another version gives other phonemes */
gchar *cltts_espeak_dup_identity (void);

/* Gives the name of a punctuation mark or a symbol, such as "comma". The name is English if @voice
 * has none of its own.
 * Returns: (transfer full) (nullable): the name's IPA */
gchar *cltts_espeak_name_character (const gchar *voice, gunichar c);

/* Gives the phonemes of @text. Each clause is followed by the punctuation mark that ends it.
 * @tie: a character to put between the letters of one sound, as in "t^ʃ", or 0
 * Returns: (transfer full) */
gchar *cltts_espeak_phonemize (const gchar *voice, const gchar *text, gchar tie, GError **error);
