/* Keeps a tag that is never closed from hiding the rest of a document.
 *
 * A parser takes everything after an unclosed "<!--", <script> or <nav> for its content, which a
 * listener would never hear. Before the parser runs, such an opening tag is therefore turned into
 * text, by an invisible word joiner after its "<", or into a tag that hides nothing. */
#pragma once

#include <glib.h>

typedef enum {
  CLTTS_SOURCE_EPUB, /* a file of an EPUB that is not well-formed */
  /* A closed <nav> is removed, since libxml2 ignores its end tag after an unclosed <div>. */
  CLTTS_SOURCE_WEB_PAGE,
  /* Markdown before it is parsed. A tag may be inside code here, so nothing visible is changed. */
  CLTTS_SOURCE_MARKDOWN,
  /* The HTML that Markdown was turned into. A closed <think> block is removed, and a lone word in
   * angle brackets, such as <name>, becomes text. */
  CLTTS_SOURCE_HTML_OF_MARKDOWN,
} ClttsSource;

/* Takes time in proportion to the length of @text. Returns: (transfer full) */
gchar *cltts_mend_unclosed_tags (const gchar *text, ClttsSource source);
