#include "gst/lib/elements/common/gstclttsevents.h"

void
gst_cltts_push_event (GstPad *pad, GstEvent *event, guint32 seqnum)
{
  gst_event_set_seqnum (event, seqnum);
  gst_pad_push_event (pad, event);
}

void
gst_cltts_push_end (GstPad *pad, gboolean is_segment_seek, GstClockTime stop, guint32 seqnum)
{
  GstMessage *done;

  if (!is_segment_seek) {
    gst_cltts_push_event (pad, gst_event_new_eos (), seqnum);
    return;
  }
  done = gst_message_new_segment_done (GST_OBJECT_PARENT (pad), GST_FORMAT_TIME, (gint64) stop);
  gst_message_set_seqnum (done, seqnum);
  gst_element_post_message (GST_PAD_PARENT (pad), done);
  gst_cltts_push_event (pad, gst_event_new_segment_done (GST_FORMAT_TIME, (gint64) stop), seqnum);
}

void
gst_cltts_push_start (
    GstPad *pad, const gchar *id, GstStreamFlags flags, const gchar *caps, GstFormat format)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  GstEvent *start = gst_event_new_stream_start (id);
  GstSegment segment;

  gst_event_set_stream_flags (start, flags);
  gst_pad_push_event (pad, start);
  gst_pad_push_event (pad, gst_event_new_caps (parsed));
  gst_segment_init (&segment, format);
  gst_pad_push_event (pad, gst_event_new_segment (&segment));
}
