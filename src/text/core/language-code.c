#include "src/text/core/language-code.h"

#include <string.h>
#include <unicode/uenum.h>
#include <unicode/uloc.h>
#include <unicode/ures.h>

#include "opencl/base/regex.h"

/* Replaces @base with its usual code, by ICU's table of aliases: fr for fra and fre, zh for cmn. */
static void
resolve_alias (ClttsLanguageBase *base)
{
  static UResourceBundle *aliases; /* never changes, and is never closed */
  static gsize is_open;
  UErrorCode status = U_ZERO_ERROR;
  gchar usual[ULOC_FULLNAME_CAPACITY];
  gint32 length = sizeof (usual);
  UResourceBundle *alias;

  if (g_once_init_enter (&is_open)) {
    aliases = ures_openDirect (NULL, "metadata", &status);
    ures_getByKey (
        ures_getByKey (aliases, "alias", aliases, &status), "language", aliases, &status);
    g_once_init_leave (&is_open, TRUE);
  }
  alias = ures_getByKey (aliases, base->name, NULL, &status);
  ures_getUTF8StringByKey (alias, "replacement", usual, &length, TRUE, &status);
  ures_close (alias);
  if (U_SUCCESS (status))
    g_strlcpy (base->name, g_strdelimit (usual, "_", '\0'), sizeof (base->name));
  /* To ICU, Norwegian is the parent of Bokmål. Voices and texts use either code for the latter. */
  if (g_str_equal (base->name, "nb"))
    g_strlcpy (base->name, "no", sizeof (base->name));
}

ClttsLanguageBase
cltts_language_code_get_base (const gchar *code)
{
  gsize length = code ? strcspn (code, "-_.@") : 0;
  ClttsLanguageBase base = { "" };

  if (length == 0 || length >= CLTTS_LANGUAGE_BASE_SIZE)
    return base;
  for (gsize i = 0; i < length; i++) {
    if (!g_ascii_isalpha (code[i]))
      return (ClttsLanguageBase){ "" };
    base.name[i] = g_ascii_tolower (code[i]);
  }
  resolve_alias (&base);
  return base;
}

gboolean
cltts_language_code_is_same (const gchar *code, const gchar *other)
{
  const ClttsLanguageBase base = cltts_language_code_get_base (code);
  const ClttsLanguageBase other_base = cltts_language_code_get_base (other);

  return *base.name && g_str_equal (base.name, other_base.name);
}

static const gchar *
find_region (const gchar *code)
{
  const gchar *separator = strpbrk (code, "-_");

  return separator ? separator + 1 : "";
}

gboolean
cltts_language_code_equals (const gchar *code, const gchar *other)
{
  return cltts_language_code_is_same (code, other) &&
      g_ascii_strcasecmp (find_region (code), find_region (other)) == 0;
}

const gchar *
cltts_language_code_intern (const gchar *tag)
{
  g_auto (GStrv) parts = cltts_regex_fetch (
      "^ *([A-Za-z]{2,3})(?:[-_][A-Za-z]{4})?(?:[-_]([A-Za-z]{2}|419))?(?:[-_.@]| *$)",
      g_utf8_validate (tag, -1, NULL) ? tag : "");
  const ClttsLanguageBase base = cltts_language_code_get_base (parts ? parts[1] : NULL);
  g_autofree gchar *region = parts ? g_ascii_strup (parts[2], -1) : NULL;
  g_autofree gchar *code = NULL;

  if (!parts || g_str_equal (base.name, "und"))
    return NULL;
  code = g_strjoin (*region ? "-" : "", base.name, region, NULL);
  /* An interned string stays for ever, so strangers must not be able to make up many. */
  if (!*uloc_getISO3Language (code) ||
      (!*uloc_getISO3Country (code) && !g_str_equal (region, "419")))
    return g_intern_string (base.name);
  return g_intern_string (code);
}

gint
cltts_language_code_match (const gchar *wanted, const gchar *const *offered, guint n_offered)
{
  const gchar *usual = cltts_language_code_intern (wanted);
  g_autofree const gchar **candidates = g_new (const gchar *, n_offered + 1);
  gchar best[ULOC_FULLNAME_CAPACITY] = "";
  UErrorCode status = U_ZERO_ERROR;
  UAcceptResult result;
  UEnumeration *available;
  gint n_candidates = 0, first = -1;

  /* ICU alone would also fall back to another language, as to English for Hindi. */
  for (guint i = 0; i < n_offered; i++) {
    if (cltts_language_code_is_same (usual, offered[i]))
      candidates[n_candidates++] = offered[i];
  }
  if (n_candidates > 1 && strchr (usual, '-')) {
    available = uenum_openCharStringsEnumeration (candidates, n_candidates, &status);
    uloc_acceptLanguage (best, sizeof (best) - 1, &result, &usual, 1, available, &status);
    uenum_close (available);
  }
  for (guint i = 0; i < n_offered; i++) {
    if (cltts_language_code_equals (best, offered[i]))
      return (gint) i;
    if (first < 0 && cltts_language_code_is_same (usual, offered[i]))
      first = (gint) i;
  }
  return first;
}

const gchar *
cltts_language_code_get_three_letters (const gchar *code)
{
  const ClttsLanguageBase base = cltts_language_code_get_base (code);
  const gchar *letters = *base.name ? uloc_getISO3Language (base.name) : "";

  return *letters ? letters : NULL;
}
