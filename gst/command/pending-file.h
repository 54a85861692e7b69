/* A file that takes its name only once it is whole. Until then it is written under a hidden name
 * beside that, so a failure harms no file that was there. A pipe or a device is written directly.
 */
#pragma once

#include <glib.h>

typedef struct {
  gint fd;
  gchar *path; /* what is being written */
  gboolean is_direct;
  /*< private >*/
  gchar *target;
} ClttsPendingFile;

/* It fails if another process is writing the same file.
 * @stage: tells this from other files that are to become @target, and ends the hidden name */
ClttsPendingFile *cltts_pending_file_open (const gchar *target, const gchar *stage, GError **error);
/* Gives it its name, once it is on the disk. */
gboolean cltts_pending_file_commit (ClttsPendingFile *self, GError **error);
/* Removes it, unless it was committed. */
void cltts_pending_file_free (ClttsPendingFile *self);

/* Fails unless each of @outputs is a file of its own, and is none of @inputs, however the paths are
 * spelled. In both, "-" is the standard stream. @outputs, @inputs: (element-type filename) */
gboolean cltts_check_outputs (const GPtrArray *outputs, const GPtrArray *inputs, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsPendingFile, cltts_pending_file_free)
