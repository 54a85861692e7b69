#pragma once

#include <gst/base/gstaggregator.h>

#define GST_TYPE_CLTTS_DUCK (gst_cltts_duck_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsDuck, gst_cltts_duck, GST, CLTTS_DUCK, GstAggregator)
GST_ELEMENT_REGISTER_DECLARE (clttsduck);
