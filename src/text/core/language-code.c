#include "src/text/core/language-code.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/text/core/rewrite.h"

static const ClttsPair other_names[] = {
  { "cmn", "zh" },
  { "nb", "no" },
  { "iw", "he" },
  { "tl", "fil" },
  { NULL },
};

ClttsLanguageBase
cltts_language_code_get_base (const gchar *code)
{
  gsize length = code ? strcspn (code, "-_") : 0;
  ClttsLanguageBase base = { "" };
  const gchar *usual;

  if (length >= CLTTS_LANGUAGE_BASE_SIZE)
    return base;
  for (gsize i = 0; i < length; i++) {
    if (!g_ascii_isalpha (code[i]))
      return (ClttsLanguageBase){ "" };
    base.name[i] = g_ascii_tolower (code[i]);
  }
  usual = cltts_look_up (other_names, base.name);
  if (usual)
    g_strlcpy (base.name, usual, sizeof (base.name));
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
      "^ *([A-Za-z]{2,3})(?:[-_][A-Za-z]{4})?(?:[-_]([A-Za-z]{2}|419))?(?:[-_ ]|$)", tag);
  g_autofree gchar *language = parts ? g_ascii_strdown (parts[1], -1) : NULL;
  g_autofree gchar *region = parts ? g_ascii_strup (parts[2], -1) : NULL;
  g_autofree gchar *code = NULL;

  if (!parts || g_str_equal (language, "und"))
    return NULL;
  code = g_strjoin (*region ? "-" : "", language, region, NULL);
  return g_intern_string (code);
}
