#include "opencl/device/error.h"

#include <CL/cl.h>

gboolean
cltts_cl_lacks_memory (gint status)
{
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

gint
cltts_cl_status_of_allocation (gint status)
{
  return status == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : status;
}

gboolean
cltts_cl_check_at (ClttsOrigin origin, gint status, const gchar *action, GError **error)
{
  if (cltts_cl_lacks_memory (status))
    cltts_error_set (error, origin, CLTTS_CL_ERROR, CLTTS_CL_ERROR_MEMORY, "slots",
        "OpenCL ran out of memory as it tried to %s (error %d). Use fewer slots, or choose another "
        "device.",
        action, status);
  else if (status != CL_SUCCESS)
    cltts_error_set (error, origin, CLTTS_CL_ERROR, CLTTS_CL_ERROR_DRIVER, "device",
        "OpenCL failed to %s (error %d). Restart the pipeline; if it fails again, update the "
        "driver or choose another device.",
        action, status);
  return status == CL_SUCCESS;
}
