/* Which OpenCL devices a server speaks on. */
#pragma once

#include <glib.h>

/* @choices: (nullable): as the property "device" takes them. Without any, the server takes the best
 * device and all of the same kind: every discrete GPU of one driver, but no CPU beside them.
 * Returns: (transfer full) (nullable) (element-type guint): the devices' indexes, at least one */
GArray *cltts_devices_choose (const gchar *const *choices, GError **error);
