#include "opencl/error.h"

#include <CL/cl.h>

GQuark
cltts_cl_error_quark (void)
{
  return g_quark_from_static_string ("cltts-cl-error");
}

gboolean
cltts_cl_check (gint status, const gchar *action, GError **error)
{
  switch (status) {
    case CL_SUCCESS:
      return TRUE;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
      g_set_error (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_MEMORY,
          "OpenCL ran out of memory as it tried to %s (error %d). Lower \"slots\", or choose "
          "another \"device\".",
          action, status);
      return FALSE;
    default:
      g_set_error (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_DRIVER,
          "OpenCL failed to %s (error %d). Restart the pipeline; if it fails again, update the "
          "driver or choose another \"device\".",
          action, status);
      return FALSE;
  }
}
