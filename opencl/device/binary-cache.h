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
