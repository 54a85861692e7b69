/* `cltts say`, and `cltts check`, which takes the same input and options. */
#include <unistd.h>

#include "gst/command/check.h"
#include "gst/command/commands.h"
#include "gst/command/options.h"
#include "gst/command/run.h"
#include "gst/lib/jobs/input.h"
#include "gst/lib/settings-private.h"
#include "src/documents/books/cast.h"

#define CHARACTERS_A_MINUTE 900
#define SUMMARY \
  "Speaks TEXT, files or standard input, to the speakers or to a file.\n\n" \
  "  cltts say \"Hello there.\"\n" \
  "  cltts say -m kokoro -f book.epub -o book.m4b --captions book.vtt\n" \
  "  cltts say --file film.srt -o dub.wav --set overflow=shift\n" \
  "  date | cltts say -v en_GB-cori-high -o - --format mp3 > now.mp3"
#define CHECK_SUMMARY \
  "Shows how `cltts say` would speak a text, and speaks and writes nothing. It needs no device.\n" \
  "The report is a lexicon: the speech's length, what is left out, and the unknown words.\n\n" \
  "  cltts check -m kokoro -f book.epub > book.lexicon\n" \
  "  cltts say -m kokoro -f book.epub --lexicon book.lexicon -o book.m4b\n" \
  "  cltts check --json \"She read it on 3/4/2027.\""

typedef struct {
  gboolean is_check, as_json;
  GStrv files;
  gchar *input_format, *subtitle_track, *selection;
  gchar *output_path, *format, *title, *author, *cover_path;
  gchar *preset;
  gint rate, bitrate;
  gboolean is_ssml, lists_chapters, resumes, restarts, keeps_work;
  ClttsRunOptions run;
  GstClttsSettings *settings;
} Say;

static gboolean
parse (Say *self, GStrv *argv, GError **error)
{
  g_autofree gchar *dialogue_voice = NULL;
  const GOptionEntry own[] = {
    CLTTS_OPTION_GROUP ("Input"),
    { "file", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &self->files,
        "Read text, Markdown, HTML, EPUB, DOCX, PDF, SSML, subtitles or a film's; may be repeated",
        "FILE" },
    { "input-format", 0, 0, G_OPTION_ARG_STRING, &self->input_format,
        "What the input is, if not what it seems", "NAME" },
    { "ssml", 0, 0, G_OPTION_ARG_NONE, &self->is_ssml, "The text is SSML", NULL },
    { "subtitle-track", 0, 0, G_OPTION_ARG_STRING, &self->subtitle_track,
        "A film's subtitles, by number or language", "TRACK" },
    { "list-chapters", 0, 0, G_OPTION_ARG_NONE, &self->lists_chapters,
        "List the chapters, and speak nothing", NULL },
    { "chapters", 0, 0, G_OPTION_ARG_STRING, &self->selection, "Speak only these, such as 2-5,7",
        "LIST" },
    CLTTS_OPTION_GROUP ("Voices"),
    { "dialogue-voice", 0, 0, G_OPTION_ARG_STRING, &dialogue_voice, "The voice of quoted speech",
        "VOICE" },
    CLTTS_OPTION_GROUP ("Output"),
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output_path,
        "Write a .wav, .mp3, .m4b, .epub..., a FOLDER/ of chapters, or - for standard output",
        "FILE" },
    { "format", 0, 0, G_OPTION_ARG_STRING, &self->format, "In place of that extension", "NAME" },
    { "rate", 0, 0, G_OPTION_ARG_INT, &self->rate, "The sample rate, such as 44100", "HZ" },
    { "bitrate", 0, 0, G_OPTION_ARG_INT, &self->bitrate, "In kbit/s, such as 128", "NUMBER" },
    { "preset", 0, 0, G_OPTION_ARG_STRING, &self->preset,
        "Meet a publisher's requirements, and print each file's figures: acx", "NAME" },
    { "title", 0, 0, G_OPTION_ARG_STRING, &self->title, "The output's, if not the book's", "TEXT" },
    { "author", 0, 0, G_OPTION_ARG_STRING, &self->author, "The same for its author", "NAME" },
    { "cover", 0, 0, G_OPTION_ARG_FILENAME, &self->cover_path,
        "The same for its cover, a JPEG or PNG", "FILE" },
    CLTTS_OPTION_GROUP ("Stopping and mending"),
    { "keep-work", 0, 0, G_OPTION_ARG_NONE, &self->keeps_work,
        "Keep each sentence, so that after an edit only the changes are made", NULL },
    { "restart", 0, 0, G_OPTION_ARG_NONE, &self->restarts,
        "Discard the work of earlier runs, and do not go on from it", NULL },
    { "resume", 0, 0, G_OPTION_ARG_NONE, &self->resumes, "Go on from that work, as is the default",
        NULL },
    CLTTS_RUN_OPTIONS (&self->run),
    /* For `say`, the list ends here. */
    { self->is_check ? "json" : NULL, 0, 0, G_OPTION_ARG_NONE, &self->as_json,
        "Print each sentence with its reading and its phonemes, as JSON", NULL },
    { NULL },
  };

  self->settings = cltts_options_parse (
      argv, "[TEXT...]", G_MAXUINT, self->is_check ? CHECK_SUMMARY : SUMMARY, own, error);
  if (self->settings && dialogue_voice)
    gst_cltts_settings_map_speaker (self->settings, CLTTS_DIALOGUE_SPEAKER, dialogue_voice);
  if (self->is_ssml && !self->input_format)
    self->input_format = g_strdup ("ssml");
  return self->settings != NULL;
}

static gboolean
are_all_files (GStrv words)
{
  while (*words && g_file_test (*words, G_FILE_TEST_IS_REGULAR))
    words++;
  return *words == NULL;
}

/* Sets the files that are to be read, unless there is a text. Returns: (transfer full) (nullable):
 * that text */
static gchar *
take_operands (Say *self, GStrv words, GError **error)
{
  g_autoptr (GStrvBuilder) files = g_strv_builder_new ();
  g_autofree gchar *text = NULL;

  words += g_strcmp0 (*words, "--") == 0;
  if (g_strcmp0 (*words, "-") == 0 && !words[1])
    words++;
  text = *words ? g_strjoinv (" ", words) : NULL;
  if (text && !self->files && strpbrk (text, "./") && g_file_test (text, G_FILE_TEST_IS_REGULAR))
    cltts_command_misuse (
        "The text is the name of a file. Read that with --file, or pipe the name in", error);
  else if (text && !self->files)
    return g_steal_pointer (&text);
  /* A shell turns `--file *.md` into one option and many operands. */
  else if (!are_all_files (words))
    cltts_command_misuse ("Give a text or --file, not both", error);

  g_strv_builder_addv (
      files, self->files ? (const gchar **) self->files : (const gchar *[]){ "-", NULL });
  g_strv_builder_addv (files, (const gchar **) words);
  g_strfreev (self->files);
  self->files = g_strv_builder_end (files);
  return NULL;
}

static gboolean
list_chapters (const Say *self, const gchar *text, GError **error)
{
  const ClttsInputParams params = { .settings = self->settings, .format = self->input_format };
  g_auto (ClttsInput) input = { 0 };

  if (!text && !cltts_input_read (&input, (const gchar **) self->files, &params, error))
    return FALSE;
  if (!input.book)
    return cltts_command_misuse ("Only a book from --file has chapters", error);
  cltts_command_log_all (input.warnings);
  if (input.book->chapters->len == 0)
    cltts_command_log ("The book has no text to say.");
  for (guint i = 0; i < input.book->chapters->len; i++)
    g_print ("%3u  %s  (%u min)\n", i + 1, cltts_input_get_chapter_title (&input, i),
        (guint) (1 + cltts_input_count_characters (&input, i) / CHARACTERS_A_MINUTE));
  return TRUE;
}

/* @text: (nullable): in place of the files */
static gboolean
speak (Say *self, const gchar *text, GError **error)
{
  g_autoptr (GstClttsBookJob) job = text
      ? gst_cltts_book_job_new_for_text (self->settings, text, self->output_path)
      : gst_cltts_book_job_new (self->settings, (const gchar **) self->files, self->output_path);
  g_autofree gchar *report = NULL;
  gboolean is_whole;

  if (self->rate < 0 || self->bitrate < 0)
    return cltts_command_misuse ("--rate and --bitrate take a positive number", error);
  g_object_set (job, "rate", self->rate, "bitrate", self->bitrate, "preset", self->preset, NULL);
  g_object_set (job, "format", self->format, "captions", self->run.captions, "word-times",
      self->run.stamps_words, "title", self->title, "author", self->author, "cover",
      self->cover_path, "chapters", self->selection, "input-format", self->input_format,
      "subtitle-track", self->subtitle_track, "keep-work", self->keeps_work, "restart",
      self->restarts, NULL);
  if (self->is_check)
    return cltts_check_run (job, self->as_json, error);
  if (!text && g_str_equal (self->files[0], "-") && !self->files[1] && isatty (STDIN_FILENO)) {
    self->run.is_quiet = TRUE;
    g_printerr ("Each line is spoken as you enter it. Ctrl-D ends.\n");
  }
  is_whole = cltts_run_job (GST_CLTTS_JOB (job), self->output_path, &self->run, error);
  g_object_get (job, "report", &report, NULL);
  if (report)
    g_print ("%s", report);
  cltts_run_print_written (GST_CLTTS_JOB (job), &self->run, *error);
  return is_whole;
}

static gboolean
run (GStrv *argv, gboolean is_check, GError **error)
{
  static Say self; /* The options last as long as the process. */
  g_autofree gchar *text = NULL;

  self.is_check = is_check;
  text = parse (&self, argv, error) ? take_operands (&self, *argv + 1, error) : NULL;
  return !*error &&
      (self.lists_chapters ? list_chapters (&self, text, error) : speak (&self, text, error));
}

gboolean
cltts_command_say (GStrv *argv, GError **error)
{
  return run (argv, FALSE, error);
}

gboolean
cltts_command_check (GStrv *argv, GError **error)
{
  return run (argv, TRUE, error);
}
