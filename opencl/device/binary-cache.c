#include "opencl/device/binary-cache.h"

#include <string.h>

#define DIGEST_SIZE 32

/* The checksum covers the key too, so that an intact file under a wrong name is a miss. */
static void
compute_digest (const gchar *key, const guint8 *binary, gsize size, guint8 *digest)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  gsize length = DIGEST_SIZE;

  g_checksum_update (checksum, (const guchar *) key, -1);
  g_checksum_update (checksum, binary, (gssize) size);
  g_checksum_get_digest (checksum, digest, &length);
}

gchar *
cltts_binary_cache_key (const ClttsDeviceInfo *device, const gchar *source, const gchar *options)
{
  g_autofree gchar *all = g_strjoin (
      "\n", device->platform, device->name, device->version, device->driver, options, source, NULL);

  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, all, -1);
}

GBytes *
cltts_checked_file_load (const gchar *folder, const gchar *key)
{
  g_autofree gchar *path = g_build_filename (folder, key, NULL);
  g_autofree gchar *file = NULL;
  guint8 digest[DIGEST_SIZE];
  gsize size;

  if (!g_file_get_contents (path, &file, &size, NULL) || size <= DIGEST_SIZE)
    return NULL;
  compute_digest (key, (guint8 *) file + DIGEST_SIZE, size - DIGEST_SIZE, digest);
  if (memcmp (digest, file, DIGEST_SIZE) != 0)
    return NULL;
  return g_bytes_new (file + DIGEST_SIZE, size - DIGEST_SIZE);
}

/* The checksum finds a file that a loss of power has cut, so a new file needs no fsync(). */
gboolean
cltts_checked_file_store (const gchar *folder, const gchar *key, const guint8 *data, gsize size)
{
  g_autofree gchar *path = g_build_filename (folder, key, NULL);
  g_autofree guint8 *file = g_malloc (DIGEST_SIZE + size);

  compute_digest (key, data, size, file);
  memcpy (file + DIGEST_SIZE, data, size);
  return g_file_set_contents_full (path, (gchar *) file, (gssize) (DIGEST_SIZE + size),
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
}

GBytes *
cltts_binary_cache_load (const gchar *key)
{
  g_autofree gchar *folder = g_build_filename (g_get_user_cache_dir (), "cltts", NULL);

  return cltts_checked_file_load (folder, key);
}

gboolean
cltts_binary_cache_store (const gchar *key, const guint8 *binary, gsize size)
{
  g_autofree gchar *folder = g_build_filename (g_get_user_cache_dir (), "cltts", NULL);

  return g_mkdir_with_parents (folder, 0700) == 0 &&
      cltts_checked_file_store (folder, key, binary, size);
}
