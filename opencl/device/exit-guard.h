/* Keeps our threads out of the driver while the process exits.
 *
 * Engines outlive their pipelines, so exit() may destroy a driver's globals
 * while we compile, run or unload. It waits for the guarded sections that are
 * under way, and later ones are refused. */
#pragma once

#include <glib.h>

/* Call after a driver was loaded: exit handlers run newest first. */
void cltts_exit_guard_install (void);

/* On TRUE, pair with cltts_exit_guard_leave(). Sections may nest. */
gboolean cltts_exit_guard_enter (GError **error);
void cltts_exit_guard_leave (void);
