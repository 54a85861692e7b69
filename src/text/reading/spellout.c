#include "src/text/reading/spellout.h"

#include <string.h>
#include <unicode/unum.h>
#include <unicode/upluralrules.h>
#include <unicode/ustring.h>

#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/text/core/language-code.h"
#include "src/text/core/rewrite.h"

/* In UTF-16 units. It is enough for the words of any number, and for the name of any rules. */
#define MAX_WORDS 512
#define SOFT_HYPHEN "\u00AD"
#define ZERO_WIDTH_SPACE "\u200B"

/* These read a number by the word after it, which ICU cannot see. Their models read digits. */
static const gchar languages_with_counters[] = " zh ja ko yue ";

typedef struct {
  UNumberFormat *format; /* NULL if ICU lacks the language */
  UPluralRules *plurals; /* nullable */
} Rules;

static GMutex lock;

static Rules *
load_rules (const gchar *language)
{
  Rules *rules = g_new0 (Rules, 1);
  UErrorCode status = U_ZERO_ERROR;

  rules->plurals = uplrules_open (language, &status);
  rules->format = unum_open (UNUM_SPELLOUT, NULL, 0, language, NULL, &status);
  /* For a language that it lacks, ICU gives the rules of English or of the user's locale. */
  if (U_FAILURE (status) ||
      !cltts_language_code_is_same (
          language, unum_getLocaleByType (rules->format, ULOC_ACTUAL_LOCALE, &status)))
    g_clear_pointer (&rules->format, unum_close);
  return rules;
}

/* The caller holds the lock, also while it uses the result. */
static const Rules *
find_rules (const gchar *language)
{
  static GHashTable *loaded; /* under the lock */
  const ClttsLanguageBase base = cltts_language_code_get_base (language);
  /* These count otherwise than the main region of their language. */
  static const gchar *const regions[] = { "pt_PT", "fr_BE", "fr_CH", "de_CH" };
  const gchar *name = base.name;
  Rules *rules;

  for (guint i = 0; i < G_N_ELEMENTS (regions); i++) {
    if (cltts_language_code_equals (language, regions[i]))
      name = regions[i];
  }
  if (!loaded)
    loaded = g_hash_table_new (g_str_hash, g_str_equal);
  rules = g_hash_table_lookup (loaded, name);
  if (!rules) {
    rules = load_rules (name);
    g_hash_table_insert (loaded, g_strdup (name), rules);
  }
  return rules;
}

/* Returns: (transfer full) (nullable) */
static gchar *
format_number (const gchar *language, const gchar *rules, gdouble number)
{
  CLTTS_LOCKED (&lock);
  UNumberFormat *format = find_rules (language)->format;
  g_autofree gchar *name = g_strconcat ("%spellout-", rules, NULL);
  UErrorCode status = U_ZERO_ERROR;
  UChar buffer[MAX_WORDS];
  gint32 length;

  if (!format)
    return NULL;
  u_uastrcpy (buffer, name);
  unum_setTextAttribute (format, UNUM_DEFAULT_RULESET, buffer, -1, &status);
  length = unum_formatDouble (format, number, buffer, MAX_WORDS, NULL, &status);
  return U_SUCCESS (status) ? g_utf16_to_utf8 (buffer, length, NULL, NULL, NULL) : NULL;
}

gboolean
cltts_spellout_say (GString *out, const gchar *language, const gchar *rules, gdouble number)
{
  g_autofree gchar *formatted = format_number (language, rules, number);
  g_autoptr (GString) words = g_string_new (formatted);

  g_string_replace (words, SOFT_HYPHEN, "", 0);
  g_string_replace (words, ZERO_WIDTH_SPACE, "", 0);
  /* ICU leaves out the accents that tell the Dutch number from the article. */
  if (number == 1 && g_str_equal (words->str, "een"))
    g_string_assign (words, "één");
  /* Russian years start without the "one". */
  if (g_str_has_prefix (rules, "ordinal") && g_str_has_prefix (words->str, "одна тысяча"))
    g_string_erase (words, 0, strlen ("одна "));
  cltts_say (out, words->str);
  return formatted != NULL;
}

gboolean
cltts_spellout_say_digits (GString *out, const gchar *language, const gchar *digits)
{
  for (; *digits; digits++) {
    if (g_ascii_isdigit (*digits) &&
        !cltts_spellout_say (out, language, "numbering", *digits - '0'))
      return FALSE;
  }
  return TRUE;
}

ClttsPlural
cltts_spellout_get_plural (const gchar *language, gdouble number)
{
  static const gchar *const names[] = {
    [CLTTS_PLURAL_ONE] = "one",
    [CLTTS_PLURAL_FEW] = "few",
    [CLTTS_PLURAL_MANY] = "many",
  };
  CLTTS_LOCKED (&lock);
  const UPluralRules *plurals = find_rules (language)->plurals;
  UErrorCode status = U_ZERO_ERROR;
  UChar keyword[MAX_WORDS] = { 0 };
  gchar name[MAX_WORDS];

  if (plurals)
    uplrules_select (plurals, number, keyword, MAX_WORDS, &status);
  u_austrcpy (name, keyword);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (g_str_equal (name, names[i]))
      return i;
  }
  return CLTTS_PLURAL_OTHER;
}

gboolean
cltts_spellout_has_decimal_point (const gchar *language)
{
  UErrorCode status = U_ZERO_ERROR;
  UNumberFormat *format = unum_open (UNUM_DECIMAL, NULL, 0, language, NULL, &status);
  UChar separator[MAX_WORDS] = { 0 };

  unum_getSymbol (format, UNUM_DECIMAL_SEPARATOR_SYMBOL, separator, MAX_WORDS, &status);
  unum_close (format);
  return separator[0] != ',';
}

/* Returns: (transfer full): the digits of @number, of whatever script, in ASCII and alone */
static gchar *
to_ascii_digits (const gchar *number)
{
  GString *digits = g_string_new (NULL);

  for (const gchar *p = number; *p; p = g_utf8_next_char (p)) {
    gint value = g_unichar_digit_value (g_utf8_get_char (p));

    if (value >= 0)
      g_string_append_c (digits, (gchar) ('0' + value));
  }
  return g_string_free (digits, FALSE);
}

/* The context is the language, and the groups are the whole part and the decimals. */
static gboolean
say_number (const ClttsMatch *match, GString *out)
{
  g_autofree gchar *whole = to_ascii_digits (match->group[1]);
  g_autofree gchar *decimals = to_ascii_digits (match->group[2]);
  g_autofree gchar *number = g_strconcat (whole, ".", decimals, NULL);

  if (strlen (number) > CLTTS_SPELLOUT_MAX_DIGITS + 1 || (whole[0] == '0' && whole[1]))
    return !*decimals && cltts_spellout_say_digits (out, match->context, whole);
  return cltts_spellout_say (out, match->context, "numbering", g_ascii_strtod (number, NULL));
}

/* A date, a time, or an ordinal with a full stop or an ending would be misread as plain numbers. */
#define NUMBER(groups, point) \
  "(?<![\\pN])(?<!\\pN[.,:/])(\\p{Nd}{1,3}(?:[" groups "]\\p{Nd}{3})++|\\p{Nd}++)(?:[" point \
  "](\\p{Nd}++))?(?![.,:/]?\\pN|\\. \\p{Ll}|[:'’]\\p{Ll})"

void
cltts_spellout_digits (ClttsText *text, const gchar *language)
{
  static const ClttsRule with_point[] = { { NUMBER (",٬", ".٫"), NULL, say_number }, { NULL } };
  static const ClttsRule with_comma[] = { { NUMBER (". ", ","), NULL, say_number }, { NULL } };
  static ClttsRules point_rules = { .rules = with_point, .makes_words = TRUE };
  static ClttsRules comma_rules = { .rules = with_comma, .makes_words = TRUE };
  const ClttsLanguageBase base = cltts_language_code_get_base (language);
  g_autofree gchar *utf8 = cltts_text_to_utf8 (text);

  if (!*base.name || cltts_is_listed (base.name, languages_with_counters) ||
      !cltts_regex_matches ("\\p{Nd}", utf8))
    return;
  cltts_rewrite (
      text, cltts_spellout_has_decimal_point (language) ? &point_rules : &comma_rules, language);
}
