/* What each of HTML's elements means for speech. The readers of web pages and of streamed text
 * share this one table. */
#pragma once

#include <glib.h>

typedef enum {
  CLTTS_TAG_UNKNOWN,
  CLTTS_TAG_INLINE, /* <em> */
  CLTTS_TAG_BLOCK,  /* <p>: a paragraph of its own */
  /* <address>: a block in a web page, but more likely a placeholder in a message */
  CLTTS_TAG_RARE_BLOCK,
  CLTTS_TAG_ITEM,       /* <li>: a sentence of its own */
  CLTTS_TAG_CELL,       /* <td> */
  CLTTS_TAG_LINE_BREAK, /* <br> */
  CLTTS_TAG_SCRIPT,     /* <script> and <style>, whose content is not text */
  CLTTS_TAG_REASONING,  /* <think>, around the reasoning of a language model */
} ClttsTagRole;

/* In both functions, @name is in small letters. */
ClttsTagRole cltts_html_tag_get_role (const gchar *name);
/* Whether the element's content is left out when a web page or a book is read, as a menu's is. */
gboolean cltts_html_tag_is_unspoken (const gchar *name);
