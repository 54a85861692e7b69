/* What takes the place of the readers whose libraries a build lacks. */
#include "src/documents/books/read-along.h"
#include "src/error.h"

#ifndef CLTTS_HAVE_LIBXML2
ClttsBook *
cltts_book_read_html (GBytes *file, const gchar *encoding, GError **error)
{
  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "This build reads no HTML. Build again with -Dlibxml2=enabled, or convert the page with "
      "`pandoc FILE -t plain -o page.txt`.");
  return NULL;
}
#endif

#if !defined(CLTTS_HAVE_LIBXML2) || !defined(CLTTS_HAVE_LIBARCHIVE)
ClttsBook *
cltts_book_read_docx (GBytes *file, GError **error)
{
  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "This build reads no DOCX. Build again with -Dlibxml2=enabled -Dlibarchive=enabled, or "
      "convert the document with `pandoc FILE -o book.md`.");
  return NULL;
}

ClttsBook *
cltts_book_read_epub (GBytes *file, GError **error)
{
  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "This build reads no EPUB. Build again with -Dlibxml2=enabled -Dlibarchive=enabled, or "
      "convert the book with `pandoc FILE -o book.md`.");
  return NULL;
}

ClttsReadAlong *
cltts_read_along_new (GBytes *file, const ClttsBook *spoken, GOutputStream *stream, GError **error)
{
  cltts_book_read_epub (file, error);
  return NULL;
}

void
cltts_read_along_free (ClttsReadAlong *self)
{
}

void
cltts_read_along_add_sentence (ClttsReadAlong *self, guint64 offset, guint64 length, gint64 start)
{
}

void
cltts_read_along_add_word (ClttsReadAlong *self, guint64 offset, gint64 start)
{
}

gboolean
cltts_read_along_add_narration (ClttsReadAlong *self, const ClttsNarration *part, GError **error)
{
  g_return_val_if_reached (FALSE);
}

gboolean
cltts_read_along_finish (ClttsReadAlong *self, GError **error)
{
  g_return_val_if_reached (FALSE);
}
#endif

#if !defined(CLTTS_HAVE_LIBXML2) || !defined(CLTTS_HAVE_MD4C)
/* The reader of plain text knows the commonest Markdown: headings, lists, emphasis and links. */
ClttsBook *
cltts_book_read_markdown (const gchar *text, GError **error)
{
  return cltts_book_read_plain (text);
}
#endif
