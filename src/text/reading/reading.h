/* Turns a sentence as it is written into the normalised text that a model reads. */
#pragma once

#include "src/text/reading/lexicon.h"
#include "src/text/sentences/composer.h"

typedef struct {
  ClttsText *written; /* without its markup */
  ClttsText *spoken;
} ClttsReading;

/* The lexicon's IPA is added to the pronunciations of @sentence.
 * @code: (nullable): its language. @lexicon: (nullable) */
void cltts_reading_init (ClttsReading *self, const ClttsSentence *sentence, gboolean normalize,
    const gchar *code, const ClttsLexicon *lexicon);
void cltts_reading_clear (ClttsReading *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsReading, cltts_reading_clear)
