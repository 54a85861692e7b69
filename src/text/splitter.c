#include "src/text/splitter.h"

#include "src/text/breaks.h"

#define LINE_ENDS "\n\r\v\u2028"
#define PARAGRAPH_ENDS "\f\u2029"
#define NEXT_LINE 0x85
/* Soft hyphen, zero-width space, word joiner, byte-order mark. */
#define INVISIBLE "\u00AD\u200B\u2060\uFEFF"

struct _ClttsSplitter {
  ClttsText *pending;
  ClttsBreak before; /* the pending sentence */
  gboolean verbatim;
  gunichar previous;
  /* The white space since the last visible character. */
  gboolean spaced;
  guint64 space_offset;
  guint line_ends;
};

ClttsSplitter *
cltts_splitter_new (void)
{
  ClttsSplitter *self = g_new0 (ClttsSplitter, 1);

  self->pending = cltts_text_new ();
  self->before = CLTTS_BREAK_SENTENCE;
  return self;
}

void
cltts_splitter_free (ClttsSplitter *self)
{
  cltts_text_free (self->pending);
  g_free (self);
}

void
cltts_splitter_set_verbatim (ClttsSplitter *self, gboolean verbatim)
{
  self->verbatim = verbatim;
}

gboolean
cltts_splitter_is_empty (const ClttsSplitter *self)
{
  return self->pending->length == 0;
}

/* Takes the first @count pending characters, and sets the break after them. */
static ClttsText *
take (ClttsSplitter *self, guint count, ClttsBreak after, ClttsBreak *before)
{
  g_autoptr (ClttsText) all = self->pending;

  *before = self->before;
  self->before = count > 0 ? after : MAX (self->before, after);
  self->pending = cltts_text_slice (all, count, all->length);
  return count > 0 ? cltts_text_slice (all, 0, count) : NULL;
}

ClttsText *
cltts_splitter_finish (ClttsSplitter *self, ClttsBreak *before)
{
  return take (self, self->pending->length, CLTTS_BREAK_SENTENCE, before);
}

static ClttsText *
push_space (ClttsSplitter *self, ClttsChar c, gboolean after_return, ClttsBreak *before)
{
  if (!self->spaced)
    self->space_offset = c.offset;
  self->spaced = TRUE;

  if (cltts_char_in (c.c, PARAGRAPH_ENDS))
    self->line_ends += 2;
  else if ((cltts_char_in (c.c, LINE_ENDS) || c.c == NEXT_LINE) && !(c.c == '\n' && after_return))
    self->line_ends++;
  return self->line_ends >= 2 ? take (self, self->pending->length, CLTTS_BREAK_PARAGRAPH, before)
                              : NULL;
}

static ClttsText *
push_visible (ClttsSplitter *self, ClttsChar c, ClttsBreak *before)
{
  ClttsText *sentence = NULL;

  if (cltts_breaks_ends_sentence (self->pending, self->spaced, c.c))
    sentence = cltts_splitter_finish (self, before);
  else if (self->spaced && self->pending->length > 0)
    cltts_text_append (self->pending, ' ', self->space_offset);
  self->spaced = FALSE;
  self->line_ends = 0;

  (self->verbatim ? cltts_text_append : cltts_text_append_composed) (self->pending, c.c, c.offset);
  if (self->pending->length > CLTTS_MAX_SENTENCE)
    sentence = take (
        self, cltts_breaks_find_cut (self->pending, CLTTS_MAX_SENTENCE), CLTTS_BREAK_NONE, before);
  return sentence;
}

ClttsText *
cltts_splitter_push (ClttsSplitter *self, ClttsChar c, ClttsBreak *before)
{
  gboolean after_return = self->previous == '\r';

  self->previous = c.c;
  if (!self->verbatim && cltts_char_in (c.c, INVISIBLE))
    return NULL;
  /* Control characters are commands to some synthesisers; here they are space. */
  if (g_unichar_isspace (c.c) || g_unichar_iscntrl (c.c))
    return push_space (self, c, after_return, before);
  return push_visible (self, c, before);
}
