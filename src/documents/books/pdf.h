/* Makes a book of the lines on a PDF's pages.
 *
 * A PDF only says where its letters are drawn. The module gst/lib/modules/pdf takes the lines from
 * the file; the code here finds their order, the paragraphs, the headings and the footnotes.
 * Lengths are in points, from the top left corner of the page. */
#pragma once

#include "src/documents/books/book.h"

/* A line, or a part of one that a wide gap sets apart. */
typedef struct {
  gchar *text; /* UTF-8; each superscript stands between two CLTTS_PDF_RAISED */
  gdouble left, top, right, bottom;
  gdouble size; /* of the font that most of the text has */
  gboolean is_bold;
  guint page;

  /* These two are set by cltts_pdf_order_page(). */
  gdouble column_left, column_right;
} ClttsPdfLine;

#define CLTTS_PDF_RAISED "\037"

/* An entry of the outline. */
typedef struct {
  gchar *title;
  guint page;
  gdouble left, top; /* of its target; 0 if the PDF does not say */
} ClttsPdfEntry;

typedef struct {
  GPtrArray *pages;      /* for each, a GArray of ClttsPdfLine, which owns the lines' texts */
  GArray *outline;       /* ClttsPdfEntry: the chapters */
  GArray *heights;       /* gdouble: of each page */
  guint n_scanned;       /* the pages that have a picture and no text */
  gchar *title, *author; /* nullable */
} ClttsPdf;

/* Fails if @pdf has no text. The lines of @pdf are changed. Returns: (transfer full) */
ClttsBook *cltts_book_read_pdf (ClttsPdf *pdf, GError **error);
