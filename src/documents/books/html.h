/* Takes the text of a page into a book. */
#pragma once

#include "src/documents/books/draft.h"
#include "src/documents/books/xml.h"

/* @anchors: (nullable): gets the place in the book's text of each id, as a GSIZE_TO_POINTER() under
 * the key "@name#id" */
void cltts_html_append (ClttsDraft *draft, xmlDoc *page, GHashTable *anchors, const gchar *name);
