/* The names of speakers, as texts and users write them. */
#pragma once

#include <glib.h>

/* Two names mean one speaker if this makes them equal. It drops case, accents, spaces and
 * punctuation, which a name on a command line often cannot have. Returns: (transfer full) */
gchar *cltts_speaker_simplify (const gchar *name);
