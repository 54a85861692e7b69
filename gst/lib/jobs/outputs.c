#include "gst/lib/jobs/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/formats/file.h"

/* A hidden or a partial name has to fit where the file's own name only just does. */
#define MAX_NAME_BYTES 200
#define MAX_LINKS 40
/* No system call waits for a FIFO's reader and can also be cancelled, so we ask this often. */
#define READER_POLL (50 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  ClttsOutputFile parent;
  gchar *given;    /* the path as the user spelled it */
  gchar *target;   /* the same with links followed; NULL if the file is direct */
  gchar *new_name; /* what the commit is to call the file */
  gchar *backup;   /* a hard link to the file that the commit has replaced */
} File;

struct _ClttsOutputs {
  GHashTable *roles; /* by a file's identity, how the job uses that file: a phrase for an error */
  GPtrArray *stored; /* File */
  GPtrArray *direct; /* File */
};

static gboolean
refuse (const gchar *path, gint code, GError **error)
{
  return cltts_fail_in_domain (error, G_IO_ERROR, G_IO_ERROR_FAILED, "Could not write %s: %s. %s",
      path, g_strerror (code),
      code == ENOSPC ? "Make room on its disk."
                     : "Choose a folder that exists and that you can write.");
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

static void
file_free (File *self)
{
  if (self->parent.path && !self->parent.is_direct)
    g_unlink (self->parent.path);
  if (self->backup)
    g_unlink (self->backup);
  if (self->parent.fd >= 0)
    g_close (self->parent.fd, NULL);
  g_free (self->parent.path);
  g_free (self->given);
  g_free (self->target);
  g_free (self->new_name);
  g_free (self->backup);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (File, file_free)

/* The hidden name is always the same, so a run takes over what a killed run has left.
 * @stage: ends the hidden name */
static File *
open_hidden (const gchar *given, const gchar *stage, GError **error)
{
  g_autoptr (File) self = g_new0 (File, 1);
  g_autofree gchar *path = NULL;
  GStatBuf old;
  gboolean exists = g_stat (given, &old) == 0;
  gint fd = -1;

  self->given = g_strdup (given);
  self->target = resolve (given);
  path = make_hidden_path (self->target, stage);
  if (!exists || g_access (given, W_OK) == 0)
    fd = g_open (path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, exists ? 0600 : 0666);
  self->parent.fd = fd;
  if (fd < 0) {
    refuse (given, errno, error);
    return NULL;
  }
  if (flock (fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_BUSY,
        "Another cltts is writing %s. Wait for it, or choose another name.", given);
    return NULL;
  }
  self->parent.path = g_steal_pointer (&path);
  if (exists)
    cltts_file_copy_access (fd, &old, old.st_mode & 0777);
  return ftruncate (fd, 0) == 0 || refuse (given, errno, error) ? g_steal_pointer (&self) : NULL;
}

static gboolean
is_fifo (const gchar *path)
{
  GStatBuf info;

  return g_stat (path, &info) == 0 && S_ISFIFO (info.st_mode);
}

/* A pipe is opened non-blocking, so that a reader that stalls cannot keep the job from stopping.
 * For standard output that takes a new open(): the flags of a dup() are shared with the shell. */
static File *
open_direct (const gchar *given, GCancellable *cancellable, GError **error)
{
  gboolean is_stdout = g_str_equal (given, "-");
  const gchar *path = is_stdout ? "/dev/stdout" : given;
  gboolean is_pipe = is_fifo (path);
  gint flags = O_WRONLY | O_CLOEXEC | (is_pipe ? O_NONBLOCK : O_TRUNC);
  gint fd = is_stdout && !is_pipe ? -1 : g_open (path, flags, 0);
  File *self;

  if (is_stdout && fd < 0)
    fd = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  while (fd < 0 && errno == ENXIO && is_pipe) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;
    g_usleep (READER_POLL);
    fd = g_open (path, flags, 0);
  }
  if (fd < 0) {
    refuse (path, errno, error);
    return NULL;
  }
  self = g_new0 (File, 1);
  self->parent = (ClttsOutputFile){ .fd = fd, .path = g_strdup (path), .is_direct = TRUE };
  return self;
}

ClttsOutputs *
cltts_outputs_new (void)
{
  return cltts_new (ClttsOutputs,
      .roles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
      .stored = g_ptr_array_new_with_free_func ((GDestroyNotify) file_free),
      .direct = g_ptr_array_new_with_free_func ((GDestroyNotify) file_free));
}

void
cltts_outputs_free (ClttsOutputs *self)
{
  g_hash_table_unref (self->roles);
  g_ptr_array_unref (self->stored);
  g_ptr_array_unref (self->direct);
  g_free (self);
}

void
cltts_outputs_protect (ClttsOutputs *self, const gchar *path)
{
  gchar *identity = identify (path, STDIN_FILENO);

  if (identity)
    g_hash_table_insert (self->roles, identity, "an input, and would be overwritten");
}

gboolean
cltts_outputs_check (const ClttsOutputs *self, const gchar *path, GError **error)
{
  g_autofree gchar *identity = identify (path, STDOUT_FILENO);
  const gchar *role = identity ? g_hash_table_lookup (self->roles, identity) : NULL;

  return !role ||
      cltts_fail (error, CLTTS_ERROR_INVALID_VALUE, "%s is also %s. Write to another file.",
          g_str_equal (path, "-") ? "Standard output" : path, role);
}

ClttsOutputFile *
cltts_outputs_add (ClttsOutputs *self, const gchar *path, GCancellable *cancellable, GError **error)
{
  g_autofree gchar *identity = identify (path, STDOUT_FILENO);
  /* A name such as /dev/stdout stands for a file that is open already, and has to stay that one. */
  gboolean is_direct =
      !identity || g_regex_match_simple ("^(?:-$|/dev/std|/dev/fd/|/proc/)", path, G_REGEX_RAW, 0);
  File *file;

  if (!cltts_outputs_check (self, path, error))
    return NULL;
  file = is_direct ? open_direct (path, cancellable, error) : open_hidden (path, "part", error);
  if (!file)
    return NULL;
  if (identity)
    g_hash_table_insert (self->roles, g_steal_pointer (&identity), "another output");
  g_ptr_array_add (is_direct ? self->direct : self->stored, file);
  return &file->parent;
}

gboolean
cltts_output_file_rewrite (
    ClttsOutputFile *file, ClttsCopyFunc func, gpointer user_data, GError **error)
{
  const gchar *given = ((File *) file)->given;
  g_autoptr (File) copy = open_hidden (given, "copy", error);
  gint old_fd = file->fd;

  if (!copy || !func (file->path, copy->parent.path, user_data, error))
    return FALSE;
  if (g_rename (copy->parent.path, file->path) != 0)
    return refuse (given, errno, error);
  file->fd = copy->parent.fd;
  copy->parent.fd = old_fd;
  return TRUE;
}

static gboolean
sync_file (const File *self, GError **error)
{
  return self->parent.fd < 0 || fsync (self->parent.fd) == 0 || errno == EINVAL ||
      refuse (self->given, errno, error);
}

gboolean
cltts_output_file_close (ClttsOutputFile *file, GError **error)
{
  if (!sync_file ((File *) file, error))
    return FALSE;
  g_close (file->fd, NULL);
  file->fd = -1;
  return TRUE;
}

/* Returns: (transfer full): "book.partial.m4b" for the @number 1, then "book.partial-2.m4b"... */
static gchar *
make_partial_name (const File *self, guint number)
{
  /* The hidden file is beside a link's target, and a rename cannot move a file to another disk. */
  const gchar *path =
      g_file_test (self->given, G_FILE_TEST_IS_SYMLINK) ? self->target : self->given;
  const gchar *name = strrchr (path, '/') ? strrchr (path, '/') + 1 : path;
  const gchar *dot = strrchr (name, '.') ? strrchr (name, '.') : name + strlen (name);
  const gchar *end = dot - name > MAX_NAME_BYTES ? g_utf8_prev_char (name + MAX_NAME_BYTES) : dot;

  if (number == 1)
    return g_strdup_printf ("%.*s.partial%s", (gint) (end - path), path, dot);
  return g_strdup_printf ("%.*s.partial-%u%s", (gint) (end - path), path, number, dot);
}

/* @number: of the partial names, or 0 for the files' own names
 * Returns: FALSE if one of the partial names is taken */
static gboolean
choose_names (ClttsOutputs *self, guint number)
{
  GStatBuf info;

  for (guint i = 0; i < self->stored->len; i++) {
    File *file = self->stored->pdata[i];

    g_free (file->new_name);
    file->new_name = number ? make_partial_name (file, number) : g_strdup (file->target);
    if (number && g_lstat (file->new_name, &info) == 0)
      return FALSE;
  }
  return TRUE;
}

static gboolean
take_name (File *self, GError **error)
{
  self->backup = make_hidden_path (self->target, "old");
  g_unlink (self->backup);
  if (link (self->new_name, self->backup) != 0)
    g_clear_pointer (&self->backup, g_free);
  if (g_rename (self->parent.path, self->new_name) != 0)
    return refuse (self->given, errno, error);
  g_clear_pointer (&self->parent.path, g_free);
  return TRUE;
}

static void
give_name_back (File *self)
{
  if (self->backup)
    (void) g_rename (self->backup, self->new_name);
  else
    g_unlink (self->new_name);
}

GStrv
cltts_outputs_commit (ClttsOutputs *self, gboolean is_whole, GError **error)
{
  File **files = (File **) self->stored->pdata;
  guint count = self->stored->len;
  GStrv names;

  for (guint i = 0; i < count; i++) {
    if (!sync_file (files[i], error))
      return NULL;
  }
  for (guint number = is_whole ? 0 : 1; !choose_names (self, number);)
    number++;
  /* The first file is the audio. It is renamed last, so its safety needs no hard link, which some
   * file systems lack. */
  for (guint i = count; i > 0; i--) {
    if (take_name (files[i - 1], error))
      continue;
    while (i < count)
      give_name_back (files[i++]);
    return NULL;
  }
  names = g_new0 (gchar *, count + 1);
  for (guint i = 0; i < count; i++)
    names[i] = g_strdup (is_whole ? files[i]->given : files[i]->new_name);
  return names;
}
