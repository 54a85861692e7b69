/* A disk cache in $XDG_CACHE_HOME/cltts, for program binaries and other results that depend on the
 * device, such as the tuning.
 *
 * A file holds the SHA-256 of its key and contents, then the contents. A damaged file is a miss,
 * and a cache that cannot be written is not an error. */
#pragma once

#include "opencl/device/discovery.h"

/* Returns: (transfer full): a hash of the device, its driver, @source and @options */
gchar *cltts_binary_cache_key (
    const ClttsDeviceInfo *device, const gchar *source, const gchar *options);

/* Returns: (transfer full) (nullable) */
GBytes *cltts_binary_cache_load (const gchar *key);
gboolean cltts_binary_cache_store (const gchar *key, const guint8 *binary, gsize size);

/* The same kind of file in any @folder, which must exist. A file is written under a temporary name
 * and then renamed, and only its owner may read it. A failure to store sets errno. */
GBytes *cltts_checked_file_load (const gchar *folder, const gchar *key);
gboolean cltts_checked_file_store (
    const gchar *folder, const gchar *key, const guint8 *data, gsize size);
