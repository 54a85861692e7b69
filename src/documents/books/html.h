/* Appends what a page of HTML shows to a draft. Web pages, EPUB and Markdown all come this way. */
#pragma once

#include "src/documents/books/css.h"
#include "src/documents/books/draft.h"

/* A node that has given text to the draft: a text node, or an element that is read as a whole, such
 * as a formula. The bytes may begin with text that the reader added, such as a list's number. */
typedef struct {
  xmlNode *node;
  gsize start, end; /* in the draft's text */
} ClttsHtmlPlace;

/* Every field is optional. */
typedef struct {
  const GPtrArray *sheets; /* ClttsStyleSheet: those that the page links to */
  /* For each id in the page, this gets the key "@path#id", and as GSIZE_TO_POINTER() the length
   * that the draft's text had there. */
  GHashTable *anchors;
  const gchar *path;
  GArray *places;     /* gets ClttsHtmlPlace, in the page's order */
  gboolean main_only; /* if the page has a <main>, leave out what is around that */
} ClttsHtmlParams;

void cltts_html_append (ClttsDraft *draft, xmlDoc *page, const ClttsHtmlParams *params);
