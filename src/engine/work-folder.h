/* The folder beside an output in which a job keeps each utterance that it has made. A later run
 * then makes only the missing utterances: after a stop, or after an edit of the text.
 *
 * An entry is a file whose name is its key: a hash of all that decides the utterance's samples (see
 * utterance.c). So the folder needs no index, and an entry can never be taken for the wrong text or
 * voice. A damaged entry counts as missing.
 *
 * The output matters more than this folder. While the disk is nearly full nothing is stored, and
 * entries are deleted as the output needs their room. All calls are thread-safe. */
#pragma once

#include <glib/gstdio.h>

typedef struct _ClttsWorkFolder ClttsWorkFolder;

/* The folder is created when the first entry is stored.
 * @output: the folder and its entries get this file's owner and permissions */
ClttsWorkFolder *cltts_work_folder_new (const gchar *path, const GStatBuf *output);
void cltts_work_folder_free (ClttsWorkFolder *self);

/* Notes that this run needs the entry @key. Returns: how often that was noted before */
guint cltts_work_folder_use (ClttsWorkFolder *self, const gchar *key);
/* Returns: (transfer full) (nullable): NULL if the entry is missing or damaged */
GBytes *cltts_work_folder_load (ClttsWorkFolder *self, const gchar *key);
/* A failure is no error, only a warning. */
void cltts_work_folder_store (ClttsWorkFolder *self, const gchar *key, GBytes *entry);
/* Deletes entries if the disk would otherwise be too full for @size more bytes of output. */
void cltts_work_folder_make_room (ClttsWorkFolder *self, guint64 size);
/* Returns: (transfer full) (nullable): the next thing that the user should be told */
gchar *cltts_work_folder_pop_warning (ClttsWorkFolder *self);

/* A run that has spoken ends with one of these two calls. @keep marks the folder as one that the
 * user wants to keep; that mark lasts until a discard. */

/* The output is whole. A kept folder loses the entries that the book no longer needs, and any other
 * folder is removed.
 * @is_excerpt: the run spoke only some chapters, so the entries that it did not need all stay */
void cltts_work_folder_finish (ClttsWorkFolder *self, gboolean keep, gboolean is_excerpt);
/* The output is not whole, so the folder stays. A warning tells the user where the work is. */
void cltts_work_folder_suspend (ClttsWorkFolder *self, gboolean keep);

/* Deletes all of our files, and then the folder unless it holds others. */
void cltts_work_folder_discard (ClttsWorkFolder *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsWorkFolder, cltts_work_folder_free)
