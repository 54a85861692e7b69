#pragma once

#include "gst/lib/media/gstclttsbookplayer.h"

#define GST_TYPE_CLTTS_DEC (gst_cltts_dec_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsDec, gst_cltts_dec, GST, CLTTS_DEC, GstClttsBookPlayer)
GST_ELEMENT_REGISTER_DECLARE (clttsdec);
