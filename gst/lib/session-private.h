/* A session is the project's one pipeline around the element:
 *
 *   appsrc ! cltts ! downstream [! appsink]
 *
 * These calls let the jobs, the server and the desktop module choose its ends. Such a session also
 * has the signal "message" (GstMessage *), with each message of the pipeline, before any typed
 * signal for that message. */
#pragma once

#include <gst/app/app.h>
#include <gst/cltts/cltts.h>

/* Makes the pipeline, and does not start it. Text may be pushed before the start.
 * @downstream: (transfer floating): takes the audio at its pad "sink". If it has a pad "src", as an
 * encoder does, a pull gives what comes out there. Otherwise a pull gives nothing, and only emits
 * the signals until the session is finished. */
GstClttsSession *gst_cltts_session_new_full (
    GstClttsSettings *settings, GstElement *downstream, GError **error);
void gst_cltts_session_start (GstClttsSession *self);
/* Makes an attached session emit "ready" soon. Any thread may call this. */
void gst_cltts_session_wake (GstClttsSession *self);
/* Stops the pipeline on another thread, since a stop may wait for the model's step, and then calls
 * @done (nullable) in the default main context. No signal is emitted after this call.
 * @self: (transfer full) */
void gst_cltts_session_stop_async (GstClttsSession *self, GSourceFunc done, gpointer user_data);

/* Returns: (transfer none) */
GstAppSrc *gst_cltts_session_get_source (GstClttsSession *self);
GstElement *gst_cltts_session_get_element (GstClttsSession *self);

/* Returns: how much audio the element has made */
GstClockTime gst_cltts_session_get_position (GstClttsSession *self);
/* Emits "sentence-finished" for the sentence that is being spoken, if any, as if it ended at @end.
 */
void gst_cltts_session_cut_sentence (GstClttsSession *self, GstClockTime end);

/* Makes a bin of a @description of our own, never of a user's text, with ghost pads for its free
 * ends. If an element is missing, the error names that element and Debian's @package. Returns:
 * (transfer floating) (nullable) */
GstElement *gst_cltts_parse_bin (const gchar *description, const gchar *package, GError **error);
