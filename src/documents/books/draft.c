#include "src/documents/books/draft.h"

#include <string.h>

#include "opencl/base/macros.h"
#include "opencl/base/regex.h"

/* Readers insert a word joiner to keep a parser from seeing markup; see unclosed.h. */
#define WORD_JOINER 0x2060
/* In a heading, "¶" is a permalink. */
#define PILCROW 0xB6
/* A longer title is a whole text whose heading was never closed. */
#define MAX_TITLE_BYTES 1000

static void
heading_clear (gpointer data)
{
  g_free (((ClttsHeading *) data)->title);
}

ClttsDraft
cltts_draft_start (void)
{
  return (ClttsDraft){ .book = cltts_book_new (),
    .headings = cltts_owning_array_new (sizeof (ClttsHeading), heading_clear),
    .contents = cltts_owning_array_new (sizeof (ClttsHeading), heading_clear) };
}

void
cltts_draft_clear (ClttsDraft *self)
{
  g_clear_pointer (&self->book, cltts_book_free);
  g_clear_pointer (&self->headings, g_array_unref);
  g_clear_pointer (&self->contents, g_array_unref);
}

/* Whether the character @c, in the reader's present style, needs a new passage. */
static gboolean
starts_passage (const ClttsDraft *self, gunichar c)
{
  const GArray *passages = self->book->passages;
  const ClttsPassage *last;

  if (passages->len == 0 || self->pending_break > CLTTS_BREAK_NONE)
    return TRUE;
  last = &g_array_index (passages, ClttsPassage, passages->len - 1);
  if (last->kind != self->style.kind || last->is_note != self->style.is_note)
    return TRUE;
  /* The full stop after a foreign phrase stays with that phrase. */
  return last->language != self->style.language && (self->pending_space || g_unichar_isalnum (c));
}

static void
append_visible (ClttsDraft *self, gunichar c)
{
  GString *text = self->book->text;

  if (starts_passage (self, c)) {
    self->style.start = text->len;
    self->style.before = self->pending_break;
    g_array_append_val (self->book->passages, self->style);
  }
  if (text->len > 0 && self->pending_break > CLTTS_BREAK_NONE)
    g_string_append (text, self->pending_break < CLTTS_BREAK_PARAGRAPH ? "\n" : "\n\n");
  else if (text->len > 0 && self->pending_space)
    g_string_append_c (text, self->pending_space);
  self->pending_break = CLTTS_BREAK_NONE;
  self->pending_space = 0;
  g_string_append_unichar (text, c);
}

void
cltts_draft_append (ClttsDraft *self, const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);

  for (const gchar *p = valid; *p; p = g_utf8_next_char (p)) {
    gunichar c = g_utf8_get_char (p);

    if (c == 0x2028 || c == 0x2029)
      cltts_draft_break (self, c == 0x2028 ? CLTTS_BREAK_LINE : CLTTS_BREAK_PARAGRAPH);
    else if (g_unichar_isspace (c))
      self->pending_space =
          self->pending_space == '\n' || (c == '\n' && self->keeps_line_ends) ? '\n' : ' ';
    else if (c != WORD_JOINER && !(c == PILCROW && self->style.kind == CLTTS_PASSAGE_HEADING))
      append_visible (self, c);
  }
}

void
cltts_draft_break (ClttsDraft *self, ClttsBreak strength)
{
  self->pending_break = MAX (self->pending_break, strength);
}

/* Returns: (transfer full) (nullable): @text (nullable) on one line, unless it is blank */
static gchar *
make_title (const gchar *text)
{
  g_autofree gchar *valid =
      g_utf8_make_valid (text ? text : "", text ? (gssize) strnlen (text, MAX_TITLE_BYTES) : 0);
  g_autofree gchar *title = g_strstrip (cltts_regex_replace ("[\\s\\p{Cc}]++", valid, " "));

  return *title ? g_steal_pointer (&title) : NULL;
}

gunichar
cltts_draft_get_last_char (const ClttsDraft *self)
{
  const GString *text = self->book->text;

  return text->len ? g_utf8_get_char (g_utf8_prev_char (text->str + text->len)) : 0;
}

void
cltts_draft_separate_cell (ClttsDraft *self)
{
  gunichar last = cltts_draft_get_last_char (self);

  if (self->pending_break == CLTTS_BREAK_NONE && last && !cltts_char_in (last, ".,:;!?")) {
    self->pending_space = 0;
    cltts_draft_append (self, ",");
  }
  self->pending_space = ' ';
}

void
cltts_draft_describe (gchar **field, const gchar *value)
{
  if (!*field)
    *field = make_title (value);
}

void
cltts_draft_add_heading (ClttsDraft *self, gsize start, guint level)
{
  const GString *text = self->book->text;
  const ClttsHeading heading = {
    .title = make_title (text->str + start), .start = start, .end = text->len, .level = level
  };

  if (heading.title)
    g_array_append_val (self->headings, heading);
}

void
cltts_draft_add_to_contents (ClttsDraft *self, gsize start, const gchar *title)
{
  g_array_append_vals (
      self->contents, &(ClttsHeading){ .title = make_title (title), .start = start }, 1);
}

gboolean
cltts_draft_has_words (const ClttsDraft *self, gsize start, gsize end)
{
  const gchar *text = self->book->text->str;

  for (const gchar *p = text + start; p < text + end; p = g_utf8_next_char (p)) {
    if (g_unichar_isalnum (g_utf8_get_char (p)))
      return TRUE;
  }
  return FALSE;
}
