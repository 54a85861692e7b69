#pragma once

#include "gst/lib/media/gstclttsbookplayer.h"

#define GST_TYPE_CLTTS_FILE_SRC (gst_cltts_file_src_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsFileSrc, gst_cltts_file_src, GST, CLTTS_FILE_SRC, GstClttsBookPlayer)
GST_ELEMENT_REGISTER_DECLARE (clttsfilesrc);
