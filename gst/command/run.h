/* Runs a job for the command: prints its progress and warnings, and cancels it at a signal. */
#pragma once

#include <gst/cltts/cltts.h>

/* The options that `say` and `dub` share. */
typedef struct {
  GStrv captions; /* the caller gives these and the next field to the job */
  gboolean stamps_words;
  gboolean shows_progress, is_quiet;
} ClttsRunOptions;

/* Their entries, for a list of GOptionEntry. */
/* clang-format off */
#define CLTTS_RUN_OPTIONS(run) \
  CLTTS_OPTION_GROUP ("Output"), \
  { "captions", 'c', 0, G_OPTION_ARG_FILENAME_ARRAY, &(run)->captions, \
    "Write a .srt, a .vtt, or a .json with word times; may be repeated", "FILE" }, \
  { "word-times", 0, 0, G_OPTION_ARG_NONE, &(run)->stamps_words, \
    "Stamp each word of a .vtt with its time", NULL }, \
  CLTTS_OPTION_GROUP (CLTTS_GENERAL_OPTIONS), \
  { "progress", 0, 0, G_OPTION_ARG_NONE, &(run)->shows_progress, \
    "Show progress also without a terminal", NULL }, \
  { "quiet", 'q', 0, G_OPTION_ARG_NONE, &(run)->is_quiet, \
    "Show no progress, and no line on what was written", NULL }
/* clang-format on */

/* For the main thread. After SIGINT, SIGTERM or SIGHUP the error is a CLTTS_SIGNAL_ERROR.
 * @output: (nullable): the job's */
gboolean cltts_run_job (
    GstClttsJob *job, const gchar *output, const ClttsRunOptions *options, GError **error);
/* Prints the line that ends a run, with the files that @job has written.
 * @error: (nullable): from cltts_run_job() */
void cltts_run_print_written (
    GstClttsJob *job, const ClttsRunOptions *options, const GError *error);
