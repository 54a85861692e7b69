/* EPUB 2 and 3. A container names the package, whose manifest lists the files, and whose spine
 * gives the order in which they are read. Paths start with a slash, at the archive's root. */
#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "src/documents/books/html.h"
#include "src/error.h"

#define CONTAINER "/META-INF/container.xml"
#define ENCRYPTION "/META-INF/encryption.xml"
#define MAX_UNPACKED_MEGABYTES 512
#define GET_AGAIN "Download or export the book again."

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Archive, archive_read_free)

typedef struct {
  GBytes *archive;
  GHashTable *files; /* GBytes by path; NULL for one that is wanted and not unpacked */
  gsize room;        /* the bytes that may still be unpacked */

  gchar *package_path;
  xmlDoc *package;
  GHashTable *items;   /* the manifest's elements, by id */
  GHashTable *anchors; /* places in the text, by a path with or without an id */
  ClttsDraft draft;
} Epub;

/* An entry of the table of contents. */
typedef struct {
  gchar *target; /* a path, perhaps with an id */
  gchar *title;
} Entry;

static void
epub_clear (Epub *self)
{
  g_hash_table_unref (self->files);
  g_hash_table_unref (self->items);
  g_hash_table_unref (self->anchors);
  g_clear_pointer (&self->package, xmlFreeDoc);
  g_free (self->package_path);
  cltts_draft_clear (&self->draft);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Epub, epub_clear)

static void
entry_clear (gpointer data)
{
  g_free (((Entry *) data)->target);
  g_free (((Entry *) data)->title);
}

/* Some systems store accents decomposed. Returns: (transfer full) */
static gchar *
make_path (const gchar *name, const gchar *folder)
{
  g_autofree gchar *valid = g_utf8_make_valid (name, -1);
  g_autofree gchar *composed = g_utf8_normalize (valid, -1, G_NORMALIZE_NFC);

  return g_canonicalize_filename (composed, folder);
}

/* Follows the link in an @attribute of @node, which is in the file @base.
 * Returns: (transfer full) (nullable): a path, with the link's id if it has one */
static gchar *
follow (const xmlNode *node, const gchar *attribute, const gchar *base)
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

  return cltts_fail (error, CLTTS_ERROR_FORMAT, "The EPUB is damaged or not whole (%s). " GET_AGAIN,
      reason ? reason : "it ends too early");
}

static GBytes *
unpack_entry (Epub *self, Archive *archive, GError **error)
{
  g_autoptr (GByteArray) content = g_byte_array_new ();
  guint8 piece[16384];
  la_ssize_t size;

  while ((size = archive_read_data (archive, piece, sizeof (piece))) > 0 &&
      (gsize) size <= self->room) {
    g_byte_array_append (content, piece, size);
    self->room -= size;
  }
  if (size < 0)
    refuse_archive (archive, error);
  if (size > 0)
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The EPUB's text has over %d MB, which no book does. " GET_AGAIN, MAX_UNPACKED_MEGABYTES);
  return size == 0 ? g_byte_array_free_to_bytes (g_steal_pointer (&content)) : NULL;
}

/* Unpacks the files that are wanted, so that a book's pictures and sounds take no memory. */
static gboolean
unpack (Epub *self, GError **error)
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

/* @path: (nullable) */
static void
want (Epub *self, const gchar *path)
{
  if (path && !g_hash_table_contains (self->files, path))
    g_hash_table_insert (self->files, g_strdup (path), NULL);
}

/* Books often have faults that XML does not forgive. @path: (nullable) */
static xmlDoc *
parse (Epub *self, const gchar *path, GError **error)
{
  GBytes *file = path ? g_hash_table_lookup (self->files, path) : NULL;
  xmlDoc *document = file ? cltts_xml_parse (file) : NULL;

  if (!file)
    cltts_fail (error, CLTTS_ERROR_FORMAT, "The EPUB lacks %s%s. " GET_AGAIN,
        path ? "its file " : "a part that it names", path ? path + 1 : "");
  if (!file || document)
    return document;
  document = cltts_xml_parse_html (file, NULL, NULL);
  if (!document)
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The EPUB's file %s is not text in its encoding. " GET_AGAIN, path + 1);
  return document;
}

static xmlNode *
find_in_package (const Epub *self, const gchar *name)
{
  return cltts_xml_find (xmlDocGetRootElement (self->package), name);
}

#define FOR_EACH(node, root, names) \
  for (xmlNode * (node) = cltts_xml_find (root, names); (node); \
       (node) = cltts_xml_find_next (node, root, names))

static gboolean
open_package (Epub *self, GError **error)
{
  g_autoptr (xmlDoc) container = NULL;
  xmlNode *manifest;

  want (self, CONTAINER);
  want (self, ENCRYPTION);
  container = unpack (self, error) ? parse (self, CONTAINER, error) : NULL;
  if (!container)
    return FALSE;
  self->package_path =
      follow (cltts_xml_find (xmlDocGetRootElement (container), "rootfile"), "full-path", "/");
  want (self, self->package_path);
  self->package = unpack (self, error) ? parse (self, self->package_path, error) : NULL;
  if (!self->package)
    return FALSE;

  manifest = find_in_package (self, "manifest");
  FOR_EACH (item, manifest, "item") {
    gchar *id = cltts_xml_dup_attribute (item, "id");

    if (id)
      g_hash_table_insert (self->items, id, item);
  }
  if (!cltts_xml_find (find_in_package (self, "spine"), "itemref"))
    return cltts_fail (error, CLTTS_ERROR_FORMAT, "The EPUB lists nothing to read. " GET_AGAIN);
  return TRUE;
}

/* Returns: (transfer none) (nullable): the item whose id is in an @attribute of @node (nullable) */
static xmlNode *
get_item (const Epub *self, const xmlNode *node, const gchar *attribute)
{
  g_autofree gchar *id = cltts_xml_dup_attribute (node, attribute);

  return id ? g_hash_table_lookup (self->items, id) : NULL;
}

/* @item: (nullable). Returns: (transfer full) (nullable) */
static gchar *
get_path (const Epub *self, const xmlNode *item)
{
  return follow (item, "href", self->package_path);
}

/* Returns: (transfer none) (nullable) */
static xmlNode *
find_item_with (const Epub *self, const gchar *property)
{
  xmlNode *manifest = find_in_package (self, "manifest");

  FOR_EACH (item, manifest, "item") {
    if (cltts_xml_has_word (item, "properties", property))
      return item;
  }
  return NULL;
}

/* Returns: (transfer full) (nullable) */
static gchar *
find_cover (const Epub *self)
{
  xmlNode *item = find_item_with (self, "cover-image"),
          *metadata = find_in_package (self, "metadata");

  FOR_EACH (meta, metadata, "meta") {
    if (!item && cltts_xml_has_word (meta, "name", "cover"))
      item = get_item (self, meta, "content");
  }
  return get_path (self, item);
}

/* A page that is a picture may name a text to fall back on.
 * Returns: (transfer full) (nullable): NULL for a picture that does not */
static gchar *
find_page (const Epub *self, const xmlNode *reference, gboolean *is_missing)
{
  const xmlNode *item = get_item (self, reference, "idref");
  g_autofree gchar *type = cltts_xml_dup_attribute (item, "media-type");

  *is_missing = item == NULL;
  if (type && !strstr (type, "ml"))
    item = get_item (self, item, "fallback");
  return get_path (self, item);
}

static void
describe (Epub *self)
{
  xmlNode *metadata = find_in_package (self, "metadata");
  g_autofree gchar *title = cltts_xml_dup_text (cltts_xml_find (metadata, "title"));
  g_autoptr (GString) authors = g_string_new (NULL);

  FOR_EACH (creator, metadata, "creator") {
    g_autofree gchar *name = cltts_xml_dup_text (creator);
    g_autofree gchar *role = cltts_xml_dup_attribute (creator, "role");

    if (!role || g_str_equal (role, "aut"))
      g_string_append_printf (authors, "%s%s", authors->len ? ", " : "", name);
  }
  cltts_draft_describe (&self->draft.book->title, title);
  cltts_draft_describe (&self->draft.book->author, authors->str);
}

/* Returns: (transfer none) (nullable): the list of the chapters, among those of pages and pictures
 */
static xmlNode *
find_list (xmlNode *root)
{
  FOR_EACH (nav, root, "nav") {
    if (cltts_xml_has_word (nav, "type", "toc"))
      return nav;
  }
  return cltts_xml_find (root, "navMap|nav");
}

/* Reads EPUB 3's navigation document or EPUB 2's NCX. @path: (nullable) */
static void
read_contents (Epub *self, const gchar *path, GArray *entries)
{
  g_autoptr (xmlDoc) document = path ? parse (self, path, NULL) : NULL;
  xmlNode *list = document ? find_list (xmlDocGetRootElement (document)) : NULL;

  FOR_EACH (link, list, "a|navPoint") {
    gboolean is_old = cltts_xml_is (link, "navPoint");
    Entry entry = { .target = is_old ? follow (cltts_xml_find (link, "content"), "src", path)
                                     : follow (link, "href", path) };

    if (!entry.target)
      continue;
    entry.title = cltts_xml_dup_text (is_old ? cltts_xml_find (link, "text") : link);
    g_array_append_val (entries, entry);
  }
}

static gboolean
is_in_contents (const GArray *entries, const gchar *path)
{
  for (guint i = 0; path && i < entries->len; i++) {
    const gchar *target = g_array_index (entries, Entry, i).target;

    if (g_str_has_prefix (target, path) && strcspn (target, "#") == strlen (path))
      return TRUE;
  }
  return FALSE;
}

/* Fonts are listed as encrypted in books that have no DRM, so only a page counts. */
static gboolean
is_encrypted (xmlDoc *encryption, const gchar *path)
{
  xmlNode *root = encryption ? xmlDocGetRootElement (encryption) : NULL;

  FOR_EACH (reference, root, "CipherReference") {
    g_autofree gchar *encrypted = follow (reference, "URI", "/");

    if (g_strcmp0 (encrypted, path) == 0)
      return TRUE;
  }
  return FALSE;
}

/* Notes and answers may stand outside the order of reading. The user is told if they have text. */
static void
leave_out (Epub *self, xmlDoc *page, const gchar *path)
{
  g_auto (ClttsDraft) aside = { 0 };

  cltts_draft_init (&aside);
  cltts_html_append (&aside, page, NULL, NULL);
  if (aside.book->text->len > 0)
    g_ptr_array_add (self->draft.book->warnings,
        g_strdup_printf (
            "The book keeps %s out of its reading order and its contents, so that is not read.",
            path + 1));
}

static gboolean
read_pages (Epub *self, const GArray *entries, GError **error)
{
  g_autoptr (xmlDoc) encryption = parse (self, ENCRYPTION, NULL);
  xmlNode *spine = find_in_package (self, "spine");

  FOR_EACH (reference, spine, "itemref") {
    gboolean is_missing;
    g_autofree gchar *path = find_page (self, reference, &is_missing);
    g_autoptr (xmlDoc) page = NULL;

    if (!is_missing && (!path || g_hash_table_contains (self->anchors, path)))
      continue;
    if (path && is_encrypted (encryption, path))
      return cltts_fail (error, CLTTS_ERROR_FORMAT,
          "The EPUB is locked with DRM. Get a copy without that from its seller.");
    page = parse (self, path, error);
    if (!page)
      return FALSE;
    if (cltts_xml_has_word (reference, "linear", "no") && !is_in_contents (entries, path)) {
      /* Nothing is lost with the table of contents, which becomes the chapters. */
      if (!cltts_xml_has_word (get_item (self, reference, "idref"), "properties", "nav"))
        leave_out (self, page, path);
      continue;
    }
    g_hash_table_insert (
        self->anchors, g_strdup (path), GSIZE_TO_POINTER (self->draft.book->text->len));
    cltts_html_append (&self->draft, page, self->anchors, path);
  }
  return TRUE;
}

static void
place_entries (Epub *self, const GArray *entries)
{
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);
    g_autofree gchar *path = g_strndup (entry->target, strcspn (entry->target, "#"));
    gpointer place;

    if (g_hash_table_lookup_extended (self->anchors, entry->target, NULL, &place) ||
        g_hash_table_lookup_extended (self->anchors, path, NULL, &place))
      cltts_draft_add_to_contents (&self->draft, GPOINTER_TO_SIZE (place), entry->title);
  }
}

static gboolean
read_book (Epub *self, GError **error)
{
  xmlNode *spine = find_in_package (self, "spine");
  g_autofree gchar *navigation = get_path (self, find_item_with (self, "nav"));
  g_autofree gchar *ncx = get_path (self, get_item (self, spine, "toc"));
  g_autofree gchar *cover = find_cover (self);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_array_set_clear_func (entries, entry_clear);
  want (self, navigation);
  want (self, ncx);
  want (self, cover);
  FOR_EACH (reference, spine, "itemref") {
    gboolean is_missing;
    g_autofree gchar *path = find_page (self, reference, &is_missing);

    want (self, path);
  }
  if (!unpack (self, error))
    return FALSE;

  describe (self);
  if (cover && g_hash_table_lookup (self->files, cover))
    self->draft.book->cover = g_bytes_ref (g_hash_table_lookup (self->files, cover));
  read_contents (self, navigation, entries);
  if (entries->len == 0)
    read_contents (self, ncx, entries);
  if (!read_pages (self, entries, error))
    return FALSE;
  place_entries (self, entries);
  return TRUE;
}

ClttsBook *
cltts_book_read_epub (GBytes *file, GError **error)
{
  g_auto (Epub) self = {
    .archive = file,
    .files =
        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref),
    .room = (gsize) MAX_UNPACKED_MEGABYTES << 20,
    .items = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .anchors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };

  cltts_draft_init (&self.draft);
  if (!open_package (&self, error) || !read_book (&self, error))
    return NULL;
  return cltts_draft_finish (&self.draft);
}
