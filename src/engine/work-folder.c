#include "src/engine/work-folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>

#include "opencl/base/macros.h"
#include "opencl/device/binary-cache.h"
#include "src/formats/file.h"

/* No entry is stored unless this much of the disk stays free. Below half of it, entries are
 * deleted. The other half is more than the output can grow by in one utterance. */
#define RESERVE ((guint64) 64 << 20)
#define KEY_DIGITS 64
#define KEEP_MARK "keep"
/* The two files of the folders that version 0.2 made. */
#define OLD_JOURNAL "journal"
#define OLD_AUDIO "audio"

struct _ClttsWorkFolder {
  gchar *path;
  GStatBuf output;

  GMutex lock;      /* guards all below, and every change to the folder */
  GHashTable *uses; /* by key, a count */
  GQueue warnings;
  gboolean is_prepared, has_failed;
};

static gboolean
has_file (const ClttsWorkFolder *self, const gchar *name)
{
  g_autofree gchar *path = g_build_filename (self->path, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

/* Returns: the bytes that this has freed */
static guint64
delete_file (const ClttsWorkFolder *self, const gchar *name)
{
  g_autofree gchar *path = g_build_filename (self->path, name, NULL);
  GStatBuf info;

  return g_lstat (path, &info) == 0 && g_unlink (path) == 0 ? info.st_size : 0;
}

/* Deletes either the entries that this run has needed or the others, until @size bytes are freed.
 * A kill may have left an entry under a temporary name, which is its key and a suffix.
 * Returns: the bytes that are still to be freed */
static guint64
delete_entries (const ClttsWorkFolder *self, gboolean used, guint64 size)
{
  g_autoptr (GDir) folder = g_dir_open (self->path, 0, NULL);

  for (const gchar *name; size > 0 && folder && (name = g_dir_read_name (folder));) {
    if (strspn (name, "0123456789abcdef") == KEY_DIGITS &&
        g_hash_table_contains (self->uses, name) == used) {
      guint64 freed = delete_file (self, name);

      size -= MIN (size, freed);
    }
  }
  return size;
}

/* A link is left alone: the folder may belong to another user, who could point it anywhere. */
static void
copy_access (const ClttsWorkFolder *self, const gchar *path, mode_t mode)
{
  gint fd = g_open (path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0);

  if (fd < 0)
    return;
  cltts_file_copy_access (fd, &self->output, mode);
  g_close (fd, NULL);
}

static void
copy_folder_access (const ClttsWorkFolder *self)
{
  mode_t mode = self->output.st_mode & 0666;

  copy_access (self, self->path, 0700 | mode | (mode & 0444) >> 2);
}

static void
prepare (ClttsWorkFolder *self)
{
  if (self->is_prepared)
    return;
  self->is_prepared = TRUE;
  if (g_mkdir (self->path, 0700) == 0)
    copy_folder_access (self);
}

static void
delete_old_kind (const ClttsWorkFolder *self)
{
  if (has_file (self, OLD_JOURNAL)) {
    delete_file (self, OLD_AUDIO);
    delete_file (self, OLD_JOURNAL);
  }
}

static guint64
query_free_space (const ClttsWorkFolder *self)
{
  g_autofree gchar *parent = g_path_get_dirname (self->path);
  struct statvfs disk;

  /* Some network file systems report no size at all. */
  if ((statvfs (self->path, &disk) != 0 && statvfs (parent, &disk) != 0) || disk.f_blocks == 0)
    return G_MAXUINT64;
  return (guint64) disk.f_bavail * disk.f_frsize;
}

/* @code: an errno */
static void
warn_once (ClttsWorkFolder *self, gint code)
{
  if (!self->has_failed)
    g_queue_push_tail (&self->warnings,
        g_strdup_printf ("Not all of the work can be kept in %s: %s. After a stop, the rest would "
                         "have to be made again.",
            self->path, code == ENOSPC ? "the disk is nearly full" : g_strerror (code)));
  self->has_failed = TRUE;
}

ClttsWorkFolder *
cltts_work_folder_new (const gchar *path, const GStatBuf *output)
{
  ClttsWorkFolder *self = g_new0 (ClttsWorkFolder, 1);

  self->path = g_strdup (path);
  self->output = *output;
  self->uses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_mutex_init (&self->lock);
  /* The output may have become more private since the last run. */
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    copy_folder_access (self);
  if (has_file (self, OLD_JOURNAL))
    g_queue_push_tail (&self->warnings,
        g_strdup_printf ("%s is from an older version of cltts, and cannot be gone on from. This "
                         "run starts at the beginning, and replaces that folder.",
            path));
  return self;
}

void
cltts_work_folder_free (ClttsWorkFolder *self)
{
  g_queue_clear_full (&self->warnings, g_free);
  g_hash_table_unref (self->uses);
  g_mutex_clear (&self->lock);
  g_free (self->path);
  g_free (self);
}

guint
cltts_work_folder_use (ClttsWorkFolder *self, const gchar *key)
{
  CLTTS_LOCKED (&self->lock);
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (self->uses, key));

  g_hash_table_insert (self->uses, g_strdup (key), GUINT_TO_POINTER (count + 1));
  return count;
}

GBytes *
cltts_work_folder_load (ClttsWorkFolder *self, const gchar *key)
{
  return cltts_checked_file_load (self->path, key);
}

void
cltts_work_folder_store (ClttsWorkFolder *self, const gchar *key, GBytes *entry)
{
  CLTTS_LOCKED (&self->lock);
  g_autofree gchar *path = g_build_filename (self->path, key, NULL);
  gsize size;
  const guint8 *data = g_bytes_get_data (entry, &size);
  gint code;

  if (!self->is_prepared)
    delete_old_kind (self);
  if (self->has_failed || query_free_space (self) < RESERVE + size) {
    warn_once (self, ENOSPC);
    return;
  }
  prepare (self);
  if (cltts_checked_file_store (self->path, key, data, size)) {
    copy_access (self, path, 0600 | (self->output.st_mode & 0666));
    return;
  }
  code = errno;
  warn_once (self, code);
  /* A quota does not show as a lack of free space, so the output's needs cannot be watched. */
  if (code == EDQUOT || code == ENOSPC)
    delete_entries (self, TRUE, G_MAXUINT64);
}

void
cltts_work_folder_make_room (ClttsWorkFolder *self, guint64 size)
{
  CLTTS_LOCKED (&self->lock);
  guint64 free_space = query_free_space (self), lack, rest;

  if (free_space >= size + RESERVE / 2)
    return;
  lack = size + RESERVE - free_space;
  /* The entries that this run has not reached yet can still save it time, so they go last. */
  rest = delete_entries (self, FALSE, delete_entries (self, TRUE, lack));
  if (rest < lack)
    warn_once (self, ENOSPC);
}

gchar *
cltts_work_folder_pop_warning (ClttsWorkFolder *self)
{
  CLTTS_LOCKED (&self->lock);

  return g_queue_pop_head (&self->warnings);
}

static void
mark_as_kept (const ClttsWorkFolder *self)
{
  g_autofree gchar *path = g_build_filename (self->path, KEEP_MARK, NULL);

  g_file_set_contents_full (
      path, "", 0, G_FILE_SET_CONTENTS_CONSISTENT, (gint) (self->output.st_mode & 0666), NULL);
}

void
cltts_work_folder_finish (ClttsWorkFolder *self, gboolean keep, gboolean is_excerpt)
{
  CLTTS_LOCKED (&self->lock);

  if (keep)
    mark_as_kept (self);
  if (!is_excerpt)
    delete_entries (self, FALSE, G_MAXUINT64);
  if (!has_file (self, KEEP_MARK))
    delete_entries (self, TRUE, G_MAXUINT64);
  g_rmdir (self->path);
}

void
cltts_work_folder_suspend (ClttsWorkFolder *self, gboolean keep)
{
  CLTTS_LOCKED (&self->lock);

  if (keep)
    mark_as_kept (self);
  if (g_file_test (self->path, G_FILE_TEST_IS_DIR))
    g_queue_push_tail (
        &self->warnings, g_strdup_printf ("The next run goes on from the work in %s", self->path));
}

void
cltts_work_folder_discard (ClttsWorkFolder *self)
{
  CLTTS_LOCKED (&self->lock);

  delete_entries (self, FALSE, G_MAXUINT64);
  delete_entries (self, TRUE, G_MAXUINT64);
  delete_old_kind (self);
  delete_file (self, KEEP_MARK);
  g_rmdir (self->path);
  self->is_prepared = FALSE;
}
