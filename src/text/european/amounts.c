/* Numbers, and the units, currencies and nouns that they count. */
#include <math.h>
#include <string.h>

#include "opencl/base/regex.h"
#include "src/text/european/european-private.h"

#define CURRENCY "(?:\\b(?:R|US))?\\$|[€£¥₽]|\\b(?:EUR|USD|GBP|CHF|PLN|RUB|BRL|MXN)\\b"
#define SCALE \
  "(?i:[mb]i(?:lh|ll?i|ll[oó]n|lj)\\pL*|mila?|mio|mrd|mld|mln|tys|млн|млрд|тыс|милли[оа][нр]\\pL*" \
  ")\\b"
#define SYMBOL \
  "(" CURRENCY "|[%‰¢]|° ?[CF]\\b|°|\\pL{1,5}[²³23]?(?:/\\pL{1,2})?)(?![\\pL\\pN'’]|-\\pL)"
/* The sentences are split already, so a stop that is not at the end is an abbreviation's. */
#define INNER_STOP "(?:\\.(?![.\"»”“)\\s]*$))?"
/* A longer number is a code, unless its thousands are marked. */
#define MAX_PLAIN_DIGITS 9
#define MILLION 1e6

/* All others of the languages' common words are no nouns, and so are not counted. */
static const gchar common_nouns[] = " años anni anos ans ";

typedef struct {
  gchar *whole;    /* its digits alone */
  gchar *decimals; /* "" if it has none */
  gboolean has_point;
  gboolean is_code;
  gdouble value;
} Number;

static void
number_clear (Number *self)
{
  g_free (self->whole);
  g_free (self->decimals);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Number, number_clear)

static Number
parse_number (const gchar *written)
{
  g_auto (GStrv) parts = cltts_regex_fetch ("^(.*?)(?:(,|\\.(?![0-9]{3}$))([0-9]+))?$", written);
  Number self = { .whole = cltts_regex_replace ("[^0-9]", parts[1], ""),
    .decimals = g_strdup (parts[3]),
    .has_point = *parts[2] == '.' };
  g_autofree gchar *plain = g_strconcat (self.whole, ".", self.decimals, NULL);
  gsize most = g_str_equal (self.whole, parts[1]) ? MAX_PLAIN_DIGITS : CLTTS_SPELLOUT_MAX_DIGITS;

  self.value = g_ascii_strtod (plain, NULL);
  self.is_code = strlen (self.whole) > most || (self.whole[0] == '0' && self.whole[1]);
  return self;
}

static const gchar *
find_case (const ClttsMatch *match)
{
  const ClttsEuropean *language = cltts_european_of (match);

  return language->find_case ? language->find_case (match) : "";
}

static void
say_decimal (const ClttsMatch *match, GString *out, const Number *number)
{
  const ClttsEuropean *language = cltts_european_of (match);

  if (!language->comma) {
    /* The word for the whole part, and that for the fraction's, are feminine. */
    cltts_european_say (match, out, language->cardinals[CLTTS_FEMININE], number->value);
    return;
  }
  cltts_european_say (match, out, "numbering", floor (number->value));
  cltts_say (out, number->has_point ? language->point : language->comma);
  if (language->reads_decimals_singly || *number->decimals == '0' || strlen (number->decimals) > 3)
    cltts_spellout_say_digits (out, cltts_european_code (match), number->decimals);
  else
    cltts_european_say (match, out, "numbering", g_ascii_strtod (number->decimals, NULL));
}

/* @rules: ICU's, for a whole number */
static void
say_number (const ClttsMatch *match, GString *out, const Number *number, const gchar *rules)
{
  if (number->is_code) {
    cltts_spellout_say_digits (out, cltts_european_code (match), number->whole);
    cltts_spellout_say_digits (out, cltts_european_code (match), number->decimals);
  } else if (*number->decimals) {
    say_decimal (match, out, number);
  } else {
    cltts_european_say (match, out, rules, number->value);
  }
}

static void
say_form (GString *out, const ClttsUnit *unit, ClttsPlural plural)
{
  g_auto (GStrv) forms = g_strsplit (unit->forms, "|", -1);

  if (forms[0])
    cltts_say (out, forms[MIN (plural, g_strv_length (forms) - 1)]);
}

/* The noun after millions, which is never counted itself. */
static void
say_after_millions (const ClttsMatch *match, GString *out, const ClttsUnit *unit)
{
  const gchar *of = cltts_european_of (match)->after_millions;
  gboolean is_french = cltts_european_of (match) == &cltts_french;
  g_autoptr (GString) noun = g_string_new (NULL);

  say_form (noun, unit, CLTTS_PLURAL_MANY);
  if (is_french && strchr ("aeiouh", *noun->str))
    g_string_prepend (noun, "d'");
  else
    cltts_say (out, of ? of : "");
  cltts_say (out, noun->str);
}

void
cltts_european_say_count (
    const ClttsMatch *match, GString *out, const gchar *written, const ClttsUnit *unit)
{
  const ClttsEuropean *language = cltts_european_of (match);
  g_auto (Number) number = parse_number (written);
  gboolean is_genitive = g_str_equal (find_case (match), "-genitive") && !*number.decimals;
  g_autofree gchar *rules =
      g_strconcat (language->cardinals[unit->gender], is_genitive ? "-genitive" : "", NULL);
  ClttsPlural plural = cltts_spellout_get_plural (cltts_european_code (match), number.value);

  if (is_genitive)
    plural = plural == CLTTS_PLURAL_ONE ? CLTTS_PLURAL_OTHER : CLTTS_PLURAL_MANY;
  /* "2,0" is said as it is written, and takes the form that a fraction does. */
  if (*number.decimals && language->comma && number.value == floor (number.value))
    plural = CLTTS_PLURAL_OTHER;
  say_number (match, out, &number, rules);
  if (number.value >= MILLION && fmod (number.value, MILLION) == 0 && *unit->symbols)
    say_after_millions (match, out, unit);
  else
    say_form (out, unit, plural);
}

static const ClttsUnit *
find_unit (const ClttsMatch *match, const gchar *written)
{
  g_autofree gchar *symbol = cltts_regex_replace (" ", written, "");
  const gchar *code = cltts_european_code (match);

  /* In Spanish America, this is the sign of the peso. */
  if (g_str_equal (symbol, "$") && cltts_regex_matches ("(?i)^es[-_](?:MX|AR|CL|CO|UY)", code))
    return find_unit (match, "MXN");
  for (const ClttsUnit *unit = cltts_european_of (match)->units; unit->symbols; unit++) {
    if (cltts_is_listed (symbol, unit->symbols))
      return unit;
  }
  return NULL;
}

static void
say_price (const ClttsMatch *match, GString *out, const Number *number, const ClttsUnit *currency)
{
  const gchar *joint = cltts_european_of (match)->before_cents;
  guint cents = g_ascii_strtoull (number->decimals, NULL, 10);
  gboolean has_whole = number->value >= 1 || cents == 0;
  g_autofree gchar *hundredths = g_strdup_printf ("%u", cents);

  if (has_whole)
    cltts_european_say_count (match, out, number->whole, currency);
  if (cents == 0)
    return;
  if (has_whole && !joint) {
    cltts_european_say (match, out, "numbering", cents);
    return;
  }
  cltts_say (out, has_whole ? joint : "");
  cltts_european_say_count (match, out, hundredths, find_unit (match, currency->hundredth));
}

static gboolean
say_measure (const ClttsMatch *match, GString *out)
{
  const ClttsUnit *unit = find_unit (match, match->group[2]);
  g_auto (Number) number = parse_number (match->group[1]);

  if (!unit)
    return FALSE;
  if (unit->hundredth && strlen (number.decimals) == 2)
    say_price (match, out, &number, unit);
  else
    cltts_european_say_count (match, out, match->group[1], unit);
  return TRUE;
}

/* The number and its scale are left to later rules. */
static gboolean
say_after_scale (const ClttsMatch *match, GString *out)
{
  const ClttsUnit *unit = find_unit (match, match->group[2]);

  if (!unit)
    return FALSE;
  if (cltts_is_listed (match->group[1], " mil mila "))
    say_form (out, unit, CLTTS_PLURAL_MANY);
  else
    say_after_millions (match, out, unit);
  g_string_prepend_c (out, ' ');
  return TRUE;
}

gboolean
cltts_european_precedes_noun (const ClttsMatch *match)
{
  const ClttsEuropean *language = cltts_european_of (match);
  g_auto (GStrv) word = cltts_regex_fetch ("^ (\\pL+)", match->end);

  return word && cltts_regex_matches_start (language->noun, match->end + 1) &&
      (!cltts_is_listed (word[1], language->parent.common_words) ||
          cltts_is_listed (word[1], common_nouns));
}

static gboolean
has_gender (const ClttsMatch *match, const gchar *pattern)
{
  return pattern && cltts_regex_matches_start (pattern, match->start);
}

/* Returns: (transfer full): the name of ICU's rules for a number that no unit follows */
static gchar *
choose_rules (const ClttsMatch *match, const Number *number)
{
  const ClttsEuropean *language = cltts_european_of (match);
  const gchar *declension = find_case (match);
  ClttsGender gender = CLTTS_MASCULINE;

  if (language->reads_years_in_hundreds && strlen (match->group[0]) == 4 && number->value >= 1100 &&
      number->value < 2000)
    return g_strdup ("numbering-year");
  if (!cltts_european_precedes_noun (match) || cltts_match_follows (match, language->labels))
    return *declension ? g_strconcat (language->cardinals[gender], declension, NULL)
                       : g_strdup ("numbering");
  if (has_gender (match, language->feminine))
    gender = CLTTS_FEMININE;
  else if (has_gender (match, language->neuter))
    gender = CLTTS_NEUTER;
  return g_strconcat (language->cardinals[gender], declension, NULL);
}

static gboolean
say_plain_number (const ClttsMatch *match, GString *out)
{
  g_auto (Number) number = parse_number (match->group[0]);
  g_autofree gchar *rules = choose_rules (match, &number);
  g_autoptr (GString) counted = g_string_new (NULL);

  say_number (match, out, &number, rules);
  if (number.is_code || !g_str_equal (number.whole, match->group[0]))
    return TRUE;
  /* espeak-ng knows the stresses of the numbers that it reads itself, and only guesses at words. */
  say_number (match, counted, &number, "numbering");
  return !g_string_equal (out, counted);
}

static const ClttsRule rules[] = {
  { "(?<=[0-9])[,.](?:--?|[–—])(?![0-9])", "" },
  { "(?<![0-9] )(?<![0-9])(" CURRENCY ") ?(" NUMBER "(?: " SCALE INNER_STOP ")?)", "\\2 \\1" },
  /* As in the French "3€50". */
  { "(?<=[0-9])€([0-9]{2})" END, ",\\1 €" },
  { "[0-9] ?(" SCALE ")\\K\\.? " SYMBOL INNER_STOP, NULL, say_after_scale },
  { START "(?<![0-9]/)(" NUMBER ") ?" SYMBOL INNER_STOP, NULL, say_measure },
  { START "(?<![0-9][:/])" NUMBER END "(?![:/][0-9])", NULL, say_plain_number },
  { NULL },
};

ClttsRules cltts_european_amounts = { .rules = rules, .makes_words = TRUE, .needs = "[0-9]" };
