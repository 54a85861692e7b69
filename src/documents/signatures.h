/* Recognises SSML and EPUB by their bytes. It needs only GLib, since the typefinders' small plugin
 * is built with it too. */
#pragma once

#include <glib.h>

#define CLTTS_SSML_HEAD_BYTES 4096
/* Whether an XML file that starts with @head has the root <speak>. It is in UTF-8 or the like. */
gboolean cltts_is_ssml (const guint8 *head, gsize size);

#define CLTTS_EPUB_HEAD_BYTES 58
/* Whether a file starts as the standard says that an EPUB must. Many real ones do not. */
gboolean cltts_has_epub_head (const guint8 head[CLTTS_EPUB_HEAD_BYTES]);
/* Whether the ZIP archive that ends with @tail lists the files that make an EPUB. */
gboolean cltts_has_epub_directory (const guint8 *tail, gsize size);
