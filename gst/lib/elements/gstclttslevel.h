#pragma once

#include <gst/audio/audio.h>

#define GST_TYPE_CLTTS_LEVEL (gst_cltts_level_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsLevel, gst_cltts_level, GST, CLTTS_LEVEL, GstBaseTransform)
GST_ELEMENT_REGISTER_DECLARE (clttslevel);
