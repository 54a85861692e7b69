#include "gst/command/pending-file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* A hidden name has to fit where the file's own only just does. */
#define MAX_NAME_BYTES 200
#define MAX_LINKS 40

static gboolean
refuse (const gchar *path, gint code, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "Could not write %s: %s. %s", path,
      g_strerror (code),
      code == ENOSPC ? "Make room on its disk."
                     : "Choose a folder that exists and that you can write.");
  return FALSE;
}

/* Follows links, also to a file that is not there yet. Returns: (transfer full) */
static gchar *
resolve (const gchar *path)
{
  g_autofree gchar *last = g_strdup (path);
  g_autofree gchar *folder = g_path_get_dirname (last);
  g_autofree gchar *name = NULL;
  g_autofree gchar *real_folder = NULL;

  for (guint i = 0; i < MAX_LINKS && g_file_test (last, G_FILE_TEST_IS_SYMLINK); i++) {
    g_autofree gchar *link = g_file_read_link (last, NULL);

    if (!link)
      break;
    g_free (last);
    last = g_path_is_absolute (link) ? g_strdup (link) : g_build_filename (folder, link, NULL);
    g_free (folder);
    folder = g_path_get_dirname (last);
  }
  name = g_path_get_basename (last);
  real_folder = realpath (folder, NULL);
  return g_build_filename (real_folder ? real_folder : folder, name, NULL);
}

static gchar *
make_hidden_path (const gchar *target, const gchar *stage)
{
  g_autofree gchar *folder = g_path_get_dirname (target);
  g_autofree gchar *name = g_path_get_basename (target);
  g_autofree gchar *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA1, name, -1);

  return g_strdup_printf (
      "%s/.%s.%s", folder, strlen (name) > MAX_NAME_BYTES ? digest : name, stage);
}

/* The name is always the same, so a run takes over what a killed one has left. */
static gboolean
open_hidden (ClttsPendingFile *self, const gchar *given, const gchar *stage, GError **error)
{
  g_autofree gchar *path = make_hidden_path (self->target, stage);
  GStatBuf old;

  self->fd = g_open (path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (self->fd < 0)
    return refuse (given, errno, error);
  if (flock (self->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_BUSY,
        "Another cltts is writing %s. Wait for it, or choose another name.", given);
    return FALSE;
  }
  self->path = g_steal_pointer (&path);
  if (g_stat (self->target, &old) == 0)
    fchmod (self->fd, old.st_mode & 0777);
  return ftruncate (self->fd, 0) == 0 || refuse (given, errno, error);
}

ClttsPendingFile *
cltts_pending_file_open (const gchar *target, const gchar *stage, GError **error)
{
  g_autoptr (ClttsPendingFile) self = g_new0 (ClttsPendingFile, 1);
  gboolean exists = g_file_test (target, G_FILE_TEST_EXISTS);

  self->fd = -1;
  /* A name such as /dev/stdout stands for a file that is open already, and has to stay that one. */
  self->is_direct = (exists && !g_file_test (target, G_FILE_TEST_IS_REGULAR)) ||
      g_regex_match_simple ("^/(?:dev/(?:std|fd/)|proc/)", target, G_REGEX_RAW, 0);
  if (self->is_direct) {
    self->path = g_strdup (target);
    self->fd = g_open (target, O_WRONLY | O_TRUNC | O_CLOEXEC, 0);
    return self->fd >= 0 || refuse (target, errno, error) ? g_steal_pointer (&self) : NULL;
  }
  if (exists && g_access (target, W_OK) != 0) {
    refuse (target, errno, error);
    return NULL;
  }
  self->target = resolve (target);
  return open_hidden (self, target, stage, error) ? g_steal_pointer (&self) : NULL;
}

gboolean
cltts_pending_file_commit (ClttsPendingFile *self, GError **error)
{
  if (self->is_direct)
    return TRUE;
  if ((fsync (self->fd) != 0 && errno != EINVAL) || g_rename (self->path, self->target) != 0)
    return refuse (self->target, errno, error);
  g_clear_pointer (&self->path, g_free);
  return TRUE;
}

void
cltts_pending_file_free (ClttsPendingFile *self)
{
  if (self->path && !self->is_direct)
    g_unlink (self->path);
  if (self->fd >= 0)
    g_close (self->fd, NULL);
  g_free (self->path);
  g_free (self->target);
  g_free (self);
}

/* @stream: the one that "-" stands for
 * Returns: (transfer full) (nullable): the same for all names of one file; NULL for a pipe or a
 * device */
static gchar *
identify (const gchar *path, gint stream)
{
  GStatBuf info;

  if ((g_str_equal (path, "-") ? fstat (stream, &info) : g_stat (path, &info)) != 0)
    return resolve (path);
  return S_ISREG (info.st_mode)
      ? g_strdup_printf ("%ju:%ju", (uintmax_t) info.st_dev, (uintmax_t) info.st_ino)
      : NULL;
}

gboolean
cltts_check_outputs (const GPtrArray *outputs, const GPtrArray *inputs, GError **error)
{
  g_autoptr (GHashTable) roles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < inputs->len; i++) {
    gchar *identity = identify (inputs->pdata[i], STDIN_FILENO);

    if (identity)
      g_hash_table_insert (roles, identity, "an input, and would be overwritten");
  }
  for (guint i = 0; i < outputs->len; i++) {
    const gchar *path = outputs->pdata[i];
    g_autofree gchar *identity = identify (path, STDOUT_FILENO);
    const gchar *role = identity ? g_hash_table_lookup (roles, identity) : NULL;

    if (role) {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
          "%s is also %s. Write to another file",
          g_str_equal (path, "-") ? "Standard output" : path, role);
      return FALSE;
    }
    if (identity)
      g_hash_table_insert (roles, g_steal_pointer (&identity), "another output");
  }
  return TRUE;
}
