/* The elements are in libgstcltts, so that the plugin and an application that calls the library
 * share one batch, one kernel cache and one scratch pool. */
#include <gst/cltts/cltts.h>

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cltts, "Neural text-to-speech on OpenCL",
    gst_cltts_register_elements, CLTTS_VERSION, CLTTS_LICENSE, PACKAGE, CLTTS_ORIGIN)
