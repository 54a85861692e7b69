#include "src/text/markup/html-filter.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/text/core/rewrite.h"
#include "src/text/markup/markup.h"

#define MAX_TAG 1024
#define MAX_ENTITY 12
/* Of a longer hidden block, only the end is kept in case it is never closed. */
#define MAX_HIDDEN (1 << 18)

/* An attribute needs a value, so that "a <b and c> d" is no tag. */
#define TAG \
  "^<(/?)([A-Za-z][A-Za-z0-9]*)(?:\\s+(?:[\\w:-]+\\s*=\\s*(?:\"[^\"]*\"|'[^']*'|[^\\s>]+)|open|" \
  "controls|checked|disabled|hidden|html))*\\s*(/?)>$"

static const gchar inline_tags[] =
    " a abbr answer b big cite code del em font i img ins kbd mark q s samp small span strike "
    "strong sub time tt u var wbr ";
static const gchar block_tags[] =
    " article aside blockquote body br caption center dd details div dl dt figcaption figure "
    "footer h1 h2 h3 h4 h5 h6 head header hr html li main nav ol p pre section summary table tbody "
    "tfoot thead title tr ul ";
/* What these hold is not for the listener. */
static const gchar hiding_tags[] = " think thinking thought reasoning script style ";

struct _ClttsHtmlFilter {
  const ClttsHtmlHandler *handler;
  gpointer user_data;
  ClttsText *held; /* the start of a tag or an entity, or a hidden block so far */
  gchar *closer;   /* what ends the hidden block; NULL outside of one */
  guint64 block_offset;
  gunichar previous;
  gchar recent[sizeof (" the ")]; /* the last characters that passed, with "?" for all but ASCII */
  gboolean is_raised;             /* inside <sup> */
};

ClttsHtmlFilter *
cltts_html_filter_new (const ClttsHtmlHandler *handler, gpointer user_data)
{
  ClttsHtmlFilter *self = g_new (ClttsHtmlFilter, 1);

  *self = (ClttsHtmlFilter){
    .handler = handler, .user_data = user_data, .held = cltts_text_new (), .recent = "     "
  };
  return self;
}

void
cltts_html_filter_free (ClttsHtmlFilter *self)
{
  cltts_text_free (self->held);
  g_free (self->closer);
  g_free (self);
}

static void
pass (ClttsHtmlFilter *self, ClttsChar c)
{
  /* Later stages tell a raised number's meaning, which is a power or a footnote. */
  if (self->is_raised && c.c < 0x80 && g_ascii_isdigit (c.c))
    c.c = g_utf8_get_char (g_utf8_offset_to_pointer (CLTTS_RAISED_DIGITS, c.c - '0'));
  else if (c.c == '-' && self->is_raised)
    c.c = g_utf8_get_char ("⁻");
  else
    self->is_raised = FALSE;
  self->previous = c.c;
  memmove (self->recent, self->recent + 1, sizeof (self->recent) - 2);
  self->recent[sizeof (self->recent) - 2] = g_ascii_tolower ((gchar) (c.c < 0x80 ? c.c : '?'));
  self->handler->text (self->user_data, c);
}

static void
release_held (ClttsHtmlFilter *self)
{
  for (guint i = 0; i < self->held->length; i++)
    pass (self, self->held->chars[i]);
  self->held->length = 0;
}

static gboolean
held_ends_with (const ClttsHtmlFilter *self, const gchar *ascii)
{
  gint64 start = (gint64) self->held->length - (gint64) strlen (ascii);

  for (guint i = 0; ascii[i]; i++) {
    if (g_unichar_tolower (cltts_text_at (self->held, start + i)) != (gunichar) ascii[i])
      return FALSE;
  }
  return TRUE;
}

/* @closer: (transfer full) */
static void
hide_until (ClttsHtmlFilter *self, gchar *closer)
{
  self->closer = closer;
  self->block_offset = self->held->chars[0].offset;
}

/* Returns: whether @name is that of a tag */
static gboolean
handle_tag (ClttsHtmlFilter *self, const gchar *name, gboolean opens, gboolean closes)
{
  guint64 offset = self->held->chars[0].offset;

  /* After an article, such a tag is spoken of, as in "the <div> element". */
  if (opens && !cltts_is_listed (name, inline_tags) && !cltts_is_listed (name, " br sup ") &&
      cltts_regex_matches (" (?:the|an?) $", self->recent))
    return FALSE;
  if (cltts_is_listed (name, hiding_tags)) {
    if (opens)
      hide_until (self, g_strdup_printf ("</%s>", name));
  } else if (cltts_is_listed (name, block_tags)) {
    self->handler->end_block (self->user_data);
  } else if (cltts_is_listed (name, " td th ")) {
    pass (self, (ClttsChar){ .c = opens ? ' ' : ',', .offset = offset });
  } else if (g_str_equal (name, "sup")) {
    self->is_raised = opens;
  } else {
    /* No prose looks like an end tag, whatever its name. */
    return closes || cltts_is_listed (name, inline_tags);
  }
  return TRUE;
}

static void
end_tag (ClttsHtmlFilter *self)
{
  g_autofree gchar *utf8 = cltts_text_to_utf8 (self->held);
  g_auto (GStrv) parts = cltts_regex_fetch (TAG, utf8);
  g_autofree gchar *name = parts ? g_ascii_strdown (parts[2], -1) : NULL;

  if (parts ? handle_tag (self, name, !*parts[1] && !*parts[3], *parts[1] == '/')
            : g_ascii_strncasecmp (utf8, "<!doctype", strlen ("<!doctype")) == 0)
    self->held->length = 0;
  release_held (self);
}

static gboolean
may_continue (const ClttsHtmlFilter *self, gunichar c)
{
  if (self->held->chars[0].c == '&')
    return self->held->length < MAX_ENTITY && (g_unichar_isalnum (c) || cltts_char_in (c, "#;"));
  if (self->held->length == 1)
    return g_unichar_isalpha (c) || cltts_char_in (c, "/!");
  return self->held->length < MAX_TAG && c != '<' && (c != '\n' || !held_ends_with (self, "\n"));
}

static void
continue_hidden (ClttsHtmlFilter *self, ClttsChar c)
{
  cltts_text_append (self->held, c.c, c.offset);
  if (c.c == '>' && held_ends_with (self, self->closer)) {
    g_clear_pointer (&self->closer, g_free);
    self->held->length = 0;
  } else if (self->held->length == MAX_HIDDEN) {
    g_autoptr (ClttsText) end = cltts_text_slice (self->held, MAX_HIDDEN / 2, MAX_HIDDEN);

    cltts_text_swap (self->held, end);
  }
}

void
cltts_html_filter_push (ClttsHtmlFilter *self, ClttsChar c)
{
  if (self->closer) {
    continue_hidden (self, c);
    return;
  }
  if (self->held->length > 0 && !may_continue (self, c.c))
    release_held (self);
  /* After a backtick, a tag is spoken of, and not meant. */
  if (self->held->length == 0 && (!cltts_char_in (c.c, "<&") || self->previous == '`')) {
    pass (self, c);
    return;
  }

  cltts_text_append (self->held, c.c, c.offset);
  if (self->held->length == strlen ("<!--") && held_ends_with (self, "<!--")) {
    hide_until (self, g_strdup ("-->"));
    self->held->length = 0;
  } else if (self->held->chars[0].c == '<' && c.c == '>') {
    end_tag (self);
  } else if (self->held->chars[0].c == '&' && c.c == ';') {
    cltts_markup_unescape (self->held);
    release_held (self);
  }
}

void
cltts_html_filter_drain (ClttsHtmlFilter *self, gboolean for_good)
{
  if (self->closer && !for_good)
    return;
  if (self->closer) {
    g_autofree gchar *what = g_strdup_printf ("a block that lacks its %s", self->closer);

    self->handler->malformed (self->user_data, what, self->block_offset);
    g_clear_pointer (&self->closer, g_free);
  }
  release_held (self);
}
