/* A language's abbreviations. One table tells both where its sentences go on, and what is said. */
#pragma once

#include "src/text/core/text.h"

typedef enum {
  CLTTS_ABBREVIATION_NONE,
  /* It stands before a name, as "Mrs." does, and is only expanded there. */
  CLTTS_ABBREVIATION_TITLE,
  /* It is only an abbreviation before a number, as "art." is. */
  CLTTS_ABBREVIATION_NUMBERED,
  /* No sentence ends with it, as with "e.g." */
  CLTTS_ABBREVIATION_INSIDE,
  /* A capital after it starts a sentence, as after "etc." */
  CLTTS_ABBREVIATION_LAST,
  /* Only one of the language's openers starts a sentence after it, as after "Jr." */
  CLTTS_ABBREVIATION_EITHER,
} ClttsAbbreviationKind;

/* A row of a table. The last one is empty. */
typedef struct {
  ClttsAbbreviationKind kind;
  /* Its first letter may also be a capital, and a space may follow any full stop in it. A final "?"
   * means that the full stop before that may be left out. */
  const gchar *written;
  const gchar *spoken; /* NULL to leave it, such as when the word depends on its case */
} ClttsAbbreviation;

/* These make the rows. */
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

/* The kind of the abbreviation that has the full stop at @stop, given the @next visible character.
 * It is INSIDE if the stop is not the abbreviation's last. */
ClttsAbbreviationKind cltts_abbreviations_classify (
    const ClttsAbbreviation *table, const ClttsText *text, guint stop, gunichar next);

/* Puts what is said in the place of each abbreviation of @sentence. */
void cltts_abbreviations_expand (const ClttsAbbreviation *table, ClttsText *sentence);
