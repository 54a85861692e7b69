/* `cltts dub`: the options of a GstClttsDubJob, and its report. */
#include "gst/command/commands.h"
#include "gst/command/options.h"
#include "gst/command/run.h"
#include "gst/lib/jobs/dub-mixer.h"
#include "gst/lib/jobs/input.h"
#include "gst/lib/settings-private.h"

#define SUMMARY \
  "Speaks a film's subtitles over its own sound, and copies the rest of the film as it is.\n" \
  "SUBTITLES is SRT, WebVTT, ASS, SBV or SCC, or - for standard input.\n" \
  "Without that file, the film's own subtitles are spoken.\n\n" \
  "  cltts dub film.mp4 film.srt -o dubbed.mp4\n" \
  "  cltts dub film.mkv -o dubbed.mkv --keep-original --speaker Ann=bf_emma"

typedef struct {
  gchar *output, *subtitle_track, *audio_track;
  gchar *mode, *background;
  gdouble reduction;
  gboolean keeps_original, lists_speakers;
  ClttsRunOptions run;
  GstClttsSettings *settings;
} Dub;

static gboolean
parse (Dub *self, GStrv *argv, GError **error)
{
  const GOptionEntry own[] = {
    CLTTS_OPTION_GROUP ("Input"),
    { "audio-track", 0, 0, G_OPTION_ARG_STRING, &self->audio_track,
        "The sound to speak over, by number or language", "TRACK" },
    { "subtitle-track", 0, 0, G_OPTION_ARG_STRING, &self->subtitle_track,
        "The film's subtitles, by number or language", "TRACK" },
    { "list-speakers", 0, 0, G_OPTION_ARG_NONE, &self->lists_speakers,
        "List the speakers, and write nothing", NULL },
    CLTTS_OPTION_GROUP ("Output"),
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output, "Write a .mp4, .mkv, .webm...",
        "FILE" },
    CLTTS_OPTION_GROUP ("The mix"),
    { "mode", 0, 0, G_OPTION_ARG_STRING, &self->mode,
        "voice-over (the default), replace or description", "MODE" },
    { "background", 0, 0, G_OPTION_ARG_FILENAME, &self->background,
        "Music and effects, in place of the film's sound", "FILE" },
    { "keep-original", 'k', 0, G_OPTION_ARG_NONE, &self->keeps_original,
        "Keep the film's sound as a track of its own", NULL },
    { "duck", 0, 0, G_OPTION_ARG_DOUBLE, &self->reduction,
        "How much that sound is lowered under the voice (12)", "DB" },
    CLTTS_RUN_OPTIONS (&self->run),
    { NULL },
  };

  self->settings = cltts_options_parse (argv, "FILM [SUBTITLES]", 2, SUMMARY, own, error);
  if (!self->settings)
    return FALSE;
  if (!(*argv)[1])
    return cltts_command_misuse ("A film is needed", error);
  if (self->lists_speakers)
    return TRUE;
  if (!self->output || g_str_equal (self->output, "-"))
    return cltts_command_misuse ("--output is needed, with the name of the new film", error);
  if (!(self->reduction >= 0 && self->reduction <= CLTTS_DUB_MAX_REDUCTION))
    return cltts_command_misuse ("--duck takes the dB to lower the sound by, from 0 to 120", error);
  if (g_regex_match_simple (
          "\\.(?:srt|vtt|ass|ssa|sbv|scc)$", (*argv)[1], G_REGEX_RAW | G_REGEX_CASELESS, 0))
    return cltts_command_misuse ("The film comes first, and then its subtitles", error);
  return TRUE;
}

/* @paths: the film, and perhaps its subtitles */
static gboolean
list_speakers (const Dub *self, GStrv paths, GError **error)
{
  const ClttsInputParams params = { .settings = self->settings,
    .subtitle_track = self->subtitle_track,
    .is_film = !paths[1],
    .wants_subtitles = TRUE };
  g_auto (ClttsInput) input = { 0 };

  if (!cltts_input_read (&input, (const gchar **) paths + !params.is_film, &params, error))
    return FALSE;
  cltts_command_log_all (input.warnings);
  if (input.subtitles->speakers->len == 0)
    cltts_command_log ("The subtitles name no speaker.");
  for (guint i = 0; i < input.subtitles->speakers->len; i++)
    g_print ("%s\n", (const gchar *) input.subtitles->speakers->pdata[i]);
  return TRUE;
}

static void
print_cue (const GstClttsCueReport *cue)
{
  guint ms = cue->start / GST_MSECOND;

  g_printerr ("  %02u:%02u:%02u.%03u", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60, ms % 1000);
  if (cue->lateness)
    g_printerr ("  %.2f s late", (gdouble) cue->lateness / GST_SECOND);
  if (cue->compression > 1)
    g_printerr ("  sped up %.2f times", cue->compression);
  if (cue->overrun)
    g_printerr ("  %.2f s past its end", (gdouble) cue->overrun / GST_SECOND);
  g_printerr ("%s  \"%s\"\n", cue->is_clipped ? "  clipped" : "", cue->text);
}

/* @is_whole: the job has spoken all of its text */
static void
print_report (const Dub *self, GstClttsDubJob *job, gboolean is_whole)
{
  guint n_spoken;
  const GPtrArray *cues = gst_cltts_dub_job_get_report (job, &n_spoken);
  const GPtrArray *speakers = gst_cltts_dub_job_get_speakers (job);

  for (guint i = 0; !self->run.is_quiet && i < speakers->len; i++) {
    g_autofree gchar *voice = gst_cltts_config_dup_voice_of (
        gst_cltts_settings_get_config (self->settings), speakers->pdata[i]);

    cltts_command_log ("Speaker %s: %s", (const gchar *) speakers->pdata[i],
        voice ? voice : "the usual voice (--speaker NAME=VOICE gives another)");
  }
  if (cues->len > 0)
    cltts_command_log ("%u of %u cues did not fit their time:", cues->len, n_spoken);
  else if (is_whole && !self->run.is_quiet)
    cltts_command_log ("Every cue was spoken in time, at its usual speed.");
  for (guint i = 0; i < cues->len; i++)
    print_cue (cues->pdata[i]);
}

gboolean
cltts_command_dub (GStrv *argv, GError **error)
{
  /* The options last as long as the process. */
  static Dub self = { .reduction = CLTTS_DUB_DEFAULT_REDUCTION };
  g_autoptr (GstClttsDubJob) job = NULL;
  g_autoptr (GEnumClass) modes = g_type_class_ref (GST_TYPE_CLTTS_DUB_MODE);
  const GEnumValue *mode;
  const gchar *const *written;
  gboolean is_whole;

  if (!parse (&self, argv, error))
    return FALSE;
  if (self.lists_speakers)
    return list_speakers (&self, *argv + 1, error);
  job = gst_cltts_dub_job_new (self.settings, (*argv)[1], (*argv)[2], self.output);
  g_object_set (job, "keep-original", self.keeps_original, "duck", self.reduction, "audio-track",
      self.audio_track, "subtitle-track", self.subtitle_track, "captions", self.run.captions,
      "word-times", self.run.stamps_words, NULL);
  mode = self.mode ? g_enum_get_value_by_nick (modes, self.mode) : modes->values;
  if (!mode)
    return cltts_command_misuse ("--mode is one of voice-over, replace and description", error);
  g_object_set (job, "mode", mode->value, "background", self.background, NULL);
  is_whole = cltts_run_job (GST_CLTTS_JOB (job), self.output, &self.run, error);
  written = gst_cltts_job_get_written (GST_CLTTS_JOB (job));
  if (written && *written)
    print_report (&self, job, is_whole);
  cltts_run_print_written (GST_CLTTS_JOB (job), &self.run, *error);
  return is_whole;
}
