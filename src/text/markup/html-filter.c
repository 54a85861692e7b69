#include "src/text/markup/html-filter.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/text/markup/html-tags.h"
#include "src/text/markup/markup.h"

/* A hidden block of more characters is taken for one that was never closed. */
#define MAX_HIDDEN (1 << 19)
/* Stands for the end of a block in the hidden text. The decoder lets no NUL through. */
#define BLOCK_END 0

/* An attribute needs a value, so that "a <b and c> d" is no tag. */
#define TAG \
  "^</?[A-Za-z][A-Za-z0-9]*+(?:\\s++(?:[\\w:-]++\\s*+=\\s*+(?:\"[^\"]*+\"|'[^']*+'|[^\\s>]++)|" \
  "open|controls|checked|disabled|hidden))*\\s*+/?>$"

struct _ClttsHtmlFilter {
  const ClttsHtmlHandler *handler;
  gpointer user_data;
  ClttsMarkup *tokenizer;

  /* The hidden block that is open: the name of its tag or NULL, and its text so far. */
  gchar *hider;
  guint64 hider_offset;
  ClttsText *hidden;

  gchar recent[sizeof (" the ")]; /* the last characters of text, with "?" for all but ASCII */
  gboolean is_raised;             /* inside <sup> */
};

static void
emit (ClttsHtmlFilter *self, ClttsChar c)
{
  if (self->hider)
    cltts_text_append (self->hidden, c.c, c.offset);
  else if (c.c == BLOCK_END)
    self->handler->end_block (self->user_data);
  else
    self->handler->text (self->user_data, c);
}

static void
give_up_hiding (ClttsHtmlFilter *self)
{
  g_autofree gchar *what = g_strdup_printf ("a block that lacks its </%s>", self->hider);
  g_autoptr (ClttsText) text = cltts_text_new ();

  self->handler->malformed (self->user_data, what, self->hider_offset);
  g_clear_pointer (&self->hider, g_free);
  cltts_text_swap (text, self->hidden);
  for (guint i = 0; i < text->length; i++)
    emit (self, text->chars[i]);
}

static void
on_text (gpointer data, ClttsChar c)
{
  ClttsHtmlFilter *self = data;

  /* Later stages decide whether a raised number is a power or a footnote's mark. */
  self->is_raised = self->is_raised && cltts_char_raise (c.c) != c.c;
  if (self->is_raised)
    c.c = cltts_char_raise (c.c);
  memmove (self->recent, self->recent + 1, sizeof (self->recent) - 2);
  self->recent[sizeof (self->recent) - 2] = g_ascii_tolower ((gchar) (c.c < 0x80 ? c.c : '?'));
  emit (self, c);
}

/* Whether @tag is markup, and not part of the text. */
static gboolean
is_markup (const ClttsHtmlFilter *self, const ClttsTag *tag, ClttsTagRole role)
{
  g_autofree gchar *written = cltts_text_to_utf8 (tag->written);

  if (!cltts_regex_matches (TAG, written))
    return g_str_equal (tag->name, "!doctype");
  /* No prose looks like an end tag, whatever its name. */
  if (!tag->opens || role == CLTTS_TAG_INLINE || role == CLTTS_TAG_LINE_BREAK)
    return TRUE;
  /* After an article, a tag is being talked about, as in "the <div> element". */
  return role != CLTTS_TAG_UNKNOWN && role != CLTTS_TAG_RARE_BLOCK &&
      (tag->closes || !cltts_regex_matches (" (?:the|an?) $", self->recent));
}

static void
on_tag (gpointer data, const ClttsTag *tag)
{
  ClttsHtmlFilter *self = data;
  ClttsTagRole role = cltts_html_tag_get_role (tag->name);

  if (!is_markup (self, tag, role)) {
    for (guint i = 0; i < tag->written->length; i++)
      on_text (self, tag->written->chars[i]);
  } else if (role == CLTTS_TAG_SCRIPT || role == CLTTS_TAG_REASONING) {
    if (!self->hider && !tag->closes) {
      self->hider = g_strdup (tag->name);
      self->hider_offset = tag->offset;
    } else if (!tag->opens && g_strcmp0 (tag->name, self->hider) == 0) {
      g_clear_pointer (&self->hider, g_free);
      self->hidden->length = 0;
      self->recent[sizeof (self->recent) - 2] = '?';
    }
  } else if (role == CLTTS_TAG_BLOCK || role == CLTTS_TAG_ITEM || role == CLTTS_TAG_LINE_BREAK) {
    emit (self, (ClttsChar){ .c = BLOCK_END });
  } else if (role == CLTTS_TAG_CELL) {
    on_text (self, (ClttsChar){ .c = tag->closes ? ',' : ' ', .offset = tag->offset });
  } else if (g_str_equal (tag->name, "sup")) {
    self->is_raised = !tag->closes;
  }
}

static void
on_malformed (gpointer data, const gchar *what, guint64 offset)
{
  ClttsHtmlFilter *self = data;

  if (!self->hider)
    self->handler->malformed (self->user_data, what, offset);
}

ClttsHtmlFilter *
cltts_html_filter_new (const ClttsHtmlHandler *handler, gpointer user_data)
{
  static const ClttsMarkupHandler token_handler = {
    .text = on_text, .tag = on_tag, .malformed = on_malformed, .is_prose = TRUE
  };
  ClttsHtmlFilter *self = g_new (ClttsHtmlFilter, 1);

  *self = (ClttsHtmlFilter){ .handler = handler,
    .user_data = user_data,
    .tokenizer = cltts_markup_new (&token_handler, self),
    .hidden = cltts_text_new (),
    .recent = "     " };
  return self;
}

void
cltts_html_filter_free (ClttsHtmlFilter *self)
{
  cltts_markup_free (self->tokenizer);
  cltts_text_free (self->hidden);
  g_free (self->hider);
  g_free (self);
}

void
cltts_html_filter_push (ClttsHtmlFilter *self, ClttsChar c)
{
  gboolean follows_backtick = self->recent[sizeof (self->recent) - 2] == '`';

  /* After a backtick, a tag is being talked about. */
  if (follows_backtick && cltts_char_in (c.c, "<&") && !cltts_html_filter_is_hiding (self)) {
    cltts_markup_release (self->tokenizer);
    on_text (self, c);
  } else {
    cltts_markup_push (self->tokenizer, c);
  }
  if (self->hidden->length >= MAX_HIDDEN)
    give_up_hiding (self);
}

gboolean
cltts_html_filter_is_hiding (const ClttsHtmlFilter *self)
{
  return self->hider || cltts_markup_is_in_comment (self->tokenizer);
}

void
cltts_html_filter_release (ClttsHtmlFilter *self)
{
  if (!cltts_html_filter_is_hiding (self))
    cltts_markup_release (self->tokenizer);
}

void
cltts_html_filter_finish (ClttsHtmlFilter *self)
{
  cltts_markup_finish (self->tokenizer);
  if (self->hider)
    give_up_hiding (self);
}
