#include "gst/lib/modules/av/id3-contents.h"

#include <gio/gio.h>
#include <gst/gst.h>
#include <string.h>

/* Of the tag, and of each frame. */
#define HEADER_BYTES 10
/* A table's header, id, flags and count, and its entry in the top table. */
#define BYTES_PER_TABLE 32
enum { ORDERED = 1, TOP_LEVEL = 2 };

static guint
count_tables (guint n_chapters)
{
  return (n_chapters + CLTTS_ID3_MAX_ENTRIES - 1) / CLTTS_ID3_MAX_ENTRIES;
}

guint
cltts_id3_measure_padding (guint n_chapters)
{
  return (count_tables (n_chapters) + 1) * BYTES_PER_TABLE;
}

/* Appends a table whose entries have the ids "@prefix@first" and so on. */
static void
append_table (
    GString *out, const gchar *id, guint8 flags, const gchar *prefix, guint first, guint count)
{
  gsize start = out->len;

  g_string_append_len (out, "CTOC\0\0\0\0\0\0", HEADER_BYTES);
  g_string_append_len (out, id, (gssize) strlen (id) + 1);
  g_string_append_c (out, (gchar) flags);
  g_string_append_c (out, (gchar) count);
  for (guint i = first; i < first + count; i++) {
    g_string_append_printf (out, "%s%u", prefix, i);
    g_string_append_c (out, '\0');
  }
  GST_WRITE_UINT32_BE (out->str + start + 4, out->len - start - HEADER_BYTES);
}

/* FFmpeg calls its chapters "ch0", "ch1" and so on. */
static void
append_tables (GString *out, guint n_chapters)
{
  append_table (out, "toc", TOP_LEVEL | ORDERED, "toc", 0, count_tables (n_chapters));
  for (guint first = 0; first < n_chapters; first += CLTTS_ID3_MAX_ENTRIES) {
    g_autofree gchar *id = g_strdup_printf ("toc%u", first / CLTTS_ID3_MAX_ENTRIES);

    append_table (out, id, ORDERED, "ch", first, MIN (n_chapters - first, CLTTS_ID3_MAX_ENTRIES));
  }
}

gboolean
cltts_id3_nest_contents (const gchar *path, guint n_chapters)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileIOStream) stream = g_file_open_readwrite (file, NULL, NULL);
  GInputStream *input = stream ? g_io_stream_get_input_stream (G_IO_STREAM (stream)) : NULL;
  g_autoptr (GString) mended = g_string_new (NULL);
  g_autofree gchar *frames = NULL;
  guint8 header[HEADER_BYTES] = { 0 };
  gsize size, got;

  if (!input || count_tables (n_chapters) > CLTTS_ID3_MAX_ENTRIES ||
      !g_input_stream_read_all (input, header, sizeof (header), &got, NULL, NULL) ||
      memcmp (header, "ID3\3", 4) != 0)
    return FALSE;
  size = (gsize) header[6] << 21 | header[7] << 14 | header[8] << 7 | header[9];
  frames = g_malloc (size);
  if (!g_input_stream_read_all (input, frames, size, &got, NULL, NULL) || got < size)
    return FALSE;

  for (gsize at = 0, length; at + HEADER_BYTES <= size && frames[at]; at += length) {
    length = HEADER_BYTES + (gsize) GST_READ_UINT32_BE (frames + at + 4);
    if (memcmp (frames + at, "CTOC", 4) == 0)
      append_tables (mended, n_chapters);
    else
      g_string_append_len (mended, frames + at, (gssize) MIN (length, size - at));
  }
  return mended->len <= size &&
      g_seekable_seek (G_SEEKABLE (stream), HEADER_BYTES, G_SEEK_SET, NULL, NULL) &&
      g_output_stream_write_all (g_io_stream_get_output_stream (G_IO_STREAM (stream)), mended->str,
          mended->len, NULL, NULL, NULL) &&
      g_io_stream_close (G_IO_STREAM (stream), NULL, NULL);
}
