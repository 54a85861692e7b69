/* The groups of English rules, and the functions for saying numbers that they share.
 *
 * Each group is a table of patterns, and english.c gives their order. Once a rule has put a number
 * in words, no later rule sees it. Digits that a rule leaves go on to the later rules. */
#pragma once

#include "opencl/base/regex.h"
#include "src/text/english/english.h"

/* Numbers, with or without thousands separators. NUMBER may have a decimal part. */
#define INTEGER "(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]++)"
#define NUMBER "(?:" INTEGER "(?:\\.[0-9]++)?|(?<![\\pL\\pN.])\\.[0-9]++)"
/* What follows a count, as in "1500 people", which is then not read as a year or a code. */
#define COUNTED \
  " ?%| (?!(?:\\pL*wards|always|perhaps|does|goes|says|shows|marks|brings|seems|remains)\\b)" \
  "(?:people|men|women|children|feet|percent|\\p{Ll}{2,}[^aisu ]s)\\b"
/* Before these nouns, a letter is a scale and not a unit: "5m users" are five million. */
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
/* A street's name: a capitalised word that does not start the sentence, or an ordinal ("5th"). */
#define STREET_NAME "(?:\\S \\p{Lu}[\\pL']*|[0-9](?:st|nd|rd|th)) "

/* The context of every rule. */
typedef struct {
  const ClttsPair *character_names;
  gboolean day_first;
  gboolean shouted; /* the sentence is all in capitals */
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
/* Says each digit. A separator between groups of @digits becomes a comma. */
void cltts_say_digits (GString *out, const gchar *digits);
void cltts_say_fraction (GString *out, guint64 numerator, guint64 denominator);
/* Spells @letters out as capitals with spaces between: "F B I". */
void cltts_say_letters (GString *out, const gchar *letters);
/* Says each letter and digit. A separator between groups of @code becomes a comma. */
void cltts_say_code (GString *out, const gchar *code);
/* @month from 1. @day and @year may be 0. Returns: FALSE if there is no such date */
gboolean cltts_say_date (GString *out, guint year, guint month, guint day);
/* Turns the number at the end of @out into its plural, such as "eighties". */
void cltts_say_plural (GString *out);

/* ClttsRewriteFuncs that say the whole match with cltts_say_letters() and cltts_say_code(). */
gboolean cltts_english_read_letters (const ClttsMatch *match, GString *out);
gboolean cltts_english_read_code (const ClttsMatch *match, GString *out);

/* Returns: the value of the leading digits of @number, ignoring commas; it saturates */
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
