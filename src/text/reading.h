/* From a sentence as it is written to what a model is to read. */
#pragma once

#include "src/text/lexicon.h"

typedef struct {
  ClttsText *written; /* without what is there for the eye alone */
  ClttsText *spoken;
} ClttsReading;

/* @lexicon, @language: (nullable)
 * @pronunciations: gets the lexicon's IPA */
void cltts_reading_init (ClttsReading *self, const ClttsText *sentence, gboolean normalize,
    const gchar *language, const ClttsLexicon *lexicon, GArray *pronunciations);
void cltts_reading_clear (ClttsReading *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsReading, cltts_reading_clear)
