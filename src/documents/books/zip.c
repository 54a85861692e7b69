#include "src/documents/books/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "src/error.h"

#define MAX_FILE_MEGABYTES 64
#define MAX_UNPACKED_MEGABYTES 256
/* A copy of the book also passes its pictures and films through memory, one at a time. */
#define MAX_COPIED_MEGABYTES 1024
/* XML entities may make a file so many times as large, and add so many bytes beyond that. */
#define MAX_ENTITY_FACTOR 4
#define MAX_ENTITY_BYTES 16384

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Archive, archive_read_free)

void
cltts_zip_init (ClttsZip *self, GBytes *archive, const gchar *format)
{
  *self = (ClttsZip){
    .format = format,
    .archive = archive,
    .files =
        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref),
    .room = (gsize) MAX_UNPACKED_MEGABYTES << 20,
  };
}

void
cltts_zip_clear (ClttsZip *self)
{
  g_clear_pointer (&self->files, g_hash_table_unref);
}

/* Some systems store accents decomposed. Returns: (transfer full) */
static gchar *
make_path (const gchar *name, const gchar *folder)
{
  g_autofree gchar *valid = g_utf8_make_valid (name, -1);
  g_autofree gchar *composed = g_utf8_normalize (valid, -1, G_NORMALIZE_NFC);

  return g_canonicalize_filename (composed, folder);
}

gchar *
cltts_zip_follow (const xmlNode *node, const gchar *attribute, const gchar *base)
{
  g_autofree gchar *link = cltts_xml_dup_attribute (node, attribute);
  g_autofree gchar *plain = link ? g_uri_unescape_string (link, NULL) : NULL;
  g_autofree gchar *folder = g_path_get_dirname (base);

  if (!link)
    return NULL;
  if (*link == '#')
    return g_strconcat (base, link, NULL);
  return make_path (plain ? plain : link, folder);
}

static gboolean
refuse_archive (const ClttsZip *self, Archive *archive, GError **error)
{
  const gchar *reason = archive_error_string (archive);

  return cltts_fail (error, CLTTS_ERROR_FORMAT,
      "The %s is damaged or not whole (%s). " CLTTS_ZIP_GET_AGAIN, self->format,
      reason ? reason : "it ends too early");
}

static GBytes *
unpack_entry (ClttsZip *self, Archive *archive, guint max_megabytes, GError **error)
{
  g_autoptr (GByteArray) content = g_byte_array_new ();
  guint8 piece[16384];
  la_ssize_t size;

  while ((size = archive_read_data (archive, piece, sizeof (piece))) > 0 &&
      (gsize) size <= self->room && content->len >> 20 < max_megabytes) {
    g_byte_array_append (content, piece, size);
    self->room -= size;
  }
  if (size < 0)
    refuse_archive (self, archive, error);
  if (size > 0)
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The %s's text has over %d MB, or over %d MB in one file, which no book "
        "does. " CLTTS_ZIP_GET_AGAIN,
        self->format, MAX_UNPACKED_MEGABYTES, MAX_FILE_MEGABYTES);
  return size == 0 ? g_byte_array_free_to_bytes (g_steal_pointer (&content)) : NULL;
}

/* @func: (nullable): gets every file; without it, the wanted files are kept */
static gboolean
read_archive (ClttsZip *self, ClttsZipFileFunc func, gpointer user_data, GError **error)
{
  g_autoptr (Archive) archive = archive_read_new ();
  struct archive_entry *entry;
  gint status;

  archive_read_support_format_zip_seekable (archive);
  if (archive_read_open_memory (archive, g_bytes_get_data (self->archive, NULL),
          g_bytes_get_size (self->archive)) != ARCHIVE_OK)
    return refuse_archive (self, archive, error);
  while ((status = archive_read_next_header (archive, &entry)) == ARCHIVE_OK ||
      status == ARCHIVE_WARN) {
    const gchar *name = archive_entry_pathname_utf8 (entry);
    g_autofree gchar *path = NULL;
    gpointer content;

    name = name ? name : archive_entry_pathname (entry);
    path = make_path (name ? name : "", "/");
    if (func && name && archive_entry_filetype (entry) != AE_IFDIR) {
      g_autoptr (GBytes) file = unpack_entry (self, archive, MAX_COPIED_MEGABYTES, error);

      if (!file || !func (name, path, file, user_data, error))
        return FALSE;
    }
    if (func || !g_hash_table_lookup_extended (self->files, path, NULL, &content) || content)
      continue;
    content = unpack_entry (self, archive, MAX_FILE_MEGABYTES, error);
    if (!content)
      return FALSE;
    g_hash_table_insert (self->files, g_steal_pointer (&path), content);
  }
  return status == ARCHIVE_EOF || refuse_archive (self, archive, error);
}

/* libarchive passes every name through the locale's encoding, and in the C locale it loses a name
 * with an accent. So this thread alone uses UTF-8 meanwhile. */
gboolean
cltts_zip_for_each (ClttsZip *self, ClttsZipFileFunc func, gpointer user_data, GError **error)
{
  locale_t utf8 = newlocale (LC_CTYPE_MASK, "C.UTF-8", NULL), usual = uselocale (utf8);
  gboolean ok;

  /* Pictures and films hardly shrink in an archive. */
  if (func)
    self->room = ((gsize) MAX_UNPACKED_MEGABYTES << 20) + 2 * g_bytes_get_size (self->archive);
  ok = read_archive (self, func, user_data, error);
  uselocale (usual);
  if (utf8)
    freelocale (utf8);
  return ok;
}

gboolean
cltts_zip_unpack (ClttsZip *self, const gchar *path, GError **error)
{
  cltts_zip_want (self, g_strdup (path));
  return cltts_zip_for_each (self, NULL, NULL, error);
}

void
cltts_zip_want (ClttsZip *self, gchar *path)
{
  if (path && !g_hash_table_contains (self->files, path))
    g_hash_table_insert (self->files, path, NULL);
  else
    g_free (path);
}

GBytes *
cltts_zip_get_file (const ClttsZip *self, const gchar *path)
{
  return path ? g_hash_table_lookup (self->files, path) : NULL;
}

xmlDoc *
cltts_zip_parse (const ClttsZip *self, const gchar *path, GError **error)
{
  GBytes *file = cltts_zip_get_file (self, path);
  g_autoptr (xmlDoc) document = file ? cltts_xml_parse (file) : NULL;

  if (!file) {
    cltts_fail (error, CLTTS_ERROR_FORMAT, "The %s lacks %s%s. " CLTTS_ZIP_GET_AGAIN, self->format,
        path ? "its file " : "a part that it names", path ? path + 1 : "");
    return NULL;
  }
  if (document &&
      cltts_xml_entities_exceed (
          document, MAX_ENTITY_FACTOR * g_bytes_get_size (file) + MAX_ENTITY_BYTES)) {
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The XML entities in the %s's file %s expand to many times its size, which no book's "
        "do. " CLTTS_ZIP_GET_AGAIN,
        self->format, path + 1);
    return NULL;
  }
  if (!document && g_str_equal (self->format, "EPUB"))
    document = cltts_xml_parse_html (file, NULL, CLTTS_SOURCE_EPUB, NULL);
  if (!document)
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The %s's file %s is damaged, or is not text in its encoding. " CLTTS_ZIP_GET_AGAIN,
        self->format, path + 1);
  return g_steal_pointer (&document);
}

xmlDoc *
cltts_zip_load (ClttsZip *self, const gchar *path, GError **error)
{
  return cltts_zip_unpack (self, path, error) ? cltts_zip_parse (self, path, error) : NULL;
}
