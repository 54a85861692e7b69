/* The typefinders for EPUB and SSML. Any program that looks for a file's type may load them, so
 * they are a plugin of their own, which does not link the library with its many dependencies.
 *
 * Their rank is the lowest, so they are not even loaded for a file that another is sure of. */
#include <gst/gst.h>

#include "src/documents/signatures.h"

#define EPUB "application/epub+zip"
#define SSML "application/ssml+xml"
#define MIN_SSML_BYTES 16
/* Enough for the directory of several thousand files. */
#define ZIP_TAIL_BYTES (1 << 20)

static void
find_epub (GstTypeFind *find, gpointer user_data)
{
  const guint8 *head = gst_type_find_peek (find, 0, CLTTS_EPUB_HEAD_BYTES), *tail = NULL;
  guint64 length = gst_type_find_get_length (find), size = MIN (length, ZIP_TAIL_BYTES);

  if (!head || memcmp (head, "PK\003\004", 4) != 0)
    return;
  if (cltts_has_epub_head (head) ||
      (size > 0 && (tail = gst_type_find_peek (find, (gint64) (length - size), size)) &&
          cltts_has_epub_directory (tail, size)))
    gst_type_find_suggest_empty_simple (find, GST_TYPE_FIND_MAXIMUM, EPUB);
}

static void
find_ssml (GstTypeFind *find, gpointer user_data)
{
  guint64 length = gst_type_find_get_length (find);
  guint size = length > 0 ? MIN (length, CLTTS_SSML_HEAD_BYTES) : CLTTS_SSML_HEAD_BYTES;
  const guint8 *head;

  /* A stream does not tell how much of it has come. */
  while (!(head = gst_type_find_peek (find, 0, size)) && size > MIN_SSML_BYTES)
    size -= size / 4;
  if (head && cltts_is_ssml (head, size))
    gst_type_find_suggest_empty_simple (find, GST_TYPE_FIND_MAXIMUM, SSML);
}

static gboolean
register_types (GstPlugin *plugin)
{
  g_autoptr (GstCaps) epub = gst_caps_new_empty_simple (EPUB);
  g_autoptr (GstCaps) ssml = gst_caps_new_empty_simple (SSML);

  return gst_type_find_register (
             plugin, EPUB, GST_RANK_MARGINAL, find_epub, "epub", epub, NULL, NULL) &&
      gst_type_find_register (plugin, SSML, GST_RANK_MARGINAL, find_ssml, "ssml", ssml, NULL, NULL);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, clttstypes, "Recognises EPUB and SSML",
    register_types, CLTTS_VERSION, "LGPL", PACKAGE, CLTTS_ORIGIN)
