/* A text that is to be read aloud, with its chapters, from plain text, Markdown, HTML or EPUB. What
 * is there only for a reader's eye is left out: footnote marks, page numbers, and the header and
 * licence of Project Gutenberg. For one thread. */
#pragma once

#include <glib.h>

typedef struct {
  gchar *title; /* nullable */
  gsize start;  /* in bytes of the book's text */
} ClttsChapter;

typedef struct {
  GString *text; /* UTF-8, with a blank line between paragraphs */
  GArray
      *chapters; /* ClttsChapter, in order; the first starts at 0. Only an empty book has none. */
  GPtrArray *warnings; /* sentences */

  /* These are nullable. */
  gchar *title, *author, *language;
  GBytes *cover; /* an image file */
} ClttsBook;

ClttsBook *cltts_book_new (void);
void cltts_book_free (ClttsBook *self);

/* In these two, @text is UTF-8 whose lines end in a line feed. Returns: (transfer full) */

/* One chapter, as it is. */
ClttsBook *cltts_book_new_verbatim (const gchar *text);
/* Plain text or Markdown. */
ClttsBook *cltts_book_read_plain (const gchar *text);

/* @encoding: (nullable): else the one that the page declares, or UTF-8 */
ClttsBook *cltts_book_read_html (GBytes *file, const gchar *encoding, GError **error);
ClttsBook *cltts_book_read_epub (GBytes *file, GError **error);

/* Returns: where the chapter @index ends */
gsize cltts_book_get_chapter_end (const ClttsBook *self, guint index);
/* Appends the chapter @index of @other, and takes the title, author and cover that @self lacks. */
void cltts_book_append_chapter (ClttsBook *self, const ClttsBook *other, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsBook, cltts_book_free)
