/* GErrors that remember where they were made. An error often crosses several threads before it
 * reaches the bus, and its debug string is to name the true origin. */
#pragma once

#include "opencl/base/origin.h"

/* @name: static. Returns: a domain whose errors have room for an origin */
GQuark cltts_error_register_domain (const gchar *name);

/* Sets @error (nullable), unless it is set already. @domain comes from the function above.
 * Returns: FALSE */
gboolean cltts_error_set (GError **error, ClttsOrigin origin, GQuark domain, gint code,
    const gchar *format, ...) G_GNUC_PRINTF (5, 6);

/* Returns: where @error was made, or @fallback if it does not know */
ClttsOrigin cltts_error_get_origin (const GError *error, ClttsOrigin fallback);
