/* IPA from libespeak-ng. Its state is global, so one lock guards every call. */
#pragma once

#include <glib.h>

/* The phonemes of @text, clause by clause, each with the mark that Piper's
 * voices were trained to see. An empty text only checks @voice.
 * Returns: (transfer full) */
gchar *cltts_espeak_phonemize (const gchar *voice, const gchar *text, GError **error);
