/* The targets for the readers of subtitles and books. */
#pragma once

#include <glib.h>

void read_subtitles (const guint8 *data, gsize size);
void read_plain (const guint8 *data, gsize size);
void read_markdown (const guint8 *data, gsize size);
void read_html (const guint8 *data, gsize size);

#if defined(CLTTS_HAVE_LIBXML2) && defined(CLTTS_HAVE_LIBARCHIVE)
#define CAN_READ_EPUB
/* @data: the files of a book, with a form feed between them */
void read_epub (const guint8 *data, gsize size);
void read_docx (const guint8 *data, gsize size);
#endif
