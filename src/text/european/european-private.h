/* What the rules of the European languages share. */
#pragma once

#include "src/text/european/european.h"
#include "src/text/reading/spellout.h"

/* Thousands are separated by full stops, spaces or apostrophes. A full stop that is not followed by
 * exactly three digits is a decimal point: 1.500 is a whole number, and 1.5 is not. */
#define NUMBER \
  "(?:(?:[1-9][0-9]{0,2}(?:[. '’][0-9]{3})+(?![0-9])|[0-9]++)(?:,[0-9]++|\\.(?![0-9]{3}(?![0-9]))" \
  "[0-9]++)?)"
#define HOUR "([01]?[0-9]|2[0-4])"
#define MINUTE "([0-5][0-9])"
#define ROMAN "((?=[IVX])X{0,3}(?:IX|IV|V?I{0,3}))"

/* The context of every rule. */
typedef struct {
  const ClttsEuropean *language;
  const gchar *code;
} ClttsEuropeanContext;

extern ClttsRules cltts_european_amounts;

/* ClttsLanguage.normalize and ClttsLanguage.say_as, for all of these languages. */
void cltts_european_normalize (const ClttsLanguage *self, ClttsText *sentence, const gchar *code);
gboolean cltts_european_say_as (
    const ClttsLanguage *self, GString *out, const ClttsSayAs *request, const gchar *code);

/* The value of a group of digits, or of a Roman numeral. */
guint cltts_european_value (const ClttsMatch *match, guint group);
/* Appends the number @written, which matches NUMBER, and then @unit in the form that agrees. */
void cltts_european_say_count (
    const ClttsMatch *match, GString *out, const gchar *written, const ClttsUnit *unit);
/* Whether the match is followed by what looks like a noun. */
gboolean cltts_european_precedes_noun (const ClttsMatch *match);
/* A rule's function. The groups are a Roman numeral, and perhaps an ending that stays. */
gboolean cltts_european_write_in_digits (const ClttsMatch *match, GString *out);
/* A rule's function. The groups are the hours, and perhaps the minutes and the seconds. */
gboolean cltts_european_say_time (const ClttsMatch *match, GString *out);

static inline const gchar *
cltts_european_code (const ClttsMatch *match)
{
  return ((const ClttsEuropeanContext *) match->context)->code;
}

/* Appends @number in words, by ICU's rule set @rules. Returns: FALSE if there is no such set */
static inline gboolean
cltts_european_say (const ClttsMatch *match, GString *out, const gchar *rules, gdouble number)
{
  return cltts_spellout_say (out, cltts_european_code (match), rules, number);
}

static inline const ClttsEuropean *
cltts_european_of (const ClttsMatch *match)
{
  return ((const ClttsEuropeanContext *) match->context)->language;
}
