/* Plain text and Markdown. Markdown's markers stay in the text, since the element reads them. */
#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/draft.h"

#define FENCE "^\\s*+(?:```|~~~)"
#define ATX_HEADING "^ {0,3}(#{1,6})\\s++(.*?)(?:\\s++#++)?(?:\\s*+\\{#[^{}]*+\\})?\\s*+$"
#define UNDERLINE "^ {0,3}(?:={3,}+|-{3,}+)\\s*+$"
/* What a heading has beside its words: emphasis, and the target of a link. */
#define INLINE_MARKUP "[*`]++|\\b_++|_++\\b|\\[(?=[^][]*+\\]\\()|\\]\\([^()]*+\\)"

/* The headings of a plain book, which are smaller than any of Markdown's. */
#define WORDED_LEVEL 7
#define NUMBER_WORD \
  "(?:(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)(?:[- " \
  "]\\pL++)?|one|two|three|four|five|six|" \
  "seven|eight|nine|ten|eleven|twelve|\\pL+teen(?:th)?|first|second|third|\\pL+th|last)"
#define WORDED_HEADING \
  "^\\s*+(?=\\p{Lu})(?i:(?:chapter|part|book|letter|act|canto|stave|kapitel|chapitre|cap[ií]tulo|" \
  "capitolo|" \
  "hoofdstuk|rozdział|глава)\\s++(?:the )?(?:[0-9]++|(?-i:[IVXLCDM]++)|" NUMBER_WORD ")|" \
  "prologue|epilogue|preface|foreword|introduction|afterword)" \
  "(?:\\s*+$|\\s*+[.:–—-].{0,80}+$|\\s++\\p{Lu}.{0,80}+(?<![.,;])$)"
#define ROMAN_HEADING "^\\s*+[IVXL]++\\.?\\s*+$"
#define MAX_HEADING_LINES 2
#define MAX_HEADING_BYTES 200

#define PAGE_MARK "(?i)\\[(?:pg|page|p\\.) ?(?:[0-9]++|[ivxlc]++)\\]|\\[Illustration\\]"
/* A mark stands at a word's end. The word has to be long enough that "a[1]" and "m²" stay. */
#define FOOTNOTE_MARK \
  "(?:(?<=\\pL{3}|[.,;:!?”’\"')])|(?<=[.!?”\"] " \
  "))(?:\\[[0-9]{1,3}\\](?![(\\pL]))++|(?<=\\pL{4}|[.,;:!?”’\"])[⁰¹²³⁴⁵⁶⁷⁸⁹†‡]++"
#define MARKDOWN_NOTE "\\[\\^[\\w-]++\\]:?"
#define PAGE_NUMBER "(?i)^[\\s–—-]*+(?:page )?[0-9]{1,4}(?: of [0-9]++)?[\\s–—-]*+$"

static gboolean
is_blank (const gchar *line)
{
  return !line || line[strspn (line, " \t\f")] == '\0';
}

/* Returns: the index of the first line after the YAML that some Markdown starts with */
static guint
read_front_matter (ClttsBook *book, GStrv lines)
{
  guint end = 1;

  if (!lines[0] || !lines[1] || !cltts_regex_matches ("^---\\s*+$", lines[0]) ||
      !cltts_regex_matches ("^[a-z][\\w-]*+:", lines[1]))
    return 0;
  while (lines[end] && !cltts_regex_matches ("^(?:---|\\.\\.\\.)\\s*+$", lines[end]))
    end++;
  if (!lines[end])
    return 0;

  for (guint i = 1; i < end; i++) {
    g_auto (GStrv) field =
        cltts_regex_fetch ("^(title|author):\\s*+([\"']?)(.*?)\\2\\s*+$", lines[i]);

    if (field)
      cltts_draft_describe (*field[1] == 't' ? &book->title : &book->author, field[3]);
  }
  return end + 1;
}

/* Text that was taken from a PDF has a form feed between its pages, and their numbers beside that.
 */
static gboolean
is_page_number (GStrv lines, guint index)
{
  guint next = index + 1, previous = index;

  if (!cltts_regex_matches (PAGE_NUMBER, lines[index]))
    return FALSE;
  while (lines[next] && is_blank (lines[next]) && !strchr (lines[next], '\f'))
    next++;
  while (previous > 0 && !strchr (lines[previous], '\f') && is_blank (lines[previous - 1]))
    previous--;
  return (lines[next] && *lines[next] == '\f') || strchr (lines[previous], '\f');
}

static void
append_prose (GString *text, const gchar *line)
{
  g_autofree gchar *unpaged = cltts_regex_replace (PAGE_MARK, line, "");
  g_autofree gchar *unmarked = cltts_regex_replace (MARKDOWN_NOTE "|" FOOTNOTE_MARK, unpaged, "");

  /* A line that held only a mark would end the paragraph. */
  if (!is_blank (unmarked) || is_blank (line))
    g_string_append_printf (text, "%s\n", unmarked);
}

/* Returns: the lines of the heading that starts at @lines, or 0 if none does */
static guint
measure_heading (GStrv lines, gboolean starts_paragraph, guint *level)
{
  guint count = 1;

  if (strlen (*lines) > MAX_HEADING_BYTES)
    return 0;
  if (cltts_regex_matches (ATX_HEADING, *lines)) {
    *level = strspn (strchr (*lines, '#'), "#");
    return 1;
  }
  if (!starts_paragraph || is_blank (*lines))
    return 0;
  if (lines[1] && cltts_regex_matches (UNDERLINE, lines[1])) {
    *level = strchr (lines[1], '=') ? 1 : 2;
    return 2;
  }

  *level = WORDED_LEVEL + cltts_regex_matches (ROMAN_HEADING, *lines);
  if (*level == WORDED_LEVEL && !cltts_regex_matches (WORDED_HEADING, *lines))
    return 0;
  while (count <= MAX_HEADING_LINES && !is_blank (lines[count]))
    count++;
  /* A second heading right below is a list of the chapters. */
  if (count > 1 && cltts_regex_matches (WORDED_HEADING, lines[1]))
    return 0;
  if (count <= MAX_HEADING_LINES &&
      cltts_regex_matches ("^.{0,60}+(?<![.,;”\"])$", lines[count - 1]))
    return count;
  return count == 1 || *level == WORDED_LEVEL ? 1 : 0;
}

static void
append_heading (ClttsDraft *draft, GStrv lines, guint count, guint level)
{
  GString *text = draft->book->text;
  gsize start = text->len;
  g_auto (GStrv) atx = NULL;
  g_autofree gchar *words = NULL;
  g_autofree gchar *title = NULL;

  for (guint i = 0; i < count; i++) {
    g_autofree gchar *line = cltts_regex_replace ("\\{#[^{}]*+\\}\\s*+$", lines[i], "");

    append_prose (text, line);
  }
  atx = cltts_regex_fetch (ATX_HEADING, text->str + start);
  words =
      atx ? g_strdup (atx[2]) : cltts_regex_replace ("\\n\\s*+[=-]++\\s*+$", text->str + start, "");
  title = cltts_regex_replace (INLINE_MARKUP, words, "");
  cltts_draft_add_heading (draft, start, level, title);
}

ClttsBook *
cltts_book_read_plain (const gchar *text)
{
  g_auto (GStrv) lines = g_strsplit_set (text, "\n", -1);
  g_auto (ClttsDraft) draft = { 0 };
  gboolean in_code = FALSE, starts_paragraph = TRUE;

  cltts_draft_init (&draft);
  for (guint i = read_front_matter (draft.book, lines); lines[i]; i++) {
    guint level = 0, count = in_code ? 0 : measure_heading (lines + i, starts_paragraph, &level);

    in_code ^= cltts_regex_matches (FENCE, lines[i]);
    if (count > 0) {
      append_heading (&draft, lines + i, count, level);
      i += count - 1;
    } else if (in_code) {
      g_string_append_printf (draft.book->text, "%s\n", lines[i]);
    } else if (!is_page_number (lines, i)) {
      append_prose (draft.book->text, lines[i]);
    }
    starts_paragraph = count > 0 || is_blank (lines[i]);
  }
  return cltts_draft_finish (&draft);
}

ClttsBook *
cltts_book_read_markdown (const gchar *text, GError **error)
{
  return cltts_book_read_plain (text);
}
