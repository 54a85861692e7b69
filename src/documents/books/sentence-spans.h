/* Gives each sentence of a page an element that an overlay can point to.
 *
 * A paragraph that is one sentence serves as it is. Otherwise a <span> goes around the sentence's
 * nodes. The book's own elements are never divided, so a sentence that starts inside one and ends
 * outside gets several spans:
 *
 *   <i><span>Go.</span> <span>Now</span></i><span>, she said.</span>
 */
#pragma once

#include "src/documents/books/epub.h"

/* The added spans have this class. */
#define CLTTS_SPAN_CLASS "cltts-sentence"

/* A place in the spoken text. */
typedef struct {
  guint sentence; /* from 1; 0 for text that is in no sentence */
  gsize offset;
} ClttsSpot;

/* Returns: the spot of the byte @offset of the source's text */
typedef ClttsSpot (*ClttsLocateFunc) (gsize offset, gpointer user_data);

typedef struct {
  xmlNode *element;
  ClttsSpot spot; /* of its first character */
} ClttsSentenceSpan;

/* Changes the document of @page. @text: the source's
 * Returns: (transfer full) (element-type ClttsSentenceSpan): in the page's order */
GArray *cltts_page_mark_sentences (
    const ClttsEpubPage *page, const GString *text, ClttsLocateFunc locate, gpointer user_data);
