#include "src/text/sentences/stops.h"

#include <unicode/ubrk.h>

#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/text/reading/language.h"

/* The characters before a stop that the rules see. */
#define LOOK_BACK 48

/* "J." and "T.S.", but not the unit in "20 °C." or the end of "AT&T." */
#define INITIALS "(?<![\\pL\\pN.'’°º&/+#])(?:\\p{Lu}\\.-?)*\\p{Lu}\\."

/* These come after a language's own rules and abbreviations. */
static const ClttsStopRule common_rules[] = {
  /* As in "z. B.", also while a text's language is not known yet. */
  { "(?<![\\pL\\pN.'’])\\p{Ll}\\.", "\\p{Lu}\\.", FALSE },
  { NULL },
};

/* Returns: whether one of @rules applies, or may apply, and so has set @verdict */
static gboolean
apply_rules (const ClttsStopRule *rules, const gchar *before, const ClttsSequel *sequel,
    ClttsVerdict *verdict)
{
  for (const ClttsStopRule *rule = rules; rule && rule->before; rule++) {
    if (!cltts_regex_matches_end (rule->before, before))
      continue;
    if (rule->after && !sequel->words)
      *verdict = CLTTS_VERDICT_IN_DOUBT;
    else if (!rule->after || cltts_regex_matches_start (rule->after, sequel->words))
      *verdict = rule->ends_sentence ? CLTTS_VERDICT_ENDS : CLTTS_VERDICT_GOES_ON;
    else
      continue;
    return TRUE;
  }
  return FALSE;
}

static ClttsVerdict
judge_by_opener (const ClttsLanguage *language, const ClttsSequel *sequel)
{
  g_auto (GStrv) word = NULL;

  if (!sequel->words)
    return CLTTS_VERDICT_IN_DOUBT;
  /* A letter with a stop of its own is another initial. */
  word = cltts_regex_fetch ("^[\"'“‘„«(*_]*([¿¡]|(?!\\pL\\.)\\pL+)", sequel->words);
  return word && cltts_is_listed (word[1], language->openers) ? CLTTS_VERDICT_ENDS
                                                              : CLTTS_VERDICT_GOES_ON;
}

/* Whether ICU would go on after @word, which ends with a stop. */
static gboolean
icu_goes_on (const ClttsLanguage *language, const gchar *word)
{
  static GMutex lock;
  static GHashTable *iterators; /* for each language; under the lock, as is their use */
  g_autofree gchar *probe = g_strconcat (word, " X", NULL);
  glong length = 0;
  g_autofree gunichar2 *utf16 = g_utf8_to_utf16 (probe, -1, NULL, &length, NULL);
  CLTTS_LOCKED (&lock);
  UErrorCode status = U_ZERO_ERROR;
  UBreakIterator *iterator;

  if (!iterators)
    iterators = g_hash_table_new (NULL, NULL);
  if (!g_hash_table_lookup_extended (iterators, language, NULL, (gpointer *) &iterator)) {
    g_autofree gchar *locale = g_strconcat (language->code, "@ss=standard", NULL);

    iterator = ubrk_open (UBRK_SENTENCE, locale, NULL, 0, &status);
    g_hash_table_insert (iterators, (gpointer) language, iterator);
  }
  if (!iterator)
    return FALSE;
  ubrk_setText (iterator, utf16, (gint32) length, &status);
  return U_SUCCESS (status) && ubrk_following (iterator, 0) == length;
}

/* Unicode's lists of abbreviations also hold ordinary words, such as the French "mer." for
 * Wednesday. So they only count before a number, or with a capital, as a title has. */
static gboolean
is_known_to_icu (const ClttsLanguage *language, const gchar *before, gunichar next)
{
  g_auto (GStrv) word = cltts_regex_fetch ("(?<![\\pL\\pN'’-])\\pL[\\pL.]{1,7}\\.$", before);

  if (!word || !(g_unichar_isdigit (next) || g_unichar_isupper (g_utf8_get_char (word[0]))))
    return FALSE;
  /* ICU also goes on after a word that only ends like an abbreviation. */
  return icu_goes_on (language, word[0]) && !icu_goes_on (language, g_utf8_next_char (word[0]));
}

/* An abbreviation that stands before numbers also does so before a Roman one, as in "Vol. II". */
static ClttsVerdict
judge_before_numeral (const ClttsSequel *sequel)
{
  if (!sequel->words)
    return CLTTS_VERDICT_IN_DOUBT;
  return cltts_regex_matches_start ("(?:[IVX][IVXL]+|[VX])(?![\\pL'’-])|I[.,;:]", sequel->words)
      ? CLTTS_VERDICT_GOES_ON
      : CLTTS_VERDICT_ENDS;
}

ClttsVerdict
cltts_stops_judge (const gchar *code, const ClttsText *text, guint stop, const ClttsSequel *sequel)
{
  const ClttsLanguage *language = cltts_language_find (code ? code : "en");
  g_autofree gchar *before =
      cltts_text_range_to_utf8 (text, MAX (stop, LOOK_BACK) - LOOK_BACK, stop + 1);
  ClttsAbbreviationKind kind;
  ClttsVerdict verdict;

  if (apply_rules (language->stop_rules, before, sequel, &verdict))
    return verdict;

  kind = cltts_abbreviations_classify (language->abbreviations, text, stop, sequel->next);
  if (kind == CLTTS_ABBREVIATION_LAST)
    return g_unichar_isdigit (sequel->next) || sequel->next == '(' ? CLTTS_VERDICT_GOES_ON
                                                                   : CLTTS_VERDICT_ENDS;
  if (kind != CLTTS_ABBREVIATION_NONE && kind != CLTTS_ABBREVIATION_EITHER)
    return CLTTS_VERDICT_GOES_ON;
  if (kind == CLTTS_ABBREVIATION_EITHER || cltts_regex_matches_end (INITIALS, before))
    return judge_by_opener (language, sequel);
  if (cltts_char_in (sequel->next, "IVX") &&
      cltts_abbreviations_classify (language->abbreviations, text, stop, '1') ==
          CLTTS_ABBREVIATION_NUMBERED)
    return judge_before_numeral (sequel);
  if (apply_rules (common_rules, before, sequel, &verdict))
    return verdict;
  if (language->trusts_icu && is_known_to_icu (language, before, sequel->next))
    return judge_by_opener (language, sequel);
  return CLTTS_VERDICT_ENDS;
}
