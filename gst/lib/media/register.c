#include <gst/cltts/cltts.h>

#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/gstcltts.h"
#include "gst/lib/elements/gstclttsduck.h"
#include "gst/lib/elements/gstclttselements.h"

/* No OpenCL here: the plugin must load, and be inspected, without a driver. */
gboolean
gst_cltts_register_elements (GstPlugin *plugin)
{
  gst_cltts_log_init ();
  return GST_ELEMENT_REGISTER (cltts, plugin) && GST_ELEMENT_REGISTER (clttssrc, plugin) &&
      GST_ELEMENT_REGISTER (clttslevel, plugin) && GST_ELEMENT_REGISTER (clttsduck, plugin) &&
      GST_ELEMENT_REGISTER (clttssubparse, plugin) && GST_ELEMENT_REGISTER (clttssink, plugin) &&
      GST_ELEMENT_REGISTER (clttsdec, plugin) && GST_ELEMENT_REGISTER (clttsfilesrc, plugin);
}
