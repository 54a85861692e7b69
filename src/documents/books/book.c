#include "src/documents/books/book.h"

static void
chapter_clear (gpointer data)
{
  g_free (((ClttsChapter *) data)->title);
}

ClttsBook *
cltts_book_new (void)
{
  ClttsBook *self = g_new0 (ClttsBook, 1);

  self->text = g_string_new (NULL);
  self->chapters = g_array_new (FALSE, TRUE, sizeof (ClttsChapter));
  g_array_set_clear_func (self->chapters, chapter_clear);
  self->warnings = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
cltts_book_free (ClttsBook *self)
{
  g_string_free (self->text, TRUE);
  g_array_unref (self->chapters);
  g_ptr_array_unref (self->warnings);
  g_clear_pointer (&self->cover, g_bytes_unref);
  g_free (self->title);
  g_free (self->author);
  g_free (self->language);
  g_free (self);
}

ClttsBook *
cltts_book_new_verbatim (const gchar *text)
{
  ClttsBook *self = cltts_book_new ();

  g_string_assign (self->text, text);
  g_array_set_size (self->chapters, *text ? 1 : 0);
  return self;
}

gsize
cltts_book_get_chapter_end (const ClttsBook *self, guint index)
{
  return index + 1 < self->chapters->len
      ? g_array_index (self->chapters, ClttsChapter, index + 1).start
      : self->text->len;
}

void
cltts_book_append_chapter (ClttsBook *self, const ClttsBook *other, guint index)
{
  const ClttsChapter *chapter = &g_array_index (other->chapters, ClttsChapter, index);

  g_array_append_vals (self->chapters,
      &(ClttsChapter){ .title = g_strdup (chapter->title), .start = self->text->len }, 1);
  g_string_append_len (self->text, other->text->str + chapter->start,
      (gssize) (cltts_book_get_chapter_end (other, index) - chapter->start));

  if (!self->title)
    self->title = g_strdup (other->title);
  if (!self->author)
    self->author = g_strdup (other->author);
  if (!self->language)
    self->language = g_strdup (other->language);
  if (!self->cover && other->cover)
    self->cover = g_bytes_ref (other->cover);
}
