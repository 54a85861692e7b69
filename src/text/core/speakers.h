/* The names of speakers, as texts and users write them. */
#pragma once

#include <glib.h>

/* Returns: (transfer full): @name without case, accents, spaces and punctuation, so that "dr-who"
 * on a command line matches "Dr. Who" in a text */
gchar *cltts_speaker_simplify (const gchar *name);
