#include "gst/lib/elements/common/gstclttsfields.h"
#include "gst/lib/jobs/dub-mixer.h"
#include "gst/lib/jobs/production.h"
#include "gst/lib/jobs/subtitle-voice.h"
#include "gst/lib/modules/av/tracks.h"
#include "gst/lib/settings-private.h"
#include "src/error.h"
#include "src/text/core/language-code.h"

/* Nobody notices less than these. */
#define NOTABLE_DELAY (50 * GST_MSECOND)
#define NOTABLE_COMPRESSION 1.005
/* A cue may make the film this much longer. A later cue belongs to another film. */
#define MAX_EXTENSION G_TIME_SPAN_MINUTE
/* A longer gap between two cues of one sentence is a pause that the speaker makes. A description
 * leaves any gap free, since the film's own dialogue is there. */
#define MAX_GAP_IN_SENTENCE G_TIME_SPAN_SECOND
#define MAX_GAP_IN_DESCRIPTION (100 * G_TIME_SPAN_MILLISECOND)
#define FIELD(name) G_STRUCT_OFFSET (GstClttsDubJob, name)

struct _GstClttsDubJob {
  GstClttsJob parent;
  GstClttsSettings *settings; /* the job's own copy */
  gchar *film, *subtitles, *output;

  /* The properties. Each pointer is nullable. */
  GstClttsDubMode mode;
  gdouble reduction;
  gchar *background, *audio_track, *subtitle_track;
  GStrv captions;
  gboolean keeps_original, stamps_words;

  GPtrArray *report, *speakers;
  guint n_spoken;
};

G_DEFINE_FINAL_TYPE (GstClttsDubJob, gst_cltts_dub_job, GST_TYPE_CLTTS_JOB)

G_DEFINE_ENUM_TYPE (GstClttsDubMode, gst_cltts_dub_mode,
    G_DEFINE_ENUM_VALUE (GST_CLTTS_DUB_MODE_VOICE_OVER, "voice-over"),
    G_DEFINE_ENUM_VALUE (GST_CLTTS_DUB_MODE_REPLACE, "replace"),
    G_DEFINE_ENUM_VALUE (GST_CLTTS_DUB_MODE_DESCRIPTION, "description"))

static GstClttsCueReport *
cue_report_copy (const GstClttsCueReport *self)
{
  GstClttsCueReport *copy = g_memdup2 (self, sizeof (*self));

  copy->text = g_strdup (self->text);
  return copy;
}

static void
cue_report_free (GstClttsCueReport *self)
{
  g_free (self->text);
  g_free (self);
}

G_DEFINE_BOXED_TYPE (GstClttsCueReport, gst_cltts_cue_report, cue_report_copy, cue_report_free)

/* What exists only while the job runs. */
typedef struct {
  GstClttsDubJob *job;
  ClttsFilm *film;
  ClttsFilm *background; /* nullable */
  ClttsInput input;
  ClttsDubMixer mixer;
  ClttsProduction production;
  GstClockTime spoken_until; /* the end of the last cue's speech */
} Run;

static void
run_clear (Run *self)
{
  cltts_production_clear (&self->production);
  cltts_dub_mixer_clear (&self->mixer);
  cltts_input_clear (&self->input);
  if (self->film)
    self->mixer.av->free_film (self->film);
  if (self->background)
    self->mixer.av->free_film (self->background);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

/* Returns: (transfer full) (nullable) */
static ClttsFilm *
open_film (Run *self, const gchar *path, GError **error)
{
  ClttsFilm *film = NULL;

  /* A film is read several times, so it cannot come from a pipe. */
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    film = self->mixer.av->open_film (path, self->production.cancellable, error);
  else
    cltts_fail (
        error, CLTTS_ERROR_NOT_FOUND, "There is no file %s. Give the path of a film.", path);
  if (film && film->duration == 0) {
    cltts_fail (error, CLTTS_ERROR_FORMAT, "%s has no picture and no sound. Give a film.", path);
    self->mixer.av->free_film (g_steal_pointer (&film));
  }
  if (film)
    gst_cltts_job_warn_all (self->production.job, film->warnings);
  return film;
}

static gboolean
open_background (Run *self, GError **error)
{
  const gchar *path = self->job->background;

  self->background = path ? open_film (self, path, error) : NULL;
  if (!self->background)
    return !path;
  if (self->background->audio_tracks->len == 0)
    return cltts_fail_setting (error, CLTTS_ERROR_FORMAT, "background",
        "%s has no sound. Give the film's music and effects.", path);
  if (self->background->duration + GST_SECOND < self->film->duration)
    gst_cltts_job_warn (self->production.job,
        "The background ends at %.0f s, and the film at %.0f s. The rest has only the voice.",
        (gdouble) self->background->duration / GST_SECOND,
        (gdouble) self->film->duration / GST_SECOND);
  return TRUE;
}

static gboolean
read_inputs (Run *self, GError **error)
{
  GstClttsDubJob *job = self->job;
  ClttsInputParams params = { .settings = job->settings,
    .subtitle_track = job->subtitle_track,
    .is_film = !job->subtitles,
    .wants_subtitles = TRUE,
    .cancellable = self->production.cancellable };

  gst_cltts_job_report (self->production.job, -1, "Reading the film");
  self->mixer.av = cltts_av_get ("dub a film", error);
  params.film = self->film = self->mixer.av ? open_film (self, job->film, error) : NULL;
  if (!self->film || !open_background (self, error))
    return FALSE;
  if (!cltts_input_read (&self->input,
          (const gchar *[]){ job->subtitles ? job->subtitles : job->film, NULL }, &params, error))
    return FALSE;
  g_ptr_array_extend (
      job->speakers, self->input.subtitles->speakers, (GCopyFunc) (void (*) (void)) g_strdup, NULL);
  return TRUE;
}

/* Leaves out the cues that lie far beyond the film's end, and notes them as not spoken. */
static gboolean
drop_distant_cues (Run *self, GError **error)
{
  GArray *cues = self->input.subtitles->cues;
  GTimeSpan end = (GTimeSpan) (self->film->duration / GST_USECOND);
  guint n_kept = 0;

  for (guint i = 0; i < cues->len; i++) {
    ClttsCue *cue = &g_array_index (cues, ClttsCue, i);
    g_autofree gchar *text = cltts_cue_dup_text (cue);

    n_kept += cue->start < end + MAX_EXTENSION;
    cue->end = MIN (cue->end, MAX (cue->start, end) + MAX_EXTENSION);
    if (i >= n_kept && cltts_cue_has_speech (cue))
      cltts_production_add_unspoken (&self->production, text);
  }
  if (n_kept == 0 && cues->len > 0)
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The film ends at %.0f s, long before its first cue. Check that the subtitles are this "
        "film's.",
        (gdouble) end / G_TIME_SPAN_SECOND);
  if (n_kept < cues->len)
    gst_cltts_job_warn (self->production.job,
        "The film ends at %.0f s, long before the cue at %.0f s, so that cue and all later ones "
        "are left out. Check their times.",
        (gdouble) end / G_TIME_SPAN_SECOND,
        (gdouble) g_array_index (cues, ClttsCue, n_kept).start / G_TIME_SPAN_SECOND);
  g_array_set_size (cues, n_kept);
  return TRUE;
}

static void
pass_on_warnings (Run *self)
{
  gst_cltts_job_warn_all (self->production.job, self->mixer.copy->warnings);
  g_ptr_array_set_size (self->mixer.copy->warnings, 0);
}

static gboolean
open_outputs (Run *self, GError **error)
{
  GstClttsDubJob *job = self->job;
  const ClttsProductionFiles files = { .output = job->output,
    .captions = (const gchar **) job->captions,
    .stamps_words = job->stamps_words,
    .other_inputs = (const gchar *[]){ job->film, job->background, NULL } };
  ClttsCopyParams params = { .film = self->film,
    .output_name = job->output,
    .title = "Voice-over",
    .keeps_original = job->keeps_original };

  if (!cltts_subtitles_choose_voice (self->input.subtitles, job->settings,
          job->subtitle_track != NULL, self->input.warnings, error))
    return FALSE;
  params.language = cltts_language_code_get_three_letters (self->input.subtitles->language);
  params.background = self->background;
  params.is_description = job->mode == GST_CLTTS_DUB_MODE_DESCRIPTION;
  if (job->mode != GST_CLTTS_DUB_MODE_VOICE_OVER)
    params.title = params.is_description ? "Audio description" : "Dub";
  if (!cltts_film_choose_audio (self->film, job->audio_track, &params.original, error) ||
      !cltts_production_open (&self->production, &files, error))
    return FALSE;
  params.output_path = self->production.file->path;
  self->mixer.copy = self->mixer.av->start_copy (&params, error);
  if (self->mixer.copy)
    pass_on_warnings (self);
  return self->mixer.copy != NULL;
}

static GstClockTime
measure_delay (GstClockTime wanted, GstClockTime actual)
{
  return actual >= wanted + NOTABLE_DELAY ? actual - wanted : 0;
}

static void
on_message (Run *self, GstMessage *message)
{
  const GstStructure *fields = gst_message_get_structure (message);
  GstClockTime cue_duration, start, duration;
  GstClttsCueReport cue;

  if (!gst_message_has_name (message, "cltts-utterance") ||
      !gst_structure_get (fields, "input-pts", G_TYPE_UINT64, &cue.start, "input-duration",
          G_TYPE_UINT64, &cue_duration, "pts", G_TYPE_UINT64, &start, "actual-duration",
          G_TYPE_UINT64, &duration, "compression-factor", G_TYPE_DOUBLE, &cue.compression,
          "clipped", G_TYPE_BOOLEAN, &cue.is_clipped, NULL))
    return;
  self->job->n_spoken++;
  cue.text = (gchar *) gst_structure_get_string (fields, "text");
  /* A sentence over several cues may start later by choice, which is not being late. */
  cue.lateness = measure_delay (cue.start, MIN (start, self->spoken_until));
  self->spoken_until = start + duration;
  cue.overrun = measure_delay (cue.start + cue_duration, start + duration);
  cue.compression = cue.compression < NOTABLE_COMPRESSION ? 1 : cue.compression;
  if (cue.lateness || cue.overrun || cue.compression > 1 || cue.is_clipped)
    g_ptr_array_add (self->job->report, cue_report_copy (&cue));
  /* In the other modes, a cue is clipped only if the user has asked for that. */
  if (cue.is_clipped && self->job->mode == GST_CLTTS_DUB_MODE_DESCRIPTION) {
    g_autofree gchar *missing = g_strconcat ("the end of: ", cue.text, NULL);

    cltts_production_add_unspoken (&self->production, missing);
  }
}

static void
apply_mode (Run *self)
{
  GstClttsDubJob *job = self->job;

  cltts_subtitles_join_sentences (self->input.subtitles,
      job->mode == GST_CLTTS_DUB_MODE_DESCRIPTION ? MAX_GAP_IN_DESCRIPTION : MAX_GAP_IN_SENTENCE);
  if (job->mode == GST_CLTTS_DUB_MODE_DESCRIPTION)
    g_object_set (job->settings, "overflow", GST_CLTTS_OVERFLOW_FIT, NULL);
  /* A background has no dialogue to lower, and is already mixed to leave room for one. */
  if (job->mode == GST_CLTTS_DUB_MODE_REPLACE && self->background)
    self->mixer.reduction = 0;
  else if (job->mode == GST_CLTTS_DUB_MODE_REPLACE)
    self->mixer.replaced = self->input.subtitles->cues;
}

static gboolean
build (Run *self, GError **error)
{
  GstClttsSettings *settings = self->job->settings;
  gdouble volume, loudness;
  GstElement *bin;

  /* A voice in two loudspeakers is 3 dB louder than in one, and "loudness" is for the whole film.
   */
  g_object_get (settings, "volume", &volume, "loudness", &loudness, NULL);
  if (loudness != 0 && !self->mixer.copy->has_centre)
    g_object_set (settings, "volume", volume / G_SQRT2, NULL);
  self->mixer.duration = self->production.film_duration = self->film->duration;
  self->mixer.reduction = self->job->reduction;
  apply_mode (self);
  bin = cltts_dub_mixer_new_bin (&self->mixer, error);
  if (!bin || !cltts_production_build (&self->production, bin, error))
    return FALSE;
  self->production.sink = self->mixer.sink;
  g_signal_connect_swapped (self->production.session, "message", G_CALLBACK (on_message), self);
  return TRUE;
}

static gboolean
work (GstClttsJob *base, GCancellable *cancellable, GError **error)
{
  g_auto (Run) run = { .job = GST_CLTTS_DUB_JOB (base) };

  run.production = (ClttsProduction){
    .job = base, .settings = run.job->settings, .cancellable = cancellable, .input = &run.input
  };
  if (!read_inputs (&run, error) || !open_outputs (&run, error) ||
      !drop_distant_cues (&run, error) || !build (&run, error) ||
      !cltts_production_play (&run.production, error))
    return FALSE;
  if (!run.production.has_spoken) {
    gst_cltts_job_warn (base, "The subtitles have nothing to say, so no file was written.");
    return TRUE;
  }
  if (!run.mixer.av->finish_copy (run.mixer.copy, !run.production.was_stopped, error))
    return FALSE;
  pass_on_warnings (&run);
  return cltts_production_commit (&run.production, error);
}

static void
finalize (GObject *object)
{
  GstClttsDubJob *self = GST_CLTTS_DUB_JOB (object);

  g_clear_object (&self->settings);
  g_free (self->film);
  g_free (self->subtitles);
  g_free (self->output);
  g_ptr_array_unref (self->report);
  g_ptr_array_unref (self->speakers);
  G_OBJECT_CLASS (gst_cltts_dub_job_parent_class)->finalize (object);
}

static void
gst_cltts_dub_job_class_init (GstClttsDubJobClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GstClttsField fields[] = {
    { FIELD (keeps_original),
        g_param_spec_boolean ("keep-original", NULL,
            "Keep the sound that is dubbed as a track of its own", FALSE, flags) },
    { FIELD (reduction),
        g_param_spec_double ("duck", NULL, "How much the film's sound is lowered, in dB", 0,
            CLTTS_DUB_MAX_REDUCTION, CLTTS_DUB_DEFAULT_REDUCTION, flags) },
    { FIELD (mode),
        g_param_spec_enum ("mode", NULL, "The kind of dub", GST_TYPE_CLTTS_DUB_MODE,
            GST_CLTTS_DUB_MODE_VOICE_OVER, flags) },
    { FIELD (background),
        g_param_spec_string ("background", NULL,
            "A file of music and effects, in place of the film's sound", NULL, flags) },
    { FIELD (audio_track),
        g_param_spec_string (
            "audio-track", NULL, "The sound to speak over, by number or language", NULL, flags) },
    { FIELD (subtitle_track),
        g_param_spec_string (
            "subtitle-track", NULL, "The film's subtitles, by number or language", NULL, flags) },
    { FIELD (captions),
        g_param_spec_boxed (
            "captions", NULL, "The .srt, .vtt and .json files to write", G_TYPE_STRV, flags) },
    { FIELD (stamps_words),
        g_param_spec_boolean (
            "word-times", NULL, "Stamp each word of a .vtt with its time", FALSE, flags) },
  };

  gst_cltts_fields_install (object_class, fields, G_N_ELEMENTS (fields));
  object_class->finalize = finalize;
  GST_CLTTS_JOB_CLASS (klass)->work = work;
}

static void
gst_cltts_dub_job_init (GstClttsDubJob *self)
{
  self->report = g_ptr_array_new_with_free_func ((GDestroyNotify) cue_report_free);
  self->speakers = g_ptr_array_new_with_free_func (g_free);
}

GstClttsDubJob *
gst_cltts_dub_job_new (
    GstClttsSettings *settings, const gchar *film, const gchar *subtitles, const gchar *output)
{
  GstClttsDubJob *self;

  g_return_val_if_fail (GST_IS_CLTTS_SETTINGS (settings) && film && output, NULL);
  self = g_object_new (GST_TYPE_CLTTS_DUB_JOB, NULL);
  self->settings = gst_cltts_settings_copy (settings);
  self->film = g_strdup (film);
  self->subtitles = g_strdup (subtitles);
  self->output = g_strdup (output);
  return self;
}

GPtrArray *
gst_cltts_dub_job_get_report (GstClttsDubJob *self, guint *n_spoken)
{
  g_return_val_if_fail (GST_IS_CLTTS_DUB_JOB (self), NULL);
  if (n_spoken)
    *n_spoken = self->n_spoken;
  return self->report;
}

GPtrArray *
gst_cltts_dub_job_get_speakers (GstClttsDubJob *self)
{
  g_return_val_if_fail (GST_IS_CLTTS_DUB_JOB (self), NULL);
  return self->speakers;
}
