/* Opens a model's files, with errors that a user can act on. */
#pragma once

#include "opencl/plan/array.h"

/* How every message about a damaged file ends. */
#define CLTTS_FETCH_AGAIN "Download the model again, with `cltts pull` or from its publisher."

/* A file whose bytes have addresses, as if it were mapped, but are only there once they were
 * fetched. A real mapping would kill the process with SIGBUS if the file were cut short under it,
 * as when a new model is copied over it. For one thread. */
typedef struct _ClttsFile ClttsFile;

/* Refuses a file that is empty or a Git LFS pointer. Returns: (transfer full) */
ClttsFile *cltts_file_open (const gchar *path, GError **error);
/* A file that is in memory already. Returns: (transfer full) */
ClttsFile *cltts_file_new_for_bytes (GBytes *bytes, const gchar *name);
ClttsFile *cltts_file_ref (ClttsFile *self);
void cltts_file_unref (ClttsFile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsFile, cltts_file_unref)

const gchar *cltts_file_get_path (const ClttsFile *self);
gsize cltts_file_get_size (const ClttsFile *self);
/* Returns: the address of its first byte. Bytes that are not there read as zero. */
const guint8 *cltts_file_get_data (const ClttsFile *self);

/* These three do nothing for memory that is not the file's. */
void cltts_file_fetch (ClttsFile *self, gconstpointer data, gsize size);
/* Returns: @array */
ClttsArray cltts_file_fetch_array (ClttsFile *self, ClttsArray array);
/* Lets go of the bytes of @array, so that the process never holds both a whole model and what was
 * made of it. To read it again, fetch it again. */
void cltts_file_drop_array (ClttsFile *self, ClttsArray array);
void cltts_file_drop_all (ClttsFile *self);

/* Fails if the file has changed since it was opened, or could not be read. What was made of it
 * means nothing then, so this error takes the place of any that is in @error. */
gboolean cltts_file_check (const ClttsFile *self, GError **error);

/* Returns: (transfer full): the path of @other if only that is in @folder, else of @preferred */
gchar *cltts_file_choose (const gchar *folder, const gchar *preferred, const gchar *other);

/* Returns: (transfer full): a string that is the same however the path is
 * spelled, and changes when the file does */
gchar *cltts_file_identify (const gchar *path);
