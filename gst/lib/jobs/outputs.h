/* The files that one job writes, and the policy that protects what is already on the disk.
 *
 * Each file is written under a hidden name in its folder: "book.m4b" as ".book.m4b.part". When the
 * job commits, all the files take their names together, so new audio never sits beside old
 * captions. A job that was stopped commits under other names, such as "book.partial.m4b". Without
 * a commit the hidden files are removed. So an existing file stays until its successor is whole.
 *
 * A pipe, a device and standard output ("-") cannot be renamed, and are written directly.
 * Use a ClttsOutputs from one thread at a time. */
#pragma once

#include <gio/gio.h>

typedef struct _ClttsOutputs ClttsOutputs;

typedef struct {
  gint fd;            /* open for writing; non-blocking if it is a pipe */
  gchar *path;        /* the hidden name, for a library that opens the file by itself */
  gboolean is_direct; /* a pipe, a device or standard output */
} ClttsOutputFile;

ClttsOutputs *cltts_outputs_new (void);
/* Removes the hidden files that were not committed. */
void cltts_outputs_free (ClttsOutputs *self);

/* Notes a file that the job reads, so that no output can overwrite that file under any of its
 * names. Call this before adding outputs. @path: "-" is standard input */
void cltts_outputs_protect (ClttsOutputs *self, const gchar *path);
/* Fails if @path is an input or another output, however the paths are spelled. */
gboolean cltts_outputs_check (const ClttsOutputs *self, const gchar *path, GError **error);

/* Opens a file that is to become @path, with the owner and the permissions of the file that it will
 * replace. Fails if the check above does, or if another process is writing @path.
 * A FIFO is waited for until it has a reader, or until @cancellable (nullable) is cancelled.
 * Returns: (transfer none) */
ClttsOutputFile *cltts_outputs_add (
    ClttsOutputs *self, const gchar *path, GCancellable *cancellable, GError **error);

/* Writes a new version of the file @from into the empty file @to. */
typedef gboolean (*ClttsCopyFunc) (
    const gchar *from, const gchar *to, gpointer user_data, GError **error);
/* Replaces the contents of @file, which is not direct, by what @func makes of them: a copy with
 * tags, for example. If @func fails, @file is unchanged. */
gboolean cltts_output_file_rewrite (
    ClttsOutputFile *file, ClttsCopyFunc func, gpointer user_data, GError **error);

/* Writes out and closes a @file that is complete and not direct, which gives up its lock. */
gboolean cltts_output_file_close (ClttsOutputFile *file, GError **error);

/* Gives all the files their names, or none of them if there is an error. Call it at most once.
 * @is_whole: FALSE after a stop. The files then take names that no existing file has.
 * Returns: (transfer full) (nullable): the names, in the order of adding, without direct outputs */
GStrv cltts_outputs_commit (ClttsOutputs *self, gboolean is_whole, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsOutputs, cltts_outputs_free)
