#include "src/formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "opencl/base/macros.h"
#include "src/error.h"

#define LFS_POINTER "version https://git-lfs"
/* The unit of fetching and dropping. Where pages are larger than this, nothing is dropped. */
#define BLOCK ((gsize) 16 * 1024)

static gboolean
refuse_unreadable (const gchar *path, GError **error)
{
  return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "The file %s cannot be read: %s. Check that this user may read it.", path,
      g_strerror (errno));
}

static gboolean
reserve_memory (ClttsFile *self, GError **error)
{
  gpointer data;

  if (self->size == 0)
    return cltts_fail (
        error, CLTTS_ERROR_FORMAT, "The file %s is empty. " CLTTS_FETCH_AGAIN, self->path);
  data = mmap (NULL, CLTTS_ROUND_UP (self->size, BLOCK), PROT_READ | PROT_WRITE,
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED)
    return refuse_unreadable (self->path, error);
  self->data = data;
  self->is_fetched = g_malloc0 (CLTTS_DIV_UP (self->size, BLOCK));
  return TRUE;
}

static gboolean
refuse_lfs_pointer (ClttsFile *self, GError **error)
{
  cltts_file_fetch (self, self->data, strlen (LFS_POINTER));
  if (memcmp (self->data, LFS_POINTER, strlen (LFS_POINTER)) != 0)
    return TRUE;
  return cltts_fail (error, CLTTS_ERROR_FORMAT,
      "The file %s is a Git LFS pointer, not the data. Run `git lfs pull` in its repository, or "
      "use `cltts pull`.",
      self->path);
}

ClttsFile *
cltts_file_open (const gchar *path, GError **error)
{
  g_autoptr (ClttsFile) self = NULL;

  /* Opening a pipe would block. */
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    cltts_fail (error, CLTTS_ERROR_NOT_FOUND, "The file %s is missing. " CLTTS_FETCH_AGAIN, path);
    return NULL;
  }
  self = g_atomic_rc_box_new0 (ClttsFile);
  self->path = g_strdup (path);
  self->descriptor = g_open (path, O_RDONLY | O_CLOEXEC, 0);
  if (self->descriptor < 0 || fstat (self->descriptor, &self->opened) != 0) {
    refuse_unreadable (path, error);
    return NULL;
  }
  self->size = self->opened.st_size;
  if (!reserve_memory (self, error) || !refuse_lfs_pointer (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

static void
file_clear (ClttsFile *self)
{
  if (self->is_fetched)
    munmap (self->data, CLTTS_ROUND_UP (self->size, BLOCK));
  if (self->descriptor >= 0)
    close (self->descriptor);
  g_free (self->is_fetched);
  g_free (self->path);
}

CLTTS_DEFINE_REF_COUNTING (ClttsFile, cltts_file, file_clear)

/* Offsets in the file. */
typedef struct {
  gsize start, end;
} Range;

/* Returns: an empty range for memory that needs no fetching */
static Range
find_range (const ClttsFile *self, gconstpointer data, gsize size)
{
  gsize start = (guintptr) data - (guintptr) self->data;

  if (!self->is_fetched || start >= self->size)
    return (Range){ 0 };
  return (Range){ .start = start, .end = start + MIN (size, self->size - start) };
}

static Range
find_array (const ClttsFile *self, const ClttsArray *array)
{
  gssize before = 0, after = array->type == CLTTS_F32 ? 4 : 2;

  if (!array->data)
    return (Range){ 0 };
  for (guint axis = 0; axis < CLTTS_ARRAY_AXES; axis++) {
    gssize reach = (array->size[axis] - 1) * array->stride[axis];

    before += MAX (-reach, 0);
    after += MAX (reach, 0);
  }
  return find_range (self, array->data - before, before + after);
}

static void
read_blocks (ClttsFile *self, gsize first, gsize count)
{
  gsize start = first * BLOCK, end = MIN (start + count * BLOCK, self->size);

#ifdef MADV_POPULATE_WRITE
  /* One call costs less than a fault for each page. If it fails, the pages come by faults. */
  madvise (self->data + start, end - start, MADV_POPULATE_WRITE);
#endif
  while (start < end && !self->has_failed) {
    gssize n_read = pread (self->descriptor, self->data + start, end - start, (off_t) start);

    if (n_read > 0)
      start += n_read;
    else if (n_read == 0 || errno != EINTR)
      self->has_failed = TRUE;
  }
  memset (self->is_fetched + first, TRUE, count);
}

static void
fetch_range (ClttsFile *self, Range range)
{
  gsize end = CLTTS_DIV_UP (range.end, BLOCK);

  for (gsize first = range.start / BLOCK; first < end; first++) {
    gsize count = 0;

    while (first + count < end && !self->is_fetched[first + count])
      count++;
    if (count > 0)
      read_blocks (self, first, count);
    first += count;
  }
}

/* Drops only whole blocks, since a partly covered one may hold another array that is in use. */
static void
drop_range (ClttsFile *self, Range range)
{
  gsize first = CLTTS_DIV_UP (range.start, BLOCK), end = range.end / BLOCK;

  if (first >= end || (gsize) sysconf (_SC_PAGESIZE) > BLOCK)
    return;
  madvise (self->data + first * BLOCK, (end - first) * BLOCK, MADV_DONTNEED);
  memset (self->is_fetched + first, FALSE, end - first);
}

void
cltts_file_fetch (ClttsFile *self, gconstpointer data, gsize size)
{
  fetch_range (self, find_range (self, data, size));
}

ClttsArray
cltts_file_fetch_array (ClttsFile *self, ClttsArray array)
{
  fetch_range (self, find_array (self, &array));
  return array;
}

void
cltts_file_drop_array (ClttsFile *self, ClttsArray array)
{
  drop_range (self, find_array (self, &array));
}

void
cltts_file_drop_all (ClttsFile *self)
{
  drop_range (self, find_range (self, self->data, self->size));
}

gboolean
cltts_file_check (const ClttsFile *self, GError **error)
{
  GStatBuf now;

  if (!self->has_failed && fstat (self->descriptor, &now) == 0 &&
      now.st_size == self->opened.st_size &&
      memcmp (&now.st_mtim, &self->opened.st_mtim, sizeof (now.st_mtim)) == 0)
    return TRUE;
  g_clear_error (error);
  return cltts_fail (error, CLTTS_ERROR_FORMAT,
      "The file %s changed while it was being read, or its disk failed. Try again once it is "
      "whole.",
      self->path);
}

gchar *
cltts_file_choose (const gchar *folder, const gchar *preferred, const gchar *other)
{
  g_autofree gchar *first = g_build_filename (folder, preferred, NULL);
  g_autofree gchar *second = g_build_filename (folder, other, NULL);

  return g_strdup (
      !g_file_test (first, G_FILE_TEST_EXISTS) && g_file_test (second, G_FILE_TEST_EXISTS) ? second
                                                                                           : first);
}

gchar *
cltts_file_identify (const gchar *path)
{
  GStatBuf info = { 0 };

  (void) g_stat (path, &info);
  /* A folder is the same one whatever is put into it. */
  if (S_ISDIR (info.st_mode))
    return g_strdup_printf ("%ju:%ju", (uintmax_t) info.st_dev, (uintmax_t) info.st_ino);
  return g_strdup_printf ("%ju:%ju:%jd:%jd.%ld", (uintmax_t) info.st_dev, (uintmax_t) info.st_ino,
      (intmax_t) info.st_size, (intmax_t) info.st_mtime, info.st_mtim.tv_nsec);
}

void
cltts_file_copy_access (gint fd, const GStatBuf *model, mode_t mode)
{
  if (fchown (fd, model->st_uid, model->st_gid) != 0 && fchown (fd, (uid_t) -1, model->st_gid) != 0)
    mode &= 0707 | mode << 3;
  fchmod (fd, mode);
}
