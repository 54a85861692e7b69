/* A narrator speaks a document from any of its sentences on, with a hidden cltts element.
 *
 * A thread gives that element the text, and the element's output waits in a short queue. To start
 * again flushes only the hidden element, so the speech that it has made ahead can be dropped
 * without a break in what is heard. Unless a comment says otherwise, use a narrator from one thread
 * at a time. */
#pragma once

#include "gst/lib/media/gstclttstimetable.h"

typedef struct _GstClttsNarrator GstClttsNarrator;

/* @pad: the source pad of the element that plays the speech. Its peer chooses the caps, and its
 *   parent posts the warnings and the progress. Both outlive the narrator. */
GstClttsNarrator *gst_cltts_narrator_new (GstPad *pad);
void gst_cltts_narrator_free (GstClttsNarrator *self);

/* Thread-safe. Returns: (transfer none): the hidden element, for its read-only properties */
GstElement *gst_cltts_narrator_get_element (GstClttsNarrator *self);

typedef struct {
  const GstClttsTimetable *timetable; /* lives until the narrator is closed */
  guint sentence;
  gboolean is_from_top; /* also what comes before the first sentence */
  /* Not to be changed afterwards. The book's voices are chosen again if this is another object. */
  GstClttsSettings *wishes;
  gdouble rate; /* a factor for "speed" */

  /* Starting sets these two. */
  gdouble speed;       /* in use, with the rate */
  gint64 offset_shift; /* makes an offset in a message an offset in the book's text */
} GstClttsNarration;

/* Drops all speech so far, and starts on @narration. The new speech has times from 0. */
gboolean gst_cltts_narrator_start (
    GstClttsNarrator *self, GstClttsNarration *narration, GError **error);
/* Stops, and lets go of the document and the models. */
void gst_cltts_narrator_close (GstClttsNarrator *self);

/* A GstBuffer, an element's or an error GstMessage, or the EOS event. */
typedef GstMiniObject GstClttsNarrated;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsNarrated, gst_mini_object_unref)

/* Waits for what comes next.
 * Returns: (transfer full) (nullable): NULL while the narrator is interrupted */
GstClttsNarrated *gst_cltts_narrator_pop (GstClttsNarrator *self);
/* Thread-safe. */
void gst_cltts_narrator_set_interrupted (GstClttsNarrator *self, gboolean is_interrupted);

/* Returns: (transfer full) (nullable): the caps of the speech */
GstCaps *gst_cltts_narrator_dup_caps (GstClttsNarrator *self);
