/* The element's text front end for one document, which is a cue, a message, or all the untimed text
 * of a stream. The front end finds the document's sentences, normalises them, and puts their
 * utterances into the element's queue. It also puts errors there, so that they are posted in order.
 * Only the reader's thread may call these functions. */
#pragma once

#include "gst/lib/elements/text/gstclttsvoices.h"
#include "src/text/markup/document.h"

typedef struct {
  /* These two outlive the front end. */
  GstClttsShared *shared;
  GstClttsVoices *voices;

  ClttsFormat format;
  const gchar *encoding;
  gboolean is_cue;
  guint64 id; /* for the bus messages; 0 for a stream, where each utterance gets its own id */
} GstClttsFrontendParams;

typedef struct _GstClttsFrontend GstClttsFrontend;

/* Returns: (transfer full) (nullable): NULL if the encoding is unknown; that error is queued */
GstClttsFrontend *gst_cltts_frontend_new (const GstClttsFrontendParams *params);
void gst_cltts_frontend_free (GstClttsFrontend *self);

/* Reads the text in @buffer, literally if the buffer has a GstClttsBookMeta. If @epoch is new, the
 * unfinished sentence of the interrupted epoch is dropped first.
 * @config: (nullable): the properties for this text; NULL for the element's current properties */
void gst_cltts_frontend_push (
    GstClttsFrontend *self, GstClttsEpoch *epoch, GstClttsConfig *config, GstBuffer *buffer);

/* @timeout: the monotonic time at which "turn-timeout" has passed
 * Returns: when to release an unfinished sentence; G_MAXINT64 unless the latency is to be low */
gint64 gst_cltts_frontend_get_release_time (const GstClttsFrontend *self, gint64 timeout);

/* These three are described at ClttsDocument's functions of the same names. */
void gst_cltts_frontend_release (GstClttsFrontend *self);
void gst_cltts_frontend_end_turn (GstClttsFrontend *self);
void gst_cltts_frontend_finish (GstClttsFrontend *self);

/* Queues the message "cltts-turn-finished" behind the speech so far, unless the turn had no text.
 */
void gst_cltts_frontend_announce_turn (GstClttsFrontend *self, gboolean has_timed_out);
/* Ends the chapter's text, and puts "chapter-pause" before the next sentence. */
void gst_cltts_frontend_start_chapter (GstClttsFrontend *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsFrontend, gst_cltts_frontend_free)
