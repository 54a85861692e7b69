#include "src/text/reading/abbreviations.h"

#include "src/text/sentences/breaks.h"

/* No abbreviation has more characters, with its spaces. */
#define MAX_LENGTH 16

static gboolean
starts_word (const ClttsText *text, gint64 index)
{
  gunichar before = cltts_text_at (text, index - 1);
  gunichar earlier = cltts_text_at (text, index - 2);

  /* This excludes the "s" of "John's.", the end of "x-ray." and that of "example.co." */
  return !g_unichar_isalnum (before) &&
      !(cltts_char_in (before, ".'’-/@") && g_unichar_isalnum (earlier));
}

/* Compares @row with @text from @start up to at most @limit.
 * @rest: (out): what is left of the written form. Returns: the index after the part that agrees */
static guint
compare (const ClttsAbbreviation *row, const ClttsText *text, guint start, guint limit,
    const gchar **rest)
{
  /* Other kinds in capitals are too often something else, such as "EST." or "CO." */
  gboolean may_be_shouted = row->kind <= CLTTS_ABBREVIATION_NUMBERED;
  const gchar *p = row->written;
  guint i = start;

  for (; *p && *p != '?' && i < limit; p = g_utf8_next_char (p), i++) {
    gunichar wanted = g_utf8_get_char (p);

    if (i > start && p[-1] == '.' && text->chars[i].c == ' ' && i + 1 < limit)
      i++;
    if (text->chars[i].c != wanted &&
        !((i == start || may_be_shouted) && text->chars[i].c == g_unichar_toupper (wanted)))
      break;
  }
  *rest = p + (*p == '?');
  return i;
}

/* After a number, "min." and "p." are units. */
static gboolean
follows_number (const ClttsText *text, gint64 start)
{
  return cltts_text_at (text, start - 1) == ' ' &&
      g_unichar_isdigit (cltts_text_at (text, start - 2));
}

static ClttsAbbreviationKind
classify_from (
    const ClttsAbbreviation *table, const ClttsText *text, guint start, guint stop, gunichar next)
{
  ClttsAbbreviationKind kind = CLTTS_ABBREVIATION_NONE;

  for (const ClttsAbbreviation *row = table; row->written; row++) {
    const gchar *rest;

    if (compare (row, text, start, stop + 1, &rest) != stop + 1)
      continue;
    /* A number stands for a sequel that is not known yet. */
    if (*rest && (g_utf8_get_char (rest) == next || g_unichar_isdigit (next)))
      return CLTTS_ABBREVIATION_INSIDE;
    if (!*rest && !kind && (row->kind != CLTTS_ABBREVIATION_NUMBERED || g_unichar_isdigit (next)))
      kind = row->kind;
  }
  return kind;
}

ClttsAbbreviationKind
cltts_abbreviations_classify (
    const ClttsAbbreviation *table, const ClttsText *text, guint stop, gunichar next)
{
  for (guint start = MAX (stop, MAX_LENGTH) - MAX_LENGTH; start < stop; start++) {
    ClttsAbbreviationKind kind = starts_word (text, start)
        ? classify_from (table, text, start, stop, next)
        : CLTTS_ABBREVIATION_NONE;

    if (kind)
      return kind;
  }
  return CLTTS_ABBREVIATION_NONE;
}

static gboolean
precedes_number (const ClttsText *text, guint index)
{
  guint end = index;

  while (cltts_char_in (cltts_text_at (text, end), "IVXivx"))
    end++;
  /* Alone, a small "i" is more often a word. */
  if (end == index + 1 && text->chars[index].c == 'i')
    return FALSE;
  if (end == index)
    return g_unichar_isdigit (cltts_text_at (text, index));
  return !g_unichar_isalpha (cltts_text_at (text, end));
}

/* Returns: the index after @row if that stands at @start in a place that suits it, or else 0 */
static guint
match (const ClttsAbbreviation *row, const ClttsText *text, guint start)
{
  const gchar *rest;
  guint end = compare (row, text, start, text->length, &rest);
  guint next = end + (cltts_text_at (text, end) == ' ');
  gboolean has_stop = cltts_text_at (text, (gint64) end - 1) == '.';
  gboolean touches_word = g_unichar_isalpha (cltts_text_at (text, end));

  if (*rest && !g_str_equal (rest, ".?"))
    return 0;
  /* Without its stop, "MS Word" or "GOV UK" has no title. */
  if (!has_stop &&
      (touches_word || cltts_char_in (cltts_text_at (text, end), "'’-") ||
          (*rest && g_unichar_isupper (text->chars[end - 1].c))))
    return 0;
  if (row->kind == CLTTS_ABBREVIATION_TITLE)
    return g_unichar_isupper (cltts_text_at (text, next)) ? end : 0;
  if (row->kind == CLTTS_ABBREVIATION_NUMBERED)
    return precedes_number (text, next) && !follows_number (text, start) ? end : 0;
  return touches_word ? 0 : end;
}

/* @end: (out): where it ends. Returns: (nullable): the longest abbreviation at @start */
static const ClttsAbbreviation *
find_longest (const ClttsAbbreviation *table, const ClttsText *text, guint start, guint *end)
{
  const ClttsAbbreviation *longest = NULL;

  *end = start + 1;
  if (text->chars[start].c == ' ' || !starts_word (text, start))
    return NULL;
  for (const ClttsAbbreviation *row = table; row->written; row++) {
    guint row_end = match (row, text, start);

    if (row_end > (longest ? *end : start)) {
      longest = row;
      *end = row_end;
    }
  }
  return longest;
}

static gboolean
ends_sentence (const ClttsText *text, guint end)
{
  guint i = end;

  while (cltts_breaks_is_enclosing (cltts_text_at (text, i)))
    i++;
  return i == text->length && text->chars[end - 1].c == '.';
}

void
cltts_abbreviations_expand (const ClttsAbbreviation *table, ClttsText *sentence)
{
  g_autoptr (ClttsText) out = cltts_text_new ();

  for (guint start = 0, end; start < sentence->length; start = end) {
    const ClttsAbbreviation *row = find_longest (table, sentence, start, &end);
    guint64 last = sentence->chars[end - 1].offset;
    guint first = out->length;

    if (!row || !row->spoken) {
      cltts_text_append_range (out, sentence, start, end);
      continue;
    }
    cltts_text_append_instead (out, row->spoken, sentence->chars[start].offset, last);
    if (g_unichar_isupper (sentence->chars[start].c))
      out->chars[first].c = g_unichar_toupper (out->chars[first].c);
    if (ends_sentence (sentence, end))
      cltts_text_append (out, '.', last);
    else if (g_unichar_isalnum (cltts_text_at (sentence, end)))
      cltts_text_append (out, ' ', last);
  }
  cltts_text_swap (sentence, out);
}
