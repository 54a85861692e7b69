#include "src/text/sentences/breaks.h"

#include <unicode/uchar.h>

#include "opencl/base/regex.h"
#include "src/text/core/language-code.h"

#define SPACED_STOPS ".!?…‼⁇⁈⁉։።"
/* Scripts that need no space after a sentence. */
#define BARE_STOPS "。！？｡।॥؟۔"
#define CLAUSE_MARKS ",;:—–،؛"
#define BARE_CLAUSE_MARKS "，、；："
#define NEXT_LINE 0x85
/* The most characters in a footnote's or a citation's brackets. */
#define MAX_NOTE 24

gboolean
cltts_breaks_is_enclosing (gunichar c)
{
  GUnicodeType type = g_unichar_type (c);

  return cltts_char_in (c, "\"'*_") || type == G_UNICODE_OPEN_PUNCTUATION ||
      type == G_UNICODE_CLOSE_PUNCTUATION || type == G_UNICODE_INITIAL_PUNCTUATION ||
      type == G_UNICODE_FINAL_PUNCTUATION;
}

gboolean
cltts_breaks_is_line_end (gunichar c)
{
  return cltts_char_in (c, "\n\r\v\u2028") || c == NEXT_LINE;
}

static gboolean
is_closing (gunichar c)
{
  GUnicodeType type = g_unichar_type (c);

  return cltts_breaks_is_enclosing (c) && type != G_UNICODE_OPEN_PUNCTUATION &&
      type != G_UNICODE_INITIAL_PUNCTUATION;
}

static gboolean
is_stop (gunichar c)
{
  return c < 0x80 ? cltts_char_in (c, ".!?")
                  : cltts_char_in (c, SPACED_STOPS BARE_STOPS) ||
          u_hasBinaryProperty ((UChar32) c, UCHAR_S_TERM);
}

/* Plain text shows a footnote's number as "done.1", "done.(1)" or "done.{1}".
 * Returns: the index at which such a mark starts that ends at @last, or else -1 */
static gint
find_plain_note (const ClttsText *text, gint last)
{
  gboolean is_enclosed = cltts_char_in (cltts_text_at (text, last), ")}");
  gint start = last + 1 - is_enclosed, digits = 0;
  g_autofree gchar *before = NULL;

  for (; digits < 3 && g_unichar_isdigit (cltts_text_at (text, start - 1)); digits++)
    start--;
  start -= is_enclosed;
  if (digits == 0 || !cltts_char_in (cltts_text_at (text, start - 1), ".!?\"”"))
    return -1;
  before = cltts_text_range_to_utf8 (text, MAX (start - MAX_NOTE, 0), last + 1);
  return cltts_regex_matches_end (CLTTS_PLAIN_NOTE, before) ? start : -1;
}

/* Returns: where a mark such as [1] or [^note] starts that ends at @last, or else -1 */
static gint
find_note (const ClttsText *text, gint last)
{
  if (!cltts_char_in (cltts_text_at (text, last), "]】"))
    return find_plain_note (text, last);
  for (gint i = last - 1; i >= MAX (last - MAX_NOTE, 0); i--) {
    if (cltts_char_in (text->chars[i].c, "[【"))
      return is_stop (cltts_text_at (text, last - 1)) ? -1 : i;
  }
  return -1;
}

/* Returns: the index of the last character, but for quotes, brackets and the marks of footnotes */
static gint
find_last_mark (const ClttsText *text)
{
  gint index = (gint) text->length - 1;

  for (;; index--) {
    gunichar c = cltts_text_at (text, index);
    gint note = find_note (text, index);
    /* French puts a space inside its quotes. */
    gboolean is_padding = c == ' ' && cltts_char_in (cltts_text_at (text, index + 1), "»›");

    if (note >= 0)
      index = note;
    else if (!is_padding && !cltts_breaks_is_enclosing (c) &&
        !cltts_char_in (c, CLTTS_RAISED_DIGITS "†‡"))
      return index;
  }
}

/* A guillemet may close a quote or open one, and a dash may lead to "said he" or to a reply. */
static ClttsVerdict
judge_by_sequel (const ClttsSequel *sequel)
{
  if (!cltts_char_in (sequel->next, "»›—–"))
    return CLTTS_VERDICT_ENDS;
  if (!sequel->words)
    return CLTTS_VERDICT_IN_DOUBT;
  return cltts_regex_matches_start ("[»›](?![\\pL\\pN])|[—–] ?\\p{Ll}", sequel->words)
      ? CLTTS_VERDICT_GOES_ON
      : CLTTS_VERDICT_ENDS;
}

ClttsVerdict
cltts_breaks_judge (
    const gchar *language, const ClttsText *text, gboolean spaced, const ClttsSequel *sequel)
{
  gint last = (gint) text->length - 1, stop = find_last_mark (text);
  gunichar mark = cltts_text_at (text, stop), next = sequel->next;
  gboolean is_greek_question = mark == ';' && cltts_language_code_is_same (language, "el");
  ClttsVerdict verdict;

  if (!is_stop (mark) && !is_greek_question)
    return CLTTS_VERDICT_GOES_ON;
  if ((is_stop (next) || cltts_char_in (next, CLAUSE_MARKS BARE_CLAUSE_MARKS)) &&
      !(spaced && cltts_char_in (next, "—–")))
    return CLTTS_VERDICT_GOES_ON;
  if (cltts_char_in (mark, BARE_STOPS))
    return spaced || !is_closing (next) ? CLTTS_VERDICT_ENDS : CLTTS_VERDICT_GOES_ON;
  /* No sentence starts with "=", but it follows the factorial "5!". */
  if (!spaced || (mark == '!' && next == '='))
    return CLTTS_VERDICT_GOES_ON;
  /* As in: "Why?" she asked. Other languages write that without the quotes, too. Georgian has no
   * capitals in use, although Unicode calls its letters small. */
  if (g_unichar_islower (next) && g_unichar_get_script (next) != G_UNICODE_SCRIPT_GEORGIAN) {
    gboolean is_english = !language || cltts_language_code_is_same (language, "en");

    return is_english && stop == last && cltts_char_in (mark, "!?") ? CLTTS_VERDICT_ENDS
                                                                    : CLTTS_VERDICT_GOES_ON;
  }
  verdict = judge_by_sequel (sequel);
  if (verdict != CLTTS_VERDICT_ENDS || mark != '.' || stop < last)
    return verdict;
  return cltts_stops_judge (language, text, stop, sequel);
}

gboolean
cltts_breaks_ends_sentence (const gchar *language, const ClttsText *text)
{
  const ClttsSequel name = { .next = 'N', .words = "Name" };

  return cltts_breaks_judge (language, text, TRUE, &name) == CLTTS_VERDICT_ENDS;
}

/* Whether @text has opened a French quote, whose closing mark may follow a space. */
static gboolean
has_open_guillemet (const ClttsText *text)
{
  for (guint i = text->length; i-- > 0;) {
    if (cltts_char_in (text->chars[i].c, "«»"))
      return cltts_char_in (text->chars[i].c, "«") && cltts_text_at (text, i + 1) == ' ';
  }
  return FALSE;
}

/* Then its last mark is not inside a number or an address. */
static gboolean
ends_after_word (const ClttsText *text, const gchar *marks)
{
  gint64 last = (gint64) text->length - 1, start = last;

  while (g_unichar_isalpha (cltts_text_at (text, start - 1)) ||
      cltts_char_in (cltts_text_at (text, start - 1), "'’-"))
    start--;
  return cltts_char_in (cltts_text_at (text, last), marks) && start < last &&
      (start == 0 || cltts_text_at (text, start - 1) == ' ');
}

gboolean
cltts_breaks_surely_ends_sentence (const gchar *language, const ClttsText *text, gboolean spaced)
{
  /* A stop that ends its sentence before a number does so before any word. */
  const ClttsSequel number = { .next = '1' };

  if (spaced)
    return cltts_breaks_judge (language, text, TRUE, &number) == CLTTS_VERDICT_ENDS &&
        !has_open_guillemet (text);
  return ends_after_word (text, "!?") ||
      cltts_char_in (cltts_text_at (text, (gint64) text->length - 1), BARE_STOPS);
}

gboolean
cltts_breaks_surely_ends_clause (const ClttsText *text, gboolean spaced)
{
  gint64 last = (gint64) text->length - 1;

  while (spaced && cltts_breaks_is_enclosing (cltts_text_at (text, last)))
    last--;
  /* "March 4," may go on with its year, and "１，" with more digits. */
  if (g_unichar_isdigit (cltts_text_at (text, last - 1)))
    return FALSE;
  return cltts_char_in (cltts_text_at (text, last), spaced ? CLAUSE_MARKS : BARE_CLAUSE_MARKS) ||
      ends_after_word (text, ",;");
}

gboolean
cltts_breaks_ends_bare (const ClttsText *text)
{
  gunichar last = cltts_text_at (text, find_last_mark (text));

  return text->length > 0 && !is_stop (last) &&
      !cltts_char_in (last, CLAUSE_MARKS BARE_CLAUSE_MARKS);
}

void
cltts_breaks_add_stop (ClttsText *text)
{
  gint64 last = (gint64) text->length - 1;

  if (last < 0 || is_stop (cltts_text_at (text, find_last_mark (text))))
    return;
  while (last > 0 && cltts_char_in (cltts_text_at (text, last), ",;:" BARE_CLAUSE_MARKS " "))
    text->length = last--;
  cltts_text_append_utf8 (text, cltts_char_is_ideograph (cltts_text_at (text, last)) ? "。" : ".",
      text->chars[last].offset);
}

/* How good a place for a cut is, from the worst to the best. */
enum { CUT_IN_LETTER, CUT_IN_WORD, CUT_AFTER_SIGN, CUT_AFTER_WORD, CUT_AFTER_CLAUSE };

/* Rates the gap before @index. */
static gint
rate_cut (const ClttsText *text, gint index)
{
  gunichar before = cltts_text_at (text, index - 1), after = cltts_text_at (text, index);

  if (cltts_char_in (before, BARE_CLAUSE_MARKS) ||
      (after == ' ' && cltts_char_in (before, CLAUSE_MARKS)))
    return CUT_AFTER_CLAUSE;
  if (after == ' ')
    return CUT_AFTER_WORD;
  if (g_unichar_ismark (after))
    return CUT_IN_LETTER;
  return g_unichar_isalnum (before) ? CUT_IN_WORD : CUT_AFTER_SIGN;
}

guint
cltts_breaks_find_cut (const ClttsText *text, guint limit)
{
  gint best = (gint) CLAMP (limit, 1, text->length - 1);

  /* Not too far back: a scrap of a sentence sounds worse than a plain cut. */
  for (gint i = best - 1; i >= MAX ((gint) limit / 3, 1); i--) {
    if (rate_cut (text, i) > rate_cut (text, best))
      best = i;
  }
  return best;
}

guint
cltts_breaks_find_opening (const ClttsText *text, guint limit)
{
  guint cut;

  for (guint i = 1; i <= limit && i + 1 < text->length; i++) {
    if (rate_cut (text, (gint) i) == CUT_AFTER_CLAUSE)
      return i;
  }
  if (text->length <= limit)
    return 0;
  /* This leaves the second piece some words of its own. */
  cut = cltts_breaks_find_cut (text, limit * 2 / 3);
  return rate_cut (text, (gint) cut) >= CUT_AFTER_WORD ? cut : 0;
}
