/* The numbers that are left once addresses, dates, money and units were read. */
#include <string.h>

#include "src/text/english/english-private.h"

#define BEFORE_YEAR \
  "(?i)\\b(?:in|since|until|till|before|after|during|year|circa|early|late|mid|A ?D|" \
  "(?:" MONTH_NAMES "),)[ -]|©"

static gboolean
say_ordinal (const ClttsMatch *match, GString *out)
{
  cltts_say_ordinal (out, cltts_english_value (match->group[0]));
  return TRUE;
}

static gboolean
say_ratio (const ClttsMatch *match, GString *out, guint64 above, guint64 below)
{
  gboolean is_mixed = *match->group[1] != 0;

  if (is_mixed) {
    cltts_say_number (out, match->group[1]);
    cltts_say (out, "and");
  }
  if (above == 1 && below == 2 && (is_mixed || cltts_match_precedes (match, " (?:an?|the|of)\\b")))
    cltts_say (out, is_mixed ? "a half" : "half");
  else
    cltts_say_fraction (out, above, below);
  return TRUE;
}

static gboolean
say_fraction_sign (const ClttsMatch *match, GString *out)
{
  g_autofree gchar *plain = g_utf8_normalize (match->group[2], -1, G_NORMALIZE_NFKC);

  return say_ratio (
      match, out, cltts_english_value (plain), cltts_english_value (plain + strlen ("1⁄")));
}

/* Whether a fraction is rather a score, as in "8/10". */
static gboolean
is_score (const ClttsMatch *match, guint64 above, guint64 below)
{
  if (*match->group[1] || above > below || cltts_match_precedes (match, " of\\b"))
    return FALSE;
  return above == below || below == 10 || below == 100 ||
      (below == 5 && strchr (match->group[2], '.')) ||
      cltts_match_follows (
          match, "(?i)\\b(?:rat(?:e|ed|ing)|scored?|step|page|passed)(?: it| is| of| was|:)? ") ||
      cltts_match_precedes (match, " (?:stars|correct|passed)\\b");
}

/* The groups are a whole number, which may be missing, and those above and below the line. */
static gboolean
say_fraction (const ClttsMatch *match, GString *out)
{
  guint64 above = cltts_english_value (match->group[2]);
  guint64 below = cltts_english_value (match->group[3]);
  gboolean is_typeset =
      strstr (match->group[0], "⁄") || cltts_regex_matches ("\\pL$", match->group[0]);
  gboolean is_usual = *match->group[1] || cltts_match_precedes (match, " of\\b") ||
      cltts_is_listed (match->group[3], " 2 3 4 5 6 7 8 9 12 16 32 64 1000 ");
  const gchar *joint = "over";

  if (cltts_regex_matches ("^(?:24/7|9/11|50/50|20/20|[6-9]0/[1-4]0)$", match->group[0]))
    joint = "";
  else if (!is_typeset && is_score (match, above, below))
    joint = "out of";
  else if (!strchr (match->group[2], '.') && above > 0 && below > 1 &&
      (is_typeset || (above < below && is_usual)))
    return say_ratio (match, out, above, below);

  cltts_say (out, match->group[1]);
  cltts_say (out, *match->group[1] && g_str_equal (joint, "over") ? "and" : "");
  cltts_say_number (out, match->group[2]);
  cltts_say (out, joint);
  cltts_say_number (out, match->group[3]);
  return TRUE;
}

/* A range has one dash, and a code has more. */
static gboolean
say_dashed (const ClttsMatch *match, GString *out)
{
  if (cltts_regex_matches ("[0-9]{3}", match->group[0]))
    cltts_say_digits (out, match->group[0]);
  else
    g_string_replace (g_string_append (out, match->group[0]), "-", ", ", 0);
  return TRUE;
}

/* The groups are the numbers on either side of a dash. */
static gboolean
say_range (const ClttsMatch *match, GString *out)
{
  gsize first = strlen (match->group[1]), second = strlen (match->group[2]);
  /* "978-0", "12-007" and "5-3-B" are codes, but "1939-45" and "5-10-year-olds" are ranges. */
  gboolean is_code = *match->start == '-' &&
      ((first == 3 && second == 1) || cltts_match_precedes (match, "[0-9]+-(?!\\p{Ll}{3})") ||
          (first > 2 && *match->group[1] == '0' && match->group[1][1] != '.') ||
          (second > 2 && *match->group[2] == '0' && match->group[2][1] != '.'));

  g_string_append (out, is_code ? ", " : " to ");
  return TRUE;
}

/* Letters and digits in one word are a serial number, unless they are few, as in "A4" or "MP3". */
static gboolean
say_serial (const ClttsMatch *match, GString *out)
{
  if (cltts_regex_matches (
          "\\p{Lu}\\p{Ll}{2}|\\p{Ll}{4}|\\p{Lu}{5}|^[0-9]+\\pL+$|^FY", match->group[0]) ||
      !cltts_regex_matches (
          "[0-9]{4}|\\pL0[0-9]|[0-9]\\pL+[0-9]|\\pL[0-9]{3}\\p{Lu}{2}", match->group[0]))
    return FALSE;
  return cltts_english_read_code (match, out);
}

static gboolean
say_plural (const ClttsMatch *match, GString *out)
{
  cltts_say_in_pairs (out, cltts_english_group_value (match, 1));
  cltts_say_plural (out);
  return TRUE;
}

static gboolean
say_year (const ClttsMatch *match, GString *out)
{
  guint year = cltts_english_value (match->group[0]);

  if (cltts_match_precedes (
          match, " (?:lux|hertz|kelvin|square|cubic|(?:kilo|mega|milli|hecto|watt)\\pL*)\\b") ||
      (!cltts_match_follows (match, BEFORE_YEAR) &&
          !cltts_match_precedes (match, " (?:A ?D|B ?C|CE)\\b") &&
          (year < 1100 || cltts_match_precedes (match, "(?: to [0-9]+)?(?:" COUNTED ")") ||
              cltts_match_precedes (match, " ?[+×÷−=]") ||
              cltts_match_follows (match, "[+×÷−=] ?"))))
    return FALSE;
  cltts_say_year (out, year);
  return TRUE;
}

static gboolean
say_number (const ClttsMatch *match, GString *out)
{
  cltts_say_number (out, match->group[0]);
  return TRUE;
}

static const ClttsRule rules[] = {
  { "(?i)\\b(?:chapter|part|book|volume|episode|season|section|track|step|lesson|page|day|week|"
    "level) \\K0+(?=[1-9][0-9]?" END ")",
      "" },
  { "^0(?=[1-9][.:]?$)", "" },
  { "(?:" START "([0-9]+) ?)?([¼-¾⅐-⅞])", NULL, say_fraction_sign },
  /* As in "the 2023/24 season". */
  { START "(?<!/)(?:19|20)[0-9]{2}\\K/(?=(?:19|20)?[0-9]{2}" END "(?!/))", " to " },
  { START "(?<!/|\\pL-)(?:([0-9]{1,3})[ -])?([0-9]+(?:\\.[0-9]+)?)(?: ?/ ?|⁄)(" INTEGER ")"
          "(?i:(?:st|nd|rd|th)s?)?" END "(?!/)",
      NULL, say_fraction },
  { "(?<=[0-9])/(?=[\\pL0-9])|(?<=\\pL)/(?=[0-9])", " slash " },
  { START INTEGER "(?i:st|nd|rd|th)\\K ?[-–] ?(?=[0-9]+(?i:st|nd|rd|th)\\b)", " to " },
  { START INTEGER "(?i:st|nd|rd|th)" END, NULL, say_ordinal },
  { "(?<![\\pL\\pN])(?=[A-Za-z]*[0-9])(?=[0-9]*[A-Za-z])[A-Za-z0-9]{4,}+(?![\\pL\\pN]|[.,][0-9])",
      NULL, say_serial },
  { "(?<![0-9.])([1-9][0-9]{0,2})s" END, NULL, say_plural },
  { START "[0-9]+(?:-[0-9]+){2,}" END, NULL, say_dashed },
  { "(?<![\\pL\\pN,.-])(" NUMBER ")\\K(?:-| ?– ?| - )(?=−?(" NUMBER ")(?!-[0-9]))", NULL,
      say_range },
  { "[0-9]\\K ?[-–] ?(?=present\\b)", " to " },
  { "(?<![\\pL\\pN])\\+(?=[0-9])", "plus" },
  { START "(?<![^\\pL]\\.|^\\.)(?:1[0-9]|20)[0-9]{2}" END, NULL, say_year },
  { NUMBER, NULL, say_number },
  { NULL },
};

ClttsRules cltts_english_numbers = { .rules = rules, .makes_words = TRUE, .needs = "\\pN" };
