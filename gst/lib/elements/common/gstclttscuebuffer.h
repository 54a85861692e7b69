/* How a cue of our subtitle reader reaches the cltts element. A cue that was joined from several
 * has a GstReferenceTimestampMeta for each later one, which tells when its words are due. */
#pragma once

#include <gst/gst.h>

#include "src/documents/subtitles/subtitles.h"

typedef struct {
  guint64 offset; /* in characters of the buffer's text */
  GstClockTime running_time;
} GstClttsCuePart;

/* Returns: (transfer full): a timed buffer of pango-markup */
GstBuffer *gst_cltts_cue_buffer_new (const ClttsCue *cue);
/* Returns: (transfer full) (nullable) (element-type GstClttsCuePart): the later parts that start
 * inside @segment, in order; NULL if there is none */
GArray *gst_cltts_cue_buffer_list_parts (GstBuffer *buffer, const GstSegment *segment);
