/* Opens a model's files, with errors that a user can act on. */
#pragma once

#include <glib.h>

/* How every message about a damaged file ends. */
#define CLTTS_FETCH_AGAIN "Download the model again, with `cltts pull` or from its publisher."

/* Maps a file that is not empty and not a Git LFS pointer.
 * Returns: (transfer full) */
GBytes *cltts_file_map (const gchar *path, GError **error);
