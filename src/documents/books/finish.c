#include "src/documents/books/finish.h"

#include "opencl/base/regex.h"

/* A line such as "* * *", "~~~", "#" or "⁂". A row of full stops or a lone "?" is a reply. */
#define ORNAMENT "^\\s*+(?:[*~#=_•·§¶—–⁂\\p{So}-]\\s*+)++$|^\\s*+o[O0]o\\s*+$"
#define MAX_ORNAMENT_BYTES 400

/* Builds the finished book from the passages of the draft. */
typedef struct {
  const ClttsBook *from;
  ClttsBook *to;
  GArray *moves;      /* the draft's */
  ClttsBreak carried; /* the strongest break of the passages that were just dropped */
} Copy;

static gboolean
is_ornament (const ClttsPassage *passage, const gchar *text, gsize size)
{
  g_autofree gchar *line = size <= MAX_ORNAMENT_BYTES ? g_strndup (text, size) : NULL;

  return line && passage->kind != CLTTS_PASSAGE_CODE && passage->before > CLTTS_BREAK_NONE &&
      cltts_regex_matches (ORNAMENT, line);
}

/* @ends_line: a break follows the passage */
static void
copy_passage (Copy *self, ClttsPassage passage, const gchar *text, gsize size, gboolean ends_line)
{
  while (size > 0 && g_ascii_isspace (text[size - 1]))
    size--;
  self->carried = MAX (self->carried, passage.before);
  if (size == 0)
    return;
  if (ends_line && is_ornament (&passage, text, size)) {
    self->carried = MAX (self->carried, CLTTS_BREAK_SCENE);
    return;
  }
  passage.start = self->to->text->len;
  if (self->moves)
    g_array_append_vals (self->moves,
        &(ClttsMove){ .from = text - self->from->text->str, .to = passage.start, .size = size }, 1);
  passage.before = self->carried;
  self->carried = CLTTS_BREAK_NONE;
  g_array_append_val (self->to->passages, passage);
  g_string_append_len (self->to->text, text, (gssize) size);
}

static void
copy_chapter (Copy *self, guint index)
{
  const ClttsChapter *chapter = &g_array_index (self->from->chapters, ClttsChapter, index);
  gsize size = cltts_book_get_chapter_end (self->from, index) - chapter->start;
  g_autoptr (GArray) array =
      cltts_book_dup_passages (self->from, chapter->start, chapter->start + size);
  const ClttsPassage *passages = (const ClttsPassage *) array->data;
  gsize start = self->to->text->len;

  for (gboolean notes = FALSE; notes <= TRUE; notes++) {
    for (guint i = 0; i < array->len; i++) {
      gsize end = i + 1 < array->len ? passages[i + 1].start : size;

      if (passages[i].is_note == notes)
        copy_passage (self, passages[i], self->from->text->str + chapter->start + passages[i].start,
            end - passages[i].start, end == size || passages[i + 1].before > CLTTS_BREAK_NONE);
    }
  }
  if (self->to->text->len > start)
    g_array_append_vals (self->to->chapters,
        &(ClttsChapter){
            .title = g_strdup (chapter->title), .start = start, .index = self->to->chapters->len },
        1);
}

ClttsBook *
cltts_draft_finish (ClttsDraft *draft)
{
  ClttsBook *from = draft->book;
  Copy copy = { .from = from, .to = cltts_book_new (), .moves = draft->moves };

  cltts_draft_blank_gutenberg (draft);
  cltts_draft_settle_languages (draft);
  cltts_draft_find_chapters (draft);
  for (guint i = 0; i < from->chapters->len; i++)
    copy_chapter (&copy, i);

  copy.to->title = g_steal_pointer (&from->title);
  copy.to->author = g_steal_pointer (&from->author);
  copy.to->cover = g_steal_pointer (&from->cover);
  copy.to->language = from->language;
  g_ptr_array_unref (copy.to->warnings);
  copy.to->warnings = g_ptr_array_ref (from->warnings);
  return copy.to;
}
