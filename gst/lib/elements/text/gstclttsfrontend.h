/* The text front end for one document: a cue, a message, or all the untimed text of a stream. It
 * finds the sentences, normalises them, and queues their utterances. Errors go to the queue too.
 * For the reader's thread. */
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
  guint64 id; /* 0 for a stream, in which each utterance has its own */
} GstClttsFrontendParams;

typedef struct _GstClttsFrontend GstClttsFrontend;

/* Returns: (nullable): NULL after an error */
GstClttsFrontend *gst_cltts_frontend_new (const GstClttsFrontendParams *params);
void gst_cltts_frontend_free (GstClttsFrontend *self);

/* The first text of a new @epoch drops what is left of the last one's.
 * @config: (nullable): the properties for this text, if not the current ones */
void gst_cltts_frontend_push (
    GstClttsFrontend *self, GstClttsEpoch *epoch, GstClttsConfig *config, GstBuffer *buffer);

/* Whether it is spoken with low latency, so that text which waits too long is to be released. */
gboolean gst_cltts_frontend_is_eager (const GstClttsFrontend *self);

/* These four are described at ClttsDocument's functions of the same names. */
gboolean gst_cltts_frontend_may_end_inside_word (const GstClttsFrontend *self);
void gst_cltts_frontend_release (GstClttsFrontend *self);
void gst_cltts_frontend_end_turn (GstClttsFrontend *self);
void gst_cltts_frontend_finish (GstClttsFrontend *self);

/* Has "cltts-turn-finished" posted after the speech so far, unless the turn has had no text. */
void gst_cltts_frontend_announce_turn (GstClttsFrontend *self, gboolean has_timed_out);
/* Gives the next sentence the pause of a chapter. */
void gst_cltts_frontend_start_chapter (GstClttsFrontend *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsFrontend, gst_cltts_frontend_free)
