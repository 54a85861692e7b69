/* What the elements tell the application. Hold no lock when calling these. */
#pragma once

#include <gst/gst.h>

#include "opencl/base/origin.h"
#include "src/text/core/text.h"

/* Posts @error in one of GStreamer's own domains, with the property at fault before its text. The
 * message's details have that property as "setting", and @error itself as "cause". The debug
 * string names where the error was made, or the caller if that is not known.
 * @type: GST_MESSAGE_ERROR or GST_MESSAGE_WARNING */
void gst_cltts_post_error_at (
    ClttsOrigin caller, GstElement *element, GstMessageType type, const GError *error);
#define gst_cltts_post_error(...) gst_cltts_post_error_at (CLTTS_HERE, __VA_ARGS__)

/* @setting: (nullable): the property at fault */
void gst_cltts_warn_at (ClttsOrigin caller, GstElement *element, const gchar *setting,
    const gchar *format, ...) G_GNUC_PRINTF (4, 5);
#define gst_cltts_warn(element, ...) gst_cltts_warn_at (CLTTS_HERE, element, NULL, __VA_ARGS__)
#define gst_cltts_warn_setting(...) gst_cltts_warn_at (CLTTS_HERE, __VA_ARGS__)
/* Warns of each of @sentences (element-type utf8), and empties that array. */
void gst_cltts_warn_all (GstElement *element, GPtrArray *sentences);

/* Warns that a piece of the input is missing from the speech. The warning is like the one that
 * gst_cltts_post_error() makes of @reason, and its details also have "unspoken-text" and "offset".
 * @text: not empty */
void gst_cltts_warn_unspoken (GstElement *element, const ClttsText *text, const GError *reason);
/* Returns: (transfer none) (nullable): that text, or NULL if @warning is about something else */
const gchar *gst_cltts_message_get_unspoken (GstMessage *warning);

/* Returns: (transfer full): a copy of @error as applications get it, which know nothing of the
 * OpenCL layer's domain */
GError *gst_cltts_error_to_public (const GError *error);
/* Reads any element's error or warning. From our elements it gives the "cause".
 * Returns: (transfer full) */
GError *gst_cltts_message_dup_error (GstMessage *message);

void gst_cltts_post_progress (GstElement *element, GstProgressType type, gdouble fraction);

/* @structure: (transfer full) */
void gst_cltts_post (GstElement *element, GstStructure *structure);

/* "cltts-stats", with the counters of the process. @device: (nullable) */
GstStructure *gst_cltts_new_stats (const gchar *device);
