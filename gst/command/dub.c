/* `cltts dub`. The pipeline is
 *
 *   the film's sound ─> clttsduck ─> the new track, beside copies of the film's others
 *   the cues ─> cltts ───┘
 */
#include <gst/app/app.h>
#include <gst/audio/audio.h>

#include "gst/command/commands.h"
#include "gst/command/options.h"
#include "gst/command/run.h"
#include "gst/lib/jobs/production.h"
#include "gst/lib/modules/av/tracks.h"
#include "gst/lib/settings-private.h"
#include "src/error.h"

#define DEFAULT_REDUCTION 12
#define MAX_REDUCTION 120
/* Nobody notices less than these. */
#define NOTABLE_LATENESS (50 * GST_MSECOND)
#define NOTABLE_COMPRESSION 1.005

#define MIXER \
  "appsrc name=sound format=time ! audioconvert ! audioresample ! capsfilter name=rate ! " \
  "clttsduck name=duck ! audioconvert dithering=none ! " \
  "appsink name=sink sync=false async=false enable-last-sample=false"
#define SUMMARY \
  "Speaks a film's subtitles over its own sound, and copies its picture as it is.\n" \
  "SUBTITLES is SRT, WebVTT, ASS or SBV, or - for standard input. Without it, the film's own " \
  "count.\n\n" \
  "  cltts dub film.mp4 film.srt -o dubbed.mp4\n" \
  "  cltts dub film.mkv -o dubbed.mkv --keep-original --speaker Ann=bf_emma"

typedef struct {
  /* The options. */
  gchar *output_path, *subtitle_track, *audio_track;
  gdouble reduction;
  gboolean keeps_original, lists_speakers;

  ClttsRunOptions options;
  GstClttsSettings *settings;
  GStrv paths; /* borrowed: the film, and perhaps its subtitles */
  ClttsInput input;
  ClttsProduction run;
  const ClttsAv *av;
  ClttsFilm *film;
  ClttsFilmCopy *copy;
  GPtrArray *report; /* a line for each cue that came late or was sped up */
} Dub;

static void
dub_clear (Dub *self)
{
  cltts_production_clear (&self->run);
  if (self->copy)
    self->av->free_copy (self->copy);
  if (self->film)
    self->av->free_film (self->film);
  cltts_input_clear (&self->input);
  g_clear_object (&self->settings);
  g_strfreev (self->options.captions);
  g_ptr_array_unref (self->report);
  g_free (self->output_path);
  g_free (self->subtitle_track);
  g_free (self->audio_track);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Dub, dub_clear)

static gboolean
parse (Dub *self, GStrv *argv, GError **error)
{
  const GOptionEntry own[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output_path, "Write a .mp4, .mkv, .webm...",
        "FILE" },
    { "keep-original", 'k', 0, G_OPTION_ARG_NONE, &self->keeps_original,
        "Keep the film's own sound as further tracks", NULL },
    { "duck", 0, 0, G_OPTION_ARG_DOUBLE, &self->reduction,
        "How much that sound is lowered under the voice (12)", "DB" },
    { "audio-track", 0, 0, G_OPTION_ARG_STRING, &self->audio_track,
        "The sound to speak over, by number or language", "TRACK" },
    { "subtitle-track", 0, 0, G_OPTION_ARG_STRING, &self->subtitle_track,
        "The film's subtitles, by number or language", "TRACK" },
    { "list-speakers", 0, 0, G_OPTION_ARG_NONE, &self->lists_speakers,
        "List the speakers, and write nothing", NULL },
    CLTTS_RUN_OPTIONS (&self->options),
    { NULL },
  };

  self->settings = cltts_options_parse (argv, "FILM [SUBTITLES]", 2, SUMMARY, own, error);
  if (!self->settings)
    return FALSE;
  if (!(*argv)[1])
    return cltts_command_misuse ("A film is needed", error);
  if (!self->lists_speakers && (!self->output_path || g_str_equal (self->output_path, "-")))
    return cltts_command_misuse ("--output is needed, with the name of the new film", error);
  if (!(self->reduction >= 0 && self->reduction <= MAX_REDUCTION))
    return cltts_command_misuse ("--duck takes the dB to lower the sound by, from 0 to 120", error);
  if (!self->lists_speakers &&
      g_regex_match_simple (
          "\\.(?:srt|vtt|ass|ssa|sbv)$", (*argv)[1], G_REGEX_RAW | G_REGEX_CASELESS, 0))
    return cltts_command_misuse ("The film comes first, and then its subtitles", error);
  if (!g_file_test ((*argv)[1], G_FILE_TEST_IS_REGULAR))
    return cltts_fail (
        error, CLTTS_ERROR_NOT_FOUND, "There is no file %s. Give the path of a film.", (*argv)[1]);
  return TRUE;
}

static gboolean
read_subtitles (Dub *self, GError **error)
{
  const ClttsInputParams params = { .settings = self->settings,
    .subtitle_track = self->subtitle_track,
    .is_film = !self->paths[1],
    .wants_subtitles = TRUE,
    .cancellable = self->run.cancellable };

  return cltts_input_read (
      &self->input, (const gchar **) self->paths + !params.is_film, &params, error);
}

static void
tell_speakers (const Dub *self)
{
  const GPtrArray *speakers = self->input.subtitles->speakers;

  for (guint i = 0; i < speakers->len; i++) {
    g_autofree gchar *voice = gst_cltts_config_dup_voice_of (
        gst_cltts_settings_get_config (self->settings), speakers->pdata[i]);

    cltts_command_log ("Speaker %s: %s", (const gchar *) speakers->pdata[i],
        voice ? voice : "the usual voice (--speaker NAME=VOICE gives another)");
  }
}

/* The pipeline */

/* @error: (transfer full) */
static void
post_error (gpointer element, GError *error)
{
  gst_element_post_message (element, gst_message_new_error (element, error, NULL));
  g_error_free (error);
}

static void
on_need_sound (GstAppSrc *source, guint length, gpointer data)
{
  Dub *self = data;
  GError *error = NULL;
  g_autoptr (GstSample) sample = self->av->read_audio (self->copy, &error);

  if (error)
    post_error (source, error);
  if (sample)
    gst_app_src_push_sample (source, sample);
  else
    gst_app_src_end_of_stream (source);
}

static GstFlowReturn
on_mixed (GstAppSink *sink, gpointer data)
{
  Dub *self = data;
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
  GError *error = NULL;

  if (!sample || self->av->write_audio (self->copy, gst_sample_get_buffer (sample), &error))
    return GST_FLOW_OK;
  post_error (sink, error);
  return GST_FLOW_ERROR;
}

static void
on_message (Dub *self, GstMessage *posted)
{
  const GstStructure *message = gst_message_get_structure (posted);
  GstClockTime wanted, start;
  gdouble compression;
  GString *line;

  if (!gst_message_has_name (posted, "cltts-utterance") ||
      !gst_structure_get (message, "input-pts", G_TYPE_UINT64, &wanted, "pts", G_TYPE_UINT64,
          &start, "compression-factor", G_TYPE_DOUBLE, &compression, NULL) ||
      (start < wanted + NOTABLE_LATENESS && compression < NOTABLE_COMPRESSION))
    return;
  line = g_string_new (NULL);
  g_string_printf (line, "  %02u:%02u:%02u.%03u", (guint) (wanted / GST_SECOND / 3600),
      (guint) (wanted / GST_SECOND / 60 % 60), (guint) (wanted / GST_SECOND % 60),
      (guint) (wanted / GST_MSECOND % 1000));
  if (start >= wanted + NOTABLE_LATENESS)
    g_string_append_printf (line, "  %.2f s late", (gdouble) (start - wanted) / GST_SECOND);
  if (compression >= NOTABLE_COMPRESSION)
    g_string_append_printf (line, "  sped up %.2f times", compression);
  g_string_append_printf (line, "  \"%s\"", gst_structure_get_string (message, "text"));
  g_ptr_array_add (self->report, g_string_free (line, FALSE));
}

/* A voice in two loudspeakers is 3 dB louder than in one, and "loudness" is to hold for the film.
 */
static void
share_among_loudspeakers (GstElement *speaker)
{
  gdouble volume, loudness;

  g_object_get (speaker, "volume", &volume, "loudness", &loudness, NULL);
  if (loudness != 0)
    g_object_set (speaker, "volume", volume / G_SQRT2, NULL);
}

static gboolean
add_mixer (Dub *self, GError **error)
{
  GstElement *bin =
      gst_parse_bin_from_description_full (MIXER, FALSE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);
  g_autoptr (GstCaps) floats = gst_caps_copy (self->copy->caps);
  g_autoptr (GstElement) sound = NULL, rate = NULL, duck = NULL, sink = NULL;
  g_autoptr (GstPad) voice = NULL;

  if (!bin)
    return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "GStreamer lacks a plugin for mixing. Install it (Debian: apt install "
        "gstreamer1.0-plugins-base).");
  sound = gst_bin_get_by_name (GST_BIN (bin), "sound");
  rate = gst_bin_get_by_name (GST_BIN (bin), "rate");
  duck = gst_bin_get_by_name (GST_BIN (bin), "duck");
  sink = gst_bin_get_by_name (GST_BIN (bin), "sink");

  gst_caps_set_simple (floats, "format", G_TYPE_STRING, GST_AUDIO_NE (F32), NULL);
  /* A silent film gives no sample that would bring caps. */
  g_object_set (sound, "caps", floats, NULL);
  g_object_set (rate, "caps", floats, NULL);
  g_object_set (duck, "reduction", self->reduction, NULL);
  g_object_set (sink, "caps", self->copy->caps, NULL);
  gst_app_src_set_callbacks (
      GST_APP_SRC (sound), &(GstAppSrcCallbacks){ .need_data = on_need_sound }, self, NULL);
  gst_app_sink_set_callbacks (
      GST_APP_SINK (sink), &(GstAppSinkCallbacks){ .new_sample = on_mixed }, self, NULL);
  voice = gst_element_request_pad_simple (duck, "voice");
  gst_element_add_pad (bin, gst_ghost_pad_new ("sink", voice));
  if (!cltts_production_build (&self->run, bin, error))
    return FALSE;
  if (!self->copy->has_centre)
    share_among_loudspeakers (gst_cltts_session_get_element (self->run.session));
  self->run.sink = sink;
  return TRUE;
}

/* @paths: the film, and perhaps its subtitles */
static gboolean
build (Dub *self, GStrv paths, GError **error)
{
  const ClttsProductionFiles files = { .output = self->output_path,
    .captions = (const gchar **) self->options.captions,
    .stamps_words = self->options.stamps_words,
    .other_input = paths[0] };
  ClttsCopyParams params = {
    .title = "Voice-over", .output_name = self->output_path, .keeps_original = self->keeps_original
  };

  if (!cltts_production_open (&self->run, &files, error))
    return FALSE;
  self->av = cltts_av_get ("dub a film", error);
  if (!self->av)
    return FALSE;
  params.output_path = self->run.file->path;
  params.film = self->film = self->av->open_film (paths[0], NULL, error);
  if (!self->film ||
      !cltts_film_choose_audio (self->film, self->audio_track, &params.original, error))
    return FALSE;
  cltts_command_log_all (self->film->warnings);
  self->copy = self->av->start_copy (&params, error);
  if (!self->copy || !add_mixer (self, error))
    return FALSE;
  cltts_command_log_all (self->copy->warnings);
  g_ptr_array_set_size (self->copy->warnings, 0);

  self->run.film_duration = self->film->duration;
  g_signal_connect_swapped (self->run.session, "message", G_CALLBACK (on_message), self);
  return TRUE;
}

static void
print_report (const Dub *self)
{
  guint n_cues = self->input.subtitles->cues->len;

  if (self->report->len == 0) {
    cltts_command_log ("Every cue was spoken in time, at its usual speed.");
    return;
  }
  cltts_command_log ("%u of %u cues came late or were sped up:", self->report->len, n_cues);
  for (guint i = 0; i < self->report->len; i++)
    g_printerr ("%s\n", (const gchar *) self->report->pdata[i]);
}

static gboolean
finish (Dub *self, GError **error)
{
  if (!self->run.has_spoken) {
    cltts_command_log ("The subtitles have nothing to say, so no file was written.");
    return TRUE;
  }
  if (!self->av->finish_copy (self->copy, !self->run.was_stopped, error))
    return FALSE;
  cltts_command_log_all (self->copy->warnings);
  if (self->report->len > 0 || (!self->options.is_quiet && !self->run.was_stopped))
    print_report (self);
  return cltts_production_commit (&self->run, error);
}

static gboolean
list_speakers (Dub *self, GError **error)
{
  const GPtrArray *speakers;

  if (!read_subtitles (self, error))
    return FALSE;
  cltts_command_log_all (self->input.warnings);
  speakers = self->input.subtitles->speakers;
  if (speakers->len == 0)
    cltts_command_log ("The subtitles name no speaker.");
  for (guint i = 0; i < speakers->len; i++)
    g_print ("%s\n", (const gchar *) speakers->pdata[i]);
  return TRUE;
}

G_DECLARE_FINAL_TYPE (DubJob, dub_job, DUB, JOB, GstClttsJob)

struct _DubJob {
  GstClttsJob parent;
  Dub *dub;
};

G_DEFINE_FINAL_TYPE (DubJob, dub_job, GST_TYPE_CLTTS_JOB)

static gboolean
work (GstClttsJob *job, GCancellable *cancellable, GError **error)
{
  Dub *self = DUB_JOB (job)->dub;
  gboolean ok;

  self->run = (ClttsProduction){
    .job = job, .settings = self->settings, .cancellable = cancellable, .input = &self->input
  };
  ok = read_subtitles (self, error) && build (self, self->paths, error);
  if (ok && !self->options.is_quiet)
    tell_speakers (self);
  return ok && cltts_production_play (&self->run, error) && finish (self, error);
}

static void
dub_job_class_init (DubJobClass *klass)
{
  GST_CLTTS_JOB_CLASS (klass)->work = work;
}

static void
dub_job_init (DubJob *self)
{
}

gboolean
cltts_command_dub (GStrv *argv, GError **error)
{
  g_autoptr (DubJob) job = g_object_new (dub_job_get_type (), NULL);
  g_auto (Dub)
      self = { .reduction = DEFAULT_REDUCTION, .report = g_ptr_array_new_with_free_func (g_free) };

  if (!parse (&self, argv, error))
    return FALSE;
  self.paths = *argv + 1;
  job->dub = &self;
  return self.lists_speakers
      ? list_speakers (&self, error)
      : cltts_run_job (GST_CLTTS_JOB (job), self.output_path, &self.options, error);
}
