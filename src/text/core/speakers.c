#include "src/text/core/speakers.h"

gchar *
cltts_speaker_simplify (const gchar *name)
{
  g_autofree gchar *valid = g_utf8_make_valid (name, -1);
  g_autofree gchar *folded = g_utf8_casefold (valid, -1);
  g_autofree gchar *decomposed = g_utf8_normalize (folded, -1, G_NORMALIZE_NFKD);
  GString *simple = g_string_new (NULL);

  for (const gchar *p = decomposed; *p; p = g_utf8_next_char (p)) {
    if (g_unichar_isalnum (g_utf8_get_char (p)))
      g_string_append_unichar (simple, g_utf8_get_char (p));
  }
  return g_string_free (simple, FALSE);
}
