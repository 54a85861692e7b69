/* A device's cache of OpenCL programs, one for each kernel and set of defines. A program is looked
 * up in memory, then on disk, and only then compiled. All calls are thread-safe. */
#pragma once

#include "opencl/device/device.h"

typedef struct _ClttsProgram ClttsProgram;

/* @device: (transfer none): owns the cache */
ClttsPrograms *cltts_programs_new (ClttsDevice *device);
/* Call on the worker. Saves the unsaved programs first. */
void cltts_programs_free (ClttsPrograms *self);

/* Writes the newly built and launched programs to the disk cache. PoCL compiles each one again for
 * that and runs no kernel meanwhile, so call this when nobody is waiting for speech. Do not call it
 * on the worker. */
void cltts_programs_save (ClttsPrograms *self);
/* The same for one program. Returns: FALSE if none was left to save */
gboolean cltts_programs_save_one (ClttsPrograms *self);
gboolean cltts_programs_have_unsaved (ClttsPrograms *self);

/* The program of kernels/@name.cl, whose one kernel is called "run". Builds
 * nothing yet.
 * Returns: (transfer none): valid as long as the device */
ClttsProgram *cltts_programs_get (ClttsPrograms *self, const gchar *name, const gchar *defines);

const gchar *cltts_program_get_name (const ClttsProgram *self);
/* Returns: (transfer none) (nullable): the program's key in the disk cache, once it is built */
const gchar *cltts_program_get_key (ClttsProgram *self);
/* Returns: the numeric value of the define @name, or 0 if the program has no such define */
guint cltts_program_get_define (const ClttsProgram *self, const gchar *name);

/* Loads or compiles the program, which can take seconds. Later calls return at once. */
gboolean cltts_program_build (ClttsProgram *self, GError **error);
/* Asks for the most work-items that a work-group of this program may have. That can be fewer than
 * the device allows, since it depends on the registers that the kernel takes. */
gboolean cltts_program_query_group_limit (ClttsProgram *self, gsize *limit, GError **error);
/* Returns: (transfer full) */
cl_kernel cltts_program_new_kernel (ClttsProgram *self, GError **error);

/* Marks the program as ready to be saved. Some drivers only finish compiling at the first
 * launch. */
void cltts_program_set_launched (ClttsProgram *self);
gboolean cltts_program_was_launched (ClttsProgram *self);
