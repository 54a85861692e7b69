#include "src/text/markup/markup.h"

#include <string.h>

#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/text/core/rewrite.h"

#define MAX_TAG 4096
#define MAX_ENTITY 12
/* A longer comment is taken for one that was never closed. */
#define MAX_COMMENT 65536

struct _ClttsMarkup {
  const ClttsMarkupHandler *handler;
  gpointer user_data;
  ClttsText *held;   /* the start of a tag or an entity, a comment so far, or the end of CDATA */
  gunichar quote;    /* around the attribute under way */
  guint quote_start; /* the index in what is held of the tag's last opening quote, or 0 */
  enum { PLAIN, COMMENT, CDATA } section;
  guint64 section_offset;
  /* The characters that are still to be taken apart, the next one last. Those after a construct
   * that turns out to be open come back here. */
  GArray *pending;
};

static const ClttsPair entities[] = { { "amp", "&" }, { "lt", "<" }, { "gt", ">" },
  { "quot", "\"" }, { "apos", "'" }, { "nbsp", " " }, { "ensp", " " }, { "emsp", " " },
  { "thinsp", " " }, { "lrm", "" }, { "rlm", "" }, { "shy", "" }, { "zwj", "" },
  { "zwnj", "\u200C" }, { "ndash", "–" }, { "mdash", "—" }, { "hellip", "…" }, { "lsquo", "‘" },
  { "rsquo", "’" }, { "ldquo", "“" }, { "rdquo", "”" }, { "bdquo", "„" }, { "sbquo", "‚" },
  { "laquo", "«" }, { "raquo", "»" }, { "iexcl", "¡" }, { "iquest", "¿" }, { "bull", "•" },
  { "middot", "·" }, { "copy", "©" }, { "reg", "®" }, { "trade", "™" }, { "sect", "§" },
  { "para", "¶" }, { "dagger", "†" }, { "euro", "€" }, { "pound", "£" }, { "yen", "¥" },
  { "cent", "¢" }, { "dollar", "$" }, { "percnt", "%" }, { "deg", "°" }, { "micro", "µ" },
  { "times", "×" }, { "divide", "÷" }, { "minus", "−" }, { "plusmn", "±" }, { "le", "≤" },
  { "ge", "≥" }, { "ne", "≠" }, { "asymp", "≈" }, { "infin", "∞" }, { "pi", "π" }, { "rarr", "→" },
  { "larr", "←" }, { "frac12", "½" }, { "frac14", "¼" }, { "frac34", "¾" }, { "sup2", "²" },
  { "sup3", "³" }, { "ordm", "º" }, { "ordf", "ª" }, { "szlig", "ß" }, { "aelig", "æ" },
  { "AElig", "Æ" }, { "oelig", "œ" }, { "oslash", "ø" }, { "Oslash", "Ø" }, { NULL } };

/* An entity such as &eacute; is a letter and one of these. */
static const ClttsPair accents[] = { { "grave", "\u0300" }, { "acute", "\u0301" },
  { "circ", "\u0302" }, { "tilde", "\u0303" }, { "uml", "\u0308" }, { "ring", "\u030A" },
  { "caron", "\u030C" }, { "cedil", "\u0327" }, { NULL } };

static gboolean
decode_entity (const ClttsMatch *match, GString *out)
{
  gunichar c = g_ascii_strtoull (match->group[2], NULL, *match->group[1] ? 16 : 10);
  const gchar *name = match->group[3];
  const gchar *known = cltts_look_up (entities, name);
  const gchar *accent = *name ? cltts_look_up (accents, name + 1) : NULL;

  if (known)
    return g_string_append (out, known) != NULL;
  if (accent)
    return g_unichar_compose (*name, g_utf8_get_char (accent), &c) &&
        g_string_append_unichar (out, c);
  return c > 0 && g_unichar_validate (c) && g_string_append_unichar (out, c);
}

void
cltts_markup_unescape (ClttsText *text)
{
  static const ClttsRule entity_rules[] = {
    { "&(?:#([xX]?)([0-9a-fA-F]{1,7})|([A-Za-z][A-Za-z0-9]{1,7}));", NULL, decode_entity }, { NULL }
  };
  static ClttsRules rules = { .rules = entity_rules };

  cltts_rewrite (text, &rules, NULL);
}

gchar *
cltts_markup_unescape_utf8 (const gchar *utf8)
{
  g_autoptr (ClttsText) text = cltts_text_from_utf8 (utf8);

  cltts_markup_unescape (text);
  return cltts_text_to_utf8 (text);
}

gchar *
cltts_tag_dup_attribute (const ClttsTag *self, const gchar *name)
{
  const GRegex *regex = cltts_regex ("([\\w:-]++)\\s*=\\s*(?|\"([^\"]*)\"|'([^']*)'|(\\S+))");
  g_autoptr (GMatchInfo) info = NULL;

  for (g_regex_match (regex, self->rest, 0, &info); g_match_info_matches (info);
       g_match_info_next (info, NULL)) {
    g_auto (GStrv) groups = g_match_info_fetch_all (info);

    if (g_ascii_strcasecmp (groups[1], name) == 0)
      return cltts_markup_unescape_utf8 (groups[2]);
  }
  return NULL;
}

ClttsMarkup *
cltts_markup_new (const ClttsMarkupHandler *handler, gpointer user_data)
{
  return cltts_new (ClttsMarkup, .handler = handler, .user_data = user_data,
      .held = cltts_text_new (), .pending = g_array_new (FALSE, FALSE, sizeof (ClttsChar)));
}

void
cltts_markup_free (ClttsMarkup *self)
{
  cltts_text_free (self->held);
  g_array_unref (self->pending);
  g_free (self);
}

static void
drop_held (ClttsMarkup *self)
{
  self->held->length = 0;
  self->quote = 0;
  self->quote_start = 0;
}

void
cltts_markup_release (ClttsMarkup *self)
{
  for (guint i = 0; i < self->held->length; i++)
    self->handler->text (self->user_data, self->held->chars[i]);
  drop_held (self);
}

static void
report (ClttsMarkup *self, const gchar *what, guint64 offset)
{
  if (self->handler->malformed)
    self->handler->malformed (self->user_data, what, offset);
}

/* Has what is held from @index on taken apart again, before all that is pending. */
static void
put_back (ClttsMarkup *self, guint index)
{
  while (self->held->length > index)
    g_array_append_val (self->pending, self->held->chars[--self->held->length]);
}

static gboolean
ends_with (const ClttsMarkup *self, const gchar *ascii)
{
  gint64 start = (gint64) self->held->length - (gint64) strlen (ascii);

  for (guint i = 0; ascii[i]; i++) {
    if (cltts_text_at (self->held, start + i) != (gunichar) ascii[i])
      return FALSE;
  }
  return TRUE;
}

static gboolean
holds (const ClttsMarkup *self, const gchar *ascii)
{
  return self->held->length == strlen (ascii) && ends_with (self, ascii);
}

static void
end_tag (ClttsMarkup *self)
{
  gboolean is_end = cltts_text_at (self->held, 1) == '/';
  gboolean is_empty = !is_end && cltts_text_at (self->held, self->held->length - 2) == '/';
  g_autofree gchar *inner =
      cltts_text_range_to_utf8 (self->held, 1 + is_end, self->held->length - 1 - is_empty);
  g_autofree gchar *name = g_ascii_strdown (inner, (gssize) strcspn (inner, ". \t\r\n"));

  self->handler->tag (self->user_data,
      &(ClttsTag){ .name = name,
          .rest = g_strstrip (inner + strcspn (inner, " \t\r\n")),
          .opens = !is_end,
          .closes = is_end || is_empty,
          .offset = self->held->chars[0].offset,
          .written = self->held });
  drop_held (self);
}

static gunichar
last_visible (const ClttsText *text)
{
  gint64 i = (gint64) text->length - 1;

  while (g_unichar_isspace (cltts_text_at (text, i)))
    i--;
  return cltts_text_at (text, i);
}

/* Returns: the index of the first ">" after the tag's last opening quote, or 0 */
static guint
find_quoted_end (const ClttsMarkup *self)
{
  for (guint i = self->quote_start; self->quote_start && i < self->held->length; i++) {
    if (self->held->chars[i].c == '>')
      return i;
  }
  return 0;
}

/* What is held began like a tag, and cannot be one as it stands. */
static void
give_up_tag (ClttsMarkup *self)
{
  guint end = find_quoted_end (self);
  gunichar quote = cltts_text_at (self->held, self->quote_start);
  gboolean is_empty = cltts_text_at (self->held, (gint64) end - 1) == '/';
  guint64 offset = self->held->chars[0].offset;

  if (end == 0 || self->handler->is_prose) {
    if (self->held->length > 1 && !self->handler->is_prose)
      report (self, "a tag with no end", offset);
    cltts_markup_release (self);
    return;
  }
  /* The tag was meant to end at that ">", and only lacks a quote. */
  report (self, "an open quote", self->held->chars[self->quote_start].offset);
  put_back (self, end + 1);
  self->held->length = end - is_empty;
  cltts_text_append (self->held, quote, offset);
  cltts_text_append_utf8 (self->held, is_empty ? "/>" : ">", offset);
  end_tag (self);
}

static gboolean
may_continue_tag (const ClttsMarkup *self, gunichar c)
{
  gunichar last = cltts_text_at (self->held, self->held->length - 1);
  gboolean after_quote =
      !self->quote && self->quote_start && last == self->held->chars[self->quote_start].c;

  if (self->held->length == MAX_TAG)
    return FALSE;
  if (self->held->length == 1)
    return g_unichar_isalpha (c) || cltts_char_in (c, "/!?");
  if (self->handler->is_prose)
    return c != '<' && !(c == '\n' && ends_with (self, "\n")) && !ends_with (self, "\n\r");
  /* A value may hold a "<" or a ">". But after a ">", these show that it has run on into text. */
  if (c == '<')
    return self->quote && find_quoted_end (self) == 0;
  return !after_quote || g_unichar_isspace (c) || cltts_char_in (c, "/?>") ||
      find_quoted_end (self) == 0;
}

static void
continue_tag (ClttsMarkup *self, ClttsChar c)
{
  if (!may_continue_tag (self, c.c)) {
    g_array_append_val (self->pending, c);
    give_up_tag (self);
    return;
  }
  if (c.c == self->quote) {
    self->quote = 0;
  } else if (!self->quote && cltts_char_in (c.c, "\"'") && last_visible (self->held) == '=') {
    self->quote = c.c;
    self->quote_start = self->held->length;
  }
  cltts_text_append (self->held, c.c, c.offset);

  if (holds (self, "<!--") || (holds (self, "<![CDATA[") && !self->handler->is_prose)) {
    self->section = c.c == '-' ? COMMENT : CDATA;
    self->section_offset = self->held->chars[0].offset;
    drop_held (self);
  } else if (c.c == '>' && !self->quote) {
    end_tag (self);
  }
}

static gboolean
continue_entity (ClttsMarkup *self, ClttsChar c)
{
  if (self->held->length == MAX_ENTITY || !(g_unichar_isalnum (c.c) || cltts_char_in (c.c, "#;")))
    return FALSE;
  cltts_text_append (self->held, c.c, c.offset);
  if (c.c == ';') {
    cltts_markup_unescape (self->held);
    cltts_markup_release (self);
  }
  return TRUE;
}

static void
give_up_comment (ClttsMarkup *self)
{
  report (self, "an open comment", self->section_offset);
  self->section = PLAIN;
  put_back (self, 0);
}

static void
continue_comment (ClttsMarkup *self, ClttsChar c)
{
  cltts_text_append (self->held, c.c, c.offset);
  if (ends_with (self, "-->")) {
    self->section = PLAIN;
    drop_held (self);
  } else if (ends_with (self, "<!--") || self->held->length == MAX_COMMENT) {
    give_up_comment (self);
  }
}

/* Holds back the last two characters, which may be the start of its end. */
static void
continue_cdata (ClttsMarkup *self, ClttsChar c)
{
  cltts_text_append (self->held, c.c, c.offset);
  if (holds (self, "]]>")) {
    self->section = PLAIN;
    drop_held (self);
  } else if (self->held->length == 3) {
    self->handler->text (self->user_data, self->held->chars[0]);
    memmove (self->held->chars, self->held->chars + 1, --self->held->length * sizeof (ClttsChar));
  }
}

static void
take_character (ClttsMarkup *self, ClttsChar c)
{
  gunichar opener = cltts_text_at (self->held, 0);

  if (self->section == COMMENT) {
    continue_comment (self, c);
  } else if (self->section == CDATA) {
    continue_cdata (self, c);
  } else if (opener == '<') {
    continue_tag (self, c);
  } else if (opener != '&' || !continue_entity (self, c)) {
    cltts_markup_release (self);
    if (cltts_char_in (c.c, "<&"))
      cltts_text_append (self->held, c.c, c.offset);
    else
      self->handler->text (self->user_data, c);
  }
}

static void
take_pending (ClttsMarkup *self)
{
  while (self->pending->len > 0) {
    ClttsChar c = g_array_index (self->pending, ClttsChar, self->pending->len - 1);

    g_array_set_size (self->pending, self->pending->len - 1);
    take_character (self, c);
  }
}

void
cltts_markup_push (ClttsMarkup *self, ClttsChar c)
{
  g_array_append_val (self->pending, c);
  take_pending (self);
}

gboolean
cltts_markup_is_in_comment (const ClttsMarkup *self)
{
  return self->section == COMMENT;
}

void
cltts_markup_finish (ClttsMarkup *self)
{
  while (self->section == COMMENT ||
      (self->section == PLAIN && cltts_text_at (self->held, 0) == '<')) {
    if (self->section == COMMENT)
      give_up_comment (self);
    else
      give_up_tag (self);
    take_pending (self);
  }
  if (self->section == CDATA)
    report (self, "an open CDATA section", self->section_offset);
  cltts_markup_release (self);
  self->section = PLAIN;
}
