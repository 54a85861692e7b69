/* Arithmetic: the signs that mean something else in prose, and powers. */
#include <string.h>

#include "src/text/english/english-private.h"

#define VARIABLE "(?<!\\pL)[A-Za-z](?![\\pL'])"
/* The characters of a formula, between one of its signs and the next. */
#define TERMS "(?:[0-9.,()\\p{Sc}%²³ /-]|" VARIABLE ")*"
#define SIGN "[=+×÷^<>≤≥≠≈−]"
#define ASKING "(?i)\\b(?:what is|what's|how much is|calculate|compute|evaluate|solve|simplify):? "
#define RAISED "⁺⁻" CLTTS_RAISED_DIGITS "ⁿ"
/* The highest power that is said as an ordinal. */
#define MAX_ORDINAL_POWER 100

static gboolean
is_in_formula (const ClttsMatch *match)
{
  return cltts_match_precedes (match, TERMS "(?:" SIGN " ?[-(\\pL\\pN\\p{Sc}?]| equals\\b)") ||
      cltts_match_follows (match, "(?:[\\pL\\pN)] ?" SIGN "|" ASKING ")" TERMS);
}

/* The groups are the operands on either side, where they are plain numbers. */
static gboolean
say_minus (const ClttsMatch *match, GString *out)
{
  gboolean are_numbers = *match->group[1] && *match->group[2];
  gboolean rises = g_ascii_strtod (match->group[1], NULL) < g_ascii_strtod (match->group[2], NULL);

  g_string_append (out, " − ");
  /* As in "n = 10-15". */
  if (are_numbers && rises && !cltts_match_follows (match, ASKING TERMS "|[+×÷^−] ?[0-9.]+"))
    return cltts_match_precedes (match, TERMS "(?:[=+×÷] ?[-(\\pL\\pN\\p{Sc}?]| equals\\b)");
  return is_in_formula (match) ||
      (!are_numbers && cltts_match_follows (match, "(?<![\\pL-])[nxy]") &&
          cltts_match_precedes (match, "(?:[0-9]+|[xy])(?![\\pL\\pN-])")) ||
      (are_numbers && *match->start == ' ' && cltts_match_precedes (match, "[0-9.]+ is [0-9]"));
}

static gboolean
say_divided (const ClttsMatch *match, GString *out)
{
  gboolean is_fraction = *match->start == '/' && *match->group[1] &&
      cltts_english_value (match->group[1]) < cltts_english_value (match->group[2]);

  g_string_append (out, " ÷ ");
  return !is_fraction && !cltts_match_follows (match, "[0-9] [ms]") && is_in_formula (match);
}

static gboolean
say_times_or_by (const ClttsMatch *match, GString *out)
{
  gboolean is_size =
      cltts_match_precedes (match, "[0-9.]+ ?(?:[cm]?m|in|inch|inches|ft|feet|px|pixels)\\b");
  gboolean is_product = g_str_equal (match->group[0], " × ") || is_in_formula (match) ||
      cltts_match_precedes (match, "[0-9.]+ is [0-9]|10(?:\\^|[" RAISED "])");

  g_string_append (out, is_product && !is_size ? " × " : " by ");
  return TRUE;
}

/* In a formula, the letter of "3x" is no unit. */
static gboolean
say_coefficient (const ClttsMatch *match, GString *out)
{
  cltts_say_number (out, match->group[1]);
  cltts_say (out, match->group[2]);
  if (strchr ("abcnxyz", *match->group[2]))
    return is_in_formula (match) || cltts_match_precedes (match, "[²³]");
  return cltts_match_precedes (match, " ?[+=−] ?[0-9]");
}

static gboolean
write_with_caret (const ClttsMatch *match, GString *out)
{
  return cltts_write_plainly (match, g_string_append_c (out, '^'));
}

static gboolean
say_power (const ClttsMatch *match, GString *out)
{
  guint power = cltts_english_group_value (match, 1);

  if (power == 2 || power == 3) {
    g_string_append (out, power == 2 ? " squared" : " cubed");
    return TRUE;
  }
  cltts_say_ordinal (g_string_append (out, " to the"), power);
  return power > 1 && power <= MAX_ORDINAL_POWER;
}

static const ClttsRule operator_rules[] = {
  { "inH₂O", "inH2O" },
  { "(?:[0-9]|" VARIABLE ")\\K!(?= =)", " factorial" },
  { "(?<!\\pL)([fgh])\\(([a-z]|[0-9]+)\\)", "\\1 of \\2" },
  { "[₀-₉]+", NULL, cltts_write_plainly },
  { START "[0-9]+(?:\\.[0-9]+)?\\K(?:e\\+?|E\\+|E(?=-))(?=-?[0-9]{1,3}" END ")", " × 10^" },
  { "(?:" START "(" NUMBER ")|[0-9][a-z]|[)²³%]|" VARIABLE ")\\K ?[-–] ?(?=\\p{Sc}?(" NUMBER
    ")|\\(|" VARIABLE ")",
      NULL, say_minus },
  { "(?:" START "([0-9]+)|[0-9)]|" VARIABLE ")\\K ?/ ?(?=([0-9]+)|\\(|" VARIABLE ")", NULL,
      say_divided },
  { "(?<![\\pL\\pN.]0)(?<!^0)(?<! 0)(?<=[0-9])(?: ?[x×] ?| X )(?=[0-9])", NULL, say_times_or_by },
  { START "(" NUMBER ")([a-gi-z])(?![\\pL0-9'])", NULL, say_coefficient },
  { "(?<![^ (\"=<>≤≥×÷^,:/?!])(?<![0-9],)-(?=\\p{Sc}|\\.?[0-9])", "−" },
  { "(?<=[=(]|= )-(?=" VARIABLE ")", "−" },
  { "\\b(?:I|[Ww]e) \\K<3(?= \\pL)", "love" },
  { "(?<![<=-])<(?= ?−?(?:\\p{Sc}|\\.?[0-9]))|(?:[0-9]|" VARIABLE ")\\K<(?=" VARIABLE "(?!>))",
      " less than " },
  { "(?<![>=-])(?<!<\\pL)>(?= ?−?(?:\\p{Sc}|\\.?[0-9]))|(?:[0-9]|(?<!<)" VARIABLE
    ")\\K>(?=" VARIABLE ")",
      " greater than " },
  { "(?<=[0-9]) ?~ ?(?=[0-9])", " to " },
  { NULL },
};

/* These come after the units, which have squares and cubes of their own. */
static const ClttsRule power_rules[] = {
  { "(?<=[\\pL0-9)])[" RAISED "]+", NULL, write_with_caret },
  { "(?<=[0-9])\\^(?=(?:st|nd|rd|th)\\b)", "" },
  { "(?<=[\\pL\\pN)]) ?\\^ ?([0-9]+)(?![0-9]|\\.[0-9])", NULL, say_power },
  { "(?<=[\\pL\\pN)]) ?\\^ ?-", " to the power of minus " },
  { "(?<=[\\pL\\pN)]) ?\\^ ?(?=[\\pL\\pN(−+])", " to the power of " },
  { NULL },
};

ClttsRules cltts_english_operators = {
  .rules = operator_rules, .makes_words = TRUE, .needs = "[\\pN=<>+/-]|[fgh]\\("
};
ClttsRules cltts_english_powers = {
  .rules = power_rules, .makes_words = TRUE, .needs = "[" RAISED "^]"
};
