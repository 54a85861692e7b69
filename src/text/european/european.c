/* The order of the rules, and those for dates, times, ordinals and symbols. */
#include <string.h>

#include "opencl/base/regex.h"
#include "src/text/european/european-private.h"
#include "src/text/reading/tidy.h"

guint
cltts_european_value (const ClttsMatch *match, guint group)
{
  const gchar *number = match->group[group];

  if (g_ascii_isalpha (*number))
    return cltts_roman_value (number);
  return MIN (g_ascii_strtoull (number, NULL, 10), G_MAXUINT);
}

static gboolean
write_date (const ClttsEuropean *language, GString *out, ClttsDate date)
{
  const gchar *format = language->date_format, *month = strchr (format, 'M');

  if (date.month < 1 || date.month > 12 || date.day > 31)
    return FALSE;
  /* A date without its day starts at the month, and one without its year ends there. */
  for (const gchar *p = date.day ? format : month; *p && (date.year || p <= month); p++) {
    if (*p == 'D' || *p == 'Y')
      g_string_append_printf (out, "%u", *p == 'D' ? date.day : date.year);
    else if (*p == 'M')
      g_string_append (out, language->months[date.month - 1]);
    else
      g_string_append_c (out, *p);
  }
  return TRUE;
}

static gboolean
write_iso_date (const ClttsMatch *match, GString *out)
{
  const ClttsDate date = { .year = cltts_european_value (match, 1),
    .month = cltts_european_value (match, 2),
    .day = cltts_european_value (match, 3) };

  if (date.day == 0 || !write_date (cltts_european_of (match), out, date))
    return FALSE;
  g_string_append (out, *match->group[4] ? ", " : "");
  return TRUE;
}

static gboolean
write_short_date (const ClttsMatch *match, GString *out)
{
  ClttsDate date = { .day = cltts_european_value (match, 1),
    .month = cltts_european_value (match, 2),
    .year = cltts_european_value (match, 3) };

  if (strlen (match->group[3]) == 2)
    date.year += date.year < 60 ? 2000 : 1900;
  if (date.day == 0 || !write_date (cltts_european_of (match), out, date))
    return FALSE;
  cltts_say_final_stop (out, match);
  return TRUE;
}

/* The group is the start of a month's name, and any stop is the abbreviation's. */
static gboolean
write_month (const ClttsMatch *match, GString *out)
{
  const ClttsEuropean *language = cltts_european_of (match);

  for (guint i = 0; i < G_N_ELEMENTS (language->months); i++) {
    if (g_str_has_prefix (language->months[i], match->group[1])) {
      g_string_append (out, language->months[i]);
      return TRUE;
    }
  }
  return FALSE;
}

/* A fraction's own words depend on the noun, and a decimal says the same before any. The groups
 * are a whole number, which may be missing, and the fraction. */
static gboolean
write_as_decimal (const ClttsMatch *match, GString *out)
{
  static const ClttsPair decimals[] = { { "1/2", "5" }, { "½", "5" }, { "1/4", "25" },
    { "¼", "25" }, { "3/4", "75" }, { "¾", "75" }, { NULL } };

  g_string_printf (
      out, "%u,%s", cltts_european_value (match, 1), cltts_look_up (decimals, match->group[2]));
  return cltts_european_precedes_noun (match) ||
      cltts_match_precedes (match, " (?:[km]?[gl]|k?m|h)\\b");
}

gboolean
cltts_european_say_time (const ClttsMatch *match, GString *out)
{
  const ClttsEuropean *language = cltts_european_of (match);
  guint minute = cltts_european_value (match, 2), second = cltts_european_value (match, 3);
  g_autofree gchar *hour = g_strdup_printf ("%u", cltts_european_value (match, 1));

  cltts_european_say_count (
      match, out, hour, minute > 0 ? &language->hour_before_minutes : &language->full_hour);
  if (minute > 0 && minute < 10 && language->says_zero_before_minutes)
    cltts_european_say (match, out, "numbering", 0);
  if (minute > 0)
    cltts_european_say (match, out, "numbering", minute);
  /* A later rule reads these as any other measure. */
  if (second > 0)
    g_string_append_printf (out, ", %u s", second);
  return TRUE;
}

static gboolean
say_ordinal (const ClttsMatch *match, GString *out)
{
  const ClttsPair *endings = cltts_european_of (match)->ordinal_endings;
  const gchar *rules = endings ? cltts_look_up (endings, match->group[2]) : NULL;

  /* Many type the sign for degrees in the place of "º". */
  if (g_str_equal (match->group[2], "°") && !cltts_european_precedes_noun (match))
    return FALSE;
  return rules && cltts_european_say (match, out, rules, cltts_european_value (match, 1));
}

static gboolean
say_regnal_number (const ClttsMatch *match, GString *out)
{
  const ClttsEuropean *language = cltts_european_of (match);
  guint number = cltts_european_value (match, 1);
  gboolean is_queen = cltts_match_follows (match, "(?:a|а|Isabel) ");

  if (language->last_regnal_ordinal == 0)
    return FALSE;
  if (number > language->last_regnal_ordinal)
    return cltts_european_say (match, out, "numbering", number);
  return cltts_european_say (
      match, out, is_queen ? "ordinal-feminine" : "ordinal-masculine", number);
}

gboolean
cltts_european_write_in_digits (const ClttsMatch *match, GString *out)
{
  g_string_printf (out, "%u%s", cltts_european_value (match, 1), match->group[2]);
  return TRUE;
}

/* After a label such as "chapter", a Roman numeral is read as the digits would be. espeak-ng would
 * say "Roman" before the number. */
static gboolean
write_label_in_digits (const ClttsMatch *match, GString *out)
{
  return cltts_match_follows (match, cltts_european_of (match)->labels) &&
      !cltts_match_follows (match, "(?i)\\b(?:el|il|nel|dal|del) ") &&
      cltts_european_write_in_digits (match, out);
}

/* Pairs of digits are numbers, as people say them, and all else is said digit by digit. */
static void
say_telephone_number (GString *out, const gchar *code, const gchar *number)
{
  g_auto (GStrv) groups = g_regex_split (cltts_regex ("[^0-9]+"), number, 0);
  gboolean is_first = TRUE;

  for (gchar **group = groups; *group; group++) {
    if (!**group)
      continue;
    g_string_append (out, is_first ? "" : ",");
    is_first = FALSE;
    if (strlen (*group) == 2 && **group != '0')
      cltts_spellout_say (out, code, "numbering", g_ascii_strtod (*group, NULL));
    else
      cltts_spellout_say_digits (out, code, *group);
  }
}

static gboolean
say_telephone (const ClttsMatch *match, GString *out)
{
  say_telephone_number (out, cltts_european_code (match), match->group[0]);
  return TRUE;
}

static gboolean
say_range (const ClttsMatch *match, GString *out)
{
  g_string_printf (out, " %s ", cltts_european_of (match)->range);
  /* Otherwise it is a score, a difference or a code. */
  return !*match->group[1] || cltts_european_value (match, 1) < cltts_european_value (match, 2);
}

static gboolean
say_symbol (const ClttsMatch *match, GString *out)
{
  const gchar *symbol = g_str_equal (match->group[0], "-") ? "−" : match->group[0];
  const gchar *name = cltts_look_up (cltts_european_of (match)->parent.character_names, symbol);

  g_string_append (out, name ? name : "");
  return name != NULL;
}

static gboolean
swap_separators (const ClttsMatch *match, GString *out)
{
  const gchar *code = cltts_european_code (match);

  for (const gchar *p = match->group[0]; *p; p++)
    g_string_append_c (out, (gchar) (*p == '.' ? ',' : (*p == ',' ? '.' : *p)));
  return strpbrk (code, "-_") && cltts_spellout_has_decimal_point (code);
}

/* The groups are the sign, the hours and the minutes of a time zone. All are missing for "Z". */
static gboolean
write_zone (const ClttsMatch *match, GString *out)
{
  guint hours = cltts_european_value (match, 2), minutes = cltts_european_value (match, 3);

  g_string_append (out, " UTC");
  if (hours > 0 || minutes > 0)
    g_string_append_printf (out, " %s%u", match->group[1], hours);
  if (minutes > 0)
    g_string_append_printf (out, ", %u", minutes);
  return TRUE;
}

static const ClttsRule first_rules[] = {
  { "℃|º ?(?=[CF]\\b)C", "°C" },
  { "[0-9]T[0-9]{2}:[0-9]{2}(?::[0-9]{2})?\\K(?:\\.[0-9]+)?(?:Z\\b|([-+])([0-9]{2}):?([0-9]{2}))",
      NULL, write_zone },
  { START "([12][0-9]{3})-([0-9]{2})-([0-9]{2})(?:(T)(?=[0-9])|" END ")", NULL, write_iso_date },
  { START
      "(?|([0-9]{1,2})\\. ?([0-9]{1,2})\\. ?([12][0-9]{3})|([0-9]{2})\\.([0-9]{2})\\.([0-9]{2})|"
      "([0-9]{1,2})[-/]([0-9]{1,2})[-/]([12][0-9]{3}|(?<=/)[0-9]{2}))(?:" END "|(?=[гr]\\b))",
      NULL, write_short_date },
  /* As in the German "am 3.10. um acht". */
  { "(?i)\\b(?:am|vom|zum|den|bis|ab|seit) \\K([0-9]{1,2})\\.([0-9]{1,2})\\.()(?![0-9])", NULL,
      write_short_date },
  { START "(?:\\+\\K[0-9]{1,3}(?:[ ./-]?\\(?[0-9]{1,4}\\)?){3,6}|\\(?0[0-9]{1,4}\\)?(?:[ /-]{1,3}"
          "[0-9]{2,8}){1,4}(?<=[0-9]{4}|[0-9]{2}[ -][0-9]{2}|[0-9]{3} [0-9]{3}))" END "(?![:h])",
      NULL, say_telephone },
  { START "[0-3]?[0-9][.º]? (?:de )?\\K(\\pL{3,4})(?:\\.(?=,| [\\p{Ll}0-9])|(?= (?:de "
          ")?[12][0-9]{3}\\b))",
      NULL, write_month },
  { START "(?<!/)(?:([0-9]{1,3})(?: |(?=[½¼¾])))?(1/2|1/4|3/4|[½¼¾])(?= \\pL)", NULL,
      write_as_decimal },
  /* Beside hours or seconds, an "m" is minutes. */
  { "[0-9] ?h ?[0-5]?[0-9]\\K ?m\\b(?!/)|[0-9]\\K ?m(?= ?[0-5]?[0-9] ?s\\b)", " min" },
  /* Mexico, for one, writes 1,250.50. */
  { START "(?:[0-9]{1,3}(?:,[0-9]{3})+(?:\\.[0-9]+)?|[0-9]+\\.[0-9]{3})" END, NULL,
      swap_separators },
  { "[0-9][:h][0-9]{2}\\K ?[-–] ?(?=[0-9]{1,2}[:h][0-9]{2})", NULL, say_range },
  { NULL },
};

static const ClttsRule middle_rules[] = {
  { START HOUR ":" MINUTE "(?::" MINUTE ")?(?![0-9:])(?: ?(?:Uhr|uur|u|h|hs|hrs|horas|heures)\\b)?",
      NULL, cltts_european_say_time },
  { START "([0-9]{1,9})\\.?-?([\\p{Ll}ºª°]{1,5})(?![\\pL\\pN])", NULL, say_ordinal },
  { "\\b(?:\\p{Lu}\\p{Ll}+ (?=[IVX]{2}|V\\b(?!\\. \\p{Lu}))|(?i:siglo|século|capítulo|capitolo|"
    "chapitre|tom[eo]) )\\K" ROMAN "(?![\\pL\\pN'’])",
      NULL, say_regnal_number },
  { "(?<= )(?=[IVX]|[LC][IVXLC])(C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3}))(?![\\pL\\pN'’-])",
      NULL, write_label_in_digits },
  { "(?<![\\pL\\pN.,-])([0-9]+)(?:,[0-9]+)?\\K(?:-| ?– ?)(?=([0-9]++)(?!-|[0-9,.]* ?=))", NULL,
      say_range },
  { "(?<![^ (])[-−](?=[0-9])|(?<=[0-9] )-(?= [0-9,]+ =)", NULL, say_symbol },
  { NULL },
};

static const ClttsRule symbol_rules[] = {
  { "[&+=×÷−§]|(?<= )[<>](?= )|[<>](?= ?[0-9])", NULL, say_symbol },
  { NULL },
};

void
cltts_european_normalize (const ClttsLanguage *self, ClttsText *sentence, const gchar *code)
{
  static ClttsRules first = { .rules = first_rules, .makes_words = TRUE, .needs = "\\pN" };
  static ClttsRules middle = { .rules = middle_rules, .makes_words = TRUE, .needs = "[0-9IVX]" };
  static ClttsRules symbols = { .rules = symbol_rules, .makes_words = TRUE };
  const ClttsEuropeanContext context = { .language = (const ClttsEuropean *) self, .code = code };

  cltts_rewrite (sentence, &first, &context);
  cltts_rewrite (sentence, context.language->rules, &context);
  cltts_abbreviations_expand (self->abbreviations, sentence);
  cltts_rewrite (sentence, &middle, &context);
  cltts_rewrite (sentence, &symbols, &context);
  cltts_rewrite (sentence, &cltts_european_amounts, &context);
  cltts_tidy_spaces (sentence);
}

gboolean
cltts_european_say_as (
    const ClttsLanguage *self, GString *out, const ClttsSayAs *request, const gchar *code)
{
  const ClttsEuropean *language = (const ClttsEuropean *) self;
  gdouble number = g_ascii_strtod (request->content, NULL);
  ClttsDate date;

  if (cltts_say_as_get_date (request, &date))
    return write_date (language, out, date);
  if (g_str_equal (request->kind, "telephone") &&
      cltts_regex_matches ("^\\+?[0-9 ()./-]+$", request->content)) {
    g_string_append (out, *request->content == '+' ? "+" : "");
    say_telephone_number (out, code, request->content);
    return TRUE;
  }
  if (!cltts_regex_matches ("^[0-9]{1,15}\\.?$", request->content))
    return FALSE;
  if (cltts_say_as_is_ordinal (request))
    return language->say_ordinal ? language->say_ordinal (out, (guint64) number)
                                 : cltts_spellout_say (out, code, language->ordinal, number);
  return cltts_say_as_is_cardinal (request) && cltts_spellout_say (out, code, "numbering", number);
}
