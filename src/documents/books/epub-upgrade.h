/* Turns an EPUB 2 into an EPUB 3, since only that version has media overlays. */
#pragma once

#include "src/documents/books/epub-package.h"

/* Changes the package's version and metadata, and lists a navigation document in its manifest.
 * @path: where that document is to be stored
 * @ncx: (nullable): the old table of contents, and @ncx_path its path
 * Returns: (transfer full): the navigation document */
xmlDoc *cltts_epub_upgrade_package (
    ClttsEpubPackage *package, const gchar *path, xmlDoc *ncx, const gchar *ncx_path);
/* Turns XHTML 1.1 into HTML5. The presentation that HTML5 has dropped becomes CSS.
 * @item: the page's entry in the manifest, which has to declare a drawing, a formula or a script */
void cltts_epub_upgrade_page (xmlDoc *page, xmlNode *item);
