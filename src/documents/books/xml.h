/* What the readers of HTML and EPUB need of libxml2. No parser here reads a file or the network. */
#pragma once

#include <libxml/tree.h>

#include "src/documents/books/unclosed.h"
#include "src/text/core/text.h"

#define CLTTS_HTML_HEADINGS "h1|h2|h3|h4|h5|h6"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlDoc, xmlFreeDoc)

/* Returns: (transfer full) (nullable): NULL unless @file is well-formed XML */
xmlDoc *cltts_xml_parse (GBytes *file);
/* Whether the entities that @document defines would add more than @limit bytes to it. A few bytes
 * can define gigabytes, so ask this before taking any text from a document. */
gboolean cltts_xml_entities_exceed (xmlDoc *document, gsize limit);

/* These two forgive all that a browser does, except for bytes that are not in the page's encoding.
 * @encoding: (nullable): overrides the encoding that the page declares; the default is UTF-8 */
xmlDoc *cltts_xml_parse_html (
    GBytes *file, const gchar *encoding, ClttsSource source, GError **error);
xmlDoc *cltts_xml_parse_html_text (const gchar *text, ClttsSource source, GError **error);

/* Below, the names of elements and attributes have no prefix, and case does not matter. A parameter
 * in the plural lists alternatives, as in "td|th". Any node may be NULL, and NULL for @names is any
 * name. */

/* Returns: (transfer none): the name of @element without its prefix */
const gchar *cltts_xml_get_name (const xmlNode *element);
gboolean cltts_xml_is (const xmlNode *node, const gchar *names);
/* Returns: (transfer none) (nullable): the first such element inside @root */
xmlNode *cltts_xml_find (xmlNode *root, const gchar *names);
/* Returns: (transfer none) (nullable): the next such element after @node, inside @root */
xmlNode *cltts_xml_find_next (xmlNode *node, const xmlNode *root, const gchar *names);

#define CLTTS_XML_FOR_EACH(node, root, names) \
  for (xmlNode * (node) = cltts_xml_find (root, names); (node); \
       (node) = cltts_xml_find_next (node, root, names))

/* Returns: (transfer full) (nullable) */
gchar *cltts_xml_dup_attribute (const xmlNode *node, const gchar *name);
/* Whether a word of the attribute @name is among @words; if @words is NULL, whether it is there. */
gboolean cltts_xml_has_word (const xmlNode *node, const gchar *name, const gchar *words);
/* Returns: (transfer full): all the text inside @node, with no white space at its ends */
gchar *cltts_xml_dup_text (const xmlNode *node);
/* The same in constant time, or NULL if the text has over @limit bytes or is in many pieces. */
gchar *cltts_xml_dup_short_text (const xmlNode *node, gsize limit);
/* Returns: (transfer full): the text of an entity, also one of HTML's, whose DTD is never loaded */
gchar *cltts_xml_dup_entity (const xmlNode *reference);
