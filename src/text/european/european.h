/* The languages that write a decimal comma and put the day first. They share their rules, and
 * differ in tables and in a few rules of their own. The words for numbers are ICU's. */
#pragma once

#include "src/text/reading/language.h"

typedef enum { CLTTS_MASCULINE, CLTTS_FEMININE, CLTTS_NEUTER, CLTTS_N_GENDERS } ClttsGender;

/* A unit or currency that can follow a number. A table ends with an empty row. */
typedef struct {
  const gchar *symbols; /* with a space around each */
  /* The plural forms, as "one|other" or "one|few|many|genitive singular". The last form given is
   * also used for any that are missing. */
  const gchar *forms;
  ClttsGender gender;
  const gchar *hundredth; /* of a currency: the symbol of its small coin */
} ClttsUnit;

typedef struct {
  ClttsLanguage parent;
  ClttsRules *rules; /* the language's own, run after numeric dates and before the shared rules */

  const gchar *cardinals[CLTTS_N_GENDERS]; /* ICU's rules for a number before a noun */
  const gchar *ordinal;                    /* ICU's rules for an ordinal alone */
  /* Optional: says an ordinal instead of ICU. Returns: FALSE if it cannot say @number */
  gboolean (*say_ordinal) (GString *out, guint64 number);
  const ClttsPair *ordinal_endings; /* nullable; maps a suffix after digits to ICU's rule set */
  /* A Roman numeral after a monarch's name is read as an ordinal up to this value, and above it as
   * a cardinal. With 0, such numerals are left as they are. */
  guint last_regnal_ordinal;
  /* The words for decimal marks; if comma is NULL, ICU reads decimals. */
  const gchar *comma, *point;
  gboolean reads_decimals_singly;
  gboolean reads_years_in_hundreds;
  const gchar *range; /* the word between the ends of a range, like "to" */

  /* `noun`, `feminine` and `neuter` are patterns for a number and the word after it, which give
   * that word's gender. A number that follows one of `labels`, such as "page", is not a count. */
  const gchar *noun, *feminine, *neuter; /* the last two are nullable */
  const gchar *labels;
  /* Optional: returns the suffix of ICU's rule set for a number's case, such as "-genitive". */
  const gchar *(*find_case) (const ClttsMatch *match);

  const ClttsUnit *units;
  const gchar *after_millions; /* before the noun, as in "un millón de euros"; nullable */
  const gchar *before_cents;   /* NULL if a price's cents are a bare number */

  const gchar *months[12];
  /* How a date is written out, with D, M and Y for its parts. The language's rules read that. */
  const gchar *date_format;
  /* The word for "hours" in a time: at the full hour, and when minutes follow. */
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
