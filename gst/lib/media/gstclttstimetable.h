/* A timetable gives each sentence of a document an estimated time. Those times are the stream times
 * that a player shows and seeks to.
 *
 * The times follow from the text alone, and not from the voice, the speed or the pauses. So a
 * position means the same sentence in every run, and a seek needs no speech before its target. */
#pragma once

#include <gst/gst.h>

#include "gst/lib/jobs/input.h"

typedef struct {
  gsize start;                /* in bytes of the book's text */
  guint64 offset, end_offset; /* in characters of that text */
  /* Whole milliseconds, since a player may store no more. A pause follows @end_time. */
  GstClockTime time, end_time;
} GstClttsTimedSentence;

/* Only the voices and the warnings of the book ever change. */
typedef struct {
  ClttsBook *book;
  gboolean is_ssml;
  gboolean is_subtitles; /* the times are not estimates, and no sentence is heard before its own */
  GArray *sentences;     /* GstClttsTimedSentence, in order; not empty */
  GArray *chapter_times; /* GstClockTime, for each chapter of the book */
  GstClockTime duration;
} GstClttsTimetable;

/* Takes the book or the subtitles of @input. Fails if there is nothing to say. */
GstClttsTimetable *gst_cltts_timetable_new (ClttsInput *input, GError **error);
void gst_cltts_timetable_free (GstClttsTimetable *self);

/* @index: one past the last sentence gives an empty sentence at the end of the document */
GstClttsTimedSentence gst_cltts_timetable_get (const GstClttsTimetable *self, guint index);

/* These three return the index of the last sentence or chapter that starts by then, or else 0. */
guint gst_cltts_timetable_find_time (const GstClttsTimetable *self, GstClockTime time);
guint gst_cltts_timetable_find_offset (const GstClttsTimetable *self, guint64 offset);
guint gst_cltts_timetable_find_chapter (const GstClttsTimetable *self, GstClockTime time);

/* Returns: the time of the character @offset, or of the end of a sentence that ends there */
GstClockTime gst_cltts_timetable_get_time (const GstClttsTimetable *self, guint64 offset);
