#include "gst/server/core/timing.h"

#include "opencl/base/macros.h"

#define BYTE_ORDER_MARK 0xFEFF

struct _ClttsTiming {
  GArray *text;        /* gunichar */
  GArray *words;       /* ClttsTimedWord: those not yet taken */
  GArray *line_starts; /* guint: where each line of a dialogue starts in the text */
  GPtrArray *speakers; /* of those lines */
  gboolean has_whole_text;
  guint64 audio_end; /* of the last sentence that has ended */

  /* How far the characters were taken. */
  guint64 offset, time;
  guint line;
};

ClttsTiming *
cltts_timing_new (gboolean has_whole_text)
{
  return cltts_new (ClttsTiming, .has_whole_text = has_whole_text,
      .text = g_array_new (FALSE, FALSE, sizeof (gunichar)),
      .words = g_array_new (FALSE, FALSE, sizeof (ClttsTimedWord)),
      .line_starts = g_array_new (FALSE, FALSE, sizeof (guint)),
      .speakers = g_ptr_array_new_with_free_func (g_free));
}

void
cltts_timing_free (ClttsTiming *self)
{
  g_array_unref (self->text);
  g_array_unref (self->words);
  g_array_unref (self->line_starts);
  g_ptr_array_unref (self->speakers);
  g_free (self);
}

void
cltts_timing_add_text (ClttsTiming *self, const gchar *text)
{
  for (const gchar *p = text; *p; p = g_utf8_next_char (p)) {
    gunichar c = g_utf8_get_char (p);

    /* The element counts from after it. */
    if (c != BYTE_ORDER_MARK || self->text->len > 0)
      g_array_append_val (self->text, c);
  }
}

void
cltts_timing_add_line (ClttsTiming *self, const gchar *speaker)
{
  g_array_append_val (self->line_starts, self->text->len);
  g_ptr_array_add (self->speakers, g_strdup (speaker));
}

const gchar *
cltts_timing_get_speaker (const ClttsTiming *self, guint line)
{
  return line < self->speakers->len ? self->speakers->pdata[line] : NULL;
}

/* Returns: the line of the next character to be taken */
static guint
find_line (ClttsTiming *self)
{
  while (self->line + 1 < self->line_starts->len &&
      g_array_index (self->line_starts, guint, self->line + 1) <= self->offset)
    self->line++;
  return self->line;
}

void
cltts_timing_add_sentence (ClttsTiming *self, const GstClttsSentence *sentence)
{
  gboolean has_ended = GST_CLOCK_TIME_IS_VALID (sentence->end);

  if (has_ended)
    self->audio_end = sentence->end / GST_MSECOND;
  /* Exact times are known at the sentence's start, and estimates only at its end. */
  for (guint i = 0; has_ended == sentence->words_are_estimated && i < sentence->words->len; i++) {
    const GstClttsWord *word = sentence->words->pdata[i];
    ClttsTimedWord timed = { .offset = MIN (word->offset, self->text->len),
      .start = word->start / GST_MSECOND,
      .end = word->end / GST_MSECOND };

    timed.length = MIN ((guint64) g_utf8_strlen (word->text, -1), self->text->len - timed.offset);
    if (timed.length > 0)
      g_array_append_val (self->words, timed);
  }
}

GArray *
cltts_timing_take_words (ClttsTiming *self)
{
  GArray *words = g_array_copy (self->words);

  g_array_set_size (self->words, 0);
  return words;
}

/* Appends the characters up to @offset, which share the time up to @time. */
static void
spread (ClttsTiming *self, GArray *characters, guint64 offset, guint64 time)
{
  guint64 count = offset - MIN (offset, self->offset);
  guint64 start = self->time, duration = time - MIN (time, start);

  for (guint64 i = 0; i < count; i++) {
    ClttsTimedCharacter timed = {
      .character = g_array_index (self->text, gunichar, self->offset),
      .line = find_line (self),
      .start = start + duration * i / count,
      .end = start + duration * (i + 1) / count,
    };

    g_array_append_val (characters, timed);
    self->offset++;
  }
  self->time = start + duration;
}

/* Returns: the end of the marks and the space after the last word that was taken */
static guint64
find_sentence_end (const ClttsTiming *self)
{
  const gunichar *text = (const gunichar *) self->text->data;
  guint64 end = self->offset;

  while (end < self->text->len && !g_unichar_isalnum (text[end]) && !g_unichar_isspace (text[end]))
    end++;
  while (end < self->text->len && g_unichar_isspace (text[end]))
    end++;
  return end;
}

/* Clients that join several replies take the end of each one's last character for its length. So
 * that character is put back until the audio has ended, and then lasts as long. */
static void
fit_last_character (ClttsTiming *self, GArray *characters, gboolean has_audio_ended)
{
  ClttsTimedCharacter *last = &g_array_index (characters, ClttsTimedCharacter, characters->len - 1);

  if (has_audio_ended) {
    last->end = MAX (last->end, self->audio_end);
  } else {
    self->offset--;
    self->time = last->start;
    g_array_set_size (characters, characters->len - 1);
  }
}

GArray *
cltts_timing_take_characters (ClttsTiming *self, gboolean is_last)
{
  g_autoptr (GArray) words = cltts_timing_take_words (self);
  GArray *characters = g_array_new (FALSE, FALSE, sizeof (ClttsTimedCharacter));

  for (guint i = 0; i < words->len; i++) {
    const ClttsTimedWord *word = &g_array_index (words, ClttsTimedWord, i);

    spread (self, characters, word->offset, word->start);
    spread (self, characters, word->offset + word->length, word->end);
  }
  /* Clients take a word for whole only once they have the space after it. */
  if (words->len > 0 || is_last)
    spread (self, characters, is_last ? self->text->len : find_sentence_end (self), self->time);
  if (self->has_whole_text && characters->len > 0 && self->offset == self->text->len)
    fit_last_character (self, characters, is_last);
  return characters;
}

gchar *
cltts_timing_dup_text (const ClttsTiming *self, const ClttsTimedWord *word)
{
  return g_ucs4_to_utf8 (
      &g_array_index (self->text, gunichar, word->offset), word->length, NULL, NULL, NULL);
}
