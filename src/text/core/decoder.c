#include "src/text/core/decoder.h"

#include <errno.h>

#include "opencl/base/macros.h"
#include "src/error.h"

#define BYTE_ORDER_MARK 0xFEFF
#define PIECE 4096

struct _ClttsDecoder {
  gchar *encoding;
  GIConv converter;
  GByteArray *pending; /* the start of a character */
  guint64 offset;
};

ClttsDecoder *
cltts_decoder_new (const gchar *encoding, GError **error)
{
  GIConv converter = g_iconv_open ("UTF-32LE", encoding);

  if ((gintptr) converter == -1) {
    cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "encoding",
        "The encoding %s is unknown. `iconv -l` lists the names, such as UTF-8, UTF-16 and "
        "WINDOWS-1252.",
        encoding);
    return NULL;
  }
  return cltts_new (ClttsDecoder, .encoding = g_strdup (encoding), .converter = converter,
      .pending = g_byte_array_new (), .offset = 0);
}

void
cltts_decoder_free (ClttsDecoder *self)
{
  g_iconv_close (self->converter);
  g_byte_array_unref (self->pending);
  g_free (self->encoding);
  g_free (self);
}

static gboolean
refuse (ClttsDecoder *self, GError **error)
{
  return cltts_fail_setting (error, CLTTS_ERROR_ENCODING, "encoding",
      "The input is not %s text at character %" G_GUINT64_FORMAT
      ". If it is text, name its encoding, such as UTF-16 or WINDOWS-1252.",
      self->encoding, self->offset);
}

gboolean
cltts_decoder_push (
    ClttsDecoder *self, const guint8 *data, gsize size, ClttsText *text, GError **error)
{
  gint problem = E2BIG;
  gsize left;
  gchar *in;

  g_byte_array_append (self->pending, data, size);
  in = (gchar *) self->pending->data;
  left = self->pending->len;

  while (left > 0 && problem == E2BIG) {
    gunichar chars[256];
    gchar *out = (gchar *) chars;
    gsize room = sizeof (chars);

    problem = g_iconv (self->converter, &in, &left, &out, &room) == (gsize) -1 ? errno : 0;
    for (gsize i = 0; i < (sizeof (chars) - room) / sizeof (gunichar); i++) {
      if (chars[i] == 0)
        return refuse (self, error);
      if (chars[i] != BYTE_ORDER_MARK || self->offset > 0)
        cltts_text_append (text, chars[i], self->offset++);
    }
  }

  g_byte_array_remove_range (self->pending, 0, self->pending->len - left);
  return problem != EILSEQ || refuse (self, error);
}

guint64
cltts_decoder_get_offset (const ClttsDecoder *self)
{
  return self->offset;
}

gboolean
cltts_decoder_finish (ClttsDecoder *self, GError **error)
{
  gboolean whole = self->pending->len == 0;

  g_byte_array_set_size (self->pending, 0);
  return whole || refuse (self, error);
}

gchar *
cltts_decode_text (GBytes *bytes, const gchar *encoding, GError **error)
{
  g_autoptr (ClttsDecoder) self = cltts_decoder_new (encoding, error);
  g_autoptr (ClttsText) piece = cltts_text_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  gunichar previous = 0;

  if (!self)
    return NULL;
  for (gsize done = 0; done < size; done += PIECE) {
    piece->length = 0;
    if (!cltts_decoder_push (self, data + done, MIN (PIECE, size - done), piece, error))
      return NULL;
    for (guint i = 0; i < piece->length; i++) {
      gunichar c = piece->chars[i].c;

      if (c != '\n' || previous != '\r')
        g_string_append_unichar (text, c == '\r' ? '\n' : c);
      previous = c;
    }
  }
  return cltts_decoder_finish (self, error) ? g_string_free (g_steal_pointer (&text), FALSE) : NULL;
}
