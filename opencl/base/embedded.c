#include "opencl/base/embedded.h"

#include "opencl/base/macros.h"

GResource *
cltts_embedded_get (void (*register_resource) (void), GResource *(*get_resource) (void) )
{
  static GMutex lock;
  CLTTS_LOCKED (&lock);

  if (!get_resource ()) {
    register_resource ();
    /* Another thread may be finishing the registration. Any global lookup waits for that thread. */
    g_resources_get_info ("/cltts", G_RESOURCE_LOOKUP_FLAGS_NONE, NULL, NULL, NULL);
  }
  return get_resource ();
}
