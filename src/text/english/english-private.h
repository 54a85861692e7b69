/* The kinds of rules, and the words for numbers that they share. */
#pragma once

#include "src/text/english/english.h"
#include "src/text/rewrite.h"

/* With or without separators of thousands, and a fraction. */
#define INTEGER "(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)"
#define NUMBER "(?:" INTEGER "(?:\\.[0-9]+)?|(?<![\\pL\\pN.])\\.[0-9]+)"
/* Not inside a word or a longer number. */
#define START "(?<![\\pL\\pN])(?<![0-9][.,])"
#define END "(?![\\pL\\pN]|[.,][0-9])"

/* The context of every rule. */
typedef struct {
  gboolean day_first;
  gboolean shouted; /* the sentence has words, and no small letter */
} ClttsEnglish;

extern ClttsRules cltts_english_addresses;
extern ClttsRules cltts_english_dates;
extern ClttsRules cltts_english_money;
extern ClttsRules cltts_english_units;
extern ClttsRules cltts_english_numbers;
extern ClttsRules cltts_english_abbreviations;
extern ClttsRules cltts_english_capitals;

/* These append words to @out, after a space unless it is empty or has one. */
void cltts_say (GString *out, const gchar *words);
void cltts_say_cardinal (GString *out, guint64 number);
void cltts_say_ordinal (GString *out, guint64 number);
void cltts_say_year (GString *out, guint year);
/* @number matches NUMBER. */
void cltts_say_number (GString *out, const gchar *number);
/* Digit by digit. What parts the groups of @digits becomes a comma. */
void cltts_say_digits (GString *out, const gchar *digits);
void cltts_say_fraction (GString *out, guint64 numerator, guint64 denominator);
/* In capitals, a space between each two. */
void cltts_say_letters (GString *out, const gchar *letters);
/* @month from 1. @day and @year may be 0. Returns: FALSE if there is no such date */
gboolean cltts_say_date (GString *out, guint year, guint month, guint day);

/* Keeps the full stop of an abbreviation that also ends its sentence. */
void cltts_say_final_stop (GString *out, const ClttsMatch *match);

/* The leading digits of @number, over any commas. It saturates. */
guint64 cltts_english_value (const gchar *number);
/* Whether @word is one of @list, which has a space before and after each. */
gboolean cltts_english_is_listed (const gchar *word, const gchar *list);
/* The second column of the row of @table whose first is @key, or NULL. */
#define LOOK_UP(table, key) cltts_english_look_up (table, G_N_ELEMENTS (table), key)
const gchar *cltts_english_look_up (const gchar *const table[][2], gsize rows, const gchar *key);
