#pragma once

#include <gst/gst.h>

#define GST_TYPE_CLTTS_SRC (gst_cltts_src_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsSrc, gst_cltts_src, GST, CLTTS_SRC, GstBin)
GST_ELEMENT_REGISTER_DECLARE (clttssrc);
