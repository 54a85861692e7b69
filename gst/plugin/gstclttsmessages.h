/* What the elements tell the application. Hold no lock when calling these. */
#pragma once

#include <gst/gst.h>

/* Posts @error, with its whole text as the message.
 * @type: GST_MESSAGE_ERROR or GST_MESSAGE_WARNING */
void gst_cltts_post_error (GstElement *element, GstMessageType type, const GError *error);

void gst_cltts_warn (GstElement *element, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

void gst_cltts_post_progress (GstElement *element, GstProgressType type, gdouble fraction);

/* @structure: (transfer full) */
void gst_cltts_post (GstElement *element, GstStructure *structure);

/* "cltts-stats", with the counters of the process. @device: (nullable) */
GstStructure *gst_cltts_new_stats (const gchar *device);
