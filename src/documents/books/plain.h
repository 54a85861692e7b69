/* The rules of plain text that also serve Markdown, and DOCX and PDF, whose structure is often
 * only a look. */
#pragma once

#include "src/documents/books/draft.h"

/* Appends @text without the marks of pages and footnotes, such as "[Pg 7]", "[1]" or "word²". */
void cltts_plain_append (ClttsDraft *draft, const gchar *text);
/* Appends @raised, a superscript, to @text. A number or a sign after a word is a footnote's mark,
 * and is left out. The power of "m²" and the letters of "2nd" stay. */
void cltts_plain_raise (GString *text, const gchar *raised);
/* Returns: the level of @line if its words make it a heading, as in "Chapter 3"; or else 0 */
guint cltts_plain_rank_heading (const gchar *line);

/* Sets the title, author and language of @book from the YAML between two lines of "---" at the
 * start of @text. Returns: (transfer none): what follows that, or @text if there is none */
const gchar *cltts_plain_read_front_matter (ClttsBook *book, const gchar *text);
