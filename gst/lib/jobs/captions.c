#include "gst/lib/jobs/captions.h"

#include <gio/gunixoutputstream.h>

#include "opencl/base/macros.h"
#include "src/documents/books/cast.h"
#include "src/error.h"
#include "src/formats/json-writer.h"

/* Two lines on a screen. */
#define MAX_CHARACTERS 84
/* SRT has no escapes. This joiner is not seen, and no tag or arrow has one. */
#define JOINER "\u2060"
#define FORMAT_VERSION 1

typedef enum { SRT, WEBVTT, JSON } Format;

typedef struct {
  Format format;
  GOutputStream *stream;
  guint count;          /* of its cues or sentences */
  const gchar *speaker; /* of the last cue; nullable */
} Sheet;

struct _ClttsCaptions {
  GArray *sheets;
  gboolean stamps_words;
  GCancellable *cancellable; /* ends the wait for a pipe that is full */
  GError *error;             /* the first from writing */
};

typedef struct {
  const gchar *text; /* inside its sentence's */
  gsize size;
  GstClockTime start, end;
} Word;

typedef struct {
  const gchar *text;
  GstClockTime start, end;
  const gchar *speaker; /* nullable */
  GArray *words;
  gboolean is_estimated;
} Sentence;

static void
sheet_clear (gpointer data)
{
  Sheet *sheet = data;

  g_object_unref (sheet->stream);
}

static void
write_text (ClttsCaptions *self, Sheet *sheet, const gchar *text)
{
  /* After a cancellation the captions are still written, unless that would mean waiting. */
  GCancellable *cancellable =
      g_pollable_output_stream_is_writable (G_POLLABLE_OUTPUT_STREAM (sheet->stream))
      ? NULL
      : self->cancellable;

  if (!self->error)
    g_output_stream_write_all (sheet->stream, text, strlen (text), NULL, cancellable, &self->error);
}

static gboolean
add_sheet (ClttsCaptions *self, const gchar *path, ClttsOutputs *outputs, GError **error)
{
  static const gchar *const extensions[] = { [SRT] = "srt", [WEBVTT] = "vtt", [JSON] = "json" };
  static const gchar *const headers[] = { [SRT] = "",
    [WEBVTT] = "WEBVTT\n\n",
    [JSON] = "{\"version\": " G_STRINGIFY (FORMAT_VERSION) ", \"sentences\": [" };
  const gchar *dot = strrchr (path, '.');
  Sheet sheet = { 0 };
  ClttsOutputFile *file;

  while (
      sheet.format <= JSON && (!dot || g_ascii_strcasecmp (dot + 1, extensions[sheet.format]) != 0))
    sheet.format++;
  if (sheet.format > JSON)
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "captions",
        "The name %s ends in none of .srt, .vtt and .json. Choose one of those.", path);
  file = cltts_outputs_add (outputs, path, self->cancellable, error);
  if (!file)
    return FALSE;
  sheet.stream = g_unix_output_stream_new (file->fd, FALSE);
  write_text (self, &sheet, headers[sheet.format]);
  g_array_append_val (self->sheets, sheet);
  return TRUE;
}

ClttsCaptions *
cltts_captions_open (const gchar *const *paths, gboolean stamps_words, ClttsOutputs *outputs,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (ClttsCaptions) self = g_new0 (ClttsCaptions, 1);
  gboolean can_stamp = FALSE;

  self->sheets = cltts_owning_array_new (sizeof (Sheet), sheet_clear);
  self->stamps_words = stamps_words;
  self->cancellable = cancellable;
  for (guint i = 0; paths && paths[i]; i++) {
    if (!add_sheet (self, paths[i], outputs, error))
      return NULL;
    can_stamp |= g_array_index (self->sheets, Sheet, i).format != SRT;
  }
  if (stamps_words && !can_stamp) {
    cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "word-times",
        "Only .vtt and .json captions hold word times. Write one of those.");
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
cltts_captions_free (ClttsCaptions *self)
{
  g_array_unref (self->sheets);
  g_clear_error (&self->error);
  g_free (self);
}

/* JSON */

/* The times are in whole milliseconds, as in the other formats. "%f" would follow the locale. */
static void
append_span (GString *out, const gchar *text, gsize size, GstClockTime start, GstClockTime end)
{
  g_autofree gchar *part = g_strndup (text, size);
  g_autofree gchar *quoted = cltts_json_print (cltts_json_new_string (part));

  g_string_append_printf (out, "{\"text\": %s, \"start\": %u.%03u, \"end\": %u.%03u", quoted,
      (guint) (start / GST_SECOND), (guint) (start / GST_MSECOND % 1000),
      (guint) (end / GST_SECOND), (guint) (end / GST_MSECOND % 1000));
}

static void
append_json (Sheet *sheet, const Sentence *sentence, GString *out)
{
  g_string_append (out, sheet->count++ ? ",\n" : "\n");
  append_span (out, sentence->text, strlen (sentence->text), sentence->start, sentence->end);
  if (sentence->speaker) {
    g_autofree gchar *quoted = cltts_json_print (cltts_json_new_string (sentence->speaker));

    g_string_append_printf (out, ", \"speaker\": %s", quoted);
  }
  g_string_append_printf (
      out, ", \"estimated\": %s, \"words\": [", sentence->is_estimated ? "true" : "false");
  for (guint i = 0; i < sentence->words->len; i++) {
    const Word *word = &g_array_index (sentence->words, Word, i);

    g_string_append (out, i ? ", " : "");
    append_span (out, word->text, word->size, word->start, word->end);
    g_string_append_c (out, '}');
  }
  g_string_append (out, "]}");
}

/* SRT and WebVTT */

static void
append_time (const Sheet *sheet, GString *out, GstClockTime time, const gchar *after)
{
  guint64 ms = time / GST_MSECOND;

  g_string_append_printf (out, "%02u:%02u:%02u%c%03u%s", (guint) (ms / 3600000),
      (guint) (ms / 60000 % 60), (guint) (ms / 1000 % 60), sheet->format == WEBVTT ? '.' : ',',
      (guint) (ms % 1000), after);
}

static void
append_escaped (const Sheet *sheet, GString *out, const gchar *from, const gchar *to)
{
  static const gchar *const webvtt[] = { "&", "&amp;", "<", "&lt;", ">", "&gt;" };
  static const gchar *const srt[] = { "{", "{" JOINER, "<", "<" JOINER, "->", "-" JOINER ">" };
  const gchar *const *escapes = sheet->format == WEBVTT ? webvtt : srt;
  g_autoptr (GString) text = g_string_new_len (from, to - from);

  for (guint i = 0; i < G_N_ELEMENTS (srt); i += 2)
    g_string_replace (text, escapes[i], escapes[i + 1], 0);
  g_string_append (out, text->str);
}

/* SRT shows the name on the screen, so it names a speaker only at a change, and never the dialogue,
 * which its quotation marks already show. @speaker: (nullable) */
static void
append_speaker (Sheet *sheet, GString *out, const gchar *speaker)
{
  gboolean is_webvtt = sheet->format == WEBVTT;

  if (speaker &&
      (is_webvtt ||
          (speaker != sheet->speaker && !g_str_equal (speaker, CLTTS_DIALOGUE_SPEAKER)))) {
    g_string_append (out, is_webvtt ? "<v " : "");
    append_escaped (sheet, out, speaker, speaker + strlen (speaker));
    g_string_append (out, is_webvtt ? ">" : ": ");
  }
  sheet->speaker = speaker;
}

/* @words: (nullable): those to stamp, if they are in @cue */
static void
append_cue (Sheet *sheet, GString *out, const Word *cue, const gchar *speaker, const GArray *words)
{
  const gchar *done = cue->text, *end = cue->text + cue->size;
  GstClockTime last = cue->start;

  while (end > done && end[-1] == ' ')
    end--;
  g_string_append_printf (out, "%u\n", ++sheet->count);
  append_time (sheet, out, cue->start, " --> ");
  append_time (sheet, out, cue->end, "\n");
  append_speaker (sheet, out, speaker);
  for (guint i = 0; words && i < words->len; i++) {
    const Word *word = &g_array_index (words, Word, i);

    /* WebVTT wants each stamp after the one before, and inside its cue. */
    if (word->text < done || word->text >= end || word->start / GST_MSECOND <= last / GST_MSECOND ||
        word->start / GST_MSECOND >= cue->end / GST_MSECOND)
      continue;
    append_escaped (sheet, out, done, word->text);
    g_string_append_c (out, '<');
    append_time (sheet, out, word->start, ">");
    done = word->text;
    last = word->start;
  }
  append_escaped (sheet, out, done, end);
  g_string_append (out, "\n\n");
}

/* Where the first of equal parts of @text ends: after a space, if one is near. */
static const gchar *
find_cut (const gchar *text)
{
  glong length = g_utf8_strlen (text, -1);
  const gchar *even =
      g_utf8_offset_to_pointer (text, length / CLTTS_DIV_UP (length, MAX_CHARACTERS));
  const gchar *space = *even ? g_strrstr_len (text, even + 1 - text, " ") : NULL;

  return space && space - text > even - space ? space + 1 : even;
}

/* Each cue but the last ends when the first word of the next cue starts. */
static void
append_cues (const ClttsCaptions *self, Sheet *sheet, const Sentence *sentence, GString *out)
{
  const GArray *words = sentence->words;
  Word cue = { .text = sentence->text, .start = sentence->start };

  for (guint i = 0; *cue.text;) {
    const gchar *cut = find_cut (cue.text);
    const Word *next = NULL;

    for (; !next && i < words->len; i++) {
      const Word *word = &g_array_index (words, Word, i);

      next = word->text >= cut && word->start > cue.start ? word : NULL;
    }
    if (!next || cut[-1] != ' ')
      cut = next ? next->text : cut + strlen (cut);
    cue.size = cut - cue.text;
    cue.end = next ? next->start : sentence->end;
    append_cue (sheet, out, &cue, sentence->speaker,
        self->stamps_words && sheet->format == WEBVTT ? words : NULL);
    cue = (Word){ .text = cut, .start = cue.end };
  }
}

void
cltts_captions_add (ClttsCaptions *self, const GstClttsSentence *spoken, const gchar *speaker)
{
  g_autoptr (GArray) words = g_array_new (FALSE, FALSE, sizeof (Word));
  /* A cue that starts together with the next one still has to be seen. */
  const Sentence sentence = { .text = spoken->text,
    .start = spoken->start,
    .end = MAX (spoken->end, spoken->start + GST_MSECOND),
    .speaker = speaker,
    .words = words,
    .is_estimated = spoken->words_are_estimated };
  const gchar *rest = spoken->text;

  /* A word's offset also counts the markup that the sentence's text leaves out. */
  for (guint i = 0; i < spoken->words->len; i++) {
    const GstClttsWord *timed = spoken->words->pdata[i];
    Word word = { strstr (rest, timed->text), strlen (timed->text), timed->start, timed->end };

    if (word.text) {
      rest = word.text + word.size;
      g_array_append_val (words, word);
    }
  }
  for (guint i = 0; *sentence.text && i < self->sheets->len; i++) {
    Sheet *sheet = &g_array_index (self->sheets, Sheet, i);
    g_autoptr (GString) out = g_string_new (NULL);

    if (sheet->format == JSON)
      append_json (sheet, &sentence, out);
    else
      append_cues (self, sheet, &sentence, out);
    write_text (self, sheet, out->str);
  }
}

gboolean
cltts_captions_finish (ClttsCaptions *self, GError **error)
{
  for (guint i = 0; i < self->sheets->len; i++) {
    Sheet *sheet = &g_array_index (self->sheets, Sheet, i);

    write_text (self, sheet, sheet->format == JSON ? "\n]}\n" : "");
  }
  if (!self->error)
    return TRUE;
  g_propagate_prefixed_error (
      error, g_steal_pointer (&self->error), "Could not write the captions. ");
  return FALSE;
}
