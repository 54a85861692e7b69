/* Text that remembers where in the input each of its characters stood. */
#pragma once

#include <glib.h>

/* The superscript digits, from 0 to 9. */
#define CLTTS_RAISED_DIGITS "⁰¹²³⁴⁵⁶⁷⁸⁹"
/* Returns: the superscript of a digit or a minus sign, and any other @c as it is */
gunichar cltts_char_raise (gunichar c);

typedef struct {
  gunichar c;
  guint64 offset; /* in characters of the input */
} ClttsChar;

typedef struct {
  ClttsChar *chars;
  guint length;
  /*< private >*/
  guint capacity;
} ClttsText;

ClttsText *cltts_text_new (void);
/* @utf8 must be valid. Its first character has offset 0. */
ClttsText *cltts_text_from_utf8 (const gchar *utf8);
/* The characters [@start, @end), without spaces at either end. */
ClttsText *cltts_text_slice (const ClttsText *self, guint start, guint end);
void cltts_text_free (ClttsText *self);
void cltts_text_swap (ClttsText *self, ClttsText *other);

void cltts_text_append (ClttsText *self, gunichar c, guint64 offset);
/* Appends @utf8, and gives each of its characters @offset. */
void cltts_text_append_utf8 (ClttsText *self, const gchar *utf8, guint64 offset);
/* Appends @utf8 as the replacement of the input from offset @first to @last. Its last character
 * gets the offset @last, and all others get @first. */
void cltts_text_append_instead (ClttsText *self, const gchar *utf8, guint64 first, guint64 last);
void cltts_text_append_range (ClttsText *self, const ClttsText *source, guint start, guint end);
/* Appends @c and keeps the text in Unicode's composed form, NFC. */
void cltts_text_append_composed (ClttsText *self, gunichar c, guint64 offset);

/* Returns: (transfer full) */
gchar *cltts_text_to_utf8 (const ClttsText *self);
gchar *cltts_text_range_to_utf8 (const ClttsText *self, guint start, guint end);

/* Whether a letter or a digit is among the characters [@start, @end). */
gboolean cltts_text_has_alnum (const ClttsText *self, guint start, guint end);

/* Returns: the character at @index, or 0 if @index is outside the text */
static inline gunichar
cltts_text_at (const ClttsText *self, gint64 index)
{
  return index >= 0 && index < self->length ? self->chars[index].c : 0;
}

/* Whether @c is one of the characters of the UTF-8 string @set. */
static inline gboolean
cltts_char_in (gunichar c, const gchar *set)
{
  return c != 0 && g_utf8_strchr (set, -1, c) != NULL;
}

/* Use this in place of g_utf8_strdown(), which follows the application's locale: in a Turkish one,
 * "FBI" would become "fbı". Returns: (transfer full) */
gchar *cltts_utf8_to_lower (const gchar *utf8);

/* Whether @c is of a script that is written without spaces. */
gboolean cltts_char_is_ideograph (gunichar c);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsText, cltts_text_free)
