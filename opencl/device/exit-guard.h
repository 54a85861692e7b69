/* Keeps our threads out of the OpenCL driver and other C++ libraries while the process exits.
 *
 * Engines outlive their pipelines, so exit() could destroy a driver's globals while we compile, run
 * or unload. Our exit handler waits for the guarded sections that are running, and later sections
 * are refused. */
#pragma once

#include <glib.h>

/* Call after a driver is loaded. Exit handlers run newest first, so ours then precedes its own. */
void cltts_exit_guard_install (void);
/* Has exit() call @work before it refuses sections, and wait for it for at most 20 s. There is only
 * one such function, which may be called more than once. */
void cltts_exit_guard_set_last_work (void (*work) (void));

/* On TRUE, pair with cltts_exit_guard_leave(). Sections may nest. */
gboolean cltts_exit_guard_enter (GError **error);
void cltts_exit_guard_leave (void);
