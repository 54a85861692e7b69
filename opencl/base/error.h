/* The project's three domains of GError, whose errors carry two more fields.
 *
 * The *origin* is the place in the source that made the error. An error often crosses several
 * threads before it reaches the bus, whose debug string is to name that place.
 *
 * The *setting* is the element's property that is at fault, or that would mend the fault. A message
 * never names a property itself, since each front end has its own name for it: "voice-id" is
 * --voice to the command, and "voice" to the server's clients. */
#pragma once

#include "opencl/base/origin.h"

/* The codes are in opencl/device/error.h, src/error.h and gst/server/core/error.h. */
GQuark cltts_cl_error_quark (void);
GQuark cltts_error_quark (void);
GQuark cltts_serve_error_quark (void);

/* Sets @error (nullable), unless it is set already.
 * @setting: (nullable): static or interned
 * Returns: FALSE */
gboolean cltts_error_set (GError **error, ClttsOrigin origin, GQuark domain, gint code,
    const gchar *setting, const gchar *format, ...) G_GNUC_PRINTF (6, 7);
/* Makes @setting the one at fault in @error, if that is set and is of one of our domains. */
void cltts_error_blame (GError **error, const gchar *setting);

/* Returns: where @error was made, or @fallback if that is not known */
ClttsOrigin cltts_error_get_origin (const GError *error, ClttsOrigin fallback);
/* Returns: (nullable) */
const gchar *cltts_error_get_setting (const GError *error);
