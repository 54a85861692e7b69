/* Reads a Markdown file. md4c renders it as HTML, with its text escaped, and html.c reads that. So
 * lists, tables and the HTML that Markdown may contain are read just as they are in a web page. */
#include <md4c-html.h>
#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/finish.h"
#include "src/documents/books/html.h"
#include "src/documents/books/plain.h"
#include "src/error.h"

#define EXTENSIONS \
  (MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS | MD_FLAG_LATEXMATHSPANS)
#define WORD_JOINER "\u2060"
#define NOTE_LABEL "\\[\\^[\\w-]++\\]"
/* Put before a pattern, this keeps the pattern from matching inside code. */
#define OUTSIDE_CODE "<code[^<>]*+>[^<]*+(*SKIP)(*FAIL)|"

typedef struct {
  const gchar *pattern; /* matches bytes */
  const gchar *replacement;
} Substitution;

static const Substitution before_parsing[] = {
  /* md4c has no footnotes, and would take "[^1]: Ibid." for the definition of a link. */
  { "(?m)^(" NOTE_LABEL "):", "\n\\1" WORD_JOINER ":" },
  { NULL },
};

static const Substitution after_parsing[] = {
  { "<p>" NOTE_LABEL WORD_JOINER ":", "<p role=\"doc-footnote\">" },
  /* The marks of footnotes, and the ids that Pandoc allows after a heading. */
  { OUTSIDE_CODE NOTE_LABEL "| *\\{#[^{}<]*+\\}(?=</h[1-6]>)", "" },
  /* A formula goes on in LaTeX, which the normalisation of its sentence reads. */
  { "<x-equation[^<>]*+>([^<]*+)</x-equation>", "$\\1$" },
  { NULL },
};

/* @text: (transfer full). Returns: (transfer full) */
static gchar *
substitute (gchar *text, const Substitution *substitution)
{
  for (; substitution->pattern; substitution++) {
    gchar *changed = g_regex_replace (cltts_regex_for_bytes (substitution->pattern), text, -1, 0,
        substitution->replacement, 0, NULL);

    if (changed) {
      g_free (text);
      text = changed;
    }
  }
  return text;
}

/* Returns: how many backticks or tildes the fence at @line has, or 0 if the line is no fence
 * @sign: (out): the first of them. @is_bare: (out): whether nothing follows them */
static gsize
measure_fence (gchar *line, gchar **sign, gboolean *is_bare)
{
  gsize length;

  *sign = line + strspn (line, " \t");
  length = strspn (*sign, **sign == '`' ? "`" : "~");
  *is_bare = (*sign)[length + strspn (*sign + length, " \t")] == '\0';
  return length >= 3 && !strchr (*sign + length, **sign) ? length : 0;
}

/* Returns: (nullable): the line after @lines[0] that closes a fence of @length times @character */
static GStrv
find_closing_fence (GStrv lines, gchar character, gsize length)
{
  gboolean is_bare;
  gchar *sign;

  while (*++lines) {
    if (measure_fence (*lines, &sign, &is_bare) >= length && *sign == character && is_bare)
      return lines;
  }
  return NULL;
}

/* A fence would turn all the later chapters into code if it is never closed, or if it is really a
 * novel's "~~~" between two scenes, which a blank line follows. Returns: (transfer full) */
static gchar *
mend_fences (const gchar *text)
{
  g_auto (GStrv) lines = g_strsplit_set (text, "\n", -1);
  gsize unclosed[2] = { G_MAXSIZE, G_MAXSIZE }; /* the shortest such fence of each character */

  for (GStrv line = lines; *line; line++) {
    gboolean is_bare;
    gchar *sign;
    gsize length = measure_fence (*line, &sign, &is_bare);
    gboolean is_tilde = *sign == '~';
    GStrv end = NULL;

    if (length == 0)
      continue;
    if (length < unclosed[is_tilde] && !(is_tilde && is_bare && line[1] && !*line[1])) {
      end = find_closing_fence (line, *sign, length);
      unclosed[is_tilde] = end ? unclosed[is_tilde] : length;
    }
    if (end)
      line = end;
    else
      memset (sign, is_tilde && is_bare ? '*' : ' ', length);
  }
  return g_strjoinv ("\n", lines);
}

static void
append_html (const MD_CHAR *data, MD_SIZE size, void *html)
{
  g_string_append_len (html, data, size);
}

ClttsBook *
cltts_book_read_markdown (const gchar *text, GError **error)
{
  g_auto (ClttsDraft) draft = cltts_draft_start ();
  g_autoptr (GString) rendered = g_string_new (NULL);
  g_autoptr (xmlDoc) page = NULL;
  g_autofree gchar *body = NULL;
  g_autofree gchar *source = NULL;
  g_autofree gchar *html = NULL;

  /* A script's labels stand at the starts of lines. */
  draft.keeps_line_ends = TRUE;
  body = mend_fences (cltts_plain_read_front_matter (draft.book, text));
  source = substitute (cltts_mend_unclosed_tags (body, CLTTS_SOURCE_MARKDOWN), before_parsing);
  if (md_html (source, strlen (source), append_html, rendered, EXTENSIONS, 0) != 0) {
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "It could not be read as Markdown. Give it the extension .txt, to read it as plain text.");
    return NULL;
  }
  html = substitute (g_utf8_make_valid (rendered->str, (gssize) rendered->len), after_parsing);
  page = cltts_xml_parse_html_text (html, CLTTS_SOURCE_HTML_OF_MARKDOWN, error);
  if (!page)
    return NULL;
  cltts_html_append (&draft, page, &(ClttsHtmlParams){ 0 });
  return cltts_draft_finish (&draft);
}
