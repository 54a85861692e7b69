/* Numbers in words, and the forms of the nouns that they count, by ICU's rules for a language.
 * A language's rules are loaded at their first use. Any thread may call these. */
#pragma once

#include "src/text/core/text.h"

/* Unicode's plural categories. Each language uses some of them. */
typedef enum {
  CLTTS_PLURAL_ONE,
  CLTTS_PLURAL_FEW,
  CLTTS_PLURAL_MANY,
  CLTTS_PLURAL_OTHER,
} ClttsPlural;

/* ICU counts in doubles, and a longer run of digits is a code anyway. */
#define CLTTS_SPELLOUT_MAX_DIGITS 15

/* Appends @number to @out, after a space unless that is empty.
 * @rules: the name of a set of rules, such as "ordinal-feminine". "numbering" is for counting.
 * Returns: FALSE if the language has no such rules */
gboolean cltts_spellout_say (
    GString *out, const gchar *language, const gchar *rules, gdouble number);
/* The same for each of the ASCII digits in @digits. */
gboolean cltts_spellout_say_digits (GString *out, const gchar *language, const gchar *digits);

ClttsPlural cltts_spellout_get_plural (const gchar *language, gdouble number);
/* Whether @language, in its region, writes 1.5 and not 1,5. */
gboolean cltts_spellout_has_decimal_point (const gchar *language);

/* Puts words in the place of the plain numbers of @text, for a model that cannot read digits.
 * It leaves them if ICU lacks the language, or if @language is NULL. */
void cltts_spellout_digits (ClttsText *text, const gchar *language);
