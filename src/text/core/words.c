#include "src/text/core/words.h"

#define SEPARATORS " —―…，。、；：！？"
#define WORD_SIGNS "%#@&/"
#define LETTERS_PER_SECOND 15
#define LETTERS_PER_IDEOGRAPH 3

static gboolean
is_edge_mark (gunichar c)
{
  return g_unichar_ispunct (c) && !cltts_char_in (c, WORD_SIGNS) &&
      g_unichar_type (c) != G_UNICODE_CURRENCY_SYMBOL &&
      g_unichar_type (c) != G_UNICODE_MATH_SYMBOL;
}

GArray *
cltts_spans_find (const ClttsText *text)
{
  GArray *spans = g_array_new (FALSE, FALSE, sizeof (ClttsSpan));

  for (guint next = 0; next < text->length; next++) {
    ClttsSpan span = { .start = next };

    while (next < text->length && !cltts_char_in (text->chars[next].c, SEPARATORS))
      next++;
    span.end = next;
    while (span.start < span.end && is_edge_mark (text->chars[span.start].c))
      span.start++;
    while (span.start < span.end && is_edge_mark (text->chars[span.end - 1].c))
      span.end--;
    if (span.start < span.end)
      g_array_append_val (spans, span);
  }
  return spans;
}

/* The letters that the first @count characters are worth. */
static guint
weigh (const ClttsText *text, guint count)
{
  guint letters = 0;

  for (guint i = 0; i < count; i++)
    letters += cltts_char_is_ideograph (text->chars[i].c) ? LETTERS_PER_IDEOGRAPH : 1;
  return letters;
}

GArray *
cltts_spans_estimate (const ClttsText *text, guint64 n_samples, gdouble rate)
{
  GArray *spans = cltts_spans_find (text);
  gdouble per_letter = n_samples ? (gdouble) n_samples / MAX (weigh (text, text->length), 1)
                                 : rate / LETTERS_PER_SECOND;

  for (guint i = 0; i < spans->len; i++) {
    ClttsSpan *span = &g_array_index (spans, ClttsSpan, i);

    span->from = (guint64) (per_letter * weigh (text, span->start));
    span->to = (guint64) (per_letter * weigh (text, span->end));
  }
  return spans;
}

ClttsText *
cltts_words_find_written (const ClttsText *written, const ClttsText *spoken)
{
  guint start = 0, end = written->length;

  while (start < end && written->chars[start].offset < spoken->chars[0].offset)
    start++;
  while (start < end && written->chars[end - 1].offset > spoken->chars[spoken->length - 1].offset)
    end--;
  while (start > 0 && g_unichar_ispunct (written->chars[start - 1].c) &&
      !cltts_char_in (written->chars[start - 1].c, SEPARATORS))
    start--;
  while (g_unichar_ispunct (cltts_text_at (written, end)))
    end++;
  /* Emoji and the like at the sentence's ends belong to no other utterance. */
  return cltts_text_slice (written, cltts_text_has_alnum (written, 0, start) ? start : 0,
      cltts_text_has_alnum (written, end, written->length) ? end : written->length);
}

static gboolean
has_ideographs (const ClttsText *text, ClttsSpan span)
{
  while (span.start < span.end && !cltts_char_is_ideograph (text->chars[span.start].c))
    span.start++;
  return span.start < span.end;
}

/* The characters of @written that @span stands for, widened to whole @tokens. */
static ClttsSpan
find_source (
    const ClttsText *written, const GArray *tokens, const ClttsText *spoken, const ClttsSpan *span)
{
  const ClttsSpan *token = (const ClttsSpan *) tokens->data;
  guint first = 0, last;
  ClttsSpan source;

  while (first + 1 < tokens->len &&
      written->chars[token[first].end - 1].offset < spoken->chars[span->start].offset)
    first++;
  for (last = first; last + 1 < tokens->len &&
       written->chars[token[last + 1].start].offset <= spoken->chars[span->end - 1].offset;)
    last++;
  source = (ClttsSpan){
    .start = token[first].start, .end = token[last].end, .from = span->from, .to = span->to
  };
  /* Without spaces a token is a whole clause, so the model's own words are kept. */
  if (!has_ideographs (written, source))
    return source;
  while (source.start + 1 < source.end &&
      written->chars[source.start].offset < spoken->chars[span->start].offset)
    source.start++;
  while (source.start + 1 < source.end &&
      written->chars[source.end - 1].offset > spoken->chars[span->end - 1].offset)
    source.end--;
  return source;
}

void
cltts_words_append (
    GArray *words, const ClttsText *written, const ClttsText *spoken, const GArray *spans)
{
  g_autoptr (GArray) tokens = cltts_spans_find (written);

  for (guint i = 0; i < spans->len && tokens->len > 0;) {
    ClttsSpan word = find_source (written, tokens, spoken, &g_array_index (spans, ClttsSpan, i));

    while (++i < spans->len) {
      ClttsSpan next = find_source (written, tokens, spoken, &g_array_index (spans, ClttsSpan, i));

      if (next.start >= word.end)
        break;
      word.end = MAX (word.end, next.end);
      word.to = next.to;
    }
    g_array_append_vals (words,
        &(ClttsWord){ .text = cltts_text_range_to_utf8 (written, word.start, word.end),
            .offset = written->chars[word.start].offset,
            .end_offset = written->chars[word.end - 1].offset + 1,
            .from = word.from,
            .to = word.to },
        1);
  }
}
