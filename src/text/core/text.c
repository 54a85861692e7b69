#include "src/text/core/text.h"

/* No script stacks more marks on a letter; it bounds the work on a flood of them. */
#define MAX_CLUSTER 16

ClttsText *
cltts_text_new (void)
{
  return g_new0 (ClttsText, 1);
}

ClttsText *
cltts_text_from_utf8 (const gchar *utf8)
{
  ClttsText *self = cltts_text_new ();

  for (; *utf8; utf8 = g_utf8_next_char (utf8))
    cltts_text_append (self, g_utf8_get_char (utf8), self->length);
  return self;
}

ClttsText *
cltts_text_slice (const ClttsText *self, guint start, guint end)
{
  ClttsText *slice = cltts_text_new ();

  while (start < end && self->chars[start].c == ' ')
    start++;
  while (start < end && self->chars[end - 1].c == ' ')
    end--;
  cltts_text_append_range (slice, self, start, end);
  return slice;
}

void
cltts_text_free (ClttsText *self)
{
  g_free (self->chars);
  g_free (self);
}

void
cltts_text_swap (ClttsText *self, ClttsText *other)
{
  ClttsText own = *self;

  *self = *other;
  *other = own;
}

void
cltts_text_append (ClttsText *self, gunichar c, guint64 offset)
{
  if (self->length == self->capacity) {
    self->capacity = 2 * self->capacity + 32;
    self->chars = g_renew (ClttsChar, self->chars, self->capacity);
  }
  self->chars[self->length++] = (ClttsChar){ .c = c, .offset = offset };
}

void
cltts_text_append_utf8 (ClttsText *self, const gchar *utf8, guint64 offset)
{
  for (; *utf8; utf8 = g_utf8_next_char (utf8))
    cltts_text_append (self, g_utf8_get_char (utf8), offset);
}

void
cltts_text_append_instead (ClttsText *self, const gchar *utf8, guint64 first, guint64 last)
{
  guint start = self->length;

  cltts_text_append_utf8 (self, utf8, first);
  if (self->length - start > 1)
    self->chars[self->length - 1].offset = last;
}

void
cltts_text_append_range (ClttsText *self, const ClttsText *source, guint start, guint end)
{
  for (guint i = start; i < end; i++)
    cltts_text_append (self, source->chars[i].c, source->chars[i].offset);
}

static gboolean
joins_previous (gunichar c)
{
  GUnicodeBreakType type = g_unichar_break_type (c);

  return g_unichar_ismark (c) || type == G_UNICODE_BREAK_HANGUL_V_JAMO ||
      type == G_UNICODE_BREAK_HANGUL_T_JAMO;
}

void
cltts_text_append_composed (ClttsText *self, gunichar c, guint64 offset)
{
  g_autofree gchar *cluster = NULL;
  g_autofree gchar *composed = NULL;
  guint start = self->length;

  cltts_text_append (self, c, offset);
  if (c < 0x300)
    return;

  while (start > 0 && self->length - start < MAX_CLUSTER && joins_previous (self->chars[start].c))
    start--;
  cluster = cltts_text_range_to_utf8 (self, start, self->length);
  composed = g_utf8_normalize (cluster, -1, G_NORMALIZE_NFC);
  self->length = start;
  cltts_text_append_utf8 (self, composed, self->chars[start].offset);
}

gchar *
cltts_text_range_to_utf8 (const ClttsText *self, guint start, guint end)
{
  GString *utf8 = g_string_sized_new (end - start);

  for (guint i = start; i < end; i++)
    g_string_append_unichar (utf8, self->chars[i].c);
  return g_string_free (utf8, FALSE);
}

gchar *
cltts_text_to_utf8 (const ClttsText *self)
{
  return cltts_text_range_to_utf8 (self, 0, self->length);
}

gboolean
cltts_text_has_alnum (const ClttsText *self, guint start, guint end)
{
  while (start < end && !g_unichar_isalnum (self->chars[start].c))
    start++;
  return start < end;
}

gchar *
cltts_utf8_to_lower (const gchar *utf8)
{
  GString *lower = g_string_new (NULL);

  for (; *utf8; utf8 = g_utf8_next_char (utf8))
    g_string_append_unichar (lower, g_unichar_tolower (g_utf8_get_char (utf8)));
  return g_string_free (lower, FALSE);
}

gboolean
cltts_char_is_ideograph (gunichar c)
{
  GUnicodeScript script = g_unichar_get_script (c);

  return script == G_UNICODE_SCRIPT_HAN || script == G_UNICODE_SCRIPT_HIRAGANA ||
      script == G_UNICODE_SCRIPT_KATAKANA;
}

gunichar
cltts_char_raise (gunichar c)
{
  if (c >= '0' && c <= '9')
    return g_utf8_get_char (g_utf8_offset_to_pointer (CLTTS_RAISED_DIGITS, c - '0'));
  return cltts_char_in (c, "-−") ? g_utf8_get_char ("⁻") : c;
}
