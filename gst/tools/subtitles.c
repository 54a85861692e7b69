#include "gst/tools/subtitles.h"

#include "src/text/decoder.h"

gchar *
cltts_subtitles_read (const gchar *path, const gchar *encoding, GError **error)
{
  g_autoptr (ClttsDecoder) decoder = cltts_decoder_new (encoding, error);
  /* Raw, or each match would validate all the text again. */
  g_autoptr (GRegex) line_end = g_regex_new ("(?<![ \t])[ \t]*+(\r\n?|\n)", G_REGEX_RAW, 0, NULL);
  g_autoptr (ClttsText) text = cltts_text_new ();
  g_autofree gchar *bytes = NULL;
  g_autofree gchar *utf8 = NULL;
  gsize size;

  if (!decoder || !g_file_get_contents (path, &bytes, &size, error) ||
      !cltts_decoder_push (decoder, (const guint8 *) bytes, size, text, error) ||
      !cltts_decoder_finish (decoder, error))
    return NULL;
  utf8 = cltts_text_to_utf8 (text);
  return g_regex_replace_literal (line_end, utf8, -1, 0, "\n", 0, error);
}
