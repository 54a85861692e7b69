/* Finds the uncompressed entries of a ZIP file in memory. The ZIP libraries
 * only copy entries out, and a checkpoint is too large to hold twice. */
#pragma once

#include "src/formats/cursor.h"

/* Returns: (transfer full) (nullable): each entry's name to a ClttsCursor */
GHashTable *cltts_zip_list (ClttsCursor file);
