/* Finds out how a text would be spoken, without speaking it. This is the logic of `cltts check` and
 * of the server's /dev/phonemize.
 *
 * A check is attached to a session, and makes that session a dry run (gstclttsdryrun.h). The caller
 * feeds and runs the session as for speech, and reads the fields once the session has finished. */
#pragma once

#include <gst/cltts/cltts.h>

typedef struct {
  GString *text;         /* as it is written, without its markup */
  GString *spoken;       /* after the lexicon and normalisation */
  GString *phonemes;     /* in the model's own symbols; empty for a model that takes letters */
  const gchar *language; /* nullable; interned */
} ClttsCheckedSentence;

typedef struct {
  gchar *text;
  gchar *reason;
} ClttsLeftOut;

typedef struct {
  gchar *word;
  gchar *ipa; /* the guess; empty if the word has no sound */
  guint count;
} ClttsUnknownWord;

typedef struct {
  GArray *sentences;         /* ClttsCheckedSentence */
  GArray *left_out;          /* ClttsLeftOut */
  GstClockTime duration;     /* an estimate of the speech's length, with its pauses */
  GstClockTime time_to_make; /* a job sets this; GST_CLOCK_TIME_NONE if it is not known */
  /* The voice has no dictionary of whole words, so names stand in for the unknown words. */
  gboolean lists_names;
} ClttsCheck;

ClttsCheck *cltts_check_new (void);
/* The session must have stopped. */
void cltts_check_free (ClttsCheck *self);

/* @session: from gst_cltts_session_new_full(), and not yet started */
void cltts_check_attach (ClttsCheck *self, GstClttsSession *session);

/* Returns: (transfer container) (element-type ClttsUnknownWord): the commonest first */
GPtrArray *cltts_check_list_unknown_words (const ClttsCheck *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsCheck, cltts_check_free)
