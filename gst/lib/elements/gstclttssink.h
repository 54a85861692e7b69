#pragma once

#include <gst/gst.h>

#define GST_TYPE_CLTTS_SINK (gst_cltts_sink_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsSink, gst_cltts_sink, GST, CLTTS_SINK, GstBin)
GST_ELEMENT_REGISTER_DECLARE (clttssink);
