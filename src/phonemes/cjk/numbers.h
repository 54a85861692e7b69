/* Numbers, dates, times, money and units in Japanese and Mandarin. The two languages write them
 * alike, and differ in their words. */
#pragma once

#include "src/text/core/rewrite.h"

typedef struct {
  const gchar *digits[10]; /* as they are said one by one, in a code or after a decimal point */
  const gchar *point, *minus, *range, *hour;
  const gchar *parts_of;  /* between a fraction's denominator, said first, and its numerator */
  const ClttsPair *units; /* currencies' signs too */
  const ClttsPair *signs; /* such as + and &, wherever they stand */
  ClttsRules *rules;      /* the language's own, which come before the rule for decimals */
} ClttsCjkNumbers;

/* Whole numbers are left in digits, since the word after a number decides how it is said.
 * Returns: (transfer full): @sentence with words for its signs. The offset of each character is the
 * index in @sentence of the character that it stands for. */
ClttsText *cltts_cjk_spell_out (const ClttsText *sentence, const ClttsCjkNumbers *language);

/* A rule's function: says the digits of the match one by one. */
gboolean cltts_cjk_say_digits (const ClttsMatch *match, GString *out);
