#include "src/text/markup.h"

#include <string.h>

#include "src/text/rewrite.h"

#define MAX_TAG 4096
#define MAX_ENTITY 12

struct _ClttsMarkup {
  const ClttsMarkupHandler *handler;
  gpointer user_data;
  ClttsText *held; /* the start of a tag or an entity; or the end of a section */
  gunichar quote;  /* around the attribute under way */
  enum { PLAIN, COMMENT, CDATA } section;
};

static gboolean
decode_entity (const ClttsMatch *match, GString *out)
{
  static const gchar *const names[][2] = { { "amp", "&" }, { "lt", "<" }, { "gt", ">" },
    { "quot", "\"" }, { "apos", "'" }, { "nbsp", " " }, { "lrm", "" }, { "rlm", "" }, { "shy", "" },
    { "ndash", "–" }, { "mdash", "—" }, { "hellip", "…" }, { "lsquo", "‘" }, { "rsquo", "’" },
    { "ldquo", "“" }, { "rdquo", "”" } };
  gunichar c = g_ascii_strtoull (match->group[2], NULL, *match->group[1] ? 16 : 10);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (g_str_equal (names[i][0], match->group[3]))
      return g_string_append (out, names[i][1]) != NULL;
  }
  return c > 0 && g_unichar_validate (c) && g_string_append_unichar (out, c);
}

void
cltts_markup_unescape (ClttsText *text)
{
  static const ClttsRule entities[] = {
    { "&(?:#([xX]?)([0-9a-fA-F]{1,7})|([a-z]{2,6}));", NULL, decode_entity }, { NULL }
  };
  static ClttsRules rules = { entities };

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
  g_autoptr (GRegex) regex =
      g_regex_new ("([\\w:-]++)\\s*=\\s*(?|\"([^\"]*)\"|'([^']*)'|(\\S+))", 0, 0, NULL);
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
  ClttsMarkup *self = g_new (ClttsMarkup, 1);

  *self = (ClttsMarkup){ handler, user_data, cltts_text_new () };
  return self;
}

void
cltts_markup_free (ClttsMarkup *self)
{
  cltts_text_free (self->held);
  g_free (self);
}

static void
drop_held (ClttsMarkup *self)
{
  self->held->length = 0;
  self->quote = 0;
}

static void
release_held (ClttsMarkup *self)
{
  for (guint i = 0; i < self->held->length && self->section != COMMENT; i++)
    self->handler->text (self->user_data, self->held->chars[i]);
  drop_held (self);
}

static gboolean
holds (const ClttsMarkup *self, const gchar *ascii)
{
  guint i = 0;

  while (ascii[i] && cltts_text_at (self->held, i) == (gunichar) ascii[i])
    i++;
  return !ascii[i] && i == self->held->length;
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
      &(ClttsTag){ name, g_strstrip (inner + strcspn (inner, " \t\r\n")), !is_end,
          is_end || is_empty, self->held->chars[0].offset });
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

/* Returns: FALSE if @c shows that what is held is no tag */
static gboolean
continue_tag (ClttsMarkup *self, ClttsChar c)
{
  if (self->held->length == MAX_TAG || (c.c == '<' && !self->quote) ||
      (self->held->length == 1 && !g_unichar_isalpha (c.c) && !cltts_char_in (c.c, "/!?")))
    return FALSE;
  if (c.c == self->quote)
    self->quote = 0;
  else if (!self->quote && cltts_char_in (c.c, "\"'") && last_visible (self->held) == '=')
    self->quote = c.c;
  cltts_text_append (self->held, c.c, c.offset);

  if (holds (self, "<!--") || holds (self, "<![CDATA[")) {
    self->section = c.c == '-' ? COMMENT : CDATA;
    drop_held (self);
  } else if (c.c == '>' && !self->quote) {
    end_tag (self);
  }
  return TRUE;
}

static gboolean
continue_entity (ClttsMarkup *self, ClttsChar c)
{
  if (self->held->length == MAX_ENTITY || !(g_unichar_isalnum (c.c) || cltts_char_in (c.c, "#;")))
    return FALSE;
  cltts_text_append (self->held, c.c, c.offset);
  if (c.c == ';') {
    cltts_markup_unescape (self->held);
    release_held (self);
  }
  return TRUE;
}

/* Holds back the last two characters, which may be the start of its end. */
static void
continue_section (ClttsMarkup *self, ClttsChar c)
{
  cltts_text_append (self->held, c.c, c.offset);
  if (holds (self, self->section == COMMENT ? "-->" : "]]>")) {
    self->section = PLAIN;
    drop_held (self);
  } else if (self->held->length == 3) {
    if (self->section == CDATA)
      self->handler->text (self->user_data, self->held->chars[0]);
    memmove (self->held->chars, self->held->chars + 1, --self->held->length * sizeof (ClttsChar));
  }
}

void
cltts_markup_push (ClttsMarkup *self, ClttsChar c)
{
  gunichar opener = cltts_text_at (self->held, 0);

  if (self->section != PLAIN) {
    continue_section (self, c);
    return;
  }
  if (opener && (opener == '<' ? continue_tag : continue_entity) (self, c))
    return;
  release_held (self);
  if (cltts_char_in (c.c, "<&"))
    cltts_text_append (self->held, c.c, c.offset);
  else
    self->handler->text (self->user_data, c);
}

void
cltts_markup_finish (ClttsMarkup *self)
{
  release_held (self);
  self->section = PLAIN;
}
