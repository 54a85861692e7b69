/* Numbers as words. */
#include <string.h>

#include "src/text/english/english-private.h"

/* A longer run of digits is a code, not an amount. */
#define MAX_PLAIN_DIGITS 10

static const gchar *const units[] = { "zero", "one", "two", "three", "four", "five", "six", "seven",
  "eight", "nine", "ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen",
  "seventeen", "eighteen", "nineteen" };
static const gchar *const tens[] = { "twenty", "thirty", "forty", "fifty", "sixty", "seventy",
  "eighty", "ninety" };
static const gchar *const scales[] = { "thousand", "million", "billion", "trillion", "quadrillion",
  "quintillion", "sextillion", "septillion", "octillion", "nonillion", "decillion" };

guint64
cltts_english_value (const gchar *number)
{
  guint64 value = 0;

  for (; g_ascii_isdigit (*number) || *number == ','; number++) {
    if (*number != ',')
      value = value < G_MAXINT64 / 10 ? 10 * value + (*number - '0') : G_MAXINT64;
  }
  return value;
}

void
cltts_say_cardinal (GString *out, guint64 number)
{
  guint64 unit = 100;
  const gchar *name = "hundred";

  if (number < 100) {
    cltts_say (out, number < 20 ? units[number] : tens[number / 10 - 2]);
    if (number > 20 && number % 10)
      g_string_append_printf (out, "-%s", units[number % 10]);
    return;
  }
  for (guint64 scale = 0, size = 1; number / size >= 1000; scale++) {
    unit = size *= 1000;
    name = scales[scale];
  }
  cltts_say_cardinal (out, number / unit);
  cltts_say (out, name);
  if (number % unit)
    cltts_say_cardinal (out, number % unit);
}

void
cltts_say_ordinal (GString *out, guint64 number)
{
  static const gchar *const endings[][2] = { { "one", "first" }, { "two", "second" },
    { "three", "third" }, { "five", "fifth" }, { "eight", "eighth" }, { "nine", "ninth" },
    { "twelve", "twelfth" }, { "y", "ieth" }, { "", "th" } };
  guint i = 0;

  cltts_say_cardinal (out, number);
  while (!g_str_has_suffix (out->str, endings[i][0]))
    i++;
  g_string_append (g_string_truncate (out, out->len - strlen (endings[i][0])), endings[i][1]);
}

void
cltts_say_in_pairs (GString *out, guint number)
{
  if (number < 100 || number % 1000 == 0) {
    cltts_say_cardinal (out, number);
    return;
  }
  cltts_say_cardinal (out, number / 100);
  if (number % 100 < 10)
    cltts_say (out, number % 100 ? "oh" : "hundred");
  if (number % 100)
    cltts_say_cardinal (out, number % 100);
}

void
cltts_say_year (GString *out, guint year)
{
  if (year < 1000 || year % 1000 < 10)
    cltts_say_cardinal (out, year);
  else
    cltts_say_in_pairs (out, year);
}

void
cltts_say_count (GString *out, guint64 count, const gchar *one, const gchar *many)
{
  cltts_say_cardinal (out, count);
  cltts_say (out, count == 1 ? one : many);
}

void
cltts_say_digits (GString *out, const gchar *digits)
{
  gboolean has_digit = FALSE;

  for (const gchar *p = digits; *p; p++) {
    if (!g_ascii_isdigit (*p))
      continue;
    if (has_digit && !g_ascii_isdigit (p[-1]))
      g_string_append_c (out, ',');
    cltts_say (out, units[*p - '0']);
    has_digit = TRUE;
  }
}

/* By its groups of thousands, since it may be too large for an integer.
 * Returns: FALSE if it has no such groups, or more than have names */
static gboolean
say_grouped (GString *out, const gchar *whole)
{
  g_auto (GStrv) groups = g_strsplit (whole, ",", -1);
  guint count = g_strv_length (groups);

  if (count < 2 || count > G_N_ELEMENTS (scales) + 1 || *whole == '0')
    return FALSE;
  for (guint i = 0; i < count; i++) {
    guint64 value = cltts_english_value (groups[i]);

    if (value > 0) {
      cltts_say_cardinal (out, value);
      cltts_say (out, i + 1 < count ? scales[count - i - 2] : "");
    }
  }
  return TRUE;
}

void
cltts_say_number (GString *out, const gchar *number)
{
  g_autofree gchar *whole = g_strndup (number, strcspn (number, "."));
  gsize length = strlen (whole);

  if (length > 0 && !say_grouped (out, whole)) {
    if (length > MAX_PLAIN_DIGITS || (length > 1 && *whole == '0'))
      cltts_say_digits (out, whole);
    else
      cltts_say_cardinal (out, cltts_english_value (whole));
  }
  if (number[length]) {
    cltts_say (out, "point");
    cltts_say_digits (out, number + length);
  }
}

void
cltts_say_fraction (GString *out, guint64 numerator, guint64 denominator)
{
  cltts_say_cardinal (out, numerator);
  if (denominator == 2)
    cltts_say (out, numerator == 1 ? "half" : "halve");
  else if (denominator == 4)
    cltts_say (out, "quarter");
  else
    cltts_say_ordinal (out, denominator);
  if (numerator != 1)
    g_string_append_c (out, 's');
}

void
cltts_say_letters (GString *out, const gchar *letters)
{
  for (; *letters; letters++) {
    if (g_ascii_isalpha (*letters))
      cltts_say (out, (gchar[]){ g_ascii_toupper (*letters), 0 });
  }
}

void
cltts_say_code (GString *out, const gchar *code)
{
  for (const gchar *p = code; *p; p++) {
    if (g_ascii_isalnum (*p) && out->len > 0 && p > code && !g_ascii_isalnum (p[-1]))
      g_string_append_c (out, ',');
    if (g_ascii_isdigit (*p))
      cltts_say (out, units[*p - '0']);
    else
      cltts_say_letters (out, (gchar[]){ *p, 0 });
  }
}

void
cltts_say_plural (GString *out)
{
  if (g_str_has_suffix (out->str, "y"))
    g_string_append (g_string_truncate (out, out->len - 1), "ie");
  g_string_append (out, g_str_has_suffix (out->str, "x") ? "es" : "s");
}

gboolean
cltts_english_read_code (const ClttsMatch *match, GString *out)
{
  cltts_say_code (out, match->group[0]);
  return TRUE;
}

gboolean
cltts_english_read_letters (const ClttsMatch *match, GString *out)
{
  cltts_say_letters (out, match->group[0]);
  cltts_say_final_stop (out, match);
  return TRUE;
}
