/* The playhead pushes a narrator's speech, and keeps its stream time on the document's timetable.
 *
 * Speech is never as long as its estimate. So the timestamps count the audio as it is, and each
 * sentence gets a segment of its own, whose applied rate maps the sentence's audio onto the time
 * that the timetable has for it:
 *
 *   running time   |--- first sentence, as spoken ---|  |-- second --|
 *   stream time    |--- first, as estimated ---|  |---- second ----|
 *
 * No sample is changed, and the position never leaves the sentence that is heard. An encoder would
 * end its stream at a new segment, so a recording gets only the first.
 *
 * Unless a comment says otherwise, call these functions under the pad's stream lock. */
#pragma once

#include "gst/lib/media/gstclttstimetable.h"

typedef struct _GstClttsPlayhead GstClttsPlayhead;

/* @pad, @timetable: outlive the playhead. The pad has had its STREAM_START before any push.
 * Returns: (transfer full): for g_free() */
GstClttsPlayhead *gst_cltts_playhead_new (GstPad *pad, const GstClttsTimetable *timetable);

/* After a flush, the running time starts again. */
void gst_cltts_playhead_flush (GstClttsPlayhead *self);
/* Moves to the stream time @position, which is at or before the start of a sentence. */
void gst_cltts_playhead_move (GstClttsPlayhead *self, GstClockTime position, guint32 seqnum);
/* Announces speech whose times start at 0 again.
 * @speed: of that speech. @offset_shift: makes its offsets those of the book's text
 * @may_pause: a voice that is much faster than the estimate gets longer pauses */
void gst_cltts_playhead_begin (
    GstClttsPlayhead *self, gdouble speed, gint64 offset_shift, gboolean may_pause);
/* Call this before the first push. */
void gst_cltts_playhead_set_caps (GstClttsPlayhead *self, GstCaps *caps);

/* @started: the narrator's message "cltts-started", which is to be posted next
 * @index: (out): of its sentence in the timetable
 * Returns: FALSE if the message is about a later part of the sentence under way */
gboolean gst_cltts_playhead_starts_sentence (
    const GstClttsPlayhead *self, const GstStructure *started, guint *index);

/* Posts an element message of the narrator's, with the times and the offsets of the output. */
GstFlowReturn gst_cltts_playhead_post (GstClttsPlayhead *self, const GstStructure *message);
/* @buffer: (transfer full) */
GstFlowReturn gst_cltts_playhead_push (GstClttsPlayhead *self, GstBuffer *buffer);
GstFlowReturn gst_cltts_playhead_push_silence (GstClttsPlayhead *self);
/* Pushes the events that must come before the end of the stream. */
void gst_cltts_playhead_finish (GstClttsPlayhead *self);

/* Thread-safe. Returns: the stream time after the audio that was pushed */
GstClockTime gst_cltts_playhead_get_position (GstClttsPlayhead *self);
