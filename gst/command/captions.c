#include "gst/command/captions.h"

#include <gio/gunixoutputstream.h>

#include "gst/command/commands.h"
#include "opencl/base/macros.h"
#include "src/formats/json.h"

/* Two lines on a screen. */
#define MAX_CHARACTERS 84
/* SRT has no escapes. This joiner is not seen, and no tag or arrow has one. */
#define JOINER "\u2060"
#define FORMAT_VERSION 1

typedef enum { SRT, WEBVTT, JSON } Format;

typedef struct {
  Format format;
  GOutputStream *stream;
  guint count; /* of its cues or sentences */
} Sheet;

struct _ClttsCaptions {
  GArray *sheets;
  gboolean stamps_words;
  GCancellable *cancellable; /* ends the wait for a pipe that is full */
  GstStructure *started;     /* of the sentence under way */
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
  GArray *words;
  gboolean is_estimated; /* the model has told nothing of its words' times */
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
  Sheet sheet = { 0 };
  ClttsOutputFile *file;

  while (sheet.format <= JSON && !cltts_has_extension (path, extensions[sheet.format]))
    sheet.format++;
  if (sheet.format > JSON)
    return cltts_command_misuse ("--captions takes a file that ends in .srt, .vtt or .json", error);
  file = cltts_outputs_add (outputs, path, self->cancellable, error);
  if (!file)
    return FALSE;
  sheet.stream = g_unix_output_stream_new (file->fd, FALSE);
  write_text (self, &sheet, headers[sheet.format]);
  g_array_append_val (self->sheets, sheet);
  return TRUE;
}

ClttsCaptions *
cltts_captions_open (GStrv paths, gboolean stamps_words, ClttsOutputs *outputs,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (ClttsCaptions) self = g_new0 (ClttsCaptions, 1);
  gboolean can_stamp = FALSE;

  self->sheets = g_array_new (FALSE, FALSE, sizeof (Sheet));
  g_array_set_clear_func (self->sheets, sheet_clear);
  self->stamps_words = stamps_words;
  self->cancellable = cancellable;
  for (guint i = 0; paths && paths[i]; i++) {
    if (!add_sheet (self, paths[i], outputs, error))
      return NULL;
    can_stamp |= g_array_index (self->sheets, Sheet, i).format != SRT;
  }
  if (stamps_words && !can_stamp) {
    cltts_command_misuse ("--word-times needs --captions with a .vtt or .json file", error);
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
cltts_captions_free (ClttsCaptions *self)
{
  gst_clear_structure (&self->started);
  g_array_unref (self->sheets);
  g_clear_error (&self->error);
  g_free (self);
}

/* Words */

/* When the byte @at of the sentence is heard, if its letters all take the same time. */
static GstClockTime
estimate_time (const Sentence *self, const gchar *at)
{
  return self->start +
      gst_util_uint64_scale (self->end - self->start, at - self->text, strlen (self->text));
}

static void
estimate_words (Sentence *self)
{
  self->is_estimated = TRUE;
  for (const gchar *p = self->text; *p; p += strspn (p, " ")) {
    Word word = { .text = p, .size = strcspn (p, " "), .start = estimate_time (self, p) };

    p += word.size;
    word.end = estimate_time (self, p);
    g_array_append_val (self->words, word);
  }
}

static void
read_words (Sentence *self, const GValue *words)
{
  const gchar *rest = self->text;

  for (guint i = 0; i < gst_value_array_get_size (words); i++) {
    const GstStructure *fields = gst_value_get_structure (gst_value_array_get_value (words, i));
    const gchar *written = gst_structure_get_string (fields, "text");
    Word word = { .text = strstr (rest, written), .size = strlen (written) };

    gst_structure_get_uint64 (fields, "start", &word.start);
    gst_structure_get_uint64 (fields, "end", &word.end);
    /* The speech may have been cut short. */
    if (!word.text || word.start >= self->end)
      continue;
    word.end = MIN (word.end, self->end);
    rest = word.text + word.size;
    g_array_append_val (self->words, word);
  }
}

/* JSON */

/* In whole milliseconds, so that each time is the same as in the other formats. */
static gdouble
to_seconds (GstClockTime time)
{
  guint64 milliseconds = time / GST_MSECOND;

  return (gdouble) milliseconds / 1000;
}

static void
append_span (GString *out, const gchar *text, gsize size, GstClockTime start, GstClockTime end)
{
  g_autofree gchar *part = g_strndup (text, size);
  g_autofree gchar *quoted = cltts_json_quote (part);

  g_string_append_printf (out, "{\"text\": %s, \"start\": %.3f, \"end\": %.3f", quoted,
      to_seconds (start), to_seconds (end));
}

static void
append_json (Sheet *sheet, const Sentence *sentence, GString *out)
{
  g_string_append (out, sheet->count++ ? ",\n" : "\n");
  append_span (out, sentence->text, strlen (sentence->text), sentence->start, sentence->end);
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

/* @words: (nullable): those to stamp, if they are in @cue */
static void
append_cue (Sheet *sheet, GString *out, const Word *cue, const GArray *words)
{
  const gchar *done = cue->text, *end = cue->text + cue->size;
  GstClockTime last = cue->start;

  while (end > done && end[-1] == ' ')
    end--;
  g_string_append_printf (out, "%u\n", ++sheet->count);
  append_time (sheet, out, cue->start, " --> ");
  append_time (sheet, out, cue->end, "\n");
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

/* When the byte @at of the sentence is heard: by its word, or else by its place. */
static GstClockTime
find_time (const Sentence *self, const gchar *at)
{
  for (guint i = 0; !self->is_estimated && *at && i < self->words->len; i++) {
    if (g_array_index (self->words, Word, i).text >= at)
      return g_array_index (self->words, Word, i).start;
  }
  return estimate_time (self, at);
}

static void
append_cues (const ClttsCaptions *self, Sheet *sheet, const Sentence *sentence, GString *out)
{
  Word cue = { .text = sentence->text, .start = sentence->start };

  while (*cue.text && cue.start < sentence->end) {
    const gchar *cut = find_cut (cue.text);

    cue.size = cut - cue.text;
    cue.end = CLAMP (find_time (sentence, cut), cue.start, sentence->end);
    append_cue (
        sheet, out, &cue, self->stamps_words && sheet->format == WEBVTT ? sentence->words : NULL);
    cue = (Word){ .text = cut, .start = cue.end };
  }
}

static void
end_sentence (ClttsCaptions *self, GstClockTime end)
{
  g_autoptr (GstStructure) started = g_steal_pointer (&self->started);
  g_autoptr (GArray) words = g_array_new (FALSE, FALSE, sizeof (Word));
  Sentence sentence = {
    .text = gst_structure_get_string (started, "text"), .end = end, .words = words
  };

  gst_structure_get_uint64 (started, "running-time", &sentence.start);
  if (!*sentence.text)
    return;
  /* A cue that starts together with the next one still has to be seen. */
  sentence.end = MAX (end, sentence.start + GST_MSECOND);
  if (gst_structure_has_field (started, "words"))
    read_words (&sentence, gst_structure_get_value (started, "words"));
  else
    estimate_words (&sentence);

  for (guint i = 0; i < self->sheets->len; i++) {
    Sheet *sheet = &g_array_index (self->sheets, Sheet, i);
    g_autoptr (GString) out = g_string_new (NULL);

    if (sheet->format == JSON)
      append_json (sheet, &sentence, out);
    else
      append_cues (self, sheet, &sentence, out);
    write_text (self, sheet, out->str);
  }
}

void
cltts_captions_add (ClttsCaptions *self, const GstStructure *message)
{
  guint64 start = 0, duration = 0;

  if (gst_structure_has_name (message, "cltts-started")) {
    /* Cues may overlap. */
    if (self->started && gst_structure_get_uint64 (message, "running-time", &start))
      end_sentence (self, start);
    self->started = gst_structure_copy (message);
  } else if (self->started && gst_structure_has_name (message, "cltts-utterance") &&
      gst_value_compare (gst_structure_get_value (message, "id"),
          gst_structure_get_value (self->started, "id")) == GST_VALUE_EQUAL) {
    gst_structure_get_uint64 (message, "pts", &start);
    gst_structure_get_uint64 (message, "actual-duration", &duration);
    end_sentence (self, start + duration);
  }
}

gboolean
cltts_captions_finish (ClttsCaptions *self, GstClockTime end, GError **error)
{
  guint64 start = 0;

  if (self->started && gst_structure_get_uint64 (self->started, "running-time", &start) &&
      start < end)
    end_sentence (self, end);
  for (guint i = 0; i < self->sheets->len; i++) {
    Sheet *sheet = &g_array_index (self->sheets, Sheet, i);

    write_text (self, sheet, sheet->format == JSON ? "\n]}\n" : "");
  }
  if (self->error) {
    g_propagate_prefixed_error (
        error, g_steal_pointer (&self->error), "Could not write the captions. ");
    return FALSE;
  }
  return TRUE;
}
