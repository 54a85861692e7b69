#include "src/text/reading/reading.h"

#include "opencl/base/regex.h"
#include "src/text/reading/language.h"
#include "src/text/reading/tidy.h"
#include "src/text/sentences/breaks.h"

static gboolean
is_in_word (gunichar c)
{
  return g_unichar_isalpha (c) || c == '-';
}

/* Whether the hyphen at @index, which stood at the end of a line, is part of its word. */
static gboolean
is_own_hyphen (const ClttsText *text, guint index, const ClttsLanguage *language)
{
  guint start = index, end = index;
  g_autofree gchar *word = NULL;

  while (is_in_word (cltts_text_at (text, (gint64) start - 1)))
    start--;
  while (is_in_word (cltts_text_at (text, end)))
    end++;
  word = cltts_text_range_to_utf8 (text, start, end);
  /* Printers break a word such as "mother-in-law" only at one of its hyphens. */
  return cltts_regex_matches ("\\pL-\\pL+-\\pL", word) ||
      (language->compounds && cltts_regex_matches (language->compounds, word));
}

/* Soft hyphens stand where a line ended inside a word. Most are not spoken.
 * @is_typeset: as in a PDF, the author did not write those hyphens, so captions leave them out too
 */
static void
resolve_hyphens (ClttsReading *self, const ClttsLanguage *language, gboolean is_typeset)
{
  self->spoken->length = 0;
  for (guint i = 0; i < self->written->length; i++) {
    ClttsChar *c = &self->written->chars[i];
    gboolean is_soft = c->c == CLTTS_SOFT_HYPHEN;

    if (is_soft)
      c->c = '-';
    if (!is_soft || is_own_hyphen (self->written, i, language))
      cltts_text_append (self->spoken, c->c, c->offset);
  }
  if (is_typeset) {
    cltts_text_free (self->written);
    self->written = cltts_text_slice (self->spoken, 0, self->spoken->length);
  }
}

void
cltts_reading_init (ClttsReading *self, const ClttsSentence *sentence, gboolean normalize,
    const gchar *code, const ClttsLexicon *lexicon)
{
  const ClttsLanguage *language = cltts_language_find (code);

  self->written = cltts_text_slice (sentence->text, 0, sentence->text->length);
  self->spoken = cltts_text_slice (sentence->text, 0, sentence->text->length);
  if (normalize)
    resolve_hyphens (self, language, sentence->is_literal);
  /* First, so that an entry can name an emoji, or a word with a star in it. */
  if (lexicon)
    cltts_lexicon_apply (lexicon, self->spoken, sentence->pronunciations);
  if (!normalize)
    return;

  if (!sentence->is_literal)
    cltts_tidy_markup (self->written);
  cltts_tidy (self->spoken, sentence->is_literal);
  if (language->normalize)
    language->normalize (language, self->spoken, code);
  /* Marks alone, such as a row of dots, would be read out by name. */
  if (!cltts_text_has_alnum (self->spoken, 0, self->spoken->length))
    self->spoken->length = 0;
  /* Last, so that no rule takes it for the stop of an abbreviation. */
  if (sentence->needs_stop)
    cltts_breaks_add_stop (self->spoken);
}

void
cltts_reading_clear (ClttsReading *self)
{
  g_clear_pointer (&self->written, cltts_text_free);
  g_clear_pointer (&self->spoken, cltts_text_free);
}
