/* Opens the library's modules. A module keeps a heavy dependency out of the processes that never
 * use it. */
#pragma once

#include <glib.h>

/* Opens libcltts-@name.so, and keeps it open.
 * Returns: (transfer none) (nullable): its table of functions, the symbol cltts_@name. If that is
 * NULL, g_module_error() tells why. */
gconstpointer cltts_module_open (const gchar *name);
