/* The edit distance of two strings. */
#pragma once

#include <glib.h>

/* Counts the characters to insert, delete or replace, to turn @a into @b. To swap two neighbours is
 * one edit. Both strings are valid UTF-8, and short: the cost is the product of their lengths. */
guint cltts_count_edits (const gchar *a, const gchar *b);
