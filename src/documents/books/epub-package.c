#include "src/documents/books/epub-package.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/draft.h"
#include "src/error.h"
#include "src/text/core/language-code.h"

#define CONTAINER "/META-INF/container.xml"
#define MAX_FILE_MEGABYTES 64
#define MAX_UNPACKED_MEGABYTES 256
/* XML entities may make a file so many times as large, and add so many bytes beyond that. */
#define MAX_ENTITY_FACTOR 4
#define MAX_ENTITY_BYTES 16384

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Archive, archive_read_free)

/* The archive */

/* Some systems store accents decomposed. Returns: (transfer full) */
static gchar *
make_path (const gchar *name, const gchar *folder)
{
  g_autofree gchar *valid = g_utf8_make_valid (name, -1);
  g_autofree gchar *composed = g_utf8_normalize (valid, -1, G_NORMALIZE_NFC);

  return g_canonicalize_filename (composed, folder);
}

gchar *
cltts_epub_follow (const xmlNode *node, const gchar *attribute, const gchar *base)
{
  g_autofree gchar *link = cltts_xml_dup_attribute (node, attribute);
  g_autofree gchar *plain = link ? g_uri_unescape_string (link, NULL) : NULL;
  g_autofree gchar *folder = g_path_get_dirname (base);

  if (!link)
    return NULL;
  if (*link == '#')
    return g_strconcat (base, link, NULL);
  return make_path (plain ? plain : link, folder);
}

static gboolean
refuse_archive (Archive *archive, GError **error)
{
  const gchar *reason = archive_error_string (archive);

  return cltts_fail (error, CLTTS_ERROR_FORMAT,
      "The EPUB is damaged or not whole (%s). " CLTTS_EPUB_GET_AGAIN,
      reason ? reason : "it ends too early");
}

static GBytes *
unpack_entry (ClttsEpubPackage *self, Archive *archive, GError **error)
{
  g_autoptr (GByteArray) content = g_byte_array_new ();
  guint8 piece[16384];
  la_ssize_t size;

  while ((size = archive_read_data (archive, piece, sizeof (piece))) > 0 &&
      (gsize) size <= self->room && content->len >> 20 < MAX_FILE_MEGABYTES) {
    g_byte_array_append (content, piece, size);
    self->room -= size;
  }
  if (size < 0)
    refuse_archive (archive, error);
  if (size > 0)
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The EPUB's text has over %d MB, or over %d MB in one file, which no book "
        "does. " CLTTS_EPUB_GET_AGAIN,
        MAX_UNPACKED_MEGABYTES, MAX_FILE_MEGABYTES);
  return size == 0 ? g_byte_array_free_to_bytes (g_steal_pointer (&content)) : NULL;
}

static gboolean
unpack_wanted (ClttsEpubPackage *self, GError **error)
{
  g_autoptr (Archive) archive = archive_read_new ();
  struct archive_entry *entry;
  gint status;

  archive_read_support_format_zip_seekable (archive);
  if (archive_read_open_memory (archive, g_bytes_get_data (self->archive, NULL),
          g_bytes_get_size (self->archive)) != ARCHIVE_OK)
    return refuse_archive (archive, error);
  while ((status = archive_read_next_header (archive, &entry)) == ARCHIVE_OK ||
      status == ARCHIVE_WARN) {
    const gchar *name = archive_entry_pathname_utf8 (entry);
    g_autofree gchar *path = NULL;
    gpointer content;

    name = name ? name : archive_entry_pathname (entry);
    path = make_path (name ? name : "", "/");
    if (!g_hash_table_lookup_extended (self->files, path, NULL, &content) || content)
      continue;
    content = unpack_entry (self, archive, error);
    if (!content)
      return FALSE;
    g_hash_table_insert (self->files, g_steal_pointer (&path), content);
  }
  return status == ARCHIVE_EOF || refuse_archive (archive, error);
}

/* libarchive passes every name through the locale's encoding, and in the C locale it loses a name
 * with an accent. So this thread alone uses UTF-8 meanwhile. */
gboolean
cltts_epub_package_unpack (ClttsEpubPackage *self, GError **error)
{
  locale_t utf8 = newlocale (LC_CTYPE_MASK, "C.UTF-8", NULL), usual = uselocale (utf8);
  gboolean ok = unpack_wanted (self, error);

  uselocale (usual);
  if (utf8)
    freelocale (utf8);
  return ok;
}

void
cltts_epub_package_want (ClttsEpubPackage *self, gchar *path)
{
  if (path && !g_hash_table_contains (self->files, path))
    g_hash_table_insert (self->files, path, NULL);
  else
    g_free (path);
}

GBytes *
cltts_epub_package_get_file (const ClttsEpubPackage *self, const gchar *path)
{
  return path ? g_hash_table_lookup (self->files, path) : NULL;
}

xmlDoc *
cltts_epub_package_parse (const ClttsEpubPackage *self, const gchar *path, GError **error)
{
  GBytes *file = cltts_epub_package_get_file (self, path);
  g_autoptr (xmlDoc) document = file ? cltts_xml_parse (file) : NULL;

  if (!file) {
    cltts_fail (error, CLTTS_ERROR_FORMAT, "The EPUB lacks %s%s. " CLTTS_EPUB_GET_AGAIN,
        path ? "its file " : "a part that it names", path ? path + 1 : "");
    return NULL;
  }
  if (document &&
      cltts_xml_entities_exceed (
          document, MAX_ENTITY_FACTOR * g_bytes_get_size (file) + MAX_ENTITY_BYTES)) {
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The XML entities in the EPUB's file %s expand to many times its size, which no book's "
        "do. " CLTTS_EPUB_GET_AGAIN,
        path + 1);
    return NULL;
  }
  if (!document)
    document = cltts_xml_parse_html (file, NULL, CLTTS_SOURCE_EPUB, NULL);
  if (!document)
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The EPUB's file %s is not text in its encoding. " CLTTS_EPUB_GET_AGAIN, path + 1);
  return g_steal_pointer (&document);
}

/* The package */

/* @path: (nullable) */
static xmlDoc *
unpack_and_parse (ClttsEpubPackage *self, const gchar *path, GError **error)
{
  cltts_epub_package_want (self, g_strdup (path));
  return cltts_epub_package_unpack (self, error) ? cltts_epub_package_parse (self, path, error)
                                                 : NULL;
}

gboolean
cltts_epub_package_open (ClttsEpubPackage *self, GBytes *archive, GError **error)
{
  g_autoptr (xmlDoc) container = NULL;
  xmlNode *root;

  *self = (ClttsEpubPackage){
    .archive = archive,
    .files =
        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref),
    .room = (gsize) MAX_UNPACKED_MEGABYTES << 20,
    .items = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  container = unpack_and_parse (self, CONTAINER, error);
  if (!container)
    return FALSE;
  self->path = cltts_epub_follow (
      cltts_xml_find (xmlDocGetRootElement (container), "rootfile"), "full-path", "/");
  self->document = unpack_and_parse (self, self->path, error);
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
          error, CLTTS_ERROR_FORMAT, "The EPUB lists nothing to read. " CLTTS_EPUB_GET_AGAIN);
}

void
cltts_epub_package_clear (ClttsEpubPackage *self)
{
  g_clear_pointer (&self->files, g_hash_table_unref);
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
  gchar *path = cltts_epub_follow (node, "href", self->path);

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
  g_autoptr (xmlDoc) page = path ? unpack_and_parse (self, path, NULL) : NULL;
  xmlNode *body = page ? cltts_xml_find (xmlDocGetRootElement (page), "body") : NULL;
  g_autofree gchar *text = cltts_xml_dup_text (body);

  return body && !(must_be_bare && *text)
      ? cltts_epub_follow (cltts_xml_find (body, "img|image"), "src|href", path)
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

/* Without a declaration, the cover is a picture that is called so, or one that fills the first
 * page.
 */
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

    cltts_epub_package_want (self, g_strdup (path));
    if (path && !cltts_epub_package_unpack (self, error))
      return FALSE;
    if (cltts_epub_package_get_file (self, path))
      book->cover = g_bytes_ref (cltts_epub_package_get_file (self, path));
  }
  return TRUE;
}
