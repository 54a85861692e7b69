/* Opens a model's files, with errors that a user can act on. */
#pragma once

#include <glib.h>

/* How every message about a damaged file ends. */
#define CLTTS_FETCH_AGAIN "Download the model again, with `cltts pull` or from its publisher."

/* Maps a file that is not empty and not a Git LFS pointer.
 * Returns: (transfer full) */
GBytes *cltts_file_map (const gchar *path, GError **error);

/* Returns: (transfer full): the path of @other if only that is in @folder, else of @preferred */
gchar *cltts_file_choose (const gchar *folder, const gchar *preferred, const gchar *other);

/* Returns: (transfer full): a string that is the same however the path is
 * spelled, and changes when the file does */
gchar *cltts_file_identify (const gchar *path);

/* Lets go of the pages of a mapped file that were read so far, so that the
 * process never holds both it and what was made of it. It stays readable. */
void cltts_file_drop_pages (GBytes *mapped);
