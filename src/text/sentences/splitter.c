#include "src/text/sentences/splitter.h"

#include "opencl/base/macros.h"
#include "src/text/sentences/breaks.h"

#define PARAGRAPH_ENDS "\f\u2029"
/* Soft hyphen, zero-width space, word joiner, byte-order mark. */
#define INVISIBLE "\u00AD\u200B\u2060\uFEFF"

ClttsSplitter *
cltts_splitter_new (void)
{
  return cltts_new (ClttsSplitter, .pending = cltts_text_new (), .after = CLTTS_BREAK_SENTENCE);
}

void
cltts_splitter_free (ClttsSplitter *self)
{
  cltts_text_free (self->pending);
  g_free (self);
}

void
cltts_splitter_keep_together (ClttsSplitter *self, guint64 start, guint64 end)
{
  self->kept_start = start;
  self->kept_end = end;
}

static gboolean
may_cut_before (const ClttsSplitter *self, guint64 offset)
{
  return offset <= self->kept_start || offset >= self->kept_end;
}

/* Takes the first @count pending characters, and sets the break after them. */
static ClttsText *
take (ClttsSplitter *self, guint count, ClttsBreak after)
{
  g_autoptr (ClttsText) all = self->pending;

  self->before = self->after;
  self->doubt = 0;
  self->in_turn |= count > 0;
  self->after = count > 0 ? after : MAX (self->after, after);
  self->pending = cltts_text_slice (all, count, all->length);
  return count > 0 ? cltts_text_slice (all, 0, count) : NULL;
}

/* Whether enough has come after the stop in doubt, given the @next character. */
static gboolean
has_sequel (const ClttsSplitter *self, gunichar next)
{
  gunichar last = cltts_text_at (self->pending, (gint64) self->pending->length - 1);
  gboolean is_first_word = TRUE;

  if (self->pending->length >= CLTTS_MAX_SENTENCE || g_unichar_iscntrl (next) ||
      cltts_char_in (next, "!?,;:。！？，\u2028" PARAGRAPH_ENDS))
    return TRUE;
  if (!g_unichar_isspace (next))
    return FALSE;
  /* A number or a dash says little without the word after it. */
  for (guint i = self->doubt + 1; i < self->pending->length; i++)
    is_first_word &= self->pending->chars[i].c != ' ';
  return !is_first_word || !(g_unichar_isdigit (last) || cltts_char_in (last, "—–"));
}

ClttsText *
cltts_splitter_settle (ClttsSplitter *self, gunichar next)
{
  const ClttsText head = { .chars = self->pending->chars, .length = self->doubt };
  g_autofree gchar *words = NULL;
  ClttsSequel sequel;

  if (self->doubt == 0 || !has_sequel (self, next))
    return NULL;
  self->doubt = 0;
  words = cltts_text_range_to_utf8 (self->pending, head.length + 1, self->pending->length);
  sequel = (ClttsSequel){ .next = g_utf8_get_char (words), .words = words };
  if (cltts_breaks_judge (self->language, &head, TRUE, &sequel) != CLTTS_VERDICT_ENDS)
    return NULL;
  return take (self, head.length, CLTTS_BREAK_SENTENCE);
}

ClttsText *
cltts_splitter_finish (ClttsSplitter *self, ClttsBreak after)
{
  if (cltts_breaks_ends_sentence (self->language, self->pending))
    after = MAX (after, CLTTS_BREAK_SENTENCE);
  return take (self, self->pending->length, after);
}

ClttsText *
cltts_splitter_cut (ClttsSplitter *self, gunichar next)
{
  const ClttsSequel sequel = { .next = next };

  return cltts_breaks_judge (self->language, self->pending, TRUE, &sequel) == CLTTS_VERDICT_GOES_ON
      ? take (self, self->pending->length, CLTTS_BREAK_NONE)
      : cltts_splitter_finish (self, CLTTS_BREAK_NONE);
}

/* Whether the line end before @next fell inside a word. */
static gboolean
mend_word (ClttsSplitter *self, gunichar next)
{
  gint64 last = (gint64) self->pending->length - 1;
  gunichar end = cltts_text_at (self->pending, last);

  if (self->verbatim || self->line_ends != 1)
    return FALSE;
  if (cltts_char_in (end, "-‐") && g_unichar_isalpha (cltts_text_at (self->pending, last - 1))) {
    if (g_unichar_islower (next))
      self->pending->chars[last].c = CLTTS_SOFT_HYPHEN;
    return TRUE;
  }
  if (cltts_char_in (end, "-‐") && g_unichar_isdigit (cltts_text_at (self->pending, last - 1)))
    return TRUE;
  return self->soft_hyphen || (cltts_char_is_ideograph (end) && cltts_char_is_ideograph (next));
}

static ClttsText *
push_space (ClttsSplitter *self, ClttsChar c, gboolean after_return)
{
  if (!self->spaced)
    self->space_offset = c.offset;
  self->spaced = TRUE;

  if (cltts_char_in (c.c, PARAGRAPH_ENDS))
    self->line_ends += 2;
  else if (cltts_breaks_is_line_end (c.c) && !(c.c == '\n' && after_return))
    self->line_ends++;
  return self->line_ends >= 2 ? take (self, self->pending->length, CLTTS_BREAK_PARAGRAPH) : NULL;
}

/* Where to cut a sentence that has grown too long. */
static guint
find_cut (const ClttsSplitter *self)
{
  guint best = cltts_breaks_find_cut (self->pending, CLTTS_MAX_SENTENCE), cut = best;

  while (cut > 0 && !may_cut_before (self, self->pending->chars[cut].offset))
    cut--;
  return cut > 0 ? cut : best;
}

static ClttsText *
push_visible (ClttsSplitter *self, ClttsChar c)
{
  const ClttsSequel sequel = { .next = c.c };
  ClttsVerdict verdict = may_cut_before (self, c.offset)
      ? cltts_breaks_judge (self->language, self->pending, self->spaced, &sequel)
      : CLTTS_VERDICT_GOES_ON;
  ClttsText *sentence = NULL;

  if (verdict == CLTTS_VERDICT_IN_DOUBT)
    self->doubt = self->pending->length;
  if (verdict == CLTTS_VERDICT_ENDS)
    sentence = take (self, self->pending->length, CLTTS_BREAK_SENTENCE);
  else if (self->spaced && self->pending->length > 0 && !mend_word (self, c.c))
    cltts_text_append (self->pending, ' ', self->space_offset);
  self->spaced = self->soft_hyphen = FALSE;
  self->line_ends = 0;

  (self->verbatim ? cltts_text_append : cltts_text_append_composed) (self->pending, c.c, c.offset);
  if (self->pending->length > CLTTS_MAX_SENTENCE)
    sentence = take (self, find_cut (self), CLTTS_BREAK_NONE);
  return sentence;
}

static ClttsText *
take_early (ClttsSplitter *self)
{
  if (cltts_breaks_surely_ends_sentence (self->language, self->pending, self->spaced))
    return cltts_splitter_finish (self, CLTTS_BREAK_SENTENCE);
  if (!self->in_turn && cltts_breaks_surely_ends_clause (self->pending, self->spaced))
    return cltts_splitter_finish (self, CLTTS_BREAK_NONE);
  return NULL;
}

/* Text that is piped from a program may have colours: ESC [ 1 ; 31 m */
static gboolean
is_colour_code (ClttsSplitter *self, gunichar c)
{
  gboolean goes_on = self->colour_code == CLTTS_COLOUR_ESCAPED
      ? c == '['
      : self->colour_code == CLTTS_COLOUR_INSIDE && c >= '0' && c <= '?';
  gboolean ends = self->colour_code == CLTTS_COLOUR_INSIDE && c >= '@' && c <= '~';

  self->colour_code =
      c == '\033' ? CLTTS_COLOUR_ESCAPED : (goes_on ? CLTTS_COLOUR_INSIDE : CLTTS_COLOUR_OUTSIDE);
  return self->colour_code != CLTTS_COLOUR_OUTSIDE || ends;
}

ClttsText *
cltts_splitter_push (ClttsSplitter *self, ClttsChar c)
{
  gboolean after_return = self->previous == '\r';
  ClttsText *sentence;

  self->previous = c.c;
  self->soft_hyphen |= c.c == CLTTS_SOFT_HYPHEN;
  if (!self->verbatim && (is_colour_code (self, c.c) || cltts_char_in (c.c, INVISIBLE)))
    return NULL;
  /* Control characters are commands to some synthesisers; here they are space. */
  if (g_unichar_isspace (c.c) || g_unichar_iscntrl (c.c))
    sentence = push_space (self, c, after_return);
  else
    sentence = push_visible (self, c);
  return !sentence && self->eager && may_cut_before (self, c.offset + 1) ? take_early (self)
                                                                         : sentence;
}
