/* Errors of the OpenCL layer. */
#pragma once

#include <glib.h>

#define CLTTS_CL_ERROR (cltts_cl_error_quark ())

typedef enum {
  CLTTS_CL_ERROR_NO_DEVICE,
  CLTTS_CL_ERROR_MEMORY,
  CLTTS_CL_ERROR_BUILD,
  CLTTS_CL_ERROR_INVALID, /* the caller's shapes or ranges do not agree */
  CLTTS_CL_ERROR_DRIVER,
} ClttsClError;

GQuark cltts_cl_error_quark (void);

gboolean cltts_cl_lacks_memory (gint status);
/* TRUE if @status is CL_SUCCESS. @action completes "OpenCL failed to ...". */
gboolean cltts_cl_check (gint status, const gchar *action, GError **error);
