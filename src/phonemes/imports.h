/* Redirects one shared library's calls of a function, and leaves all other callers in the process
 * alone. It rewrites the library's entry for that function in its global offset table. */
#pragma once

#include <glib.h>

/* Makes the library that holds @address call @function in place of the imported function @name.
 * No other thread may be running the library's code.
 * Returns: (nullable): the entry's old value, to pass as @function to undo the change. NULL if the
 * library does not import @name, or if the system forbids the change. */
gpointer cltts_import_replace (gconstpointer address, const gchar *name, gpointer function);
