/* Reads a plain text file. Its structure comes from its layout: blank lines, short lines, and lines
 * such as "Chapter 3". Tags are text. The few conventions that plain text shares with Markdown are
 * understood: "# Heading", an underlined heading, bullets, "> quotation" and ``` around code. */
#include "src/documents/books/plain.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/finish.h"
#include "src/text/core/language-code.h"

#define FENCE "^\\s*+```++ ?[\\w+#-]*+\\s*+$"
#define HASH_HEADING "^ {0,3}(#{1,6})\\s++(?![#\\s]*+$)(.*?)(?:\\s++#++)?\\s*+$"
#define UNDERLINE "^ {0,3}(?:={3,}+|-{3,}+)\\s*+$"
/* A line of signs alone, which finish.c turns into a scene break. */
#define SIGNS "^\\s*+(?:[*~#=_•·⁂-]\\s*+)++$"
#define QUOTE_MARKS "^(?:\\s*+>(?![0-9=\\p{Sc}]))++"
/* Group 1 is a bullet, which is dropped. A number is spoken. */
#define LIST_ITEM "^(?:(\\s*+[-*+•]\\s++)|\\s*+[0-9]{1,2}[.)]\\s)"

/* Each line is a key, or continues one. Prose between two rules of dashes is not front matter. */
#define FRONT_MATTER \
  "\\A--- *+\\n(?=[a-z][\\w-]*+:)(?:(?:[\\w-]++ ?:|[ \\t#]|- ).*+\\n|\\n)*+(?:---|\\.\\.\\.) " \
  "*+(?:\\n|\\z)"
#define FIELD(name) "(?m)^" name ": *+(?:\\n *+- *+)?([\"']?)(.*?)\\1 *+$"

/* Headings that are known by their words rank below those that are marked. */
#define WORDED_LEVEL 7
#define NUMBER_WORD \
  "(?:(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)(?:[- ]\\pL++)?|" \
  "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\pL+teen(?:th)?|" \
  "first|second|third|\\pL+th|last)"
#define WORDED_HEADING \
  "^\\s*+(?=\\p{Lu})(?i:(?:chapter|part|book|letter|act|canto|stave|kapitel|chapitre|" \
  "cap[ií]tulo|capitolo|hoofdstuk|rozdział|глава)\\s++(?:the )?" \
  "(?:[0-9]++|(?-i:[IVXLCDM]++)|" NUMBER_WORD ")|" \
  "prologue|epilogue|preface|foreword|introduction|afterword)" \
  "(?:\\s*+$|\\s*+[.:–—-].{0,80}+$|\\s++\\p{Lu}.{0,80}+(?<![.,;])$)"
#define ROMAN_HEADING "^\\s*+[IVXL]++\\.?\\s*+$"
#define MAX_HEADING_LINES 2
#define MAX_HEADING_BYTES 200

#define PAGE_MARK "(?i)\\[(?:pg|page|p\\.) ?(?:[0-9]++|[ivxlc]++)\\]|\\[Illustration\\]"
/* A footnote's mark stands at the end of a word, which must be so long that "a[1]" and "m²" stay.
 */
#define FOOTNOTE_MARK \
  "(?:(?<=\\pL{3}|[.,;:!?”’\"')])|(?<=[.!?”\"] ))(?:\\[[0-9]{1,3}\\](?![(\\pL]))++|" \
  "(?<=\\pL{4}|[.,;:!?”’\"])[⁰¹²³⁴⁵⁶⁷⁸⁹†‡]++|\\[\\^[\\w-]++\\]:?"
#define FOOTNOTE_START "^\\s*+(?:\\[Footnote\\b[^:]{0,8}+:|\\[\\^[\\w-]++\\]:)"
#define PAGE_NUMBER "(?i)^[\\s–—-]*+(?:page )?[0-9]{1,4}(?: of [0-9]++)?[\\s–—-]*+$"

/* Wrapped prose fills its lines at least so far, in characters. */
#define MIN_WRAPPED_LINE 60
/* A regular expression takes quadratic time on a text with many matches, so a long line is cut. */
#define PIECE_BYTES 1000
#define MAX_PIECE_BYTES 2000

static gboolean
is_blank (const gchar *line)
{
  return !line || line[strspn (line, " \t\f")] == '\0';
}

/* Text that was taken from a PDF has a form feed between its pages, and their numbers beside it. */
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

/* Returns: the bytes of the first piece of @line, which ends before a word if it can */
static gsize
measure_piece (const gchar *line)
{
  gsize size = strnlen (line, PIECE_BYTES);

  while (line[size] && size < MAX_PIECE_BYTES &&
      !(line[size] == ' ' && g_ascii_isalpha (line[size + 1])))
    size++;
  while ((line[size] & 0xC0) == 0x80)
    size++;
  return size;
}

void
cltts_plain_append (ClttsDraft *draft, const gchar *text)
{
  for (const gchar *line = text; *line;) {
    g_autofree gchar *piece = g_strndup (line, measure_piece (line));
    g_autofree gchar *unpaged = cltts_regex_replace (PAGE_MARK, piece, "");
    g_autofree gchar *unmarked = cltts_regex_replace (FOOTNOTE_MARK, unpaged, "");

    cltts_draft_append (draft, unmarked);
    line += strlen (piece);
  }
}

void
cltts_plain_raise (GString *text, const gchar *raised)
{
  /* A power follows a digit or a short unit, as in "10³" and "km²". */
  g_autofree gchar *end = g_utf8_make_valid (text->str + text->len - MIN (text->len, 16), -1);
  gboolean is_power = cltts_regex_matches ("(?:[0-9]|(?<!\\pL)(?:\\pL|[cdkm]m|ft))$", end);

  if (!is_power && cltts_regex_matches ("^[0-9*∗†‡§,–\\s-]++$", raised) && text->len > 0) {
    g_string_append (text, g_ascii_isspace (raised[strlen (raised) - 1]) ? " " : "");
    return;
  }
  for (const gchar *p = raised; *p; p = g_utf8_next_char (p)) {
    gunichar c = g_utf8_get_char (p);

    g_string_append_unichar (
        text, is_power && (p == raised || g_ascii_isdigit (*p)) ? cltts_char_raise (c) : c);
  }
}

guint
cltts_plain_rank_heading (const gchar *line)
{
  if (strlen (line) > MAX_HEADING_BYTES)
    return 0;
  if (cltts_regex_matches (ROMAN_HEADING, line))
    return WORDED_LEVEL + 1;
  return cltts_regex_matches (WORDED_HEADING, line) ? WORDED_LEVEL : 0;
}

static void
append_line (ClttsDraft *draft, const gchar *line)
{
  cltts_plain_append (draft, line);
  draft->pending_space = '\n';
}

/* Returns: the number of lines of the heading that starts at @lines, or 0 if none starts there */
static guint
measure_heading (GStrv lines, gboolean starts_paragraph, guint *level)
{
  guint count = 1;

  if (strlen (*lines) > MAX_HEADING_BYTES)
    return 0;
  if (cltts_regex_matches (HASH_HEADING, *lines)) {
    *level = strspn (strchr (*lines, '#'), "#");
    return 1;
  }
  if (!starts_paragraph || cltts_regex_matches (SIGNS, *lines))
    return 0;
  if (lines[1] && cltts_regex_matches (UNDERLINE, lines[1])) {
    *level = strchr (lines[1], '=') ? 1 : 2;
    return 2;
  }

  *level = cltts_plain_rank_heading (*lines);
  if (*level == 0)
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
  gsize start = draft->book->text->len;

  cltts_draft_break (draft, CLTTS_BREAK_PARAGRAPH);
  draft->style.kind = CLTTS_PASSAGE_HEADING;
  for (guint i = 0; i < count && !cltts_regex_matches (UNDERLINE, lines[i]); i++) {
    g_autofree gchar *words = cltts_regex_replace (HASH_HEADING, lines[i], "\\2");
    g_autofree gchar *plain = cltts_regex_replace ("[*`]++|\\b_++|_++\\b", words, "");

    append_line (draft, plain);
  }
  cltts_draft_add_heading (draft, start, level);
  draft->style.kind = CLTTS_PASSAGE_PROSE;
  cltts_draft_break (draft, CLTTS_BREAK_PARAGRAPH);
}

/* Returns: the number of lines of the block of code that starts at @lines, with both fences; or 0
 */
static guint
append_code (ClttsDraft *draft, GStrv lines)
{
  guint end = 1;

  if (!cltts_regex_matches (FENCE, *lines))
    return 0;
  while (lines[end] && !cltts_regex_matches (FENCE, lines[end]))
    end++;
  if (!lines[end])
    return 0;
  draft->style.kind = CLTTS_PASSAGE_CODE;
  for (guint i = 1; i < end; i++) {
    cltts_draft_break (draft, CLTTS_BREAK_SENTENCE);
    cltts_draft_append (draft, lines[i]);
  }
  draft->style.kind = CLTTS_PASSAGE_PROSE;
  cltts_draft_break (draft, CLTTS_BREAK_PARAGRAPH);
  return end + 1;
}

/* Whether the paragraph at @lines is verse. All its lines are then short, and each line break looks
 * intended: the lines are indented, or one ends in punctuation, or the next starts with a capital.
 */
static gboolean
is_verse (GStrv lines)
{
  gboolean is_indented = g_ascii_isspace (**lines);
  guint count = 0;

  for (; !is_blank (lines[count]); count++) {
    g_autofree gchar *line = g_strstrip (g_strdup (lines[count]));
    const gchar *next = lines[count + 1];

    if (g_utf8_strlen (line, -1) >= MIN_WRAPPED_LINE)
      return FALSE;
    if (is_blank (next) || (is_indented && g_ascii_isspace (*next)) ||
        cltts_regex_matches ("(?<!\\b[DMS]r|\\bMrs|\\bSt)[.,;:!?—”]$", line))
      continue;
    /* In a paragraph of two lines, a capital is as likely to start a name. */
    if (!cltts_regex_matches ("^\\s*+[“\"'‘]?\\p{Lu}", next) || (count == 0 && is_blank (lines[2])))
      return FALSE;
  }
  return TRUE;
}

/* What is known of the paragraph under way. */
typedef struct {
  gboolean has_started, is_verse, is_list;
} Paragraph;

static void
append_prose (ClttsDraft *draft, GStrv lines, Paragraph *paragraph)
{
  g_autofree gchar *line = cltts_regex_replace (QUOTE_MARKS, *lines, "");
  g_auto (GStrv) item = cltts_regex_fetch (LIST_ITEM, line);
  const GString *text = draft->book->text;

  if (cltts_regex_matches (SIGNS, line)) {
    cltts_draft_break (draft, CLTTS_BREAK_PARAGRAPH);
    cltts_draft_append (draft, line);
    cltts_draft_break (draft, CLTTS_BREAK_PARAGRAPH);
    return;
  }
  if (!paragraph->has_started) {
    paragraph->is_verse = is_verse (lines);
    draft->style.is_note = cltts_regex_matches (FOOTNOTE_START, line);
  }
  /* Wrapped prose can also put a dash or a number at the start of a line. */
  paragraph->is_list |= item &&
      (!paragraph->has_started || text->len == 0 || strchr (".:!?*", text->str[text->len - 1]));
  paragraph->has_started = TRUE;

  if (item && paragraph->is_list)
    cltts_draft_break (draft, CLTTS_BREAK_SENTENCE);
  else if (paragraph->is_verse && !paragraph->is_list)
    cltts_draft_break (draft, CLTTS_BREAK_LINE);
  append_line (draft, line + (item && paragraph->is_list ? strlen (item[1]) : 0));
}

const gchar *
cltts_plain_read_front_matter (ClttsBook *book, const gchar *text)
{
  g_auto (GStrv) block = cltts_regex_fetch (FRONT_MATTER, text);
  g_auto (GStrv) title = block ? cltts_regex_fetch (FIELD ("title"), *block) : NULL;
  g_auto (GStrv) author = block ? cltts_regex_fetch (FIELD ("authors?"), *block) : NULL;
  g_auto (GStrv) language = block ? cltts_regex_fetch (FIELD ("lang(?:uage)?"), *block) : NULL;

  cltts_draft_describe (&book->title, title ? title[2] : NULL);
  cltts_draft_describe (&book->author, author ? author[2] : NULL);
  if (language)
    book->language = cltts_language_code_intern (language[2]);
  return block ? text + strlen (*block) : text;
}

/* A language model's saved answer may start with its reasoning. Returns: what follows that */
static const gchar *
skip_reasoning (const gchar *text)
{
  const gchar *end =
      g_str_has_prefix (text + strspn (text, " \n"), "<think>") ? strstr (text, "</think>") : NULL;

  return end ? end + strlen ("</think>") : text;
}

ClttsBook *
cltts_book_read_plain (const gchar *text)
{
  g_auto (ClttsDraft) draft = cltts_draft_start ();
  g_auto (GStrv) lines = NULL;
  Paragraph paragraph = { 0 };

  draft.style.has_markers = TRUE;
  lines =
      g_strsplit_set (cltts_plain_read_front_matter (draft.book, skip_reasoning (text)), "\n", -1);
  for (guint i = 0, count; lines[i]; i += MAX (count, 1)) {
    guint level;

    count = is_blank (lines[i]) ? 1 : append_code (&draft, lines + i);
    if (count == 0 && (count = measure_heading (lines + i, !paragraph.has_started, &level)) > 0)
      append_heading (&draft, lines + i, count, level);
    else if (count == 0 && !is_page_number (lines, i))
      append_prose (&draft, lines + i, &paragraph);
    if (count > 0) {
      cltts_draft_break (&draft, CLTTS_BREAK_PARAGRAPH);
      draft.style.is_note = FALSE;
      paragraph = (Paragraph){ 0 };
    }
  }
  return cltts_draft_finish (&draft);
}
