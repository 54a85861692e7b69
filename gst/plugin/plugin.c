#include "gst/plugin/gstcltts.h"
#include "gst/plugin/gstclttslevel.h"
#include "gst/plugin/gstclttssrc.h"

GST_DEBUG_CATEGORY (gst_cltts_debug);

/* No OpenCL here: the plugin must load, and be inspected, without a driver. */
static gboolean
plugin_init (GstPlugin *plugin)
{
  GST_DEBUG_CATEGORY_INIT (gst_cltts_debug, "cltts", 0, "Text-to-speech on OpenCL");
  return GST_ELEMENT_REGISTER (cltts, plugin) && GST_ELEMENT_REGISTER (clttssrc, plugin) &&
      GST_ELEMENT_REGISTER (clttslevel, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cltts, "Neural text-to-speech on OpenCL",
    plugin_init, CLTTS_VERSION, CLTTS_LICENSE, PACKAGE, "Unknown package origin")
