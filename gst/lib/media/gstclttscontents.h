/* What a player shows about a document: its tags and its table of contents. */
#pragma once

#include "gst/lib/media/gstclttstimetable.h"

/* Returns: (transfer full) (element-type GstEvent): TOC and TAG events. The UID of a chapter is its
 * number, from 1. */
GPtrArray *gst_cltts_contents_list_events (const GstClttsTimetable *timetable);
