#include "tests/fuzz/documents.h"

#ifdef CAN_READ_EPUB
#include <archive.h>
#include <archive_entry.h>
#endif

#include "src/documents/books/cast.h"
#include "src/documents/subtitles/subtitles.h"
#include "src/text/core/decoder.h"

/* Returns: (transfer full) (nullable): @data as the command hands it to a reader of text */
static gchar *
decode (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);

  return cltts_decode_text (bytes, "UTF-8", NULL);
}

static void
assert_utf8 (const gchar *text)
{
  g_assert_true (!text || g_utf8_validate (text, -1, NULL));
}

static void
assert_all_utf8 (const GPtrArray *texts)
{
  for (guint i = 0; i < texts->len; i++)
    assert_utf8 (texts->pdata[i]);
}

static void
check_subtitles (const ClttsSubtitles *subtitles)
{
  const ClttsCue *cues = (const ClttsCue *) subtitles->cues->data;

  for (guint i = 0; i < subtitles->cues->len; i++) {
    g_assert_cmpint (cues[i].start, >=, i > 0 ? cues[i - 1].start : 0);
    g_assert_cmpint (cues[i].end, >=, cues[i].start);
    /* GStreamer counts in nanoseconds. */
    g_assert_cmpint (cues[i].end, <, G_MAXINT64 / 1000);
    g_assert_cmpstr (cues[i].markup, !=, "");
    assert_utf8 (cues[i].markup);
  }
  assert_all_utf8 (subtitles->speakers);
  assert_all_utf8 (subtitles->warnings);
}

void
read_subtitles (const guint8 *data, gsize size)
{
  g_autoptr (ClttsSubtitles) file = cltts_subtitles_new ((const gchar *[]){ "Ann", NULL });
  g_autoptr (ClttsSubtitles) track = cltts_subtitles_new (NULL);
  g_autofree gchar *text = decode (data, size);
  g_autoptr (GError) error = NULL;

  if (text) {
    cltts_subtitles_probe (text);
    g_assert_true (cltts_subtitles_add_file (file, text, &error) == !error);
    check_subtitles (file);
    cltts_subtitles_join_sentences (file, G_TIME_SPAN_SECOND);
    check_subtitles (file);
  }
  cltts_subtitles_add_packet (
      track, size % 2 ? CLTTS_CUE_ASS : CLTTS_CUE_TAGGED, 0, 1, (const gchar *) data, size);
  check_subtitles (track);
}

/* Chapters and passages must cover the text, since only they are spoken. @book: (nullable) */
static void
check_book (const ClttsBook *book, const GError *error)
{
  g_assert_true (!book != !error);
  if (!book)
    return;
  g_assert_true ((book->text->len == 0) == (book->chapters->len == 0));
  for (guint i = 0; i < book->chapters->len; i++) {
    const ClttsChapter *chapter = &g_array_index (book->chapters, ClttsChapter, i);
    gsize end = cltts_book_get_chapter_end (book, i);

    g_assert_true (i > 0 || chapter->start == 0);
    g_assert_true (chapter->start < end && end <= book->text->len);
    g_assert_true (
        g_utf8_validate_len (book->text->str + chapter->start, end - chapter->start, NULL));
    assert_utf8 (chapter->title);
  }
  g_assert_true ((book->text->len == 0) == (book->passages->len == 0));
  for (guint i = 0; i < book->passages->len; i++) {
    gsize start = g_array_index (book->passages, ClttsPassage, i).start;
    gsize end = cltts_book_get_passage_end (book, i);

    g_assert_true ((i > 0 || start == 0) && start < end && end <= book->text->len);
    g_assert_true (g_utf8_validate_len (book->text->str + start, end - start, NULL));
  }
  assert_utf8 (book->title);
  assert_utf8 (book->author);
  assert_utf8 (book->language);
  assert_all_utf8 (book->warnings);
}

void
read_plain (const guint8 *data, gsize size)
{
  g_autofree gchar *text = decode (data, size);
  g_autoptr (ClttsBook) book = text ? cltts_book_read_plain (text) : NULL;
  g_autoptr (GPtrArray) speakers = g_ptr_array_new ();

  if (!text)
    return;
  check_book (book, NULL);
  cltts_book_cast_script (book, (const gchar *[]){ "Ann", NULL }, speakers);
  cltts_book_cast_dialogue (book);
  check_book (book, NULL);
}

void
read_markdown (const guint8 *data, gsize size)
{
  g_autofree gchar *text = decode (data, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsBook) book = text ? cltts_book_read_markdown (text, &error) : NULL;

  if (text)
    check_book (book, error);
}

void
read_html (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsBook) book = cltts_book_read_html (bytes, NULL, &error);

  check_book (book, error);
}

#ifdef CAN_READ_EPUB
static la_ssize_t
append_packed (struct archive *archive, void *packed, const void *data, size_t size)
{
  g_byte_array_append (packed, data, size);
  return (la_ssize_t) size;
}

/* A mutation of a ZIP file would only break a checksum, so the files are packed after it.
 * Returns: (transfer full) */
static GBytes *
pack (const gchar *const *names, const guint8 *data, gsize size)
{
  GByteArray *packed = g_byte_array_new ();
  struct archive *archive = archive_write_new ();
  struct archive_entry *entry = archive_entry_new ();

  archive_write_set_format_zip (archive);
  archive_write_set_options (archive, "compression=store");
  archive_write_set_bytes_per_block (archive, 0);
  archive_write_open (archive, packed, NULL, append_packed, NULL);
  archive_entry_set_filetype (entry, AE_IFREG);
  for (gsize i = 0, start = 0; names[i] && start < size; i++) {
    const guint8 *end = memchr (data + start, '\f', size - start);
    gsize length = (end ? (gsize) (end - data) : size) - start;

    archive_entry_set_pathname (entry, names[i]);
    archive_entry_set_size (entry, (la_int64_t) length);
    g_assert_cmpint (archive_write_header (archive, entry), ==, ARCHIVE_OK);
    archive_write_data (archive, data + start, length);
    start += length + 1;
  }
  archive_entry_free (entry);
  archive_write_free (archive);
  return g_byte_array_free_to_bytes (packed);
}

void
read_epub (const guint8 *data, gsize size)
{
  static const gchar *const names[] = { "META-INF/container.xml", "b/p.opf", "b/nav", "b/t",
    "META-INF/encryption.xml", NULL };
  g_autoptr (GBytes) bytes = pack (names, data, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsBook) book = cltts_book_read_epub (bytes, &error);

  check_book (book, error);
}

void
read_docx (const guint8 *data, gsize size)
{
  static const gchar *const names[] = { "word/document.xml", "word/_rels/document.xml.rels",
    "word/s", NULL };
  g_autoptr (GBytes) bytes = pack (names, data, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsBook) book = cltts_book_read_docx (bytes, &error);

  check_book (book, error);
}
#endif
