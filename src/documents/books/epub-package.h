/* The package document of an EPUB.
 *
 * META-INF/container.xml names the package. The package's manifest lists the book's files, its
 * spine gives the order in which they are read, and its metadata names the title and the author. */
#pragma once

#include "src/documents/books/book.h"
#include "src/documents/books/zip.h"

typedef struct {
  ClttsZip zip;
  xmlNode *metadata, *manifest, *spine; /* the first two are nullable */
  gchar *path;                          /* of the package */
  xmlDoc *document;

  /*< private >*/
  GHashTable *items; /* the manifest's elements, by id */
} ClttsEpubPackage;

/* @archive must outlive @self. Call cltts_epub_package_clear() also after a failure. */
gboolean cltts_epub_package_open (ClttsEpubPackage *self, GBytes *archive, GError **error);
void cltts_epub_package_clear (ClttsEpubPackage *self);

/* In the rest, any node may be NULL, and so may the result. */

/* Returns: (transfer none): the manifest's item whose id is in the @attribute of @node */
xmlNode *cltts_epub_package_get_item (
    const ClttsEpubPackage *self, const xmlNode *node, const gchar *attribute);
/* Returns: (transfer none): the first item that has @property, such as "nav" */
xmlNode *cltts_epub_package_find_item (const ClttsEpubPackage *self, const gchar *property);
/* Returns: (transfer full): the file that the "href" of @node, an element of the package, names */
gchar *cltts_epub_package_dup_path (const ClttsEpubPackage *self, const xmlNode *node);

/* Sets the title, author, language and cover of @book. */
gboolean cltts_epub_package_describe (ClttsEpubPackage *self, ClttsBook *book, GError **error);
