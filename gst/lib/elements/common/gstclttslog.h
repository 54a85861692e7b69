/* The plugin's debug categories. Each file defines GST_CAT_DEFAULT as one of them. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN (gst_cltts_debug);
GST_DEBUG_CATEGORY_EXTERN (gst_cltts_text_debug);
GST_DEBUG_CATEGORY_EXTERN (gst_cltts_audio_debug);
GST_DEBUG_CATEGORY_EXTERN (gst_cltts_level_debug);
GST_DEBUG_CATEGORY_EXTERN (gst_cltts_duck_debug);
GST_DEBUG_CATEGORY_EXTERN (gst_cltts_sub_parse_debug);

/* Creates the categories, and sends the log of src/ and opencl/ to clttsengine and clttsdevice. */
void gst_cltts_log_init (void);
