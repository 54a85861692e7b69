#include "src/documents/books/book.h"

#include "opencl/base/macros.h"
#include "src/text/core/language-code.h"

ClttsBook *
cltts_book_new (void)
{
  return cltts_new (ClttsBook, .text = g_string_new (NULL),
      .passages = g_array_new (FALSE, FALSE, sizeof (ClttsPassage)),
      .chapters = cltts_string_owning_array_new (ClttsChapter, title),
      .warnings = g_ptr_array_new_with_free_func (g_free));
}

void
cltts_book_free (ClttsBook *self)
{
  g_string_free (self->text, TRUE);
  g_array_unref (self->passages);
  g_array_unref (self->chapters);
  g_ptr_array_unref (self->warnings);
  g_clear_pointer (&self->cover, g_bytes_unref);
  g_free (self->title);
  g_free (self->author);
  g_free (self);
}

ClttsBook *
cltts_book_new_unparsed (const gchar *text)
{
  ClttsBook *self = cltts_book_new ();

  g_string_assign (self->text, text);
  if (*text) {
    g_array_set_size (self->chapters, 1);
    g_array_append_vals (self->passages, &(ClttsPassage){ .kind = CLTTS_PASSAGE_UNPARSED }, 1);
  }
  return self;
}

gsize
cltts_book_get_chapter_end (const ClttsBook *self, guint index)
{
  return index + 1 < self->chapters->len
      ? g_array_index (self->chapters, ClttsChapter, index + 1).start
      : self->text->len;
}

gsize
cltts_book_get_passage_end (const ClttsBook *self, guint index)
{
  return index + 1 < self->passages->len
      ? g_array_index (self->passages, ClttsPassage, index + 1).start
      : self->text->len;
}

guint
cltts_book_find_passage (const ClttsBook *self, gsize offset)
{
  return MAX (cltts_count_up_to (self->passages, offset), 1) - 1;
}

GArray *
cltts_book_dup_passages (const ClttsBook *self, gsize start, gsize end)
{
  GArray *passages = g_array_new (FALSE, FALSE, sizeof (ClttsPassage));

  for (guint i = cltts_book_find_passage (self, start); i < self->passages->len; i++) {
    ClttsPassage passage = g_array_index (self->passages, ClttsPassage, i);

    if (passage.start >= end)
      break;
    if (passage.start < start)
      passage.before = CLTTS_BREAK_NONE;
    passage.start = MAX (passage.start, start) - start;
    g_array_append_val (passages, passage);
  }
  return passages;
}

void
cltts_book_append_chapter (ClttsBook *self, const ClttsBook *other, guint index)
{
  const ClttsChapter *chapter = &g_array_index (other->chapters, ClttsChapter, index);
  gsize end = cltts_book_get_chapter_end (other, index);
  g_autoptr (GArray) passages = cltts_book_dup_passages (other, chapter->start, end);

  if (!self->title)
    self->title = g_strdup (other->title);
  if (!self->author)
    self->author = g_strdup (other->author);
  if (!self->language)
    self->language = other->language;
  if (!self->cover && other->cover)
    self->cover = g_bytes_ref (other->cover);

  for (guint i = 0; i < passages->len; i++) {
    ClttsPassage passage = g_array_index (passages, ClttsPassage, i);

    passage.start += self->text->len;
    if (!passage.language && !cltts_language_code_is_same (other->language, self->language))
      passage.language = other->language;
    g_array_append_val (self->passages, passage);
  }
  g_array_append_vals (self->chapters,
      &(ClttsChapter){ .title = g_strdup (chapter->title),
          .start = self->text->len,
          .index = self->chapters->len },
      1);
  g_string_append_len (
      self->text, other->text->str + chapter->start, (gssize) (end - chapter->start));
}
