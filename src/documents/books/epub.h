/* Reads an EPUB and keeps its pages, for those who write the book again. */
#pragma once

#include "src/documents/books/epub-package.h"
#include "src/documents/books/html.h"

typedef struct {
  gchar *path;
  xmlDoc *document;
  GArray *places; /* ClttsHtmlPlace */
} ClttsEpubPage;

/* Where a book's text came from. Start with zeros. */
typedef struct {
  GArray *pages; /* ClttsEpubPage: those that were read, in order */
  GArray *moves; /* ClttsMove, from the offsets of the places to those of the book */
  GString *text; /* the draft's, which the places refer to */
} ClttsEpubSource;

/* The same as cltts_book_read_epub(). Clear @source (nullable) after a failure too. */
ClttsBook *cltts_epub_read (GBytes *file, ClttsEpubSource *source, GError **error);
void cltts_epub_source_clear (ClttsEpubSource *self);
