/* A device's programs, one for each kernel and set of defines. They are found
 * in memory, then on disk, and only then built. All calls are thread-safe. */
#pragma once

#include "opencl/device.h"

typedef struct _ClttsProgram ClttsProgram;

/* @device: (transfer none): owns the cache */
ClttsPrograms *cltts_programs_new (ClttsDevice *device);
void cltts_programs_free (ClttsPrograms *self);

/* The program of kernels/@name.cl, whose one kernel is called "run". Builds
 * nothing yet.
 * Returns: (transfer none): valid as long as the device */
ClttsProgram *cltts_programs_get (ClttsPrograms *self, const gchar *name, const gchar *defines);

/* Takes up to seconds the first time, and no time after that. */
gboolean cltts_program_build (ClttsProgram *self, GError **error);
/* Returns: (transfer full) */
cl_kernel cltts_program_new_kernel (ClttsProgram *self, GError **error);

/* Some drivers finish compiling at the first launch, so the binary is worth
 * keeping only after it. Marking the program as launched writes it to disk. */
void cltts_program_set_launched (ClttsProgram *self);
gboolean cltts_program_was_launched (ClttsProgram *self);
