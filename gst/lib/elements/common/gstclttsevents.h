/* The events that several elements push on a source pad. */
#pragma once

#include <gst/gst.h>

/* @event: (transfer full) */
void gst_cltts_push_event (GstPad *pad, GstEvent *event, guint32 seqnum);
/* Pushes EOS. After a segment seek, it posts and pushes SEGMENT_DONE with the time @stop instead.
 */
void gst_cltts_push_end (GstPad *pad, gboolean is_segment_seek, GstClockTime stop, guint32 seqnum);
/* Pushes the STREAM_START, CAPS and SEGMENT of the text for an inner cltts element. */
void gst_cltts_push_start (
    GstPad *pad, const gchar *id, GstStreamFlags flags, const gchar *caps, GstFormat format);
