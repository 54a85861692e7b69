/* Whether a full stop ends its sentence, which depends on the language. */
#pragma once

#include "src/text/core/text.h"

typedef enum {
  CLTTS_VERDICT_GOES_ON,
  CLTTS_VERDICT_ENDS,
  CLTTS_VERDICT_IN_DOUBT, /* the next word will tell */
} ClttsVerdict;

/* What follows a place in a text. */
typedef struct {
  gunichar next;      /* the first visible character */
  const gchar *words; /* from there to the end of a word; NULL if that has not come yet */
} ClttsSequel;

/* Judges the full stop at the index @stop, which a space and no small letter follow.
 * @code: (nullable): without one, the rules are those of English */
ClttsVerdict cltts_stops_judge (
    const gchar *code, const ClttsText *text, guint stop, const ClttsSequel *sequel);
