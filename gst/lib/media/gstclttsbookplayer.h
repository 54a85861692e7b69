/* The base class of clttsdec and clttsfilesrc, which plays a document as if it were a recording. A
 * subclass only reads the document. The source pad's task does the rest:
 *
 *   document ─> timetable ─> narrator, with a hidden cltts ─> playhead ─> source pad
 *
 * A seek starts the narrator again at another sentence. A new rate or property does the same at the
 * start of the next sentence, with no flush. */
#pragma once

#include "gst/lib/jobs/input.h"

#define GST_TYPE_CLTTS_BOOK_PLAYER (gst_cltts_book_player_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClttsBookPlayer, gst_cltts_book_player, GST, CLTTS_BOOK_PLAYER, GstElement)

struct _GstClttsBookPlayerClass {
  GstElementClass parent;

  /* Fills @input with a book or with subtitles. It is called on the task. */
  gboolean (*read) (
      GstClttsBookPlayer *self, ClttsInput *input, const ClttsInputParams *params, GError **error);
};

/* Starts the task, once the document can be read and the pads are active.
 * @group: the group id of the stream */
gboolean gst_cltts_book_player_start (GstClttsBookPlayer *object, guint group);
