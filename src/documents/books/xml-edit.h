/* Changes and writes the documents that xml.h reads. Texts and values are literal, not markup. */
#pragma once

#include "src/documents/books/xml.h"

/* Appends an element in the namespace of @parent. @text: (nullable)
 * @...: the names and values of attributes, and then NULL. A NULL value is left out.
 * Returns: (transfer none) */
xmlNode *cltts_xml_add (
    xmlNode *parent, const gchar *name, const gchar *text, ...) G_GNUC_NULL_TERMINATED;
/* @value: (nullable): NULL removes the attribute */
void cltts_xml_set (xmlNode *element, const gchar *name, const gchar *value);
/* Puts the unlinked @node before @next. Unlike libxml2's calls, this never merges two texts. */
void cltts_xml_insert_before (xmlNode *next, xmlNode *node);
/* Returns: (transfer full): the id of @element, which gets a new one if it has none
 * @count: numbers the new ids */
gchar *cltts_xml_ensure_id (xmlNode *element, guint *count);
/* Returns: (transfer full): @document as XML in UTF-8 */
GBytes *cltts_xml_write (xmlDoc *document, gboolean indents);

/* Returns: (transfer full): a link from the file @base to @target, which may end in "#id". Both are
 * paths from the root of an EPUB. */
gchar *cltts_xml_make_link (const gchar *base, const gchar *target);
