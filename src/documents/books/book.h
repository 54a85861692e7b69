/* A document to be read aloud: its literal text, the structure of that text, and its chapters.
 *
 * Each reader below parses one format. All readers leave out what is only there for the eye, such
 * as page numbers; docs/books-and-films.md has the exact list. The offsets in the element's
 * messages count the characters of the book's text. A book is not thread-safe. */
#pragma once

#include "src/text/markup/passage.h"

typedef struct {
  gchar *title; /* nullable */
  gsize start;  /* in bytes of the book's text */
  guint index;  /* among all the chapters, also if the book holds only a selection */
} ClttsChapter;

typedef struct {
  GString *text; /* UTF-8 */
  /* Both arrays are in order, start at byte 0, and are empty only if the text is. */
  GArray *passages;    /* ClttsPassage */
  GArray *chapters;    /* ClttsChapter */
  GPtrArray *warnings; /* sentences for the user */

  gchar *title, *author; /* nullable */
  const gchar *language; /* nullable; the main language, interned */
  GBytes *cover;         /* nullable; an image file */
} ClttsBook;

ClttsBook *cltts_book_new (void);
void cltts_book_free (ClttsBook *self);

/* The readers. A @text is UTF-8 whose lines end in a line feed. Returns: (transfer full) */

/* Makes one chapter of @text as it is, for the element to parse. */
ClttsBook *cltts_book_new_unparsed (const gchar *text);
ClttsBook *cltts_book_read_plain (const gchar *text);
ClttsBook *cltts_book_read_markdown (const gchar *text, GError **error);
/* @encoding: (nullable): overrides the encoding that the page declares; the default is UTF-8 */
ClttsBook *cltts_book_read_html (GBytes *file, const gchar *encoding, GError **error);
ClttsBook *cltts_book_read_epub (GBytes *file, GError **error);
ClttsBook *cltts_book_read_docx (GBytes *file, GError **error);

/* These two return the byte offset at which the chapter or passage @index ends. */
gsize cltts_book_get_chapter_end (const ClttsBook *self, guint index);
gsize cltts_book_get_passage_end (const ClttsBook *self, guint index);
/* Returns: the index of the passage that holds the byte @offset. The book must not be empty. */
guint cltts_book_find_passage (const ClttsBook *self, gsize offset);
/* Returns: (transfer full) (element-type ClttsPassage): the passages of the bytes from @start up to
 * @end, with their starts counted from @start. One that @start cuts has no break before it. */
GArray *cltts_book_dup_passages (const ClttsBook *self, gsize start, gsize end);

/* Appends the chapter @index of @other. If @self has no title, author, language or cover yet, it
 * takes those of @other. */
void cltts_book_append_chapter (ClttsBook *self, const ClttsBook *other, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsBook, cltts_book_free)
