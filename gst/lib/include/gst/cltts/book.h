#pragma once

#include <gst/cltts/job.h>
#include <gst/cltts/settings.h>

G_BEGIN_DECLS

/**
 * GstClttsBookJob:
 *
 * Speaks documents or a text into an audio file with chapters, tags and captions, as `cltts say`
 * does. The job's properties are that command's options of the same names: `format`, `captions`,
 * `word-times`, `title`, `author`, `cover`, `chapters`, `input-format`, `subtitle-track`,
 * `keep-work`, `restart`, `rate`, `bitrate` and `preset`. Set them before the job runs. After a run
 * with a preset, the property `report` has a line of measured figures for each file.
 *
 * The settings' `speaker-map` gives voices to the speakers of a script, whose lines start with
 * labels such as "ANN:". The speaker `dialogue` stands for all quoted speech.
 *
 * An existing file is replaced only by a whole one. A job that is cancelled puts what it has made
 * under another name, which gst_cltts_job_get_written() gives. A later job with the same output
 * makes only the sentences that are missing.
 *
 * If some text could not be spoken, the job finishes its files, emits a warning for each missing
 * piece, and fails with %GST_CLTTS_ERROR_UTTERANCE.
 */
#define GST_TYPE_CLTTS_BOOK_JOB (gst_cltts_book_job_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsBookJob, gst_cltts_book_job, GST, CLTTS_BOOK_JOB, GstClttsJob)

/**
 * gst_cltts_book_job_new:
 * @settings: who speaks, and how
 * @files: (array zero-terminated=1) (element-type filename): EPUB, DOCX, PDF, HTML, Markdown,
 *   plain text, SSML or subtitles, in the order in which they are spoken; "-" is standard input
 * @output: (type filename) (nullable): the audio file, whose extension names its format; "-" for
 *   standard output, or %NULL for the loudspeakers. A folder, or a name that ends in a slash, gets
 *   a file for each chapter. A name that ends in .epub gets the input EPUB with its narration.
 *
 * Returns: (transfer full): a job to run
 */
GstClttsBookJob *gst_cltts_book_job_new (
    GstClttsSettings *settings, const gchar *const *files, const gchar *output);

/**
 * gst_cltts_book_job_new_for_text:
 * @settings: who speaks, and how
 * @text: what to say
 * @output: (type filename) (nullable): as for gst_cltts_book_job_new()
 *
 * Returns: (transfer full): a job to run
 */
GstClttsBookJob *gst_cltts_book_job_new_for_text (
    GstClttsSettings *settings, const gchar *text, const gchar *output);

G_END_DECLS
