/* Program binaries on disk, under $XDG_CACHE_HOME/cltts.
 *
 * A file is the SHA-256 of its key and binary, then the binary. Damage is a
 * miss, and a cache that cannot be written is no error. */
#pragma once

#include "opencl/device/discovery.h"

/* Returns: (transfer full): a name for all that a binary depends on */
gchar *cltts_binary_cache_key (
    const ClttsDeviceInfo *device, const gchar *source, const gchar *options);

/* Returns: (transfer full) (nullable) */
GBytes *cltts_binary_cache_load (const gchar *key);
gboolean cltts_binary_cache_store (const gchar *key, const guint8 *binary, gsize size);
