/* The kinds of rules, and the words for numbers that they share.
 *
 * Each kind is a table of patterns in a file of its own, and english.c has their order. A rule that
 * says a number in words hides it from all later rules. One that leaves digits passes them on. */
#pragma once

#include "opencl/base/regex.h"
#include "src/text/english/english.h"

/* With or without separators of thousands, and a fraction. */
#define INTEGER "(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]++)"
#define NUMBER "(?:" INTEGER "(?:\\.[0-9]++)?|(?<![\\pL\\pN.])\\.[0-9]++)"
/* What follows a number that counts something, and so is no year and no code. */
#define COUNTED \
  " ?%| (?!(?:\\pL*wards|always|perhaps|does|goes|says|shows|marks|brings|seems|remains)\\b)" \
  "(?:people|men|women|children|feet|percent|\\p{Ll}{2,}[^aisu ]s)\\b"
/* Before one of these, a letter is a number's scale and no unit. */
#define MULTITUDES \
  "(?:people|users|viewers|views|copies|subscribers|followers|customers|years|homes|tokens|" \
  "parameters|downloads)\\b"
/* The end of a clause, or a word that cannot be a noun. */
#define PHRASE_END \
  "(?:$|[.,;:!?)\"]| \\(| (?:and|or|but|of|at|to|on|in|for|from|with|while|when|if|so|because|is|" \
  "was|now|right now|today|tonight|yesterday|this|ago|each|per)\\b)"

#define MONTH_NAMES \
  "January|February|March|April|May|June|July|August|September|October|November|December"
#define SHORT_MONTH_NAMES "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec"
/* A name that is not just the sentence's first word, or a street's number. */
#define STREET_NAME "(?:\\S \\p{Lu}[\\pL']*|[0-9](?:st|nd|rd|th)) "

/* The context of every rule. */
typedef struct {
  const ClttsPair *character_names;
  gboolean day_first;
  gboolean shouted; /* the sentence has words, and no small letter */
} ClttsEnglish;

extern ClttsRules cltts_english_words;
extern ClttsRules cltts_english_scripture;
extern ClttsRules cltts_english_addresses;
extern ClttsRules cltts_english_places;
extern ClttsRules cltts_english_timestamps;
extern ClttsRules cltts_english_codes;
extern ClttsRules cltts_english_dates;
extern ClttsRules cltts_english_times;
extern ClttsRules cltts_english_operators;
extern ClttsRules cltts_english_money;
extern ClttsRules cltts_english_units;
extern ClttsRules cltts_english_powers;
extern ClttsRules cltts_english_initials;
extern ClttsRules cltts_english_numerals;
extern ClttsRules cltts_english_numbers;
extern ClttsRules cltts_english_capitals;

extern const ClttsAbbreviation cltts_english_abbreviations[];
extern const ClttsStopRule cltts_english_stop_rules[];
/* See ClttsLanguage. */
extern const gchar cltts_english_compounds[];

/* These append words to @out, as cltts_say() does. */
void cltts_say_cardinal (GString *out, guint64 number);
void cltts_say_ordinal (GString *out, guint64 number);
void cltts_say_year (GString *out, guint year);
/* As a house or a room is numbered: 708 is "seven oh eight". */
void cltts_say_in_pairs (GString *out, guint number);
/* @number matches NUMBER. */
void cltts_say_number (GString *out, const gchar *number);
void cltts_say_count (GString *out, guint64 count, const gchar *one, const gchar *many);
/* Digit by digit. What parts the groups of @digits becomes a comma. */
void cltts_say_digits (GString *out, const gchar *digits);
void cltts_say_fraction (GString *out, guint64 numerator, guint64 denominator);
/* In capitals, a space between each two. */
void cltts_say_letters (GString *out, const gchar *letters);
/* Each letter and each digit. What parts the groups of @code becomes a comma. */
void cltts_say_code (GString *out, const gchar *code);
/* @month from 1. @day and @year may be 0. Returns: FALSE if there is no such date */
gboolean cltts_say_date (GString *out, guint year, guint month, guint day);
/* Turns the number at the end of @out into its plural, such as "eighties". */
void cltts_say_plural (GString *out);

/* Functions for rules, which read the whole match. */
gboolean cltts_english_read_digits (const ClttsMatch *match, GString *out);
gboolean cltts_english_read_code (const ClttsMatch *match, GString *out);

/* The leading digits of @number, over any commas. It saturates. */
guint64 cltts_english_value (const gchar *number);

static inline guint
cltts_english_group_value (const ClttsMatch *match, guint group)
{
  return MIN (cltts_english_value (match->group[group]), G_MAXUINT);
}

/* Whether @pattern, which must be static, is found anywhere in the match's sentence. */
static inline gboolean
cltts_english_mentions (const ClttsMatch *match, const gchar *pattern)
{
  return cltts_regex_matches (pattern, match->text);
}
