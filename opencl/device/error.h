/* Errors of the OpenCL layer. */
#pragma once

#include "opencl/base/error.h"

#define CLTTS_CL_ERROR (cltts_cl_error_quark ())

typedef enum {
  CLTTS_CL_ERROR_NO_DEVICE,
  CLTTS_CL_ERROR_MEMORY,
  CLTTS_CL_ERROR_BUILD,
  CLTTS_CL_ERROR_INVALID, /* the caller's shapes or ranges do not agree */
  CLTTS_CL_ERROR_DRIVER,
  CLTTS_CL_ERROR_GROUP_SIZE, /* a kernel needs smaller work-groups; see cltts_plan_warm() */
  CLTTS_CL_ERROR_WRONG_RESULT,
} ClttsClError;

/* Sets @error, unless it is set already. Returns: FALSE */
#define cltts_cl_fail(error, code, ...) \
  cltts_error_set (error, CLTTS_HERE, CLTTS_CL_ERROR, code, "device", __VA_ARGS__)

gboolean cltts_cl_lacks_memory (gint status);
/* Intel's and Mesa's drivers report a lack of memory as CL_OUT_OF_RESOURCES, which NVIDIA's gives
 * for a kernel that has crashed. So that code means memory only from a call that allocates: one
 * that makes a buffer, or may be the first to use it. Returns: @status of such a call, made
 * unambiguous */
gint cltts_cl_status_of_allocation (gint status);
/* Returns: whether @status is CL_SUCCESS. @action completes "OpenCL failed to ...". */
gboolean cltts_cl_check_at (ClttsOrigin origin, gint status, const gchar *action, GError **error);
#define cltts_cl_check(...) cltts_cl_check_at (CLTTS_HERE, __VA_ARGS__)
