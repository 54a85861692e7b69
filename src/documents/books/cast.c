#include "src/documents/books/cast.h"

#include <string.h>

#include "src/documents/books/quotations.h"
#include "src/text/core/speakers.h"

/* A label is looked for in so many bytes before each colon, and judged by so many after it. */
#define BYTES_BEFORE_COLON 256
#define BYTES_AFTER_COLON 80

/* The place from which another speaker is heard. */
typedef struct {
  gsize start;          /* in bytes of the book's text */
  const gchar *speaker; /* interned; NULL for the narrator */
  ClttsBreak before;
} Turn;

typedef struct {
  ClttsBook *book;
  GArray *turns;       /* Turn, in order */
  GHashTable *known;   /* from a simplified name to the name as first written, or to NULL */
  GPtrArray *speakers; /* borrowed */
  gboolean has_dialogue;
} Cast;

/* Adds the turns of the bytes from @start up to @end, which are the narrator's prose. */
typedef void (*FindTurns) (Cast *self, gsize start, gsize end);

/* The white space before @start belongs to the turn, as far back as @limit. */
static void
add_turn (Cast *self, gsize limit, gsize start, const gchar *speaker, ClttsBreak before)
{
  while (start > limit && g_ascii_isspace (self->book->text->str[start - 1]))
    start--;
  g_array_append_vals (
      self->turns, &(Turn){ .start = start, .speaker = speaker, .before = before }, 1);
}

static gboolean
is_narrated_prose (const ClttsPassage *passage)
{
  return passage->kind == CLTTS_PASSAGE_PROSE && !passage->speaker;
}

/* Calls @find for each run of the narrator's prose. A run ends with its chapter, and where the
 * footnotes start. */
static void
find_all_turns (Cast *self, FindTurns find)
{
  const ClttsBook *book = self->book;
  const ClttsPassage *passages = (const ClttsPassage *) book->passages->data;

  for (guint first = 0, chapter = 0, last; first < book->passages->len; first = last + 1) {
    gsize end;

    last = first;
    if (!is_narrated_prose (&passages[first]))
      continue;
    while (cltts_book_get_chapter_end (book, chapter) <= passages[first].start)
      chapter++;
    while ((end = cltts_book_get_passage_end (book, last)) <
            cltts_book_get_chapter_end (book, chapter) &&
        is_narrated_prose (&passages[last + 1]) &&
        passages[last + 1].is_note == passages[first].is_note)
      last++;
    find (self, passages[first].start, end);
    add_turn (self, end, end, NULL, CLTTS_BREAK_NONE);
  }
}

static void
split_passages (Cast *self)
{
  ClttsBook *book = self->book;
  GArray *split = g_array_new (FALSE, FALSE, sizeof (ClttsPassage));
  const Turn *turns = (const Turn *) self->turns->data;
  const gchar *speaker = NULL;

  for (guint i = 0, next = 0; i < book->passages->len; i++) {
    ClttsPassage piece = g_array_index (book->passages, ClttsPassage, i);
    gsize end = cltts_book_get_passage_end (book, i);

    piece.speaker = speaker ? speaker : piece.speaker;
    for (; next < self->turns->len && turns[next].start < end; next++) {
      if (turns[next].start > piece.start) {
        g_array_append_val (split, piece);
        piece.start = turns[next].start;
        piece.before = CLTTS_BREAK_NONE;
      }
      speaker = turns[next].speaker;
      piece.speaker = speaker ? speaker : g_array_index (book->passages, ClttsPassage, i).speaker;
      piece.before = MAX (piece.before, turns[next].before);
    }
    g_array_append_val (split, piece);
  }
  g_array_unref (book->passages);
  book->passages = split;
}

static void
cast (Cast *self, FindTurns find)
{
  self->turns = g_array_new (FALSE, FALSE, sizeof (Turn));
  find_all_turns (self, find);
  split_passages (self);
  g_array_unref (self->turns);
}

/* Scripts */

/* Returns: @name as it was first written, interned */
static const gchar *
register_speaker (Cast *self, const gchar *name)
{
  gchar *simple = cltts_speaker_simplify (name);
  const gchar *first = g_hash_table_lookup (self->known, simple);

  if (!first) {
    first = g_intern_string (name);
    g_ptr_array_add (self->speakers, (gpointer) first);
  }
  g_hash_table_insert (self->known, simple, (gpointer) first);
  return first;
}

static gsize
find_character_start (const gchar *text, gsize offset)
{
  while ((text[offset] & 0xC0) == 0x80)
    offset--;
  return offset;
}

/* Only the bytes around each colon are searched, so that a very long line takes linear time. */
static void
find_labels (Cast *self, gsize start, gsize end)
{
  gchar *text = self->book->text->str;
  gsize line = start, searched = start, turn = start;

  for (gsize i = start; i < end; i++) {
    g_autofree gchar *part = NULL, *name = NULL;
    gint label_start, label_end;
    gsize from;

    if (text[i] == '\n')
      line = searched = i + 1;
    if (text[i] != ':')
      continue;
    from = find_character_start (text, MAX (searched, i - MIN (i, BYTES_BEFORE_COLON)));
    part = g_strndup (
        text + from, find_character_start (text, MIN (end, i + BYTES_AFTER_COLON)) - from);
    part[i + 1 - from + strcspn (part + i + 1 - from, ":\n")] = '\0';
    label_end = from == line ? 0 : g_utf8_skip[(guchar) *part];
    name = cltts_speaker_find_label (part, self->known, &label_start, &label_end);
    searched = i;
    if (!name || from + label_end <= i)
      continue;
    add_turn (self, turn, from + label_start, register_speaker (self, name), CLTTS_BREAK_SENTENCE);
    memset (text + from + label_start, ' ', label_end - label_start);
    turn = from + label_end;
  }
}

void
cltts_book_cast_script (ClttsBook *book, const gchar *const *names, GPtrArray *speakers)
{
  g_autoptr (GHashTable) known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (; *names; names++)
    g_hash_table_insert (known, cltts_speaker_simplify (*names), NULL);
  for (guint i = 0; i < speakers->len; i++)
    g_hash_table_insert (known, cltts_speaker_simplify (speakers->pdata[i]), speakers->pdata[i]);
  cast (&(Cast){ .book = book, .known = known, .speakers = speakers }, find_labels);
}

/* Dialogue */

static void
find_dialogue (Cast *self, gsize start, gsize end)
{
  g_autofree gchar *prose = g_strndup (self->book->text->str + start, end - start);
  g_autoptr (GArray) quotations = cltts_quotations_find (prose);
  gsize done = start;

  self->has_dialogue |= quotations->len > 0;
  for (guint i = 0; i < quotations->len; i++) {
    const ClttsQuotation *quotation = &g_array_index (quotations, ClttsQuotation, i);

    add_turn (self, done, start + quotation->start, g_intern_static_string (CLTTS_DIALOGUE_SPEAKER),
        CLTTS_BREAK_NONE);
    add_turn (self, start + quotation->start, start + quotation->end, NULL, CLTTS_BREAK_NONE);
    done = g_array_index (self->turns, Turn, self->turns->len - 1).start;
  }
}

gboolean
cltts_book_cast_dialogue (ClttsBook *book)
{
  Cast self = { .book = book };

  cast (&self, find_dialogue);
  return self.has_dialogue;
}
