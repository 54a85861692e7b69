/* The layout of a PDF's pages: what stands in their margins, and the order of their lines. */
#pragma once

#include "src/documents/books/pdf.h"

/* A font this many times as large as the body's is a heading's. */
#define CLTTS_PDF_HEADING_SIZE 1.15

/* Removes the running headers, the footers and the page numbers of all pages.
 * @body_size: the size of the font that most of the text has */
void cltts_pdf_remove_margins (ClttsPdf *pdf, gdouble body_size);
/* Removes the numbers that count the lines of a manuscript. Call it after removing the margins. */
void cltts_pdf_remove_line_numbers (ClttsPdf *pdf);
/* Puts @lines (ClttsPdfLine) in reading order, column by column, and joins the parts of each line.
 * A part that was joined to the one before is left with no text. */
void cltts_pdf_order_page (GArray *lines);
