#pragma once

#include <gst/cltts/job.h>
#include <gst/cltts/settings.h>

G_BEGIN_DECLS

/**
 * GstClttsDubMode:
 * @GST_CLTTS_DUB_MODE_VOICE_OVER: the film's sound is lowered while the voice speaks
 * @GST_CLTTS_DUB_MODE_REPLACE: the film's dialogue is lowered for the whole of each cue. In
 *   surround sound only the centre is lowered, so the music stays.
 * @GST_CLTTS_DUB_MODE_DESCRIPTION: each cue is fitted inside its own time, and the new track is
 *   marked as audio description
 *
 * The kind of dub to make.
 */
typedef enum {
  GST_CLTTS_DUB_MODE_VOICE_OVER,
  GST_CLTTS_DUB_MODE_REPLACE,
  GST_CLTTS_DUB_MODE_DESCRIPTION,
} GstClttsDubMode;

#define GST_TYPE_CLTTS_DUB_MODE (gst_cltts_dub_mode_get_type ())
GType gst_cltts_dub_mode_get_type (void);

/**
 * GstClttsCueReport:
 * @text: the cue's text
 * @start: when the cue should start, from the start of the film
 * @lateness: how much later its speech starts, or 0
 * @overrun: how long its speech goes on after the cue's end, or 0
 * @compression: how many times faster than usual it is spoken, or 1
 * @is_clipped: the end of its speech is cut off
 *
 * A cue whose speech did not fit the cue's time.
 */
typedef struct {
  gchar *text;
  GstClockTime start;
  GstClockTime lateness;
  GstClockTime overrun;
  gdouble compression;
  gboolean is_clipped;
} GstClttsCueReport;

#define GST_TYPE_CLTTS_CUE_REPORT (gst_cltts_cue_report_get_type ())
GType gst_cltts_cue_report_get_type (void);

/**
 * GstClttsDubJob:
 *
 * Speaks subtitles over a film's sound, and copies the rest of the film as it is, as `cltts dub`
 * does. The job's properties are that command's options of the same names: `keep-original`, `duck`,
 * `mode`, `background`,
 * `audio-track`, `subtitle-track`, `captions` and `word-times`. Set them before the job runs.
 *
 * Outputs, cancelling and text that cannot be spoken are handled as by #GstClttsBookJob, except
 * that a cancelled dub starts again from the beginning. Whatever the new container cannot hold of
 * the film is named in a warning.
 */
#define GST_TYPE_CLTTS_DUB_JOB (gst_cltts_dub_job_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsDubJob, gst_cltts_dub_job, GST, CLTTS_DUB_JOB, GstClttsJob)

/**
 * gst_cltts_dub_job_new:
 * @settings: who speaks, and how
 * @film: (type filename): the film
 * @subtitles: (type filename) (nullable): a file of subtitles, "-" for standard input, or %NULL for
 *   the film's own
 * @output: (type filename): the new film, whose extension names its container
 *
 * Returns: (transfer full): a job to run
 */
GstClttsDubJob *gst_cltts_dub_job_new (
    GstClttsSettings *settings, const gchar *film, const gchar *subtitles, const gchar *output);

/**
 * gst_cltts_dub_job_get_report:
 * @self: a job that has run
 * @n_spoken: (out) (optional): how many cues were spoken in all
 *
 * Returns: (transfer none) (element-type GstClttsCueReport): the cues that started late, ran past
 * their end, were sped up or were clipped, in the order in which their speech ends
 */
GPtrArray *gst_cltts_dub_job_get_report (GstClttsDubJob *self, guint *n_spoken);

/**
 * gst_cltts_dub_job_get_speakers:
 * @self: a job that has run
 *
 * Returns: (transfer none) (element-type utf8): the speakers whom the subtitles name
 */
GPtrArray *gst_cltts_dub_job_get_speakers (GstClttsDubJob *self);

G_END_DECLS
