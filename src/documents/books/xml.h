/* What the readers of HTML and EPUB need of libxml2. It never reads another file or the network. */
#pragma once

#include <glib.h>
#include <libxml/tree.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlDoc, xmlFreeDoc)

/* Returns: (transfer full) (nullable): NULL unless @file is well-formed */
xmlDoc *cltts_xml_parse (GBytes *file);
/* Forgives all that a browser does, except for bytes that are not in the page's encoding.
 * @encoding: (nullable): else the one that the page declares, or UTF-8 */
xmlDoc *cltts_xml_parse_html (GBytes *file, const gchar *encoding, GError **error);

/* Names of elements and attributes are given without their prefixes, and with bars between those
 * that will all do, as in "td|th". */

gboolean cltts_xml_is (const xmlNode *node, const gchar *names);
/* Returns: (transfer none) (nullable): the first such element after @node, inside @root */
xmlNode *cltts_xml_find_next (xmlNode *node, const xmlNode *root, const gchar *names);
/* @root: (nullable) */
xmlNode *cltts_xml_find (xmlNode *root, const gchar *names);

/* Returns: (transfer full) (nullable) */
gchar *cltts_xml_dup_attribute (const xmlNode *node, const gchar *name);
/* Whether one of the words of the attribute @name is among @words. */
gboolean cltts_xml_has_word (const xmlNode *node, const gchar *name, const gchar *words);
/* @node: (nullable). Returns: (transfer full): all the text inside it, with no space at its ends */
gchar *cltts_xml_dup_text (const xmlNode *node);
