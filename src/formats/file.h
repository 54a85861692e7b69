/* Opens a model's files, with errors that a user can act on. */
#pragma once

#include <glib/gstdio.h>

#include "opencl/plan/array.h"

/* How every message about a damaged file ends. */
#define CLTTS_FETCH_AGAIN "Download the model again, with `cltts pull` or from its publisher."

/* A file that is read on demand. Every byte has an address, as in a mapped file, but reads as zero
 * until it is fetched. A real mapping would kill the process with SIGBUS if the file were
 * truncated, as when a new model is copied over it. For one thread. */
typedef struct {
  gchar *path;
  guint8 *data; /* the address of the file's first byte */
  gsize size;

  /*< private >*/
  gint descriptor;
  GStatBuf opened;
  guint8 *is_fetched; /* for each block; NULL if there is nothing to fetch */
  gboolean has_failed;
} ClttsFile;

/* Refuses a file that is empty or a Git LFS pointer. Returns: (transfer full) */
ClttsFile *cltts_file_open (const gchar *path, GError **error);
ClttsFile *cltts_file_ref (ClttsFile *self);
void cltts_file_unref (ClttsFile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsFile, cltts_file_unref)

/* Fetching and dropping do nothing for memory that does not belong to the file. */
void cltts_file_fetch (ClttsFile *self, gconstpointer data, gsize size);
/* Returns: @array */
ClttsArray cltts_file_fetch_array (ClttsFile *self, ClttsArray array);
/* Frees the memory behind @array, so that the process never holds both a whole model file and its
 * packed weights. Fetch the array again to read it again. */
void cltts_file_drop_array (ClttsFile *self, ClttsArray array);
void cltts_file_drop_all (ClttsFile *self);

/* Fails if the file has changed since it was opened, or a read has failed. Any other error may then
 * be a mere consequence, so this error replaces one that is already in @error. */
gboolean cltts_file_check (const ClttsFile *self, GError **error);

/* Returns: (transfer full): the path of @other if only that is in @folder, else of @preferred */
gchar *cltts_file_choose (const gchar *folder, const gchar *preferred, const gchar *other);

/* Returns: (transfer full): a string that is the same however the path is
 * spelled, and changes when the file does */
gchar *cltts_file_identify (const gchar *path);

/* Gives the open file @fd the owner and the group of @model, and the permissions @mode. Only root
 * can give a file to another owner. If even the group cannot be kept, the group that the file has
 * instead may do no more than everybody. */
void cltts_file_copy_access (gint fd, const GStatBuf *model, mode_t mode);
