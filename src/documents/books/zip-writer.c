#include "src/documents/books/zip-writer.h"

#include <string.h>
#include <zlib.h>

#include "opencl/base/macros.h"
#include "src/error.h"

#define VERSION 20
#define NAME_IS_UTF8 0x800
/* 1 January 1980, the format's first day. */
#define DATE 0x21

struct _ClttsZipWriter {
  GOutputStream *stream;
  GByteArray *directory;
  guint64 size;
  guint n_files;
};

ClttsZipWriter *
cltts_zip_writer_new (GOutputStream *stream)
{
  return cltts_new (
      ClttsZipWriter, .stream = g_object_ref (stream), .directory = g_byte_array_new ());
}

void
cltts_zip_writer_free (ClttsZipWriter *self)
{
  g_object_unref (self->stream);
  g_byte_array_unref (self->directory);
  g_free (self);
}

/* Appends little-endian @numbers. @sizes has a digit for each: its bytes. */
static void
append_numbers (GByteArray *out, const gchar *sizes, const guint64 *numbers)
{
  for (guint i = 0; sizes[i]; i++) {
    guint64 little_endian = GUINT64_TO_LE (numbers[i]);

    g_byte_array_append (out, (const guint8 *) &little_endian, sizes[i] - '0');
  }
}

static gboolean
write_bytes (ClttsZipWriter *self, gconstpointer data, gsize size, GError **error)
{
  self->size += size;
  if (self->size >= G_MAXUINT32 || self->n_files >= G_MAXUINT16)
    return cltts_fail (error, CLTTS_ERROR_INVALID_VALUE,
        "The EPUB would have over 4 GB or 65,534 files. Choose a lower bitrate, or fewer "
        "chapters.");
  if (size == 0 || g_output_stream_write_all (self->stream, data, size, NULL, NULL, error))
    return TRUE;
  g_prefix_error (error, "Could not write the EPUB. Make room on its disk. ");
  return FALSE;
}

/* Returns: (transfer full) (nullable): NULL unless @content gets smaller */
static GBytes *
deflate_bytes (GBytes *content)
{
  g_autoptr (GZlibCompressor) zlib = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_RAW, -1);
  gsize size = g_bytes_get_size (content), n_read, n_written;
  g_autofree guint8 *packed = g_malloc (size);

  if (size == 0 ||
      g_converter_convert (G_CONVERTER (zlib), g_bytes_get_data (content, NULL), size, packed, size,
          G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL) != G_CONVERTER_FINISHED)
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&packed), n_written);
}

gboolean
cltts_zip_writer_add (
    ClttsZipWriter *self, const gchar *name, GBytes *content, gboolean compresses, GError **error)
{
  g_autoptr (GBytes) packed = compresses ? deflate_bytes (content) : NULL;
  g_autoptr (GByteArray) header = g_byte_array_new ();
  GBytes *stored = packed ? packed : content;
  gsize size = g_bytes_get_size (content);
  /* An entry's header and its record in the directory share these fields. */
  const gchar *sizes = "2222244422";
  const guint64 fields[] = { VERSION, g_str_is_ascii (name) ? 0 : NAME_IS_UTF8,
    packed ? Z_DEFLATED : 0, 0, DATE, crc32_z (0, g_bytes_get_data (content, NULL), size),
    g_bytes_get_size (stored), size, strlen (name), 0 };

  g_byte_array_append (header, (const guint8 *) "PK\3\4", 4);
  append_numbers (header, sizes, fields);
  g_byte_array_append (header, (const guint8 *) name, strlen (name));

  g_byte_array_append (self->directory, (const guint8 *) "PK\1\2", 4);
  append_numbers (self->directory, "2", (guint64[]){ VERSION });
  append_numbers (self->directory, sizes, fields);
  /* No comment, disk or attributes, and the header's offset. */
  append_numbers (self->directory, "22244", (guint64[]){ 0, 0, 0, 0, self->size });
  g_byte_array_append (self->directory, (const guint8 *) name, strlen (name));
  self->n_files++;
  return write_bytes (self, header->data, header->len, error) &&
      write_bytes (self, g_bytes_get_data (stored, NULL), g_bytes_get_size (stored), error);
}

gboolean
cltts_zip_writer_finish (ClttsZipWriter *self, GError **error)
{
  const guint64 end[] = { 0, 0, self->n_files, self->n_files, self->directory->len, self->size, 0 };

  g_byte_array_append (self->directory, (const guint8 *) "PK\5\6", 4);
  append_numbers (self->directory, "2222442", end);
  return write_bytes (self, self->directory->data, self->directory->len, error);
}
