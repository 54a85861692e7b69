/* Dates, days of the week and decades. */
#include <string.h>

#include "src/text/english/english-private.h"

#define MONTH "((?i:" MONTH_NAMES ")\\b|(?i:" SHORT_MONTH_NAMES ")\\b\\.?)"
#define DAY "([0-3]?[0-9])(?i:st|nd|rd|th)?"
#define YEAR "([12][0-9]{3})"
#define SHORT_WEEKDAY "(?i:Mon|Tues?|Weds?|Thu(?:rs?)?|Fri|Sat|Sun)\\b"
#define WEEKDAY "(?:(?i:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\\b|" SHORT_WEEKDAY "\\.?)"
#define BEFORE_DATE \
  "(?i)\\b(?:on|due|due by|dated|until|till|since|before|after|starting|starts|ends|expires|born|" \
  "beginning|(?:date|deadline|birthday)(?: is|:)|(?:scheduled|booked|reminder|planned) for|" \
  "(?:moved|rescheduled|postponed) to|\\pL+day,?) (?:the |\\()?"
#define AFTER_OLD_ORDINAL "(?= (?:of|day|inst|instant|ult|ultimo|Regiment)\\b)"
#define DASH " ?[-–] ?"

static const gchar *const months[] = { "January", "February", "March", "April", "May", "June",
  "July", "August", "September", "October", "November", "December" };

static guint
month_in (const ClttsMatch *match, guint group)
{
  guint index = 0;

  while (index < 11 && g_ascii_strncasecmp (months[index], match->group[group], 3) != 0)
    index++;
  return index + 1;
}

/* In small letters, "may" and "march" are verbs unless something else shows a date, such as the
 * year in group 4. */
static gboolean
is_month (const ClttsMatch *match, guint group)
{
  return !cltts_is_listed (match->group[group], " may march mar mar. ") || *match->group[4] ||
      strstr (match->group[0], " of ") ||
      cltts_regex_matches ("^\\pL+ [0-9]+\\pL", match->group[0]) ||
      cltts_match_follows (match, BEFORE_DATE "|\\b(?:by|from|for|is) ");
}

static void
say_year_after (GString *out, guint year, gboolean comma)
{
  if (year > 0) {
    g_string_append (out, comma ? "," : "");
    cltts_say_year (out, year);
  }
}

gboolean
cltts_say_date (GString *out, guint year, guint month, guint day)
{
  if (month < 1 || month > 12 || day > 31)
    return FALSE;
  cltts_say (out, months[month - 1]);
  if (day > 0)
    cltts_say_ordinal (out, day);
  say_year_after (out, year, day > 0);
  return TRUE;
}

static guint
year_in (const ClttsMatch *match, guint group)
{
  guint year = cltts_english_group_value (match, group);

  if (strlen (match->group[group]) != 2)
    return year;
  return year + (year < 60 ? 2000 : 1900);
}

static gboolean
say_iso_date (const ClttsMatch *match, GString *out)
{
  return cltts_say_date (out, year_in (match, 1), cltts_english_group_value (match, 3),
      cltts_english_group_value (match, 4));
}

static gboolean
say_short_date (const ClttsMatch *match, GString *out)
{
  guint first = cltts_english_group_value (match, 1), second = cltts_english_group_value (match, 3);
  gboolean day_first = second <= 12 &&
      (first > 12 || *match->group[2] == '.' || ((const ClttsEnglish *) match->context)->day_first);

  return first > 0 && second > 0 &&
      cltts_say_date (
          out, year_in (match, 4), day_first ? second : first, day_first ? first : second);
}

/* Without a year, "3/4" is more often a fraction. */
static gboolean
say_date_without_year (const ClttsMatch *match, GString *out)
{
  gboolean is_padded = *match->group[1] == '0' && strlen (match->group[3]) == 2;
  /* Nobody divides a thing into 30 parts. */
  gboolean is_no_fraction = cltts_regex_matches ("^(?!16|20)[1-3][0-9]$", match->group[3]) &&
      cltts_english_group_value (match, 3) > 12 &&
      cltts_match_follows (match, "(?i)\\b(?:by|from|for|to|through) ");

  if (cltts_is_listed (match->group[0], " 24/7 9/11 ") ||
      !(is_padded || is_no_fraction || cltts_match_follows (match, BEFORE_DATE) ||
          cltts_match_precedes (match, "\\)? at [0-9]{1,2}(?::[0-9]{2}| ?(?i)[ap]\\.?m\\b)")))
    return FALSE;
  return cltts_match_precedes (
             match, "(?! of\\b)" PHRASE_END "| ?[-–] ?[0-9]| (?:I|we|you|the)\\b") &&
      say_short_date (match, out);
}

static gboolean
say_numbered_month (const ClttsMatch *match, GString *out)
{
  return cltts_say_date (out, year_in (match, 2), cltts_english_group_value (match, 1), 0);
}

static gboolean
say_month_first (const ClttsMatch *match, GString *out)
{
  guint day = cltts_english_group_value (match, 2);

  if (day == 0 || !is_month (match, 1) || !cltts_say_date (out, 0, month_in (match, 1), day))
    return FALSE;
  if (*match->group[3]) {
    cltts_say (out, "to");
    cltts_say_ordinal (out, cltts_english_group_value (match, 3));
  }
  say_year_after (out, year_in (match, 4), TRUE);
  return TRUE;
}

static gboolean
say_day_first (const ClttsMatch *match, GString *out)
{
  guint day = cltts_english_group_value (match, 1);

  cltts_say (out, cltts_match_follows (match, "(?i)\\bthe ") ? "" : "the");
  cltts_say_ordinal (out, day);
  if (*match->group[2]) {
    cltts_say (out, "to the");
    cltts_say_ordinal (out, cltts_english_group_value (match, 2));
  }
  cltts_say (out, "of");
  cltts_say_date (out, year_in (match, 4), month_in (match, 3), 0);
  cltts_say_final_stop (out, match);
  return day >= 1 && day <= 31 && is_month (match, 3);
}

static gboolean
say_month (const ClttsMatch *match, GString *out)
{
  cltts_say_date (out, year_in (match, 2), month_in (match, 1), 0);
  cltts_say_final_stop (out, match);
  return TRUE;
}

static gboolean
say_month_range (const ClttsMatch *match, GString *out)
{
  cltts_say (out, months[month_in (match, 1) - 1]);
  cltts_say (out, "to");
  cltts_say (out, months[month_in (match, 2) - 1]);
  cltts_say_final_stop (out, match);
  return TRUE;
}

/* "Sat", "Sun" and "Wed" are also words, so they need another day or a date beside them. */
static gboolean
say_weekday (const ClttsMatch *match, GString *out)
{
  static const gchar *const days[] = { "Monday", "Tuesday", "Wednesday", "Thursday", "Friday",
    "Saturday", "Sunday" };
  gboolean is_capital = g_ascii_isupper (*match->start);

  for (guint i = 0; i < G_N_ELEMENTS (days); i++)
    cltts_say (out, g_ascii_strncasecmp (days[i], match->start, 3) == 0 ? days[i] : "");
  cltts_say_final_stop (out, match);
  if (cltts_match_precedes (match, "(?: to | thru | through | and | or | & |, |/)" WEEKDAY) ||
      cltts_match_follows (match, "\\b" WEEKDAY "(?: to | thru | through | and | or | & |, |/)") ||
      cltts_regex_matches ("^(?:[Tt]ue|Thu|thur|[Ff]ri)", match->group[0]))
    return TRUE;
  return is_capital && !cltts_match_follows (match, "(?i)\\bthe ") &&
      (cltts_match_precedes (match, "[,:]? (?:[0-9]|" MONTH ")") ||
          (cltts_match_follows (
               match, "(?i)\\b(?:on|next|last|this|every|until|by|closed|open) ") &&
              !cltts_match_precedes (match, " \\p{Lu}")));
}

static gboolean
say_plural (const ClttsMatch *match, GString *out)
{
  cltts_say_year (out, cltts_english_group_value (match, 1));
  cltts_say_plural (out);
  return TRUE;
}

/* "the 30s" are years, ages or temperatures, and "30s" alone is as often seconds. */
static gboolean
say_tens (const ClttsMatch *match, GString *out)
{
  if (cltts_match_precedes (
          match, " (?:time\\w+|delay|interval|limit|mark|ago|left|remaining|later)\\b"))
    return FALSE;
  if (cltts_match_follows (match,
          "(?i)\\b(?:the|mid|early|late|low|lower|high|upper|his|her|their|my|y?our)[ -]|"
          "\\b(?:songs?|music|hits|movies?|films?) (?:from|of) |"
          "(?:ties|tens|hundreds|thousands|\\b(?:the|early|late|his|her|their|my|y?our) [1-9]0s)"
          "(?:,| to| and| or|, and) ") ||
      cltts_match_precedes (match,
          " (?:music|songs?|hits|movies?|films?|rock|pop|fashion|style|kids?|nostalgia|era)\\b") ||
      cltts_is_listed (match->group[1], " 70 80 "))
    return say_plural (match, out);
  return FALSE;
}

static gboolean
say_short_year (const ClttsMatch *match, GString *out)
{
  cltts_say (out, *match->group[1] == '0' ? "oh" : "");
  cltts_say_cardinal (out, cltts_english_group_value (match, 1));
  return TRUE;
}

static gboolean
say_quarter (const ClttsMatch *match, GString *out)
{
  cltts_say (out, cltts_match_follows (match, "(?i)\\bthe ") ? "" : "the");
  cltts_say_ordinal (out, cltts_english_group_value (match, 1));
  cltts_say (out, "quarter of");
  cltts_say_year (out, year_in (match, 2));
  return TRUE;
}

static const ClttsRule rules[] = {
  /* Old books write "the 2d" and "the 23d". */
  { "\\bthe \\K(2?2)d" AFTER_OLD_ORDINAL, "\\1nd" },
  { "\\bthe \\K(2?3)d" AFTER_OLD_ORDINAL, "\\1rd" },
  { "\\b" WEEKDAY "\\K" DASH "(?=" WEEKDAY ")", " to " },
  { "\\bM[-–]F\\b", "Monday to Friday" },
  { "\\b" SHORT_WEEKDAY "(?!')\\.?", NULL, say_weekday },
  { "\\b" MONTH DASH MONTH, NULL, say_month_range },
  /* A dash between two whole dates. */
  { "(?:\\b" MONTH " (?:" DAY ",? )?[0-9]+(?:st|nd|rd|th)?|[0-9] " MONTH "(?: " YEAR ")?)\\K" DASH
    "(?=" MONTH " [0-9]|" DAY " " MONTH "|present\\b)",
      " to " },
  { "(?:[0-9]/[0-9]+/[0-9]+|\\b[12][0-9]{3}-[0-9]{2}-[0-9]{2}(?= |–))\\K" DASH
    "(?=[0-9]+[-/][0-9])",
      " to " },

  { START YEAR "([-/.])([0-9]{1,2})\\2([0-9]{1,2})" END "(?!-[0-9])", NULL, say_iso_date },
  { START "(?<![0-9][-/])([0-9]{1,2})([-/.])([0-9]{1,2})\\2([12][0-9]{3}|(?<=/)[0-9]{2})" END, NULL,
      say_short_date },
  { START "(?<!/)([0-9]{1,2})(/)([0-9]{1,2})" END "(?!/)", NULL, say_date_without_year },
  { START "(?<!/)(0[1-9]|1[0-2])/((?:19|20)[0-9]{2})" END, NULL, say_numbered_month },
  { START "(?<![:\\p{Sc}])" DAY "(?:[-–]" DAY ")?(?: of | |-)" MONTH "(?! [0-3]?[0-9]" END "(?!:))"
          "(?|(?:,? |-)" YEAR END "|-([0-9]{2})" END ")?",
      NULL, say_day_first },
  { "\\b" MONTH "[ -]" DAY "(?:[-–]" DAY ")?" END "(?![:%])(?:(?:, ?|[ -])" YEAR END ")?", NULL,
      say_month_first },
  { "\\b" MONTH "[ -]" YEAR END, NULL, say_month },
  { "\\b((?:Feb|Apr|Aug|Sept?|Oct|Nov|Dec)\\.|(?:Feb|Sept)\\b)", NULL, say_month },
  { "\\b(?:in|since|until|by|from|of|early|late|mid)[ -]\\K"
    "((?:Mar|Apr|Jul|Aug|Sep|Oct|Nov|Dec)\\b)",
      NULL, say_month },
  { START "([1-4])Q([0-9]{2}|20[0-9]{2})" END, NULL, say_quarter },

  { START "(?:[12][0-9])?[0-9]0'?s\\K(?:" DASH "|/)(?='?(?:[12][0-9])?[0-9]0'?s" END ")", " to " },
  { START "10s(?= of\\b)", "tens" },
  { START "100'?s(?= of\\b)", "hundreds" },
  { START "1,?000'?s(?= of\\b)", "thousands" },
  { START "(1[0-9]{2}0|20[0-9]0)'?s" END, NULL, say_plural },
  { "(?<!\\pL)'([1-9]0)'?s" END, NULL, say_plural },
  { START "([1-9]0)'s" END, NULL, say_plural },
  { START "([1-9]0)s" END, NULL, say_tens },
  { START "([0-9])s(?= and [0-9]s\\b)", NULL, say_plural },
  { "\\b(?:zero|one|two|three|four|five|sixe|seven|eight|nine)s and \\K([0-9])s\\b", NULL,
      say_plural },
  { "(?<= )'([0-9]{2})" END "(?!')", NULL, say_short_year },
  { NULL },
};

ClttsRules cltts_english_dates = { .rules = rules, .makes_words = TRUE };
