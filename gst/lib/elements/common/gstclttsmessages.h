/* What the elements tell the application. Hold no lock when calling these. */
#pragma once

#include <gst/gst.h>

#include "opencl/base/origin.h"

/* Posts @error, with its whole text as the message. The debug string names where the error was
 * made, or the caller if the error does not know.
 * @type: GST_MESSAGE_ERROR or GST_MESSAGE_WARNING */
void gst_cltts_post_error_at (
    ClttsOrigin caller, GstElement *element, GstMessageType type, const GError *error);
#define gst_cltts_post_error(...) gst_cltts_post_error_at (CLTTS_HERE, __VA_ARGS__)

void gst_cltts_warn_at (ClttsOrigin caller, GstElement *element, const gchar *format, ...)
    G_GNUC_PRINTF (3, 4);
#define gst_cltts_warn(...) gst_cltts_warn_at (CLTTS_HERE, __VA_ARGS__)

void gst_cltts_post_progress (GstElement *element, GstProgressType type, gdouble fraction);

/* @structure: (transfer full) */
void gst_cltts_post (GstElement *element, GstStructure *structure);

/* "cltts-stats", with the counters of the process. @device: (nullable) */
GstStructure *gst_cltts_new_stats (const gchar *device);
