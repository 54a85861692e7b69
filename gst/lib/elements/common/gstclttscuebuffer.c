#include "gst/lib/elements/common/gstclttscuebuffer.h"

#define REFERENCE "timestamp/x-cltts-cue-part"

GstBuffer *
gst_cltts_cue_buffer_new (const ClttsCue *cue)
{
  GstBuffer *buffer = gst_buffer_new_memdup (cue->markup, strlen (cue->markup));

  GST_BUFFER_PTS (buffer) = cue->start * GST_USECOND;
  GST_BUFFER_DURATION (buffer) = (cue->end - cue->start) * GST_USECOND;
  for (guint i = 0; cue->parts && i < cue->parts->len; i++) {
    const ClttsCuePart *part = &g_array_index (cue->parts, ClttsCuePart, i);
    g_autoptr (GstCaps) reference =
        gst_caps_new_simple (REFERENCE, "offset", G_TYPE_UINT64, (guint64) part->offset, NULL);

    gst_buffer_add_reference_timestamp_meta (
        buffer, reference, part->start * GST_USECOND, GST_CLOCK_TIME_NONE);
  }
  return buffer;
}

GArray *
gst_cltts_cue_buffer_list_parts (GstBuffer *buffer, const GstSegment *segment)
{
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (GstClttsCuePart));
  const GstReferenceTimestampMeta *meta;
  gpointer state = NULL;

  while ((meta = (const GstReferenceTimestampMeta *) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_REFERENCE_TIMESTAMP_META_API_TYPE))) {
    const GstStructure *reference =
        gst_caps_is_fixed (meta->reference) ? gst_caps_get_structure (meta->reference, 0) : NULL;
    GstClttsCuePart part = {
      .running_time = gst_segment_to_running_time (segment, GST_FORMAT_TIME, meta->timestamp),
    };

    if (reference && gst_structure_has_name (reference, REFERENCE) &&
        gst_structure_get_uint64 (reference, "offset", &part.offset) &&
        GST_CLOCK_TIME_IS_VALID (part.running_time))
      g_array_append_val (parts, part);
  }
  return parts->len > 0 ? g_steal_pointer (&parts) : NULL;
}
