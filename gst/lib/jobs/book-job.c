/* Speaks an input (input.h) into an audio output (audio-output.h), with a work folder beside it. */
#include <unistd.h>

#include "gst/lib/elements/common/gstclttsfields.h"
#include "gst/lib/elements/gstcltts.h"
#include "gst/lib/jobs/audio-output.h"
#include "gst/lib/jobs/book-job-private.h"
#include "gst/lib/jobs/book-voices.h"
#include "gst/lib/jobs/delivery.h"
#include "gst/lib/jobs/pace.h"
#include "gst/lib/jobs/production.h"
#include "gst/lib/jobs/subtitle-voice.h"
#include "gst/lib/settings-private.h"
#include "gst/lib/whole-level.h"
#include "src/engine/work-folder.h"
#include "src/error.h"
#include "src/text/reading/lexicon.h"

/* What a sound device may still hold at the end of the stream. */
#define LOUDSPEAKERS_TAIL (400 * G_TIME_SPAN_MILLISECOND)
/* A chapter starts this much before its first word, since players do not seek to the sample. */
#define CHAPTER_LEAD (100 * GST_MSECOND)
/* A lexicon that serves many books has many entries that one book lacks. */
#define MAX_NAMED_ENTRIES 10
#define FIELD(name) G_STRUCT_OFFSET (GstClttsBookJob, name)

struct _GstClttsBookJob {
  GstClttsJob parent;
  GstClttsSettings *settings;
  GStrv files; /* NULL if there is a text */
  gchar *text, *output;
  ClttsCheck *check; /* nullable; borrowed */

  /* The properties. Each pointer is nullable. */
  gchar *format, *title, *author, *cover, *chapters, *input_format, *subtitle_track, *preset,
      *report;
  GStrv captions;
  gboolean stamps_words, keeps_work, restarts;
  guint rate, kilobits;
};

G_DEFINE_FINAL_TYPE (GstClttsBookJob, gst_cltts_book_job, GST_TYPE_CLTTS_JOB)

/* One run of a job. */
typedef struct {
  GstClttsBookJob *job;
  GstClttsModelHold *hold; /* nullable */
  ClttsInput input;
  GBytes *cover; /* nullable; in place of the book's */
  ClttsProduction production;
  guint n_chapters; /* of the whole book */
  /* Only one of these two is used. */
  ClttsAudioOutput output;
  ClttsDelivery *delivery;
  ClttsWorkFolder *work; /* nullable */
  gboolean has_earlier_work;

  GArray *marks;        /* ClttsChapterMark: of the chapters that the speech has reached */
  guint marked_chapter; /* of the last mark */
} Run;

static void
run_clear (Run *self)
{
  cltts_production_clear (&self->production);
  cltts_audio_output_clear (&self->output);
  g_clear_pointer (&self->work, cltts_work_folder_free);
  g_clear_pointer (&self->cover, g_bytes_unref);
  g_clear_object (&self->hold);
  g_clear_pointer (&self->delivery, cltts_delivery_free);
  cltts_input_clear (&self->input);
  g_array_unref (self->marks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

static gboolean
read_cover (Run *self, const gchar *path, GError **error)
{
  g_autoptr (GError) problem = NULL;
  gchar *data;
  gsize size;

  if (!g_file_get_contents (path, &data, &size, &problem))
    return cltts_fail_setting (
        error, CLTTS_ERROR_NOT_FOUND, "cover", "%s. Give the path of a picture.", problem->message);
  self->cover = g_bytes_new_take (data, size);
  return TRUE;
}

static gboolean
read_input (Run *self, GError **error)
{
  GstClttsBookJob *job = self->job;
  const ClttsInputParams params = { .settings = job->settings,
    .format = job->input_format,
    .subtitle_track = job->subtitle_track,
    .cancellable = self->production.cancellable };
  GStatBuf info;

  /* The model loads while the program before the pipe gets to its first word. */
  if (!job->check && job->files && g_strcmp0 (job->files[0], "-") == 0 &&
      fstat (STDIN_FILENO, &info) == 0 && (S_ISFIFO (info.st_mode) || S_ISSOCK (info.st_mode))) {
    /* Without a named voice, the text's language may yet choose another than the default. */
    gboolean is_named = gst_cltts_settings_names_voice (job->settings);

    self->hold = gst_cltts_model_hold_new (job->settings, is_named ? error : NULL);
    if (!self->hold && is_named)
      return FALSE;
  }
  if (!(job->files ? cltts_input_read (&self->input, (const gchar **) job->files, &params, error)
                   : cltts_input_take_text (&self->input, job->text, &params, error)))
    return FALSE;
  self->n_chapters = self->input.book ? self->input.book->chapters->len : 0;
  if (self->input.is_terminal)
    gst_cltts_settings_parse (job->settings, "input-mode", "message", NULL);
  return (!job->cover || read_cover (self, job->cover, error)) &&
      (!job->chapters || cltts_input_select_chapters (&self->input, job->chapters, error));
}

static gboolean
choose_voices (Run *self, GError **error)
{
  ClttsBook *book = self->input.book;

  if (book && !cltts_book_choose_voices (book, self->job->settings, error))
    return FALSE;
  if (book)
    gst_cltts_job_warn_all (self->production.job, book->warnings);
  return !self->input.subtitles || !self->input.subtitles->language ||
      cltts_subtitles_choose_voice (self->input.subtitles, self->job->settings,
          self->job->subtitle_track != NULL, self->input.warnings, error);
}

/* An entry that matches nothing is probably mistyped. A part of a book, or a sentence on the
 * command line, is not expected to have all the entries' words. */
static void
name_unused_entries (Run *self)
{
  GstClttsBookJob *job = self->job;
  const gchar *path =
      cltts_setting_or (gst_cltts_settings_get_config (job->settings)->lexicon, NULL);
  gboolean is_whole = job->check || (job->files && !job->chapters);
  /* The element reports a lexicon that cannot be read. */
  g_autoptr (ClttsLexicon) lexicon =
      path && is_whole && self->input.book ? cltts_lexicon_acquire (path, NULL) : NULL;
  g_autoptr (GPtrArray) unused =
      lexicon ? cltts_lexicon_list_unused (lexicon, self->input.book->text->str) : NULL;
  guint n_named = unused ? MIN (unused->len, job->check ? G_MAXUINT : MAX_NAMED_ENTRIES) : 0;

  for (guint i = 0; i < n_named; i++)
    gst_cltts_job_warn (self->production.job,
        "The lexicon's entry \"%s\" matches nothing in the text.",
        (const gchar *) unused->pdata[i]);
  if (unused && unused->len > n_named)
    gst_cltts_job_warn (self->production.job, "Nor do %u more entries, which `cltts check` names.",
        unused->len - n_named);
}

static void
pass_on_work_warnings (Run *self)
{
  for (gchar *text; self->work && (text = cltts_work_folder_pop_warning (self->work));
       g_free (text))
    gst_cltts_job_warn (self->production.job, "%s", text);
}

/* Notes the chapter that @sentence is the first of. A chapter with nothing to say gets no mark. */
static void
on_sentence_started (Run *self, const GstClttsSentence *sentence)
{
  guint chapter = self->production.chapter;

  pass_on_work_warnings (self);
  if (self->input.book && (self->marks->len == 0 || chapter != self->marked_chapter))
    g_array_append_vals (self->marks,
        &(ClttsChapterMark){ .title = cltts_input_get_chapter_title (&self->input, chapter),
            .start = self->marks->len ? sentence->start - MIN (sentence->start, CHAPTER_LEAD) : 0 },
        1);
  self->marked_chapter = chapter;
  if (self->delivery)
    cltts_delivery_start_sentence (self->delivery, sentence, chapter);
}

/* A text that is given directly, or is still arriving, gets a folder only if that is asked for. */
static gboolean
open_work_folder (Run *self, GError **error)
{
  GstClttsBookJob *job = self->job;
  const ClttsOutputFile *file = self->production.file;
  g_autofree gchar *path = NULL;
  GStatBuf output;

  /* A delivery without a file of its own goes to a folder. */
  if (self->delivery && !file && g_stat (job->output, &output) == 0) {
    output.st_mode &= 0666;
    path = g_build_filename (job->output, ".resume", NULL);
  } else if (file && (self->delivery || !file->is_direct) && fstat (file->fd, &output) == 0) {
    path = g_strconcat (job->output, ".resume", NULL);
  }
  if (!path)
    return !job->keeps_work ||
        cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "keep-work",
            "The work is kept beside the output. Write to a file.");
  if ((!job->files || self->input.head) && !job->keeps_work)
    return TRUE;
  self->has_earlier_work = g_file_test (path, G_FILE_TEST_EXISTS) && !job->restarts;
  self->work = cltts_work_folder_new (path, &output);
  pass_on_work_warnings (self);
  if (job->restarts)
    cltts_work_folder_discard (self->work);
  gst_cltts_get_extras (gst_cltts_session_get_element (self->production.session))->work_folder =
      self->work;
  return TRUE;
}

/* Returns: the book's tags, or those that the user gave in their place */
static ClttsTags
get_tags (const Run *self)
{
  GstClttsBookJob *job = self->job;
  const ClttsBook *book = self->input.book ? self->input.book : &(ClttsBook){ 0 };

  return (ClttsTags){
    .title = job->title ? job->title : book->title,
    .author = job->author ? job->author : book->author,
    .cover = self->cover ? self->cover : book->cover,
  };
}

static gboolean
build_delivery (Run *self, const ClttsProductionFiles *files, GError **error)
{
  GstClttsBookJob *job = self->job;
  const ClttsDeliveryParams params = { .production = &self->production,
    .output = job->output,
    .format = job->format,
    .preset = job->preset,
    .rate = job->rate,
    .kilobits = job->kilobits,
    .tags = get_tags (self),
    .n_chapters = self->n_chapters };

  self->delivery = cltts_delivery_new (&params, *files, error);
  return self->delivery != NULL;
}

static gboolean
build_output (Run *self, const ClttsProductionFiles *files, GError **error)
{
  GstClttsBookJob *job = self->job;
  ClttsProduction *production = &self->production;

  if (!cltts_audio_output_init (
          &self->output, job->output, job->format, job->rate, job->kilobits, error) ||
      !cltts_production_open (production, files, error) ||
      !cltts_production_build (production, self->output.bin, error))
    return FALSE;
  /* A pipe is not ended properly at a stop, since its reader may have stalled. */
  if (production->file && cltts_audio_output_set_file (&self->output, production->file))
    production->sink = self->output.bin;
  if (cltts_audio_output_is_stored (&self->output))
    cltts_whole_level_attach (production->session, job->settings, self->output.bin);
  return TRUE;
}

static gboolean
build (Run *self, GError **error)
{
  GstClttsBookJob *job = self->job;
  ClttsProduction *production = &self->production;
  const ClttsProductionFiles files = { .output = job->output,
    .captions = (const gchar **) job->captions,
    .stamps_words = job->stamps_words,
    .other_inputs = (const gchar *[]){ job->cover, NULL } };

  /* A listener is waiting at the loudspeakers. */
  if (!job->output &&
      gst_cltts_settings_get_config (job->settings)->low_latency == GST_CLTTS_LOW_LATENCY_AUTO)
    g_object_set (job->settings, "low-latency", GST_CLTTS_LOW_LATENCY_ON, NULL);
  if (cltts_delivery_is_needed (job->output, job->preset) ? !build_delivery (self, &files, error)
                                                          : !build_output (self, &files, error))
    return FALSE;
  /* The production's own handler is earlier, and has found the sentence's chapter. */
  g_signal_connect_swapped (
      production->session, "sentence-started", G_CALLBACK (on_sentence_started), self);
  return open_work_folder (self, error);
}

static gboolean
add_tags (Run *self, GError **error)
{
  GstClttsBookJob *job = self->job;
  const ClttsBook *book = self->input.book ? self->input.book : &(ClttsBook){ 0 };
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  ClttsTags tags = get_tags (self);

  tags.chapters = self->marks;
  tags.duration = cltts_production_get_position (&self->production);
  /* One chapter of several is worth a mark, since it has a name. A text without chapters is not. */
  if (book->chapters && book->chapters->len == 1 && !job->chapters &&
      !(job->files && g_str_equal (self->output.format->name, "m4b")))
    g_array_set_size (self->marks, 0);
  if (!cltts_audio_output_finish (&self->output, &tags, self->work, warnings, error))
    return FALSE;
  gst_cltts_job_warn_all (self->production.job, warnings);
  return TRUE;
}

/* The time tells the model's speed only if the model waited for nothing and made every sentence. */
static void
remember_pace (Run *self)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 speech = 0, work = 0;

  if (!self->input.book || self->has_earlier_work || !cltts_audio_output_is_stored (&self->output))
    return;
  g_object_get (gst_cltts_session_get_element (self->production.session), "stats", &stats, NULL);
  gst_structure_get (
      stats, "audio-time", G_TYPE_UINT64, &speech, "last-audio-time", G_TYPE_UINT64, &work, NULL);
  cltts_pace_remember (self->job->settings, speech, work);
}

static gboolean
commit (Run *self, GError **error)
{
  g_autoptr (GString) report = g_string_new (NULL);
  g_auto (GValue) value = G_VALUE_INIT;
  gboolean ok;

  if (!self->delivery)
    return (!cltts_audio_output_is_stored (&self->output) || add_tags (self, error)) &&
        cltts_production_commit (&self->production, error);
  ok = cltts_delivery_commit (self->delivery, report, error);
  /* g_object_set() would refuse this read-only property. */
  g_value_set_string (g_value_init (&value, G_TYPE_STRING), report->len ? report->str : NULL);
  gst_cltts_fields_set_property (G_OBJECT (self->job), FIELD (report), &value,
      g_object_class_find_property (G_OBJECT_GET_CLASS (self->job), "report"));
  return ok;
}

static gboolean
speak (Run *self, GError **error)
{
  ClttsProduction *production = &self->production;
  gboolean is_stored = self->delivery || cltts_audio_output_is_stored (&self->output);

  if (!cltts_production_play (production, error))
    return FALSE;
  if (!production->has_spoken) {
    gst_cltts_job_warn (
        production->job, "There is nothing to say%s.", is_stored ? ", so no file was written" : "");
    return TRUE;
  }
  remember_pace (self);
  if (!self->job->output && !production->was_stopped)
    g_usleep (LOUDSPEAKERS_TAIL);
  if (!commit (self, error))
    return FALSE;
  if (self->work)
    cltts_work_folder_finish (self->work, self->job->keeps_work, self->job->chapters != NULL);
  return TRUE;
}

static gboolean
run_dry (Run *self, GError **error)
{
  ClttsProduction *production = &self->production;
  ClttsCheck *results = self->job->check;
  GstElement *sink = NULL;

  if (cltts_production_open (production, &(ClttsProductionFiles){ 0 }, error))
    sink = gst_cltts_parse_bin ("fakesink sync=false", "libgstreamer1.0-0", error);
  if (!sink || !cltts_production_build (production, sink, error))
    return FALSE;
  cltts_check_attach (results, production->session);
  /* A text of which nothing can be spoken is a result of the check, and no failure of it. */
  production->has_spoken = TRUE;
  if (!cltts_production_play (production, error) ||
      g_cancellable_set_error_if_cancelled (production->cancellable, error))
    return FALSE;
  results->time_to_make = cltts_pace_predict (self->job->settings, results->duration);
  /* Subtitles last as long as their times say. */
  results->duration = MAX (results->duration, cltts_production_get_position (production));
  return TRUE;
}

static gboolean
work (GstClttsJob *base, GCancellable *cancellable, GError **error)
{
  GstClttsBookJob *job = GST_CLTTS_BOOK_JOB (base);
  g_auto (Run) run = { .job = job, .marks = g_array_new (FALSE, FALSE, sizeof (ClttsChapterMark)) };
  gboolean is_whole;

  run.production = (ClttsProduction){
    .job = base, .settings = job->settings, .cancellable = cancellable, .input = &run.input
  };
  if (!read_input (&run, error) || !choose_voices (&run, error))
    return FALSE;
  name_unused_entries (&run);
  is_whole = job->check ? run_dry (&run, error) : build (&run, error) && speak (&run, error);
  if (run.work && run.production.has_spoken && !is_whole)
    cltts_work_folder_suspend (run.work, job->keeps_work);
  pass_on_work_warnings (&run);
  return is_whole;
}

static void
finalize (GObject *object)
{
  GstClttsBookJob *self = GST_CLTTS_BOOK_JOB (object);

  g_clear_object (&self->settings);
  g_strfreev (self->files);
  g_free (self->text);
  g_free (self->output);
  G_OBJECT_CLASS (gst_cltts_book_job_parent_class)->finalize (object);
}

#define FLAGS (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define NEW_STRING(name, blurb) g_param_spec_string (name, NULL, blurb, NULL, FLAGS)
#define NEW_NUMBER(name, blurb) g_param_spec_uint (name, NULL, blurb, 0, G_MAXINT, 0, FLAGS)
#define NEW_FLAG(name, blurb) g_param_spec_boolean (name, NULL, blurb, FALSE, FLAGS)

static void
gst_cltts_book_job_class_init (GstClttsBookJobClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GstClttsField fields[] = {
    { FIELD (format), NEW_STRING ("format", "Such as mp3, in place of the output's extension") },
    { FIELD (captions),
        g_param_spec_boxed (
            "captions", NULL, "The .srt, .vtt and .json files to write", G_TYPE_STRV, FLAGS) },
    { FIELD (stamps_words), NEW_FLAG ("word-times", "Stamp each word of a .vtt with its time") },
    { FIELD (title), NEW_STRING ("title", "The output's title, in place of the book's") },
    { FIELD (author), NEW_STRING ("author", "The output's author, in place of the book's") },
    { FIELD (cover), NEW_STRING ("cover", "A JPEG or PNG file, in place of the book's cover") },
    { FIELD (chapters), NEW_STRING ("chapters", "The chapters to speak, such as 2-5,7") },
    { FIELD (input_format),
        NEW_STRING (
            "input-format", "What the input is, if not what it seems: text, ssml, epub...") },
    { FIELD (subtitle_track),
        NEW_STRING ("subtitle-track", "A film's subtitles, by number or language") },
    { FIELD (keeps_work), NEW_FLAG ("keep-work", "Keep each sentence for a run after an edit") },
    { FIELD (restarts), NEW_FLAG ("restart", "Discard the work of earlier runs") },
    { FIELD (rate), NEW_NUMBER ("rate", "The sample rate in Hz; 0 for the model's") },
    { FIELD (kilobits), NEW_NUMBER ("bitrate", "In kbit/s; 0 for the format's own") },
    { FIELD (preset), NEW_STRING ("preset", "A publisher's requirements to meet: acx") },
    { FIELD (report),
        g_param_spec_string ("report", NULL,
            "After a run with a preset, a line of figures for each file", NULL,
            G_PARAM_READABLE | G_PARAM_STATIC_STRINGS) },
  };

  gst_cltts_fields_install (object_class, fields, G_N_ELEMENTS (fields));
  object_class->finalize = finalize;
  GST_CLTTS_JOB_CLASS (klass)->work = work;
}

static void
gst_cltts_book_job_init (GstClttsBookJob *self)
{
}

GstClttsBookJob *
gst_cltts_book_job_new_for_text (GstClttsSettings *settings, const gchar *text, const gchar *output)
{
  GstClttsBookJob *self;

  g_return_val_if_fail (GST_IS_CLTTS_SETTINGS (settings) && text, NULL);
  self = g_object_new (GST_TYPE_CLTTS_BOOK_JOB, NULL);
  self->settings = gst_cltts_settings_copy (settings);
  self->text = g_strdup (text);
  self->output = g_strdup (output);
  return self;
}

GstClttsBookJob *
gst_cltts_book_job_new (GstClttsSettings *settings, const gchar *const *files, const gchar *output)
{
  GstClttsBookJob *self = gst_cltts_book_job_new_for_text (settings, "", output);

  if (self && files && *files)
    self->files = g_strdupv ((GStrv) files);
  return self;
}

void
gst_cltts_book_job_set_check (GstClttsBookJob *self, ClttsCheck *check)
{
  self->check = check;
}
