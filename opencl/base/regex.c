#include "opencl/base/regex.h"

#include "opencl/base/macros.h"

typedef enum { ANYWHERE, AT_END, IN_BYTES, N_PLACES } Place;

static const GRegex *
compile_once (const gchar *pattern, Place place)
{
  static GMutex lock;
  static GHashTable *compiled[N_PLACES]; /* under the lock */
  CLTTS_LOCKED (&lock);
  GRegex *regex;

  if (!compiled[place])
    compiled[place] = g_hash_table_new (NULL, NULL);
  regex = g_hash_table_lookup (compiled[place], pattern);
  if (!regex) {
    g_autofree gchar *whole = g_strdup_printf (place == AT_END ? "(?:%s)\\z" : "%s", pattern);

    regex = g_regex_new (whole, G_REGEX_NEWLINE_LF | (place == IN_BYTES ? G_REGEX_RAW : 0),
        G_REGEX_MATCH_NEWLINE_LF, NULL);
    g_hash_table_insert (compiled[place], (gpointer) pattern, regex);
  }
  return regex;
}

const GRegex *
cltts_regex (const gchar *pattern)
{
  return compile_once (pattern, ANYWHERE);
}

const GRegex *
cltts_regex_for_bytes (const gchar *pattern)
{
  return compile_once (pattern, IN_BYTES);
}

gboolean
cltts_regex_matches (const gchar *pattern, const gchar *text)
{
  return g_regex_match (cltts_regex (pattern), text, 0, NULL);
}

gboolean
cltts_regex_matches_start (const gchar *pattern, const gchar *text)
{
  return g_regex_match (cltts_regex (pattern), text, G_REGEX_MATCH_ANCHORED, NULL);
}

gboolean
cltts_regex_matches_end (const gchar *pattern, const gchar *text)
{
  return g_regex_match (compile_once (pattern, AT_END), text, 0, NULL);
}

GStrv
cltts_regex_fetch (const gchar *pattern, const gchar *text)
{
  const GRegex *regex = cltts_regex (pattern);
  gint n_groups = g_regex_get_capture_count (regex);
  g_autoptr (GMatchInfo) info = NULL;
  GStrv groups;

  if (!g_regex_match (regex, text, 0, &info))
    return NULL;
  groups = g_new0 (gchar *, n_groups + 2);
  for (gint i = 0; i <= n_groups; i++)
    groups[i] =
        i < g_match_info_get_match_count (info) ? g_match_info_fetch (info, i) : g_strdup ("");
  return groups;
}

gchar *
cltts_regex_replace (const gchar *pattern, const gchar *text, const gchar *replacement)
{
  gchar *result = g_regex_replace (cltts_regex (pattern), text, -1, 0, replacement, 0, NULL);

  /* PCRE gives up on a match that takes too many steps. */
  return result ? result : g_strdup (text);
}
