/* Appends what a page of HTML shows to a draft. Web pages, EPUB and Markdown all come this way. */
#pragma once

#include "src/documents/books/css.h"
#include "src/documents/books/draft.h"

/* Every field is optional. */
typedef struct {
  const GPtrArray *sheets; /* ClttsStyleSheet: those that the page links to */
  /* For each id in the page, this gets the key "@path#id", and as GSIZE_TO_POINTER() the length
   * that the draft's text had there. */
  GHashTable *anchors;
  const gchar *path;
  gboolean main_only; /* if the page has a <main>, leave out what is around that */
} ClttsHtmlParams;

void cltts_html_append (ClttsDraft *draft, xmlDoc *page, const ClttsHtmlParams *params);
