/* Host memory that goes back to the system.
 *
 * glibc's malloc keeps what is freed, for later use. Once it has freed one large block, it also
 * takes blocks of up to 32 MB from its heaps, and has to clear those when it reuses them. A process
 * would then stay as large as its largest model, and grow with each reload. */
#pragma once

#include <glib.h>

/* Zeros that take no RAM until they are written, for a block that is seldom used in full.
 * Returns: (transfer full) (nullable): NULL if the system has no room */
gpointer cltts_pages_new (gsize size);
/* @pages: (nullable). @size: as it was given to cltts_pages_new() */
void cltts_pages_free (gpointer pages, gsize size);

/* Gives the system the pages that malloc holds but does not use. It takes some milliseconds, so it
 * is for after a model's load or unload. */
void cltts_memory_trim (void);
