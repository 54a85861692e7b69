/* Decides whether a full stop ends its sentence, or belongs to an abbreviation, an initial or an
 * ordinal such as the German "3.". The answer depends on the language. */
#pragma once

#include "src/text/core/text.h"

typedef enum {
  CLTTS_VERDICT_GOES_ON,
  CLTTS_VERDICT_ENDS,
  CLTTS_VERDICT_IN_DOUBT, /* the next word will tell */
} ClttsVerdict;

/* The text that follows a possible end of a sentence. */
typedef struct {
  gunichar next;      /* the first visible character */
  const gchar *words; /* from that character to the end of its word; NULL until that has arrived */
} ClttsSequel;

/* Judges the full stop at the index @stop, which is followed by a space and not by a small letter.
 * @code: (nullable): the language; the default is English */
ClttsVerdict cltts_stops_judge (
    const gchar *code, const ClttsText *text, guint stop, const ClttsSequel *sequel);
