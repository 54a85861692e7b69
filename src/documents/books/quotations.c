#include "src/documents/books/quotations.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/text/core/text.h"

#define DASHES "—–―"
#define SENTENCE_ENDS ".!?…:。！？\"'”’“»«」"
/* These marks open a quotation wherever they stand. */
#define ALWAYS_OPENING "„‚「『"
/* Words that start with an apostrophe, as in "get 'em", "the '90s" and the Dutch "'s avonds". */
#define ELISION "^(?:em|tis|twas|twere|till?|cause|bout|[nst]|[0-9]{2}s?)(?![\\pL\\pN])"
#define MAX_ELISION_BYTES 8

/* These two bound the search for a closing mark, and so keep the time linear. */
#define MAX_DEPTH 4
#define MAX_PARAGRAPHS 20

typedef struct {
  const gchar *closing;
  gunichar opening;
  gboolean may_be_apostrophe;
} Marks;

static const Marks all_marks[] = {
  { .opening = '"', .closing = "\"”" },
  { .opening = 0x201C /* “ */, .closing = "”\"" },
  { .opening = 0x201E /* „ */, .closing = "“”\"" },
  { .opening = 0x201D /* ” */, .closing = "”" },
  { .opening = 0xAB /* « */, .closing = "»" },
  { .opening = 0xBB /* » */, .closing = "«»" },
  { .opening = 0x2039 /* ‹ */, .closing = "›" },
  { .opening = 0x203A /* › */, .closing = "‹›" },
  { .opening = 0x300C /* 「 */, .closing = "」" },
  { .opening = 0x300E /* 『 */, .closing = "』" },
  { .opening = 0x201A /* ‚ */, .closing = "‘’'" },
  { .opening = 0x2018 /* ‘ */, .closing = "’'", .may_be_apostrophe = TRUE },
  { .opening = '\'', .closing = "'’", .may_be_apostrophe = TRUE },
};

/* The functions below take the whole @text, and @p, a character in it. */

static gunichar
get_previous (const gchar *text, const gchar *p)
{
  return p > text ? g_utf8_get_char (g_utf8_prev_char (p)) : ' ';
}

static gunichar
get_next (const gchar *p)
{
  return *g_utf8_next_char (p) ? g_utf8_get_char (g_utf8_next_char (p)) : ' ';
}

/* Returns: the last character before @p that is no space, or 0 */
static gunichar
get_previous_visible (const gchar *text, const gchar *p)
{
  while (p > text && g_ascii_isspace (p[-1]))
    p--;
  return p > text ? get_previous (text, p) : 0;
}

static const Marks *
look_up (gunichar c)
{
  for (guint i = 0; i < G_N_ELEMENTS (all_marks); i++) {
    if (all_marks[i].opening == c)
      return &all_marks[i];
  }
  return NULL;
}

/* Some plain texts have no empty lines. A line of theirs starts a paragraph if the line starts with
 * a mark or a dash, and the line before ends a sentence. */
static gboolean
starts_paragraph (const gchar *text, const gchar *p)
{
  gunichar c = g_utf8_get_char (p), previous;

  if (p == text)
    return TRUE;
  if (p[-1] != '\n' || c == '\n')
    return FALSE;
  previous = get_previous_visible (text, p);
  return !previous || p[-2] == '\n' ||
      ((look_up (c) || cltts_char_in (c, DASHES)) && cltts_char_in (previous, SENTENCE_ENDS));
}

static gboolean
starts_elision (const gchar *p)
{
  gchar word[MAX_ELISION_BYTES + 1] = "";

  for (guint i = 0; i < MAX_ELISION_BYTES && g_ascii_isalnum (p[i]); i++)
    word[i] = p[i];
  return !(p[strlen (word)] & 0x80 && g_unichar_isalpha (g_utf8_get_char (p + strlen (word)))) &&
      cltts_regex_matches (ELISION, word);
}

static gboolean
opens (const gchar *text, const gchar *p, const Marks *marks)
{
  gunichar previous = get_previous (text, p), next = get_next (p);

  if (g_utf8_get_char (p) != marks->opening ||
      (marks->may_be_apostrophe && starts_elision (g_utf8_next_char (p))))
    return FALSE;
  /* Chinese and Japanese have no spaces to go by. */
  if (cltts_char_in (marks->opening, ALWAYS_OPENING) ||
      (cltts_char_in (marks->opening, "“‘") && cltts_char_is_ideograph (next)))
    return TRUE;
  if (!g_unichar_isspace (previous) && !cltts_char_in (previous, "([_*:：-" DASHES))
    return FALSE;
  /* French puts a space inside its guillemets. */
  return !g_unichar_isspace (next) || cltts_char_in (marks->opening, "«‹") ||
      (marks->opening == 0xBB && starts_paragraph (text, p));
}

/* Whether the paragraph at @p repeats the opening mark, to show that a quotation goes on. Spanish
 * and French use the closing guillemet for that. */
static gboolean
repeats (const gchar *p, const Marks *marks)
{
  return g_utf8_get_char (p) == marks->opening ||
      (marks->opening == 0xAB && g_utf8_get_char (p) == 0xBB);
}

/* A quotation that is never closed ends with its paragraph, so that one misprint does not swap the
 * voices for the rest of the chapter.
 * Returns: (nullable): the end of the quotation that opens at @start; NULL if that mark turns out
 * to be an apostrophe */
static const gchar *
find_end (const gchar *text, const gchar *start, const Marks *marks)
{
  const gchar *p = g_utf8_next_char (start), *paragraph_end = NULL;
  /* The mark of "the boys' coats" or of a 5" nail closes only if no other mark does. */
  const gchar *doubtful = NULL;

  for (guint depth = 1, n_paragraphs = 0; *p && depth <= MAX_DEPTH; p = g_utf8_next_char (p)) {
    gunichar c = g_utf8_get_char (p), previous = get_previous (text, p);

    if (starts_paragraph (text, p)) {
      paragraph_end = paragraph_end ? paragraph_end : p;
      if (marks->may_be_apostrophe && repeats (p, marks) && depth == 1 &&
          (!doubtful || starts_paragraph (text, start)))
        return p;
      if (marks->may_be_apostrophe || doubtful || depth > 1 || repeats (p, marks) ||
          ++n_paragraphs > MAX_PARAGRAPHS)
        break;
    }
    if (opens (text, p, marks)) {
      if (paragraph_end || (doubtful && depth == 1))
        break;
      depth++;
    } else if (!cltts_char_in (c, marks->closing) ||
        (cltts_char_in (c, "'’") && g_unichar_isalnum (get_next (p)) &&
            !cltts_char_is_ideograph (get_next (p)))) {
      continue;
    } else if (depth == 1 &&
        (cltts_char_in (c, "'’") ? g_unichar_isalnum (previous)
                                 : c == '"' && g_unichar_isdigit (previous)) &&
        g_unichar_isspace (get_next (p))) {
      doubtful = doubtful ? doubtful : g_utf8_next_char (p);
    } else if (--depth == 0) {
      return g_utf8_next_char (p);
    }
  }
  if (doubtful || marks->may_be_apostrophe)
    return doubtful;
  return paragraph_end ? paragraph_end : p;
}

/* Whether @p is a dash between speech and narration, as in "—Hola —dijo Ana—. ¿Vienes?". Russian
 * also writes a dash for "is", so there the dash has to follow punctuation. */
static gboolean
is_turning_dash (const gchar *text, const gchar *p)
{
  return cltts_char_in (g_utf8_get_char (p), DASHES) &&
      !(g_unichar_isalnum (get_previous (text, p)) && g_unichar_isalnum (get_next (p))) &&
      g_unichar_get_script (get_previous_visible (text, p)) != G_UNICODE_SCRIPT_CYRILLIC;
}

/* Returns: the end of the punctuation at @p, which a voice could not speak alone */
static const gchar *
skip_punctuation (const gchar *p)
{
  while (*p && cltts_char_in (g_utf8_get_char (p), ".,;:!?…)]_*。，、"))
    p = g_utf8_next_char (p);
  return p;
}

static void
add (GArray *quotations, const gchar *text, const gchar *start, const gchar *end)
{
  gsize done =
      quotations->len ? g_array_index (quotations, ClttsQuotation, quotations->len - 1).end : 0;

  while (start > text + done && strchr ("([_*", start[-1]))
    start--;
  if (end > start)
    g_array_append_vals (quotations, &(ClttsQuotation){ start - text, end - text }, 1);
}

/* Returns: the end of the paragraph at @start, which begins with a dialogue dash */
static const gchar *
add_dashed (GArray *quotations, const gchar *text, const gchar *start)
{
  const gchar *p = g_utf8_next_char (start), *speech = start; /* NULL during narration */

  while (*p && !starts_paragraph (text, p)) {
    gboolean turns = is_turning_dash (text, p);

    if (turns && speech) {
      add (quotations, text, g_steal_pointer (&speech), p);
    } else if (turns && g_unichar_isspace (get_previous (text, p))) {
      speech = p;
    } else if (turns) {
      speech = p = skip_punctuation (g_utf8_next_char (p));
      continue;
    }
    p = g_utf8_next_char (p);
  }
  if (speech)
    add (quotations, text, speech, p);
  return p;
}

GArray *
cltts_quotations_find (const gchar *text)
{
  GArray *quotations = g_array_new (FALSE, FALSE, sizeof (ClttsQuotation));

  for (const gchar *p = text; *p;) {
    const Marks *marks = look_up (g_utf8_get_char (p));
    const gchar *end = marks && opens (text, p, marks) ? find_end (text, p, marks) : NULL;

    if (end) {
      end = skip_punctuation (end);
      add (quotations, text, p, end);
    } else if (cltts_char_in (g_utf8_get_char (p), DASHES) && starts_paragraph (text, p)) {
      end = add_dashed (quotations, text, p);
    }
    p = end ? end : g_utf8_next_char (p);
  }
  return quotations;
}
