#include "src/documents/books/epub-package.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/draft.h"
#include "src/error.h"
#include "src/text/core/language-code.h"

#define CONTAINER "/META-INF/container.xml"

/* The package */

gboolean
cltts_epub_package_open (ClttsEpubPackage *self, GBytes *archive, GError **error)
{
  g_autoptr (xmlDoc) container = NULL;
  xmlNode *root;

  *self = (ClttsEpubPackage){
    .items = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  cltts_zip_init (&self->zip, archive, "EPUB");
  container = cltts_zip_load (&self->zip, CONTAINER, error);
  if (!container)
    return FALSE;
  self->path = cltts_zip_follow (
      cltts_xml_find (xmlDocGetRootElement (container), "rootfile"), "full-path", "/");
  self->document = cltts_zip_load (&self->zip, self->path, error);
  if (!self->document)
    return FALSE;

  root = xmlDocGetRootElement (self->document);
  self->metadata = cltts_xml_find (root, "metadata");
  self->manifest = cltts_xml_find (root, "manifest");
  self->spine = cltts_xml_find (root, "spine");
  CLTTS_XML_FOR_EACH (item, self->manifest, "item") {
    gchar *id = cltts_xml_dup_attribute (item, "id");

    if (id)
      g_hash_table_insert (self->items, id, item);
  }
  return cltts_xml_find (self->spine, "itemref") ||
      cltts_fail (
          error, CLTTS_ERROR_FORMAT, "The EPUB lists nothing to read. " CLTTS_ZIP_GET_AGAIN);
}

void
cltts_epub_package_clear (ClttsEpubPackage *self)
{
  cltts_zip_clear (&self->zip);
  g_clear_pointer (&self->items, g_hash_table_unref);
  g_clear_pointer (&self->document, xmlFreeDoc);
  g_clear_pointer (&self->path, g_free);
}

xmlNode *
cltts_epub_package_get_item (
    const ClttsEpubPackage *self, const xmlNode *node, const gchar *attribute)
{
  g_autofree gchar *id = cltts_xml_dup_attribute (node, attribute);

  return id ? g_hash_table_lookup (self->items, id) : NULL;
}

xmlNode *
cltts_epub_package_find_item (const ClttsEpubPackage *self, const gchar *property)
{
  CLTTS_XML_FOR_EACH (item, self->manifest, "item") {
    if (cltts_xml_has_word (item, "properties", property))
      return item;
  }
  return NULL;
}

gchar *
cltts_epub_package_dup_path (const ClttsEpubPackage *self, const xmlNode *node)
{
  g_autofree gchar *link = cltts_xml_dup_attribute (node, "href");
  gchar *path = cltts_zip_follow (node, "href", self->path);

  /* Some books list a page once for each of its sections. */
  if (link && strchr (link, '#') && strchr (path, '#'))
    *strrchr (path, '#') = '\0';
  return path;
}

/* The metadata */

/* EPUB 3 gives a creator's roles in <meta refines="#id" property="role">.
 * Returns: (transfer full): for each id with a role, whether one of its roles is the author's */
static GHashTable *
read_refined_roles (const ClttsEpubPackage *self)
{
  GHashTable *roles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  CLTTS_XML_FOR_EACH (meta, self->metadata, "meta") {
    g_autofree gchar *link = cltts_xml_dup_attribute (meta, "refines");
    g_autofree gchar *role = cltts_xml_dup_short_text (meta, 16);
    const gchar *id = link ? link + (*link == '#') : NULL;

    if (id && role && cltts_xml_has_word (meta, "property", "role") &&
        !g_hash_table_lookup (roles, id))
      g_hash_table_insert (
          roles, g_strdup (id), GINT_TO_POINTER (g_ascii_strcasecmp (role, "aut") == 0));
  }
  return roles;
}

/* A creator with no role counts as an author. A book with no author gets its other creators, such
 * as the editors of a collection. */
static void
read_authors (const ClttsEpubPackage *self, ClttsBook *book)
{
  g_autoptr (GHashTable) roles = read_refined_roles (self);
  g_autoptr (GString) authors = g_string_new (NULL), others = g_string_new (NULL);

  CLTTS_XML_FOR_EACH (creator, self->metadata, "creator") {
    g_autofree gchar *name = cltts_xml_dup_short_text (creator, 1000);
    g_autofree gchar *id = cltts_xml_dup_attribute (creator, "id");
    gpointer is_author = GINT_TO_POINTER (!cltts_xml_has_word (creator, "role", NULL) ||
        cltts_xml_has_word (creator, "role", "aut|author"));
    GString *list;

    if (id && g_hash_table_contains (roles, id))
      is_author = g_hash_table_lookup (roles, id);
    list = is_author ? authors : others;
    if (name && *name)
      g_string_append_printf (list, "%s%s", list->len ? ", " : "", name);
  }
  cltts_draft_describe (&book->author, authors->len ? authors->str : others->str);
}

/* Returns: (transfer full) (nullable): the path of the first picture in the page @path (nullable).
 * If it @must_be_bare, the page may have no text. */
static gchar *
find_picture_in (ClttsEpubPackage *self, const gchar *path, gboolean must_be_bare)
{
  g_autoptr (xmlDoc) page = path ? cltts_zip_load (&self->zip, path, NULL) : NULL;
  xmlNode *body = page ? cltts_xml_find (xmlDocGetRootElement (page), "body") : NULL;
  g_autofree gchar *text = cltts_xml_dup_text (body);

  return body && !(must_be_bare && *text)
      ? cltts_zip_follow (cltts_xml_find (body, "img|image"), "src|href", path)
      : NULL;
}

/* @path: (transfer full) (nullable): a picture, or a page that shows one
 * Returns: (transfer full) (nullable): the path of that picture */
static gchar *
resolve_cover (ClttsEpubPackage *self, gchar *path)
{
  g_autofree gchar *owned = path;

  return path && cltts_regex_matches ("(?i)\\.(?:x?html?|xml|svg)$", path)
      ? find_picture_in (self, path, FALSE)
      : g_steal_pointer (&owned);
}

/* EPUB 2 names the id of the cover's item in <meta name="cover">; some books put its path there. */
static gchar *
find_declared_cover (ClttsEpubPackage *self)
{
  xmlNode *item = cltts_epub_package_find_item (self, "cover-image");
  xmlNode *guide = cltts_xml_find (xmlDocGetRootElement (self->document), "guide");

  if (item)
    return cltts_epub_package_dup_path (self, item);
  CLTTS_XML_FOR_EACH (meta, self->metadata, "meta") {
    g_autofree gchar *name = cltts_xml_dup_attribute (meta, "content");

    if (!name || !cltts_xml_has_word (meta, "name", "cover"))
      continue;
    item = cltts_epub_package_get_item (self, meta, "content");
    CLTTS_XML_FOR_EACH (other, item ? NULL : self->manifest, "item") {
      g_autofree gchar *link = cltts_xml_dup_attribute (other, "href");

      if (!item && link && *name &&
          (g_str_has_suffix (link, name) || g_str_has_suffix (name, link)))
        item = other;
    }
    if (item)
      return cltts_epub_package_dup_path (self, item);
    break;
  }
  CLTTS_XML_FOR_EACH (reference, guide, "reference") {
    if (cltts_xml_has_word (reference, "type", "cover"))
      return cltts_epub_package_dup_path (self, reference);
  }
  return NULL;
}

/* An undeclared cover is a picture that is called so, or one that fills the first page. */
static gchar *
guess_cover (ClttsEpubPackage *self)
{
  g_autofree gchar *first_page = cltts_epub_package_dup_path (
      self, cltts_epub_package_get_item (self, cltts_xml_find (self->spine, "itemref"), "idref"));

  CLTTS_XML_FOR_EACH (item, self->manifest, "item") {
    g_autofree gchar *id = cltts_xml_dup_attribute (item, "id");
    g_autofree gchar *link = cltts_xml_dup_attribute (item, "href");
    g_autofree gchar *names = g_strjoin (" ", id ? id : "", link, NULL);

    if (cltts_xml_has_word (item, "media-type", "image/jpeg|image/jpg|image/png") &&
        cltts_regex_matches ("(?i)^(?!.*back).*(?<!dis|re|un)cover(?![^ ]*/)", names))
      return cltts_epub_package_dup_path (self, item);
  }
  return find_picture_in (self, first_page, TRUE);
}

gboolean
cltts_epub_package_describe (ClttsEpubPackage *self, ClttsBook *book, GError **error)
{
  g_autofree gchar *title = cltts_xml_dup_text (cltts_xml_find (self->metadata, "title"));
  g_autofree gchar *language = cltts_xml_dup_text (cltts_xml_find (self->metadata, "language"));

  cltts_draft_describe (&book->title, title);
  read_authors (self, book);
  book->language = cltts_language_code_intern (language);
  for (gboolean guesses = FALSE; guesses <= TRUE && !book->cover; guesses++) {
    g_autofree gchar *path =
        guesses ? guess_cover (self) : resolve_cover (self, find_declared_cover (self));

    if (path && !cltts_zip_unpack (&self->zip, path, error))
      return FALSE;
    if (cltts_zip_get_file (&self->zip, path))
      book->cover = g_bytes_ref (cltts_zip_get_file (&self->zip, path));
  }
  return TRUE;
}
