#include "src/documents/books/xml.h"

#include <libxml/HTMLparser.h>
#include <libxml/entities.h>
#include <string.h>

#include "opencl/base/regex.h"
#include "src/error.h"
#include "src/text/core/decoder.h"

#define QUIET (XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING)
/* A page has to declare its encoding within this many bytes. */
#define DECLARATION_BYTES 2048
/* A short text is in at most so many nodes, with at most so many bytes of white space. */
#define MAX_SHORT_NODES 64
#define MAX_SHORT_SPACE 400

static void
ignore_error (void *context, const char *format, ...)
{
}

xmlDoc *
cltts_xml_parse (GBytes *file)
{
  if (g_bytes_get_size (file) == 0 || g_bytes_get_size (file) > G_MAXINT)
    return NULL;
  /* Bytes that are not in their encoding are printed in spite of the options. */
  xmlSetGenericErrorFunc (NULL, ignore_error);
  return xmlReadMemory (
      g_bytes_get_data (file, NULL), (gint) g_bytes_get_size (file), NULL, NULL, QUIET);
}

/* Subtracts from @room what the entities in @node and its later siblings expand to, and stops once
 * @room is negative. The parser has bounded the depth of elements and of entities. */
static void
count_expansion (const xmlNode *node, gssize *room)
{
  for (; node && *room >= 0; node = node->next) {
    const xmlEntity *entity =
        node->type == XML_ENTITY_REF_NODE ? xmlGetDocEntity (node->doc, node->name) : NULL;

    if (entity) {
      *room -= entity->length + 1;
      count_expansion (entity->children, room);
    }
    if (node->type != XML_ELEMENT_NODE)
      continue;
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next)
      count_expansion (attribute->children, room);
    count_expansion (node->children, room);
  }
}

gboolean
cltts_xml_entities_exceed (xmlDoc *document, gsize limit)
{
  gssize room = (gssize) limit;

  count_expansion (xmlDocGetRootElement (document), &room);
  return room < 0;
}

/* Returns: (transfer full) */
static gchar *
find_declared_encoding (GBytes *file)
{
  gsize size = MIN (g_bytes_get_size (file), DECLARATION_BYTES);
  g_autofree gchar *head =
      g_utf8_make_valid (size ? g_bytes_get_data (file, NULL) : "", (gssize) size);
  g_auto (GStrv) found = cltts_regex_fetch ("(?i)^(?!\\x{FEFF})(?s:.*?)<(?:meta[^<>]*charset|\\?"
                                            "xml[^<>]*encoding)\\s*+=\\s*+[\"']?([\\w.:-]++)",
      head);

  if (!found)
    return g_strdup ("UTF-8");
  /* The HTML standard has these names mean Windows' encoding, with its curly quotes. */
  return g_strdup (cltts_regex_matches ("(?i)^(?:iso-8859-1|latin1|us-ascii)$", found[1])
          ? "WINDOWS-1252"
          : found[1]);
}

xmlDoc *
cltts_xml_parse_html (GBytes *file, const gchar *encoding, ClttsSource source, GError **error)
{
  g_autofree gchar *declared = find_declared_encoding (file);
  g_autofree gchar *text = cltts_decode_text (file, encoding ? encoding : declared, error);

  return text ? cltts_xml_parse_html_text (text, source, error) : NULL;
}

xmlDoc *
cltts_xml_parse_html_text (const gchar *text, ClttsSource source, GError **error)
{
  g_autofree gchar *mended = cltts_mend_unclosed_tags (text, source);
  /* The parser would lose what follows these end tags, and makes nothing of an empty page. */
  g_autofree gchar *page = g_regex_replace_literal (
      cltts_regex_for_bytes ("(?i)</(?:body|html)\\s*+>|\\z"), mended, -1, 0, " <p></p>", 0, NULL);
  xmlDoc *document = NULL;

  /* Without XML_PARSE_HUGE, it stops at the 256th tag that was never closed. */
  if (page && strlen (page) <= G_MAXINT)
    document = htmlReadMemory (page, (gint) strlen (page), NULL, "UTF-8",
        QUIET | HTML_PARSE_RECOVER | HTML_PARSE_IGNORE_ENC | XML_PARSE_HUGE);
  if (!document)
    cltts_fail (error, CLTTS_ERROR_FORMAT, "It could not be read as HTML. Save it as plain text.");
  return document;
}

static gboolean
is_among (const gchar *word, gsize length, const gchar *words)
{
  for (const gchar *p = words; *p; p += *p == '|') {
    gsize size = strcspn (p, "|");

    if (size == length && g_ascii_strncasecmp (p, word, length) == 0)
      return TRUE;
    p += size;
  }
  return FALSE;
}

/* The parser of HTML leaves the prefix in a name. */
static const gchar *
skip_prefix (const xmlChar *name)
{
  const gchar *colon = strchr ((const gchar *) name, ':');

  return colon ? colon + 1 : (const gchar *) name;
}

static gboolean
is_called (const xmlChar *name, const gchar *names)
{
  return is_among (skip_prefix (name), strlen (skip_prefix (name)), names);
}

const gchar *
cltts_xml_get_name (const xmlNode *element)
{
  return skip_prefix (element->name);
}

gboolean
cltts_xml_is (const xmlNode *node, const gchar *names)
{
  return node && node->type == XML_ELEMENT_NODE && (!names || is_called (node->name, names));
}

xmlNode *
cltts_xml_find_next (xmlNode *node, const xmlNode *root, const gchar *names)
{
  do {
    if (node->type == XML_ELEMENT_NODE && node->children) {
      node = node->children;
      continue;
    }
    while (node != root && !node->next)
      node = node->parent;
    if (node == root)
      return NULL;
    node = node->next;
  } while (!cltts_xml_is (node, names));
  return node;
}

xmlNode *
cltts_xml_find (xmlNode *root, const gchar *names)
{
  return root ? cltts_xml_find_next (root, root, names) : NULL;
}

gchar *
cltts_xml_dup_text (const xmlNode *node)
{
  xmlChar *content = node ? xmlNodeGetContent (node) : NULL;
  gchar *text = g_utf8_make_valid (content ? (const gchar *) content : "", -1);

  xmlFree (content);
  return g_strstrip (text);
}

gchar *
cltts_xml_dup_entity (const xmlNode *reference)
{
  const htmlEntityDesc *known = htmlEntityLookup (reference->name);

  return known ? g_ucs4_to_utf8 (&known->value, 1, NULL, NULL, NULL)
               : cltts_xml_dup_text (reference);
}

/* Returns: FALSE if @node has more than @nodes_left nodes or @bytes_left bytes of text inside it */
static gboolean
fits (const xmlNode *node, gint *nodes_left, gssize *bytes_left)
{
  for (const xmlNode *child = node->children; child; child = child->next) {
    if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE)
      *bytes_left -=
          child->content ? (gssize) strnlen ((const gchar *) child->content, *bytes_left + 1) : 0;
    if (--*nodes_left < 0 || *bytes_left < 0 ||
        (child->type == XML_ELEMENT_NODE && !fits (child, nodes_left, bytes_left)))
      return FALSE;
  }
  return TRUE;
}

gchar *
cltts_xml_dup_short_text (const xmlNode *node, gsize limit)
{
  gint nodes_left = MAX_SHORT_NODES;
  gssize bytes_left = (gssize) limit + MAX_SHORT_SPACE;
  g_autofree gchar *text =
      node && fits (node, &nodes_left, &bytes_left) ? cltts_xml_dup_text (node) : NULL;

  return text && strlen (text) <= limit ? g_steal_pointer (&text) : NULL;
}

gchar *
cltts_xml_dup_attribute (const xmlNode *node, const gchar *name)
{
  for (const xmlAttr *attribute = node ? node->properties : NULL; attribute;
       attribute = attribute->next) {
    if (is_called (attribute->name, name))
      return cltts_xml_dup_text ((const xmlNode *) attribute);
  }
  return NULL;
}

gboolean
cltts_xml_has_word (const xmlNode *node, const gchar *name, const gchar *words)
{
  g_autofree gchar *value = cltts_xml_dup_attribute (node, name);

  if (!words)
    return value != NULL;
  for (const gchar *p = value; p && *p; p += strspn (p, " \t\n")) {
    gsize length = strcspn (p, " \t\n");

    if (is_among (p, length, words))
      return TRUE;
    p += length;
  }
  return FALSE;
}
