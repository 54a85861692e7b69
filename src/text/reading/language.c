#include "src/text/reading/language.h"

#include "opencl/base/regex.h"
#include "src/text/core/language-code.h"
#include "src/text/english/english.h"
#include "src/text/european/european.h"
#include "src/text/reading/spellout.h"

const ClttsLanguage *const cltts_languages[CLTTS_N_LANGUAGES] = {
  [CLTTS_ENGLISH_INDEX] = &cltts_english,
  &cltts_dutch.parent,
  &cltts_french.parent,
  &cltts_german.parent,
  &cltts_italian.parent,
  &cltts_polish.parent,
  &cltts_portuguese.parent,
  &cltts_russian.parent,
  &cltts_spanish.parent,
};

static const ClttsStopRule other_stop_rules[] = {
  /* As in the Swedish "t.ex." and the Danish "bl.a." */
  { "(?<![\\pL.])\\p{Ll}{1,2}(?:\\.\\p{Ll}{1,3})+\\.", NULL, FALSE },
  /* Many languages write an ordinal or a date so: "3. 10. 2027". */
  { "(?<![0-9])[0-9]{1,2}\\.", "[0-9]", FALSE },
  { NULL },
};

/* Many languages share these. */
static const ClttsAbbreviation other_abbreviations[] = {
  TITLE ("dr.", NULL),
  TITLE ("prof.", NULL),
  TITLE ("Mr.", NULL),
  TITLE ("Mrs.", NULL),
  TITLE ("Sr.", NULL),
  TITLE ("Sra.", NULL),
  TITLE ("St.", NULL),
  TITLE ("Ing.", NULL),
  TITLE ("sv.", NULL),
  TITLE ("ul.", NULL),
  TITLE ("вул.", NULL),
  TITLE ("ул.", NULL),
  TITLE ("проф.", NULL),
  NUMBERED ("nr.", NULL),
  NUMBERED ("no.", NULL),
  NUMBERED ("kl.", NULL),
  NUMBERED ("ca.", NULL),
  NUMBERED ("tel.", NULL),
  NUMBERED ("str.", NULL),
  NUMBERED ("s.", NULL),
  NUMBERED ("č.", NULL),
  INSIDE ("vs.", NULL),
  INSIDE ("např.", NULL),
  INSIDE ("dvs.", NULL),
  { 0 },
};

static gboolean
say_as_by_icu (
    const ClttsLanguage *self, GString *out, const ClttsSayAs *request, const gchar *code)
{
  gdouble number = g_ascii_strtod (request->content, NULL);

  if (!code)
    return FALSE;
  if (g_str_equal (request->kind, "telephone"))
    return cltts_regex_matches ("^[0-9 ()./-]+$", request->content) &&
        cltts_spellout_say_digits (out, code, request->content);
  if (!cltts_regex_matches ("^[0-9]{1,15}$", request->content))
    return FALSE;
  if (cltts_say_as_is_ordinal (request))
    return cltts_spellout_say (out, code, "ordinal", number) ||
        cltts_spellout_say (out, code, "ordinal-masculine", number);
  return cltts_say_as_is_cardinal (request) && cltts_spellout_say (out, code, "numbering", number);
}

static const ClttsLanguage other = {
  .stop_rules = other_stop_rules,
  .abbreviations = other_abbreviations,
  .openers = "",
  .say_as = say_as_by_icu,
};

const ClttsLanguage *
cltts_language_find (const gchar *code)
{
  const ClttsLanguageBase base = cltts_language_code_get_base (code);

  for (guint i = 0; i < CLTTS_N_LANGUAGES; i++) {
    if (g_str_equal (cltts_languages[i]->code, base.name))
      return cltts_languages[i];
  }
  return &other;
}
