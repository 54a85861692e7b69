/* Tells what an element of a page is for, by its name, its attributes and its text.
 *
 * A class is only a hint, since every maker has its own. So a class alone never removes words: a
 * "pagenum" must also look like a page's number. Each function takes constant time, however much
 * the element holds. */
#pragma once

#include "src/documents/books/xml.h"

/* Whether the element is a menu, a control, a script or the like, or is hidden by an attribute. */
gboolean cltts_html_is_unspoken (const xmlNode *element);
/* Whether it is the mark of a footnote, the number of a page or a line, or a heading's permalink.
 * @before: the character before the element, or 0 */
gboolean cltts_html_is_mark (xmlNode *element, gunichar before);
/* Whether it holds the text of a footnote or an endnote. */
gboolean cltts_html_is_note (const xmlNode *element);
gboolean cltts_html_starts_scene (const xmlNode *element);
/* Whether a block, such as a <p> or a <div>, is one line of a poem. */
gboolean cltts_html_is_verse_line (const xmlNode *element);
/* Whether a <pre> holds code, and not a poem or a letter. */
gboolean cltts_html_is_code (const xmlNode *element);

/* @floats: whether CSS floats the element
 * Returns: (transfer full) (nullable): the letter, if the element is a drop cap */
gchar *cltts_html_dup_drop_cap (const xmlNode *element, gboolean floats);
/* Returns: (nullable): what to put between the drop cap @letter and the @text after it, which is
 * "" in "T|HERE" and " " in "I|WAS". It is NULL if @text has the letter too, as in "T|THERE". */
const gchar *cltts_html_join_drop_cap (const gchar *letter, const gchar *text);
