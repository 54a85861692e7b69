/* `cltts say` */
#include <glib/gstdio.h>

#include "gst/command/commands.h"
#include "gst/command/feeder.h"
#include "gst/command/output.h"
#include "gst/command/run.h"
#include "gst/command/speaker.h"
#include "gst/lib/elements/common/gstclttscontext.h"
#include "src/engine/work-folder.h"
#include "src/error.h"

/* What a sound device may still hold at the end of the stream. */
#define SPEAKERS_TAIL (400 * G_TIME_SPAN_MILLISECOND)
/* A chapter starts this much before its first word, since players do not seek to the sample. */
#define CHAPTER_LEAD (100 * GST_MSECOND)
#define CHARACTERS_A_MINUTE 900
#define SUMMARY \
  "Speaks TEXT, files or standard input, to the speakers or to a file.\n\n" \
  "  cltts say \"Hello there.\"\n" \
  "  cltts say -m kokoro -f book.epub -o book.m4b --captions book.vtt\n" \
  "  cltts say --file film.srt -o dub.wav --set overflow=shift\n" \
  "  date | cltts say -v en_GB-cori-high -o - --format mp3 > now.mp3"

typedef struct {
  /* The options. */
  GStrv files;
  gchar *input_format, *subtitle_track, *selection;
  gchar *output_path, *format, *title, *author, *cover_path;
  gboolean is_ssml, lists_chapters, resumes, restarts, keeps_work;

  ClttsSpeaker *speaker;
  ClttsInput input;
  GBytes *cover; /* from --cover */
  ClttsRun run;
  ClttsFeeder *feeder;
  ClttsOutput output;
  gchar *work_path; /* these two are NULL unless whole files are spoken to a file */
  ClttsWorkFolder *work;

  GArray *marks; /* ClttsChapterMark: those that the speech has reached */
  guint next_chapter;
  guint64 chapter_offset; /* of that chapter, in characters */
} Say;

static void
say_clear (Say *self)
{
  if (self->feeder)
    cltts_feeder_cancel (self->feeder);
  cltts_run_clear (&self->run);
  g_clear_pointer (&self->feeder, cltts_feeder_free);
  g_clear_pointer (&self->work, cltts_work_folder_free);
  g_free (self->work_path);
  cltts_output_clear (&self->output);
  cltts_input_clear (&self->input);
  cltts_speaker_free (self->speaker);
  g_clear_pointer (&self->cover, g_bytes_unref);
  g_array_unref (self->marks);
  g_strfreev (self->files);
  g_free (self->input_format);
  g_free (self->subtitle_track);
  g_free (self->selection);
  g_free (self->output_path);
  g_free (self->format);
  g_free (self->title);
  g_free (self->author);
  g_free (self->cover_path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Say, say_clear)

static gboolean
parse (Say *self, GStrv *argv, GError **error)
{
  const GOptionEntry own[] = {
    { "file", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &self->files,
        "Read text, Markdown, HTML, EPUB, SSML, subtitles or a film's; may be repeated", "FILE" },
    { "input-format", 0, 0, G_OPTION_ARG_STRING, &self->input_format,
        "What the input is, if not what it seems", "NAME" },
    { "ssml", 0, 0, G_OPTION_ARG_NONE, &self->is_ssml, "The text is SSML", NULL },
    { "subtitle-track", 0, 0, G_OPTION_ARG_STRING, &self->subtitle_track,
        "A film's subtitles, by number or language", "TRACK" },
    { "list-chapters", 0, 0, G_OPTION_ARG_NONE, &self->lists_chapters,
        "List the chapters, and speak nothing", NULL },
    { "chapters", 0, 0, G_OPTION_ARG_STRING, &self->selection, "Speak only these, such as 2-5,7",
        "LIST" },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output_path,
        "Write a .wav, .mp3, .opus, .flac, .m4b..., or - for standard output", "FILE" },
    { "format", 0, 0, G_OPTION_ARG_STRING, &self->format, "In place of that extension", "NAME" },
    { "title", 0, 0, G_OPTION_ARG_STRING, &self->title, "The output's, if not the book's", "TEXT" },
    { "author", 0, 0, G_OPTION_ARG_STRING, &self->author, "The same for its author", "NAME" },
    { "cover", 0, 0, G_OPTION_ARG_FILENAME, &self->cover_path,
        "The same for its cover, a JPEG or PNG", "FILE" },
    { "keep-work", 0, 0, G_OPTION_ARG_NONE, &self->keeps_work,
        "Keep each sentence, so that after an edit only the changes are made", NULL },
    { "restart", 0, 0, G_OPTION_ARG_NONE, &self->restarts,
        "Discard the work of earlier runs, and do not go on from it", NULL },
    { "resume", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &self->resumes, NULL, NULL },
    CLTTS_RUN_OPTIONS (&self->run),
    { NULL },
  };

  return cltts_speaker_parse (self->speaker, argv, "[TEXT...]", G_MAXUINT, SUMMARY, own, error);
}

/* The input */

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
read_cover (Say *self, GError **error)
{
  g_autoptr (GError) problem = NULL;
  gchar *data;
  gsize size;

  if (!g_file_get_contents (self->cover_path, &data, &size, &problem))
    return cltts_fail (
        error, CLTTS_ERROR_NOT_FOUND, "%s. Give --cover the path of a picture.", problem->message);
  self->cover = g_bytes_new_take (data, size);
  return TRUE;
}

/* @text: (nullable): in place of the files */
static gboolean
read_input (Say *self, const gchar *text, ClttsInputParams params, GError **error)
{
  params.kind = self->is_ssml ? CLTTS_KIND_SSML : CLTTS_KIND_UNKNOWN;
  params.subtitle_track = self->subtitle_track;
  if (self->input_format && !(params.kind = cltts_file_kind_parse (self->input_format, error)))
    return FALSE;
  if (!(text ? cltts_input_take_text (&self->input, text, &params, error)
             : cltts_input_read (&self->input, (const gchar *const *) self->files, &params, error)))
    return FALSE;
  cltts_input_warn (&self->input, &params);

  if ((self->selection || self->lists_chapters) && !self->input.book)
    return cltts_command_misuse ("Only a book from --file has chapters", error);
  return (!self->cover_path || read_cover (self, error)) &&
      (!self->selection || self->lists_chapters ||
          cltts_input_select_chapters (&self->input, self->selection, error));
}

static guint64
count_characters (const ClttsBook *book, guint index)
{
  gsize start = g_array_index (book->chapters, ClttsChapter, index).start;

  return g_utf8_strlen (
      book->text->str + start, (gssize) (cltts_book_get_chapter_end (book, index) - start));
}

static const gchar *
get_chapter_title (const ClttsBook *book, guint index)
{
  const gchar *title = g_array_index (book->chapters, ClttsChapter, index).title;

  return title ? title : "Untitled";
}

static gboolean
list_chapters (Say *self, const gchar *text, GError **error)
{
  const ClttsInputParams params = { .encoding = cltts_speaker_get_encoding (self->speaker),
    .speakers = (const gchar *[]){ NULL } };

  if (!read_input (self, text, params, error))
    return FALSE;
  if (self->input.book->chapters->len == 0)
    cltts_command_log ("The book has no text to say.");
  for (guint i = 0; i < self->input.book->chapters->len; i++)
    g_print ("%3u  %s  (%u min)\n", i + 1, get_chapter_title (self->input.book, i),
        (guint) (1 + count_characters (self->input.book, i) / CHARACTERS_A_MINUTE));
  return TRUE;
}

/* The speech */

/* Notes the chapter that a sentence is the first of. A chapter with nothing to say gets no mark. */
static void
mark_chapter (Say *self, const GstStructure *message)
{
  const ClttsBook *book = self->input.book;
  ClttsChapterMark mark = { 0 };
  guint64 offset;

  if (!book || !gst_structure_has_name (message, "cltts-started") ||
      !gst_structure_get (message, "offset", G_TYPE_UINT64, &offset, "running-time", G_TYPE_UINT64,
          &mark.start, NULL))
    return;
  while (self->next_chapter < book->chapters->len && offset >= self->chapter_offset) {
    mark.title = get_chapter_title (book, self->next_chapter);
    self->chapter_offset += count_characters (book, self->next_chapter++);
  }
  mark.start = self->marks->len ? mark.start - MIN (mark.start, CHAPTER_LEAD) : 0;
  if (mark.title)
    g_array_append_val (self->marks, mark);
}

static void
tell_of_work (Say *self)
{
  for (gchar *text; self->work && (text = cltts_work_folder_pop_warning (self->work));
       g_free (text))
    cltts_command_log ("%s", text);
}

static void
on_message (GstStructure *message, gpointer data)
{
  tell_of_work (data);
  mark_chapter (data, message);
}

static gboolean
open_work (Say *self, GError **error)
{
  GStatBuf output;

  if ((self->resumes || self->keeps_work) && !cltts_output_is_stored (&self->output))
    return cltts_command_misuse ("--keep-work and --resume need an --output that is a file", error);
  if (!cltts_output_is_stored (&self->output) || fstat (self->run.file->fd, &output) != 0 ||
      ((!self->files || self->input.head) && !self->keeps_work))
    return TRUE;
  self->work_path = g_strconcat (self->output_path, ".resume", NULL);
  self->work = cltts_work_folder_new (self->work_path, &output);
  tell_of_work (self);
  if (self->restarts)
    cltts_work_folder_discard (self->work);
  g_object_set_data (G_OBJECT (self->run.speaker), GST_CLTTS_WORK_FOLDER, self->work);
  return TRUE;
}

static void
describe_progress (Say *self)
{
  ClttsProgress *progress = &self->run.progress;

  if (self->input.book)
    progress->total = g_utf8_strlen (self->input.book->text->str, -1);
  if (self->input.subtitles) {
    progress->unit = CLTTS_PROGRESS_CUES;
    progress->total = self->input.subtitles->cues->len;
  }
  if (self->input.is_terminal) {
    gst_util_set_object_arg (G_OBJECT (self->run.speaker), "input-mode", "message");
    progress->is_shown = FALSE;
    g_printerr ("Each line is spoken as you enter it. Ctrl-D ends.\n");
  }
}

static gboolean
build (Say *self, GError **error)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();
  ClttsRun *run = &self->run;

  g_ptr_array_extend (inputs, (GPtrArray *) cltts_speaker_get_files (self->speaker), NULL, NULL);
  for (guint i = 0; self->files && self->files[i]; i++)
    g_ptr_array_add (inputs, self->files[i]);
  if (self->cover_path)
    g_ptr_array_add (inputs, self->cover_path);
  if (!cltts_run_prepare (run, self->output_path, inputs, error) ||
      !cltts_output_open (&self->output, self->output_path, run->file, self->format, error) ||
      !open_work (self, error))
    return FALSE;

  describe_progress (self);
  run->output = run->file && lseek (run->file->fd, 0, SEEK_CUR) >= 0 ? self->output.bin : NULL;
  run->on_message = on_message;
  run->user_data = self;
  gst_bin_add (GST_BIN (run->pipeline), self->output.bin);
  if (!gst_element_link (run->speaker, self->output.bin))
    return cltts_fail (
        error, CLTTS_ERROR_SETTINGS, "The encoder takes no mono audio. Choose another format.");
  self->feeder = cltts_feeder_new (&self->input, run->speaker, error);
  return self->feeder != NULL;
}

static gboolean
finish_output (Say *self, GError **error)
{
  const ClttsBook *book = self->input.book ? self->input.book : &(ClttsBook){ 0 };
  ClttsTags tags = {
    .title = self->title ? self->title : book->title,
    .author = self->author ? self->author : book->author,
    .cover = self->cover ? self->cover : book->cover,
    .chapters = self->marks,
    .duration = cltts_run_get_position (&self->run),
  };

  /* One chapter of several is worth a mark, since it has a name. A text without chapters is not. */
  if (book->chapters && book->chapters->len == 1 && !self->selection &&
      !(self->files && g_str_equal (self->output.format->name, "m4b")))
    g_array_set_size (self->marks, 0);
  if (self->work)
    cltts_work_folder_make_room (self->work, lseek (self->run.file->fd, 0, SEEK_END));
  return cltts_output_finish (&self->output, &tags, error);
}

static gboolean
finish (Say *self, GError **error)
{
  if (!self->run.has_spoken) {
    cltts_command_log ("There is nothing to say%s.",
        cltts_output_is_stored (&self->output) ? ", so no file was written" : "");
    return TRUE;
  }
  if (self->keeps_work)
    cltts_work_folder_keep (self->work);
  if (!self->output.format && !self->run.signal)
    g_usleep (SPEAKERS_TAIL);
  if ((self->output.format && !finish_output (self, error)) ||
      !cltts_run_finish (&self->run, error))
    return FALSE;
  if (self->work)
    cltts_work_folder_finish (self->work, self->selection != NULL);
  return TRUE;
}

static gboolean
waits_for_pipe (const Say *self)
{
  GStatBuf info;

  return self->files && g_str_equal (self->files[0], "-") && fstat (STDIN_FILENO, &info) == 0 &&
      (S_ISFIFO (info.st_mode) || S_ISSOCK (info.st_mode));
}

static gboolean
speak (Say *self, const gchar *text, GError **error)
{
  GstElement *element = cltts_speaker_open (self->speaker, error);
  g_auto (GStrv) speakers = element ? cltts_speaker_list_mapped (self->speaker) : NULL;
  const ClttsInputParams params = { .encoding = cltts_speaker_get_encoding (self->speaker),
    .speakers = (const gchar *const *) speakers };

  if (!element)
    return FALSE;
  cltts_run_init (&self->run, element);
  /* The model loads while the program before the pipe gets to its first word. */
  if (waits_for_pipe (self))
    gst_element_set_state (self->run.pipeline, GST_STATE_PAUSED);
  if (!read_input (self, text, params, error) || !build (self, error))
    return FALSE;
  if (self->input.subtitles && self->input.subtitles->cues->len == 0)
    return finish (self, error);
  return cltts_run_play (&self->run, error) && finish (self, error);
}

gboolean
cltts_command_say (GStrv *argv, GError **error)
{
  g_auto (Say) self = { .speaker = cltts_speaker_new (),
    .marks = g_array_new (FALSE, FALSE, sizeof (ClttsChapterMark)) };
  g_autofree gchar *text =
      parse (&self, argv, error) ? take_operands (&self, *argv + 1, error) : NULL;

  if (!*error &&
      (self.lists_chapters ? list_chapters (&self, text, error) : speak (&self, text, error)))
    return TRUE;
  if (self.work && g_file_test (self.work_path, G_FILE_TEST_IS_DIR))
    cltts_command_log ("The next run goes on from the work in %s", self.work_path);
  return FALSE;
}
