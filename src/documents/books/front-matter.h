/* The block of YAML that Markdown files, and some text files, start with:
 *
 *   ---
 *   title: The Mill
 *   --- */
#pragma once

#include "src/documents/books/book.h"

/* Sets the title, author and language of @book from the front matter of @text.
 * Returns: (transfer none): what follows the front matter, or @text if there is none */
const gchar *cltts_front_matter_read (ClttsBook *book, const gchar *text);
