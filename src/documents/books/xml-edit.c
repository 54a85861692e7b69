#include "src/documents/books/xml-edit.h"

#include <libxml/xmlsave.h>
#include <string.h>

xmlNode *
cltts_xml_add (xmlNode *parent, const gchar *name, const gchar *text, ...)
{
  xmlNode *element = xmlNewTextChild (parent, NULL, BAD_CAST name, BAD_CAST text);
  va_list args;

  va_start (args, text);
  while ((name = va_arg (args, const gchar *)))
    cltts_xml_set (element, name, va_arg (args, const gchar *));
  va_end (args);
  return element;
}

void
cltts_xml_set (xmlNode *element, const gchar *name, const gchar *value)
{
  if (value)
    xmlSetProp (element, BAD_CAST name, BAD_CAST value);
  else
    xmlUnsetProp (element, BAD_CAST name);
}

void
cltts_xml_insert_before (xmlNode *next, xmlNode *node)
{
  node->parent = next->parent;
  node->prev = next->prev;
  node->next = next;
  *(next->prev ? &next->prev->next : &next->parent->children) = node;
  next->prev = node;
}

gchar *
cltts_xml_ensure_id (xmlNode *element, guint *count)
{
  gchar *id = cltts_xml_dup_attribute (element, "id");

  if (!id) {
    id = g_strdup_printf ("cltts-%u", ++*count);
    cltts_xml_set (element, "id", id);
  }
  return id;
}

static int
append_output (void *out, const char *data, int size)
{
  g_byte_array_append (out, (const guint8 *) data, size);
  return size;
}

GBytes *
cltts_xml_write (xmlDoc *document, gboolean indents)
{
  GByteArray *out = g_byte_array_new ();
  /* libxml2's mode for XHTML would add attributes and a <meta>. */
  xmlSaveCtxt *context = xmlSaveToIO (append_output, NULL, out, "UTF-8",
      XML_SAVE_AS_XML | XML_SAVE_NO_XHTML | (indents ? XML_SAVE_FORMAT : 0));

  xmlSaveDoc (context, document);
  xmlSaveClose (context);
  return g_byte_array_free_to_bytes (out);
}

gchar *
cltts_xml_make_link (const gchar *base, const gchar *target)
{
  GString *link = g_string_new (NULL);
  gsize shared = 0;

  for (gsize i = 0; base[i] && base[i] == target[i]; i++)
    shared = base[i] == '/' ? i + 1 : shared;
  for (const gchar *p = base + shared; (p = strchr (p, '/')); p++)
    g_string_append (link, "../");
  g_string_append_uri_escaped (link, target + shared, strchr (target, '#') ? "/#:" : "/", TRUE);
  return g_string_free (link, FALSE);
}
