/* Regular expressions that are compiled at their first use. */
#pragma once

#include <glib.h>

/* @pattern: a static string, because its address is the cache's key. Any thread may call these.
 * Returns: (transfer none): valid as long as the process */
const GRegex *cltts_regex (const gchar *pattern);
/* The same for a pattern that matches bytes and not characters. Use it to find many matches in a
 * whole file: a pattern of characters validates the rest of the text again for each match. */
const GRegex *cltts_regex_for_bytes (const gchar *pattern);

/* In all of these, @text is valid UTF-8. */
gboolean cltts_regex_matches (const gchar *pattern, const gchar *text);
gboolean cltts_regex_matches_start (const gchar *pattern, const gchar *text);
gboolean cltts_regex_matches_end (const gchar *pattern, const gchar *text);
/* Returns: (transfer full) (nullable): the first match, followed by each capture group; a group
 * that did not match is "" */
GStrv cltts_regex_fetch (const gchar *pattern, const gchar *text);
/* @replacement: may refer to groups, as \1. Returns: (transfer full) */
gchar *cltts_regex_replace (const gchar *pattern, const gchar *text, const gchar *replacement);
