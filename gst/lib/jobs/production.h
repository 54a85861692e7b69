/* What a book and a dub have in common: a session that speaks an input, the output files with their
 * captions, the job's warnings and progress, and a stop that leaves files which play.
 *
 * A job fills in the first four fields of a zeroed ClttsProduction, and calls the functions below
 * in their order, on the thread that runs the job. */
#pragma once

#include "gst/lib/jobs/captions.h"
#include "gst/lib/jobs/feeder.h"
#include "gst/lib/jobs/job-private.h"
#include "gst/lib/session-private.h"

typedef struct {
  /* These are borrowed, and must outlive the production. */
  GstClttsJob *job;
  GstClttsSettings *settings;
  GCancellable *cancellable; /* nullable */
  const ClttsInput *input;

  ClttsOutputs *outputs;
  ClttsOutputFile *file; /* the audio or the film; NULL for the loudspeakers */
  GstClttsSession *session;

  /* The job may set these before it plays. */
  GstElement *sink;           /* gets EOS at a stop; NULL if no file has to be ended properly */
  GstClockTime film_duration; /* for a film: times are then the sink's, and not the speech's */
  /* Gets what comes out of a downstream that has a pad "src". */
  gboolean (*take_audio) (gpointer taker, GstSample *sample, GError **error);
  gpointer taker;

  gboolean has_spoken;
  gboolean was_stopped;
  guint chapter; /* the index of the chapter of the sentence that started last */

  /*< private >*/
  ClttsCaptions *captions;
  GCancellable *feeding; /* ends the feeder's wait for a pipe */
  GPtrArray *unspoken;   /* the pieces of text that were left out */
  GHashTable *reasons;   /* for leaving text out; each is warned of once */
  gboolean has_warned;
  gint loaded;         /* percent of the model */
  guint64 done, total; /* in characters, or in cues */
  /* Where the last sentence of a book starts. */
  guint64 last_character;
  gsize last_byte;
  guint next_cue;           /* the first cue that has not been spoken */
  const gchar *cue_speaker; /* interned; of the last cue; nullable */
} ClttsProduction;

typedef struct {
  const gchar *output;          /* nullable */
  const gchar *const *captions; /* nullable */
  gboolean stamps_words;
  const gchar *const *other_inputs; /* nullable: files that are read beside the input and voice */
} ClttsProductionFiles;

/* Emits the input's warnings, checks that the voice is installed, and opens the outputs. */
gboolean cltts_production_open (
    ClttsProduction *self, const ClttsProductionFiles *files, GError **error);
/* Notes @text as left out, for the commit to list. Call it at any time after the opening. */
void cltts_production_add_unspoken (ClttsProduction *self, const gchar *text);
/* Makes the session. @downstream: as for gst_cltts_session_new_full() */
gboolean cltts_production_build (ClttsProduction *self, GstElement *downstream, GError **error);
/* Speaks until the end or a stop.
 * Returns: whether the output is worth finishing, which it may be after a stop too */
gboolean cltts_production_play (ClttsProduction *self, GError **error);
/* Returns: how much audio there is so far */
GstClockTime cltts_production_get_position (const ClttsProduction *self);
/* Gives the files their names. It then still fails after a stop, or if text was not spoken. */
gboolean cltts_production_commit (ClttsProduction *self, GError **error);
/* Stops the session, and removes the files that were not committed. */
void cltts_production_clear (ClttsProduction *self);
