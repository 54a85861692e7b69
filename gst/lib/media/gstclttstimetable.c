#include "gst/lib/media/gstclttstimetable.h"

#include "gst/lib/elements/common/gstclttsconfig.h"
#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/text/core/estimate.h"
#include "src/text/markup/document.h"

/* Each sentence has at least this much of the timeline to itself. */
#define MIN_LENGTH (10 * GST_MSECOND)
/* Cues that are further apart are not taken for one sentence. */
#define MAX_CUE_GAP G_TIME_SPAN_SECOND

typedef struct {
  GstClttsTimetable *timetable;
  GstClttsConfig *defaults;
  ClttsTextOptions options;
  GstClockTime time;      /* the end of the last sentence or silence */
  ClttsBreak last_break;  /* the strongest since the last sentence */
  gboolean after_silence; /* the text asked for one, which takes the place of the usual pause */
  const ClttsCue *cue;    /* of subtitles: the one being read */
  guint64 n_characters;   /* of subtitles: in the book so far */
} Builder;

static GstClttsTimedSentence *
get_last (const GstClttsTimetable *self)
{
  return self->sentences->len
      ? &g_array_index (self->sentences, GstClttsTimedSentence, self->sentences->len - 1)
      : NULL;
}

static GstClockTime
to_whole_milliseconds (GTimeSpan time)
{
  return time / G_TIME_SPAN_MILLISECOND * GST_MSECOND;
}

/* Adds a sentence at the builder's time. An earlier one that lasts longer is given less time. */
static void
add_sentence (Builder *self, const ClttsSentence *sentence, guint64 offset, guint64 end_offset)
{
  GstClttsTimedSentence *last = get_last (self->timetable);
  GstClttsTimedSentence new = { .offset = offset, .end_offset = end_offset, .time = self->time };
  GstClockTime length = to_whole_milliseconds (
      cltts_estimate_speech (sentence->text, sentence->voice_markup.prosody.rate, FALSE));

  if (last) {
    new.time = MAX (new.time, last->time + MIN_LENGTH);
    last->end_time = MIN (last->end_time, new.time);
  }
  self->time = new.end_time = new.time + MAX (length, MIN_LENGTH);
  g_array_append_val (self->timetable->sentences, new);
}

/* Books */

static void
on_book_sentence (const ClttsSentence *sentence, gpointer user_data)
{
  Builder *self = user_data;
  GstClttsTimetable *timetable = self->timetable;
  const ClttsText *text = sentence->text;

  self->last_break = MAX (self->last_break, sentence->before);
  if (text->length > 0) {
    if (get_last (timetable) && !self->after_silence)
      self->time += gst_cltts_config_get_pause (self->defaults, self->last_break);
    /* SSML has no other place for its language than the tag around all of its text. */
    if (!get_last (timetable) && timetable->is_ssml)
      timetable->book->language = sentence->voice_markup.language;
    add_sentence (self, sentence, text->chars[0].offset, text->chars[text->length - 1].offset + 1);
    self->last_break = CLTTS_BREAK_NONE;
    self->after_silence = FALSE;
  }
  if (sentence->silence != CLTTS_NO_SILENCE) {
    self->time += to_whole_milliseconds (sentence->silence);
    self->after_silence = TRUE;
  }
}

/* Splits the book as the element will. */
static gboolean
time_book (Builder *self, GError **error)
{
  GstClttsTimetable *timetable = self->timetable;
  const ClttsBook *book = timetable->book;
  g_autoptr (ClttsDocument) document = cltts_document_new (
      &(ClttsDocumentParams){ .format = timetable->is_ssml ? CLTTS_FORMAT_SSML : CLTTS_FORMAT_PLAIN,
          .encoding = "UTF-8",
          .composer = { .options = &self->options, .func = on_book_sentence, .user_data = self } },
      error);

  for (guint i = 0; document && i < book->chapters->len; i++) {
    gsize start = g_array_index (book->chapters, ClttsChapter, i).start;
    gsize end = cltts_book_get_chapter_end (book, i);
    g_autoptr (GArray) passages = cltts_book_dup_passages (book, start, end);
    const ClttsParsedText chapter = {
      .text = book->text->str + start, .size = end - start, .passages = passages
    };

    self->last_break = CLTTS_BREAK_CHAPTER;
    if (!cltts_document_push_parsed (document, &chapter, error))
      return FALSE;
    cltts_document_end_text (document);
  }
  return document != NULL;
}

/* Subtitles */

static void
on_cue_sentence (const ClttsSentence *sentence, gpointer user_data)
{
  Builder *self = user_data;
  ClttsBook *book = self->timetable->book;
  g_autofree gchar *text = cltts_text_to_utf8 (sentence->text);
  const ClttsPassage passage = { .start = book->text->len,
    .before = CLTTS_BREAK_SENTENCE,
    .speaker = g_intern_string (sentence->voice_markup.speaker) };

  if (!*text)
    return;
  g_array_append_val (book->passages, passage);
  g_string_append_printf (book->text, "%s\n", text);
  self->time = MIN (self->time, to_whole_milliseconds (self->cue->end));
  add_sentence (self, sentence, self->n_characters, self->n_characters + sentence->text->length);
  self->n_characters += sentence->text->length + 1;
}

/* Makes a book of what the cues say. */
static gboolean
time_subtitles (Builder *self, ClttsSubtitles *subtitles, GError **error)
{
  const ClttsDocumentParams params = { .format = CLTTS_FORMAT_PANGO,
    .encoding = "UTF-8",
    .composer = {
        .options = &self->options, .is_cue = TRUE, .func = on_cue_sentence, .user_data = self } };
  ClttsBook *book = self->timetable->book;

  book->language = subtitles->language;
  g_array_set_size (book->chapters, 1);
  cltts_subtitles_join_sentences (subtitles, MAX_CUE_GAP);
  for (guint i = 0; i < subtitles->cues->len; i++) {
    const ClttsCue *cue = self->cue = &g_array_index (subtitles->cues, ClttsCue, i);
    g_autoptr (ClttsDocument) document = cltts_document_new (&params, error);

    self->time = to_whole_milliseconds (cue->start);
    if (!document ||
        !cltts_document_push (
            document, (const guint8 *) cue->markup, strlen (cue->markup), error) ||
        !cltts_document_finish (document, error))
      return FALSE;
    self->time = MAX (self->time, to_whole_milliseconds (cue->end));
  }
  return TRUE;
}

/* Finds the byte at which each sentence starts, and the time at which each chapter does. */
static void
locate (GstClttsTimetable *self)
{
  const GArray *chapters = self->book->chapters;
  const gchar *text = self->book->text->str, *place = text;
  guint64 offset = 0;

  g_array_set_size (self->chapter_times, 1);
  for (guint i = 0; i < self->sentences->len; i++) {
    GstClttsTimedSentence *sentence = &g_array_index (self->sentences, GstClttsTimedSentence, i);

    for (; offset < sentence->offset && *place; offset++)
      place = g_utf8_next_char (place);
    sentence->start = place - text;
    while (self->chapter_times->len < chapters->len &&
        g_array_index (chapters, ClttsChapter, self->chapter_times->len).start <= sentence->start)
      g_array_append_val (self->chapter_times, sentence->time);
  }
  while (self->chapter_times->len < chapters->len)
    g_array_append_val (self->chapter_times, self->duration);
}

GstClttsTimetable *
gst_cltts_timetable_new (ClttsInput *input, GError **error)
{
  GstClttsTimetable *self = cltts_new (GstClttsTimetable,
      .book = input->book ? g_steal_pointer (&input->book) : cltts_book_new (),
      .is_ssml = input->is_ssml, .is_subtitles = input->subtitles != NULL,
      .sentences = g_array_new (FALSE, FALSE, sizeof (GstClttsTimedSentence)),
      .chapter_times = g_array_new (FALSE, TRUE, sizeof (GstClockTime)));
  g_autoptr (GstClttsConfig) defaults = gst_cltts_config_new ();
  Builder builder = { .timetable = self, .defaults = defaults, .options.normalize = TRUE };
  gboolean ok;

  builder.options.language = self->book->language;
  ok = input->subtitles ? time_subtitles (&builder, input->subtitles, error)
                        : time_book (&builder, error);
  if (!ok || self->sentences->len == 0) {
    cltts_fail (error, CLTTS_ERROR_FORMAT, "The document has nothing to say. Choose another.");
    gst_cltts_timetable_free (self);
    return NULL;
  }
  self->duration = MAX (builder.time, get_last (self)->end_time);
  locate (self);
  return self;
}

void
gst_cltts_timetable_free (GstClttsTimetable *self)
{
  cltts_book_free (self->book);
  g_array_unref (self->sentences);
  g_array_unref (self->chapter_times);
  g_free (self);
}

GstClttsTimedSentence
gst_cltts_timetable_get (const GstClttsTimetable *self, guint index)
{
  if (index < self->sentences->len)
    return g_array_index (self->sentences, GstClttsTimedSentence, index);
  return (GstClttsTimedSentence){ .start = self->book->text->len,
    .offset = get_last (self)->end_offset,
    .end_offset = get_last (self)->end_offset,
    .time = self->duration,
    .end_time = self->duration };
}

/* @field: the place of a guint64 in each element, by which the array is sorted */
static guint
find_last (GArray *array, glong field, guint64 value)
{
  gsize size = g_array_get_element_size (array);
  guint low = 0, high = array->len;

  while (high - low > 1) {
    guint middle = low + (high - low) / 2;

    if (G_STRUCT_MEMBER (guint64, array->data + middle * size, field) <= value)
      low = middle;
    else
      high = middle;
  }
  return low;
}

guint
gst_cltts_timetable_find_time (const GstClttsTimetable *self, GstClockTime time)
{
  return find_last (self->sentences, G_STRUCT_OFFSET (GstClttsTimedSentence, time), time);
}

guint
gst_cltts_timetable_find_offset (const GstClttsTimetable *self, guint64 offset)
{
  return find_last (self->sentences, G_STRUCT_OFFSET (GstClttsTimedSentence, offset), offset);
}

guint
gst_cltts_timetable_find_chapter (const GstClttsTimetable *self, GstClockTime time)
{
  return find_last (self->chapter_times, 0, time);
}

GstClockTime
gst_cltts_timetable_get_time (const GstClttsTimetable *self, guint64 offset)
{
  const GstClttsTimedSentence sentence =
      gst_cltts_timetable_get (self, gst_cltts_timetable_find_offset (self, offset));

  if (offset >= sentence.end_offset || offset <= sentence.offset)
    return offset <= sentence.offset ? sentence.time : sentence.end_time;
  return sentence.time +
      gst_util_uint64_scale (sentence.end_time - sentence.time, offset - sentence.offset,
          sentence.end_offset - sentence.offset);
}
