/* The names of speakers, as texts and users write them. */
#pragma once

#include <glib.h>

/* Returns: (transfer full): @name without case, accents, spaces and punctuation, so that "dr-who"
 * on a command line matches "Dr. Who" in a text */
gchar *cltts_speaker_simplify (const gchar *name);

/* Finds the next label, such as "ANN:", in a line of subtitles or of a script.
 * @known: its keys are the simplified names that count even when they are not in capitals
 * @start: (out): the label's first byte
 * @end: (inout): the byte at which the search starts, and then the byte after the label's colon
 * Returns: (transfer full) (nullable): the name in the label */
gchar *cltts_speaker_find_label (const gchar *line, GHashTable *known, gint *start, gint *end);
