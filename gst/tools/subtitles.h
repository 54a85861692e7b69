/* Reads a file of subtitles into the form that subparse loses no cue of. */
#pragma once

#include <glib.h>

/* Returns: (transfer full): UTF-8, whose lines end in a line feed with no space before it */
gchar *cltts_subtitles_read (const gchar *path, const gchar *encoding, GError **error);
