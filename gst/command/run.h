/* Runs the pipeline of `say` or `dub` to its end: with progress, warnings and captions, and so that
 * a signal still leaves files that play. For the main thread. */
#pragma once

#include "gst/command/captions.h"
#include "gst/command/progress.h"

typedef struct {
  /* The options. */
  GStrv captions_paths;
  gboolean stamps_words, shows_progress, is_quiet;

  GstElement *pipeline;
  GstElement *speaker; /* the pipeline's */
  ClttsOutputs *outputs;
  ClttsOutputFile *file; /* the first of the outputs; nullable */
  ClttsCaptions *captions;
  ClttsProgress progress;

  /* The command sets these before it plays. */
  GstElement *output;     /* gets EOS at a signal; NULL if nothing has to be finished then */
  GstElement *timekeeper; /* is asked for the position */
  /* Optional. It gets each element message of the speaker, and may change it. */
  void (*on_message) (GstStructure *message, gpointer user_data);
  gpointer user_data;

  /* What has happened. */
  gboolean has_spoken;
  gint signal; /* that has ended it early, or 0 */

  /*< private >*/
  guint sources[3];
  GCancellable *stopped;
  GPtrArray *unspoken; /* the pieces of text that were left out */
  GHashTable *reasons; /* for those, that were printed */
  gboolean has_warned, is_done, has_ended;
  GError *error; /* the first */
} ClttsRun;

/* The entries of the options above, for a list of GOptionEntry. */
#define CLTTS_RUN_OPTIONS(run) \
  { "captions", 'c', 0, G_OPTION_ARG_FILENAME_ARRAY, &(run)->captions_paths, \
    "Write a .srt, a .vtt, or a .json with word times; may be repeated", "FILE" }, \
      { "word-times", 0, 0, G_OPTION_ARG_NONE, &(run)->stamps_words, \
        "Stamp each word of a .vtt with its time", NULL }, \
      { "progress", 0, 0, G_OPTION_ARG_NONE, &(run)->shows_progress, \
        "Show progress also without a terminal", NULL }, \
  { \
    "quiet", 'q', 0, G_OPTION_ARG_NONE, &(run)->is_quiet, "Show no progress", NULL \
  }

/* Makes the pipeline, with @speaker in it. */
void cltts_run_init (ClttsRun *self, GstElement *speaker);
/* Checks that neither @output (nullable) nor the captions would overwrite any of @inputs, and opens
 * them all. From here on, a signal no longer ends the process by itself. */
gboolean cltts_run_prepare (
    ClttsRun *self, const gchar *output, const GPtrArray *inputs, GError **error);
/* Returns: TRUE if the output has had EOS, and so is worth finishing, also after a signal */
gboolean cltts_run_play (ClttsRun *self, GError **error);
/* Where the audio has got to. */
GstClockTime cltts_run_get_position (const ClttsRun *self);
/* Commits the outputs. It then fails if a signal has ended the run, or if text was not spoken. */
gboolean cltts_run_finish (ClttsRun *self, GError **error);
/* Stops the pipeline. */
void cltts_run_clear (ClttsRun *self);
