#include "src/text/core/speakers.h"

#include "opencl/base/regex.h"

/* Up to three words and a colon, at the start of a line or after a sentence. A dash or a remark, as
 * in "- ANN (shouting):", belongs to the label, as do Markdown's stars in "**ANN:**". The second
 * group is the name. */
#define NAME "[\\pL][\\pL\\pM\\pN.'’-]*+(?: [\\pL\\pN#][\\pL\\pM\\pN.'’-]*+){0,2}"
#define BOLD "(?:\\*\\*)?"
#define LABEL \
  "(^|(?<=[.!?…\\])] ))\\s*+(?:[-‐–—]|>>++)?\\s*+" BOLD "(" NAME ")" BOLD \
  "\\s*+(?:[(\\[][^][()]*+[)\\]]\\s*+)?:(?!//|[0-9])(?:\\*\\*(?!\\S))?"
/* These are said by somebody, and are nobody's name. */
#define NOT_A_NAME \
  "^(?:NOTE|NOTICE|WARNING|CAUTION|DANGER|ATTENTION|ALERT|IMPORTANT|BREAKING(?: NEWS)?|UPDATE|" \
  "TIP|HINT|REMEMBER|ERROR|SUBJECT|RE|TO|FROM|P\\.?S\\.?|N\\.?B\\.?|(?:OK|YES|NO)(?:\\. .*)?|" \
  "(?:CHAPTER|PART|STEP|EPISODE|ACT|SCENE|DAY|RULE|LESSON|ROUND)(?: .*)?)$"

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

/* @rest: what follows the colon */
static gboolean
is_speaker (GHashTable *known, const gchar *name, const gchar *rest)
{
  g_autofree gchar *simple = cltts_speaker_simplify (name);

  if (g_hash_table_contains (known, simple))
    return TRUE;
  if (!cltts_regex_matches ("^(?:Ma?c)?\\p{Lu}\\P{Ll}++$", name) ||
      cltts_regex_matches (NOT_A_NAME, name))
    return FALSE;
  /* Some captions are all in capitals, and "I SAID THIS:" is no name. */
  return !cltts_regex_matches (" .* |^I ", name) ||
      !cltts_regex_matches ("^\\P{Ll}*\\p{Lu}\\P{Ll}*+$", rest);
}

gchar *
cltts_speaker_find_label (const gchar *line, GHashTable *known, gint *start, gint *end)
{
  for (gint from = *end;;) {
    g_autoptr (GMatchInfo) info = NULL;
    g_autofree gchar *name = NULL;

    if (!g_regex_match_full (cltts_regex (LABEL), line, -1, from, 0, &info, NULL))
      return NULL;
    name = g_match_info_fetch (info, 2);
    g_match_info_fetch_pos (info, 0, start, end);
    if (is_speaker (known, name, line + *end))
      return g_steal_pointer (&name);
    /* What is no name may end in one, as in "Me too. ANN:". */
    from = *start + g_utf8_skip[(guchar) line[*start]];
  }
}
