/* Reads a Markdown file. md4c renders it as HTML, with its text escaped, and html.c reads that. So
 * lists, tables and the HTML that Markdown may contain are read just as they are in a web page. */
#include <md4c-html.h>
#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/finish.h"
#include "src/documents/books/front-matter.h"
#include "src/documents/books/html.h"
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
  /* Tildes between blank lines are a scene break. As a fence, they would hide the later headings.
   */
  { "(?<=\\n\\n) {0,3}~{3,}+ *+(?=\\n\\n)", "***" },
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

static void
append_html (const MD_CHAR *data, MD_SIZE size, void *html)
{
  g_string_append_len (html, data, size);
}

ClttsBook *
cltts_book_read_markdown (const gchar *text, GError **error)
{
  g_auto (ClttsDraft) draft = { 0 };
  g_autoptr (GString) rendered = g_string_new (NULL);
  g_autoptr (xmlDoc) page = NULL;
  g_autofree gchar *source = NULL;
  g_autofree gchar *html = NULL;

  cltts_draft_init (&draft);
  text = cltts_front_matter_read (draft.book, text);
  source = substitute (cltts_mend_unclosed_tags (text, CLTTS_SOURCE_MARKDOWN), before_parsing);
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
