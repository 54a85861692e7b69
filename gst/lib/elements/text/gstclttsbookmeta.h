/* How a book reaches the cltts element: as text/x-raw buffers that carry their structure in a meta.
 * The element speaks such a buffer as literal text, and does not look for Markdown or HTML in it.
 */
#pragma once

#include <gst/gst.h>

#include "src/documents/books/book.h"

typedef struct {
  GstMeta meta;
  GArray *passages;      /* ClttsPassage, counted from the start of the buffer; never changed */
  const gchar *language; /* nullable; the book's main language, interned */
} GstClttsBookMeta;

/* Copies the bytes from @start up to @end of the text of @book, such as a chapter or the rest of a
 * chapter after a seek. Returns: (transfer full): a buffer with a GstClttsBookMeta */
GstBuffer *gst_cltts_book_buffer_new (const ClttsBook *book, gsize start, gsize end);
/* Returns: (transfer none) (nullable) */
GstClttsBookMeta *gst_cltts_book_meta_get (GstBuffer *buffer);
