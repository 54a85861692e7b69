#pragma once

#include <gst/gst.h>

#define GST_TYPE_CLTTS_SUB_PARSE (gst_cltts_sub_parse_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsSubParse, gst_cltts_sub_parse, GST, CLTTS_SUB_PARSE, GstElement)
GST_ELEMENT_REGISTER_DECLARE (clttssubparse);
