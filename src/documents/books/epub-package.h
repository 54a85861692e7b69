/* The archive of an EPUB, and the package document that describes it.
 *
 * META-INF/container.xml names the package. The package's manifest lists the book's files, its
 * spine gives the order in which they are read, and its metadata names the title and the author.
 * A path here starts with a slash, at the root of the archive. */
#pragma once

#include "src/documents/books/book.h"
#include "src/documents/books/xml.h"

#define CLTTS_EPUB_GET_AGAIN "Download or export the book again."

typedef struct {
  xmlNode *metadata, *manifest, *spine; /* the first two are nullable */

  /*< private >*/
  GBytes *archive;
  GHashTable *files; /* GBytes by path; NULL for a file that is wanted and not yet unpacked */
  gsize room;        /* the bytes that may still be unpacked */
  gchar *path;       /* of the package */
  xmlDoc *document;
  GHashTable *items; /* the manifest's elements, by id */
} ClttsEpubPackage;

/* @archive must outlive @self. Call cltts_epub_package_clear() also after a failure. */
gboolean cltts_epub_package_open (ClttsEpubPackage *self, GBytes *archive, GError **error);
void cltts_epub_package_clear (ClttsEpubPackage *self);

/* Only the files that are wanted get unpacked, so that pictures and sounds take no memory.
 * @path: (nullable) (transfer full) */
void cltts_epub_package_want (ClttsEpubPackage *self, gchar *path);
gboolean cltts_epub_package_unpack (ClttsEpubPackage *self, GError **error);
/* @path: (nullable). Returns: (transfer none) (nullable): a file that was unpacked */
GBytes *cltts_epub_package_get_file (const ClttsEpubPackage *self, const gchar *path);
/* Parses an unpacked file as XML, or as HTML if it is not well-formed. @path: (nullable) */
xmlDoc *cltts_epub_package_parse (const ClttsEpubPackage *self, const gchar *path, GError **error);

/* In the rest, any node may be NULL, and so may the result. */

/* Returns: (transfer none): the manifest's item whose id is in the @attribute of @node */
xmlNode *cltts_epub_package_get_item (
    const ClttsEpubPackage *self, const xmlNode *node, const gchar *attribute);
/* Returns: (transfer none): the first item that has @property, such as "nav" */
xmlNode *cltts_epub_package_find_item (const ClttsEpubPackage *self, const gchar *property);
/* Returns: (transfer full): the file that the "href" of @node, an element of the package, names */
gchar *cltts_epub_package_dup_path (const ClttsEpubPackage *self, const xmlNode *node);
/* Follows the link in the @attribute of @node, an element of the file @base.
 * Returns: (transfer full): a path, with "#id" if the link has that */
gchar *cltts_epub_follow (const xmlNode *node, const gchar *attribute, const gchar *base);

/* Sets the title, author, language and cover of @book. */
gboolean cltts_epub_package_describe (ClttsEpubPackage *self, ClttsBook *book, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsEpubPackage, cltts_epub_package_clear)
