/* One text on its way to the queue: a cue, a message, or a stream's untimed
 * text. It makes utterances of its sentences. For the reader's thread. */
#pragma once

#include "gst/plugin/gstclttscast.h"
#include "src/text/document.h"
#include "src/text/lexicon.h"

/* What the passages of an element share. */
typedef struct {
  GstCltts *element;
  GstClttsCast *cast;
  GstClttsConfig *config; /* nullable: that of the input in hand; else the element's counts */
  gchar *speaker;         /* from the last event; nullable */
  ClttsLexicon *lexicon;
  gchar *lexicon_identity;
  gboolean warned_of_script;
} GstClttsDesk;

/* Returns: (transfer full) */
GstClttsConfig *gst_cltts_desk_dup_config (const GstClttsDesk *self);
/* Brings the lexicon up to date with @config and with its file. */
gboolean gst_cltts_desk_load_lexicon (
    GstClttsDesk *self, const GstClttsConfig *config, GError **error);
/* Queues @error (transfer full) after all that came before it, and waits for the stop. */
void gst_cltts_desk_fail (GstClttsDesk *self, GError *error);

typedef struct {
  ClttsFormat format;
  const gchar *encoding;
  gboolean is_cue;
  guint64 id; /* 0 for a stream, in which each utterance has its own */
} GstClttsPassageParams;

typedef struct _GstClttsPassage GstClttsPassage;

/* These report their errors to the desk. Returns: (nullable) */
GstClttsPassage *gst_cltts_passage_new (GstClttsDesk *desk, const GstClttsPassageParams *params);
void gst_cltts_passage_free (GstClttsPassage *self);

/* The first text of a new @turn drops what is left of the last. */
void gst_cltts_passage_push (GstClttsPassage *self, GstClttsTurn *turn, GstBuffer *buffer);
/* Whether it is spoken with low latency. */
gboolean gst_cltts_passage_is_eager (const GstClttsPassage *self);

/* See the document's functions of these names. */
void gst_cltts_passage_release (GstClttsPassage *self);
void gst_cltts_passage_end_turn (GstClttsPassage *self);
void gst_cltts_passage_finish (GstClttsPassage *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsPassage, gst_cltts_passage_free)
