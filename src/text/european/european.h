/* The languages that write a decimal comma and put the day first. They share their rules, and
 * differ in tables and in a few rules of their own. The words for numbers are ICU's. */
#pragma once

#include "src/text/reading/language.h"

typedef enum { CLTTS_MASCULINE, CLTTS_FEMININE, CLTTS_NEUTER, CLTTS_N_GENDERS } ClttsGender;

/* A noun that numbers count. The last row of a table is empty. */
typedef struct {
  const gchar *symbols; /* with a space around each */
  /* "one|other", or "one|few|many|genitive singular". The last stands for any that is left out. */
  const gchar *forms;
  ClttsGender gender;
  const gchar *hundredth; /* of a currency: the symbol of its small coin */
} ClttsUnit;

typedef struct {
  ClttsLanguage parent;
  ClttsRules *rules; /* its own, which come after numeric dates and before all others */

  const gchar *cardinals[CLTTS_N_GENDERS]; /* ICU's rules for a number before a noun */
  const gchar *ordinal;                    /* ICU's rules for an ordinal alone */
  /* Optional: takes the place of those. Returns: FALSE if it lacks the number */
  gboolean (*say_ordinal) (GString *out, guint64 number);
  const ClttsPair *ordinal_endings; /* nullable; from what follows the digits to ICU's rules */
  /* The highest Roman numeral after a name that is an ordinal, or 0 to leave them all. */
  guint last_regnal_ordinal;
  const gchar *comma, *point; /* in a decimal number; without a comma, ICU reads the fraction */
  gboolean reads_decimals_singly;
  gboolean reads_years_in_hundreds;
  const gchar *range; /* between the ends of one */

  /* Patterns for a number and the word after it, which tell that word's gender. A number after one
   * of the labels, such as "page", counts nothing. */
  const gchar *noun, *feminine, *neuter; /* the last two are nullable */
  const gchar *labels;
  /* Optional: the end of the name of ICU's rules for the case of a number, such as "-genitive". */
  const gchar *(*find_case) (const ClttsMatch *match);

  const ClttsUnit *units;
  const gchar *after_millions; /* before the noun, as in "un millón de euros"; nullable */
  const gchar *before_cents;   /* NULL if a price's cents are a bare number */

  const gchar *months[12];
  /* How a date is written out, with D, M and Y for its parts. The language's rules read that. */
  const gchar *day_format, *year_format;
  /* What the hours are counted in, at the full hour and before minutes. */
  ClttsUnit full_hour, hour_before_minutes;
  gboolean says_zero_before_minutes;
} ClttsEuropean;

extern const ClttsEuropean cltts_dutch;
extern const ClttsEuropean cltts_french;
extern const ClttsEuropean cltts_german;
extern const ClttsEuropean cltts_italian;
extern const ClttsEuropean cltts_polish;
extern const ClttsEuropean cltts_portuguese;
extern const ClttsEuropean cltts_russian;
extern const ClttsEuropean cltts_spanish;
