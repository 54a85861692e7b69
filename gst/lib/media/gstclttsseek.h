/* Seeks and queries in a document, by time and by chapter. A seek is kept as it was asked for,
 * since it may come before the document is read. */
#pragma once

#include "gst/lib/media/gstclttstimetable.h"

/* The format "chapter", which counts from 0. */
GstFormat gst_cltts_get_chapter_format (void);

typedef struct {
  GstFormat format; /* time, chapters, or GST_FORMAT_DEFAULT for characters */
  GstSeekType type; /* NONE for a stop that is left open */
  gint64 value;
} GstClttsPlace;

typedef struct {
  GstClttsPlace start, stop;
  GstSeekFlags flags;
  gdouble rate;
  guint32 seqnum;
} GstClttsSeek;

/* Sets the seek that a stream starts with. @offset: in characters */
void gst_cltts_seek_init (GstClttsSeek *self, guint64 offset);
/* Updates the last seek, @self, with a SEEK or a TOC_SELECT @event.
 * @position: the present one. Returns: FALSE if the event cannot be followed */
gboolean gst_cltts_seek_parse (GstClttsSeek *self, GstEvent *event, gint64 position);

/* Returns: the time of a sentence, a time before the first sentence, or the duration */
GstClockTime gst_cltts_seek_find_start (
    const GstClttsSeek *self, const GstClttsTimetable *timetable);
/* Returns: the time from which no sentence starts, or GST_CLOCK_TIME_NONE */
GstClockTime gst_cltts_seek_find_stop (
    const GstClttsSeek *self, const GstClttsTimetable *timetable);

/* Answers a POSITION, DURATION, SEEKING, SEGMENT or CONVERT @query. */
gboolean gst_cltts_seek_answer (const GstClttsSeek *self, const GstClttsTimetable *timetable,
    GstClockTime position, GstQuery *query);
