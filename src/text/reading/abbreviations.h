/* A language's abbreviations. One table says both whether a sentence can end at an abbreviation,
 * and how to expand it. */
#pragma once

#include "src/text/core/text.h"

typedef enum {
  CLTTS_ABBREVIATION_NONE,
  /* Precedes a name, and is only expanded there: "Mrs." */
  CLTTS_ABBREVIATION_TITLE,
  /* Counts as an abbreviation only before a number: "art." */
  CLTTS_ABBREVIATION_NUMBERED,
  /* Never ends a sentence: "e.g." */
  CLTTS_ABBREVIATION_INSIDE,
  /* Ends the sentence if a capital letter follows: "etc." */
  CLTTS_ABBREVIATION_LAST,
  /* Ends the sentence only if one of ClttsLanguage.openers follows: "Jr." */
  CLTTS_ABBREVIATION_EITHER,
} ClttsAbbreviationKind;

/* A row of a language's table, which ends with an empty row. */
typedef struct {
  ClttsAbbreviationKind kind;
  /* Also matches with a capital first letter, and with a space after any full stop. A final "?"
   * makes the last full stop optional, so "Mr.?" matches "Mr." and "Mr". */
  const gchar *written;
  const gchar *spoken; /* NULL to leave it unexpanded, e.g. if grammar decides the word */
} ClttsAbbreviation;

/* Shorthands for the rows of a table. */
#define TITLE(written, spoken) \
  { \
    CLTTS_ABBREVIATION_TITLE, written, spoken \
  }
#define NUMBERED(written, spoken) \
  { \
    CLTTS_ABBREVIATION_NUMBERED, written, spoken \
  }
#define INSIDE(written, spoken) \
  { \
    CLTTS_ABBREVIATION_INSIDE, written, spoken \
  }
#define LAST(written, spoken) \
  { \
    CLTTS_ABBREVIATION_LAST, written, spoken \
  }
#define EITHER(written, spoken) \
  { \
    CLTTS_ABBREVIATION_EITHER, written, spoken \
  }

/* Returns: the kind of the abbreviation that contains the full stop at index @stop, or INSIDE if
 * that is not its last full stop. @next: the next visible character */
ClttsAbbreviationKind cltts_abbreviations_classify (
    const ClttsAbbreviation *table, const ClttsText *text, guint stop, gunichar next);

/* Replaces each abbreviation in @sentence by its spoken form. */
void cltts_abbreviations_expand (const ClttsAbbreviation *table, ClttsText *sentence);
