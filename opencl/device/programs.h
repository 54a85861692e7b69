/* A device's programs, one for each kernel and set of defines. They are found
 * in memory, then on disk, and only then built. All calls are thread-safe. */
#pragma once

#include "opencl/device/device.h"

typedef struct _ClttsProgram ClttsProgram;

/* @device: (transfer none): owns the cache */
ClttsPrograms *cltts_programs_new (ClttsDevice *device);
/* For the worker. It saves them first. */
void cltts_programs_free (ClttsPrograms *self);

/* Writes the programs that were built and launched to disk. For that, PoCL compiles each again, and
 * runs no kernel meanwhile. So this is for a time when nobody waits for speech. Not for the
 * worker. */
void cltts_programs_save (ClttsPrograms *self);

/* The program of kernels/@name.cl, whose one kernel is called "run". Builds
 * nothing yet.
 * Returns: (transfer none): valid as long as the device */
ClttsProgram *cltts_programs_get (ClttsPrograms *self, const gchar *name, const gchar *defines);

const gchar *cltts_program_get_name (const ClttsProgram *self);
/* Returns: (transfer none) (nullable): once it is built, a name for its source, options and driver
 */
const gchar *cltts_program_get_key (ClttsProgram *self);
/* Returns: the number that the define @name stands for, or 0 if there is none */
guint cltts_program_get_define (const ClttsProgram *self, const gchar *name);

/* Takes up to seconds the first time, and no time after that. */
gboolean cltts_program_build (ClttsProgram *self, GError **error);
/* Asks for the most work-items that a work-group of this program may have. That can be fewer than
 * the device allows, since it depends on the registers that the kernel takes. */
gboolean cltts_program_query_group_limit (ClttsProgram *self, gsize *limit, GError **error);
/* Returns: (transfer full) */
cl_kernel cltts_program_new_kernel (ClttsProgram *self, GError **error);

/* Some drivers finish compiling at the first launch, so the binary is worth
 * keeping only after it. */
void cltts_program_set_launched (ClttsProgram *self);
gboolean cltts_program_was_launched (ClttsProgram *self);
