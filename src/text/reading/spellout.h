/* Spells out numbers, and chooses plural forms, by ICU's rules for a language. The rules are loaded
 * at first use. Any thread may call these functions. */
#pragma once

#include "src/text/core/text.h"

/* Unicode's plural categories. Each language uses some of them. */
typedef enum {
  CLTTS_PLURAL_ONE,
  CLTTS_PLURAL_FEW,
  CLTTS_PLURAL_MANY,
  CLTTS_PLURAL_OTHER,
} ClttsPlural;

/* ICU uses doubles, which hold 15 digits. A longer run of digits is a code anyway. */
#define CLTTS_SPELLOUT_MAX_DIGITS 15

/* Appends @number in words to @out, with a space first unless @out is empty.
 * @rules: an ICU rule set, such as "ordinal-feminine", or "numbering" for plain counting
 * Returns: FALSE if the language has no such rule set */
gboolean cltts_spellout_say (
    GString *out, const gchar *language, const gchar *rules, gdouble number);
/* Appends a word for each of the ASCII digits in @digits. */
gboolean cltts_spellout_say_digits (GString *out, const gchar *language, const gchar *digits);

ClttsPlural cltts_spellout_get_plural (const gchar *language, gdouble number);
/* Whether @language, in its region, writes 1.5 and not 1,5. */
gboolean cltts_spellout_has_decimal_point (const gchar *language);

/* Replaces the plain numbers in @text by words, for a model that cannot read digits. Does nothing
 * if @language is NULL or ICU does not know it. */
void cltts_spellout_digits (ClttsText *text, const gchar *language);
