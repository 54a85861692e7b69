#include "src/text/reading.h"

#include "src/text/english/english.h"
#include "src/text/tidy.h"

/* Marks alone, such as a row of dots, would be read out by name. */
static gboolean
has_words (const ClttsText *text)
{
  for (guint i = 0; i < text->length; i++) {
    if (g_unichar_isalnum (text->chars[i].c))
      return TRUE;
  }
  return FALSE;
}

void
cltts_reading_init (ClttsReading *self, const ClttsText *sentence, gboolean normalize,
    const gchar *language, const ClttsLexicon *lexicon, GArray *pronunciations)
{
  self->written = cltts_text_slice (sentence, 0, sentence->length);
  self->spoken = cltts_text_slice (sentence, 0, sentence->length);
  /* First, so that an entry can name an emoji, or a word with a star in it. */
  if (lexicon)
    cltts_lexicon_apply (lexicon, self->spoken, pronunciations);
  if (!normalize)
    return;

  cltts_tidy (self->written);
  cltts_tidy (self->spoken);
  if (cltts_english_applies (self->written, language))
    cltts_english_normalize (self->spoken, language);
  if (!has_words (self->spoken))
    self->spoken->length = 0;
}

void
cltts_reading_clear (ClttsReading *self)
{
  g_clear_pointer (&self->written, cltts_text_free);
  g_clear_pointer (&self->spoken, cltts_text_free);
}
