/* IPA from libespeak-ng. Its state is global, so one lock guards every call. */
#pragma once

#include <glib.h>

/* Returns: (transfer full): the voice for a language's code, such as de_DE. It may not exist. */
gchar *cltts_espeak_name_voice (const gchar *language);
gboolean cltts_espeak_check_voice (const gchar *voice, GError **error);

/* Returns: (transfer full): a text that changes when espeak-ng or its data is replaced, since
 * another version gives other phonemes */
gchar *cltts_espeak_dup_identity (void);

/* What a mark or a symbol is called. The name is English where the voice has none of its own.
 * Returns: (transfer full) (nullable): its IPA */
gchar *cltts_espeak_name_character (const gchar *voice, gunichar c);

/* The phonemes of @text, clause by clause, each followed by the mark that ends it.
 * @tie: what to put between the letters of one sound, or 0
 * Returns: (transfer full) */
gchar *cltts_espeak_phonemize (const gchar *voice, const gchar *text, gchar tie, GError **error);
