/* Reads the pages of an EPUB 2 or 3 in the order of its spine, with its table of contents. */
#include "src/documents/books/epub.h"

#include <string.h>

#include "opencl/base/macros.h"
#include "src/documents/books/finish.h"
#include "src/error.h"

#define ENCRYPTION "/META-INF/encryption.xml"
#define MAX_SHEETS_OF_A_PAGE 32
#define MAX_TITLE_BYTES 1000

/* An entry of the table of contents. */
typedef struct {
  gchar *target; /* a path, perhaps with "#id" */
  gchar *title;  /* nullable */
} Entry;

typedef struct {
  ClttsEpubPackage package;
  ClttsDraft draft;
  ClttsEpubSource *source; /* nullable */
  GArray *entries;         /* Entry */
  GHashTable *anchors;     /* places in the draft's text, by a path with or without "#id" */
  GHashTable *sheets;      /* ClttsStyleSheet by path */
  /* Sets of paths. */
  GHashTable *listed, *encrypted, *visited;
} Epub;

static void
epub_clear (Epub *self)
{
  cltts_epub_package_clear (&self->package);
  cltts_draft_clear (&self->draft);
  g_array_unref (self->entries);
  g_hash_table_unref (self->anchors);
  g_hash_table_unref (self->sheets);
  g_hash_table_unref (self->listed);
  g_hash_table_unref (self->encrypted);
  g_hash_table_unref (self->visited);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Epub, epub_clear)

static void
entry_clear (gpointer data)
{
  g_free (((Entry *) data)->target);
  g_free (((Entry *) data)->title);
}

/* The table of contents */

/* A navigation document may also list pages and pictures. Returns: (transfer none) (nullable) */
static xmlNode *
find_list_of_chapters (xmlNode *root)
{
  CLTTS_XML_FOR_EACH (nav, root, "nav") {
    if (cltts_xml_has_word (nav, "type", "toc"))
      return nav;
  }
  return cltts_xml_find (root, "navMap|nav");
}

/* Reads EPUB 3's navigation document, whose entries are links, or EPUB 2's NCX, where each
 * <content> follows the <text> of its label. @item: (nullable) */
static void
read_contents (Epub *self, const xmlNode *item)
{
  g_autofree gchar *path = cltts_epub_package_dup_path (&self->package, item);
  g_autoptr (xmlDoc) document = cltts_zip_parse (&self->package.zip, path, NULL);
  xmlNode *list = document ? find_list_of_chapters (xmlDocGetRootElement (document)) : NULL;
  const xmlNode *label = NULL;

  CLTTS_XML_FOR_EACH (node, list, "a|text|content") {
    Entry entry = { .target = cltts_zip_follow (node, "href|src", path) };

    if (!cltts_xml_is (node, "content"))
      label = node;
    if (!entry.target)
      continue;
    entry.title = cltts_xml_dup_short_text (label, MAX_TITLE_BYTES);
    g_hash_table_add (self->listed, g_strndup (entry.target, strcspn (entry.target, "#")));
    g_array_append_val (self->entries, entry);
  }
}

static void
place_entries (Epub *self)
{
  for (guint i = 0; i < self->entries->len; i++) {
    const Entry *entry = &g_array_index (self->entries, Entry, i);
    g_autofree gchar *path = g_strndup (entry->target, strcspn (entry->target, "#"));
    gpointer place;

    if (g_hash_table_lookup_extended (self->anchors, entry->target, NULL, &place) ||
        g_hash_table_lookup_extended (self->anchors, path, NULL, &place))
      cltts_draft_add_to_contents (&self->draft, GPOINTER_TO_SIZE (place), entry->title);
  }
}

/* The pages */

/* A page that is a picture may name a text to fall back on.
 * Returns: (transfer full) (nullable): NULL for a picture that does not, and for a missing item */
static gchar *
find_page (const Epub *self, const xmlNode *reference)
{
  const xmlNode *item = cltts_epub_package_get_item (&self->package, reference, "idref");
  g_autofree gchar *type = cltts_xml_dup_attribute (item, "media-type");

  if (type && !strstr (type, "ml"))
    item = cltts_epub_package_get_item (&self->package, item, "fallback");
  return cltts_epub_package_dup_path (&self->package, item);
}

/* Adds the style sheet @path to @sheets, after the sheets that it imports. */
static void
add_sheet (Epub *self, GPtrArray *sheets, const gchar *path, guint *room)
{
  GBytes *file = cltts_zip_get_file (&self->package.zip, path);
  g_autofree gchar *folder = NULL;
  ClttsStyleSheet *sheet;

  if (!file || g_bytes_get_size (file) == 0 || *room == 0)
    return;
  --*room;
  sheet = g_hash_table_lookup (self->sheets, path);
  if (!sheet) {
    g_autofree gchar *text =
        g_utf8_make_valid (g_bytes_get_data (file, NULL), (gssize) g_bytes_get_size (file));

    sheet = cltts_style_sheet_new (text);
    g_hash_table_insert (self->sheets, g_strdup (path), sheet);
  }
  folder = g_path_get_dirname (path);
  for (const gchar *const *name = cltts_style_sheet_get_imports (sheet); *name && *room; name++) {
    g_autofree gchar *imported = g_canonicalize_filename (*name, folder);

    add_sheet (self, sheets, imported, room);
  }
  g_ptr_array_add (sheets, sheet);
}

/* @params: all but the sheets */
static void
append_page (Epub *self, ClttsDraft *draft, xmlDoc *page, ClttsHtmlParams params)
{
  g_autoptr (GPtrArray) sheets = g_ptr_array_new ();
  xmlNode *root = xmlDocGetRootElement (page);
  guint room = MAX_SHEETS_OF_A_PAGE;

  CLTTS_XML_FOR_EACH (link, root, "link") {
    g_autofree gchar *sheet = cltts_zip_follow (link, "href", params.path);
    g_autofree gchar *media = cltts_xml_dup_attribute (link, "media");

    if (cltts_xml_has_word (link, "rel", "stylesheet") &&
        !cltts_xml_has_word (link, "rel", "alternate") &&
        (!media || cltts_css_media_applies (media)))
      add_sheet (self, sheets, sheet, &room);
  }
  params.sheets = sheets;
  cltts_html_append (draft, page, &params);
}

/* Notes and answers may stand outside the order of reading. The user is told if they have text. */
static void
leave_out (Epub *self, xmlDoc *page, const gchar *path)
{
  g_auto (ClttsDraft) aside = cltts_draft_start ();

  append_page (self, &aside, page, (ClttsHtmlParams){ .path = path });
  if (aside.book->text->len > 0)
    g_ptr_array_add (self->draft.book->warnings,
        g_strdup_printf (
            "The book keeps %s out of its reading order and its contents, so that is not read.",
            path + 1));
}

static gboolean
read_page (Epub *self, const xmlNode *reference, GError **error)
{
  const xmlNode *item = cltts_epub_package_get_item (&self->package, reference, "idref");
  g_autofree gchar *path = find_page (self, reference);
  g_autoptr (xmlDoc) page = NULL;

  if (item && (!path || !g_hash_table_add (self->visited, g_strdup (path))))
    return TRUE;
  /* Fonts are listed as encrypted in books that have no DRM, so only a page counts. */
  if (path && g_hash_table_contains (self->encrypted, path))
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The EPUB is locked with DRM. Get a copy without that from its seller.");
  page = cltts_zip_parse (&self->package.zip, path, error);
  if (!page)
    return FALSE;

  if (!cltts_xml_has_word (reference, "linear", "no") ||
      g_hash_table_contains (self->listed, path)) {
    GArray *places = self->source ? g_array_new (FALSE, FALSE, sizeof (ClttsHtmlPlace)) : NULL;

    g_hash_table_insert (
        self->anchors, g_strdup (path), GSIZE_TO_POINTER (self->draft.book->text->len));
    append_page (self, &self->draft, page,
        (ClttsHtmlParams){ .anchors = self->anchors, .path = path, .places = places });
    if (places)
      g_array_append_vals (self->source->pages,
          &(ClttsEpubPage){ g_steal_pointer (&path), g_steal_pointer (&page), places }, 1);
  } else if (!cltts_xml_has_word (item, "properties", "nav")) {
    leave_out (self, page, path);
  }
  return TRUE;
}

static void
read_encryption (Epub *self)
{
  g_autoptr (xmlDoc) document = cltts_zip_parse (&self->package.zip, ENCRYPTION, NULL);

  CLTTS_XML_FOR_EACH (reference, xmlDocGetRootElement (document), "CipherReference") {
    gchar *path = cltts_zip_follow (reference, "URI", "/");

    if (path)
      g_hash_table_add (self->encrypted, path);
  }
}

static gboolean
read_book (Epub *self, GError **error)
{
  ClttsEpubPackage *package = &self->package;
  const xmlNode *navigation = cltts_epub_package_find_item (package, "nav");
  const xmlNode *ncx = cltts_epub_package_get_item (package, package->spine, "toc");

  CLTTS_XML_FOR_EACH (item, package->manifest, "item") {
    if (item == navigation || item == ncx || cltts_xml_has_word (item, "media-type", "text/css"))
      cltts_zip_want (&package->zip, cltts_epub_package_dup_path (package, item));
  }
  CLTTS_XML_FOR_EACH (reference, package->spine, "itemref")
    cltts_zip_want (&package->zip, find_page (self, reference));
  if (!cltts_zip_unpack (&package->zip, ENCRYPTION, error) ||
      !cltts_epub_package_describe (package, self->draft.book, error))
    return FALSE;

  read_encryption (self);
  read_contents (self, navigation);
  if (self->entries->len == 0)
    read_contents (self, ncx);
  CLTTS_XML_FOR_EACH (reference, package->spine, "itemref") {
    if (!read_page (self, reference, error))
      return FALSE;
  }
  place_entries (self);
  return TRUE;
}

static GHashTable *
new_table (GDestroyNotify free_value)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_value);
}

static void
page_clear (gpointer data)
{
  ClttsEpubPage *page = data;

  g_free (page->path);
  xmlFreeDoc (page->document);
  g_array_unref (page->places);
}

void
cltts_epub_source_clear (ClttsEpubSource *self)
{
  g_clear_pointer (&self->pages, g_array_unref);
  g_clear_pointer (&self->moves, g_array_unref);
  if (self->text)
    g_string_free (g_steal_pointer (&self->text), TRUE);
}

ClttsBook *
cltts_epub_read (GBytes *file, ClttsEpubSource *source, GError **error)
{
  g_auto (Epub) self = {
    .draft = cltts_draft_start (),
    .source = source,
    .entries = cltts_owning_array_new (sizeof (Entry), entry_clear),
    .anchors = new_table (NULL),
    .sheets = new_table ((GDestroyNotify) cltts_style_sheet_free),
    .listed = new_table (NULL),
    .encrypted = new_table (NULL),
    .visited = new_table (NULL),
  };

  if (source) {
    source->pages = cltts_owning_array_new (sizeof (ClttsEpubPage), page_clear);
    source->moves = self.draft.moves = g_array_new (FALSE, FALSE, sizeof (ClttsMove));
  }
  if (!cltts_epub_package_open (&self.package, file, error) || !read_book (&self, error))
    return NULL;
  if (source)
    source->text = g_string_new (self.draft.book->text->str);
  return cltts_draft_finish (&self.draft);
}

ClttsBook *
cltts_book_read_epub (GBytes *file, GError **error)
{
  return cltts_epub_read (file, NULL, error);
}
