#include "gst/command/hub.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <unistd.h>

#include "gst/command/hub-client.h"

#define BLOCK 65536
#define MAX_INDEX ((gsize) 16 << 20)

struct _ClttsHub {
  ClttsHubClient *client;
};

ClttsHub *
cltts_hub_new (void)
{
  ClttsHub *self = g_new0 (ClttsHub, 1);

  self->client = cltts_hub_client_new ();
  return self;
}

void
cltts_hub_free (ClttsHub *self)
{
  cltts_hub_client_free (self->client);
  g_free (self);
}

static guint64
read_size (const ClttsHubRequest *request)
{
  SoupMessageHeaders *headers = soup_message_get_response_headers (request->message);
  goffset start, end, total;

  if (request->linked_size > 0)
    return request->linked_size;
  if (soup_message_headers_get_content_range (headers, &start, &end, &total))
    return MAX (total, 0);
  return soup_message_headers_get_content_length (headers);
}

/* Sets @size to 0 if the answer gives none, and @tag if it gives one. */
static gboolean
ask (ClttsHub *self, ClttsHubRequest *request, guint64 *size, gchar **tag, GError **error)
{
  g_autoptr (GInputStream) body = cltts_hub_client_send (self->client, request, error);

  if (!body)
    return FALSE;
  *size = read_size (request);
  if (!*tag)
    *tag = g_steal_pointer (&request->tag);
  return TRUE;
}

/* Returns: (transfer none) (nullable): the digest in @tag, if it is one */
static const gchar *
read_digest (const gchar *tag, GChecksumType *type)
{
  const gchar *start = tag ? tag + strspn (tag, "W/\"") : "";
  g_autofree gchar *hex = g_strndup (start, strspn (start, "0123456789abcdef"));

  *type = strlen (hex) == 40 ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256;
  return strlen (hex) == 40 || strlen (hex) == 64 ? g_intern_string (hex) : NULL;
}

gboolean
cltts_hub_describe (ClttsHub *self, ClttsPublishedFile *file, GError **error)
{
  g_auto (ClttsHubRequest) head = { .method = SOUP_METHOD_HEAD, .file = file };
  /* Some mirrors strip the length from their answers, but the answer to a range still has it. */
  g_auto (ClttsHubRequest) range = { .method = SOUP_METHOD_GET, .file = file, .offset = 1 };
  g_autofree gchar *tag = NULL;
  GChecksumType digest_type;
  const gchar *digest;
  guint64 size;

  if (!ask (self, &head, &size, &tag, error) ||
      (size == 0 && !ask (self, &range, &size, &tag, error)))
    return FALSE;
  digest = read_digest (tag, &digest_type);
  if (file->digest && (!digest || size == 0))
    return TRUE;

  file->size = size;
  file->digest = digest;
  file->digest_type = digest_type;
  if (size == 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
        "The server gives no size for %s. Check your proxy and HF_ENDPOINT.", file->path);
  return size > 0;
}

/* Returns: (transfer full) (nullable) */
static JsonNode *
fetch_index (ClttsHub *self, const ClttsPublishedFile *file, GError **error)
{
  g_auto (ClttsHubRequest) request = { .method = SOUP_METHOD_GET, .file = file };
  g_autofree gchar *data = g_malloc (MAX_INDEX);
  gboolean is_whole;
  JsonNode *index;
  gsize size;

  do {
    g_autoptr (GInputStream) body = cltts_hub_client_send (self->client, &request, error);

    if (!body)
      return NULL;
    is_whole = g_input_stream_read_all (body, data, MAX_INDEX, &size, NULL, NULL) &&
        size >= MIN (read_size (&request), MAX_INDEX);
  } while (!is_whole && cltts_hub_request_wait (&request, "The download stopped"));

  index = is_whole ? cltts_json_parse (data, size, NULL) : NULL;
  if (!index)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
        is_whole ? "The server sent something other than the index of voices, such as a login "
                   "page. Check your proxy and HF_ENDPOINT."
                 : "The download of the index of voices stopped. Run the command again.");
  return index;
}

GPtrArray *
cltts_hub_list (ClttsHub *self, const ClttsCollection *collection, GError **error)
{
  const ClttsPublishedFile file = { .repository = collection->repository,
    .path = collection->index_path };
  g_autoptr (JsonNode) index = fetch_index (self, &file, error);
  GPtrArray *publications;

  if (!index)
    return NULL;
  publications = g_ptr_array_new_with_free_func ((GDestroyNotify) cltts_publication_free);
  collection->read_index (index, publications);
  return publications;
}

static guint64
size_of (const gchar *path)
{
  GStatBuf info;

  return g_stat (path, &info) == 0 ? info.st_size : 0;
}

gboolean
cltts_hub_verify (const ClttsPublishedFile *file, const gchar *target)
{
  g_autoptr (GMappedFile) mapped = g_mapped_file_new (target, FALSE, NULL);
  g_autoptr (GChecksum) checksum = g_checksum_new (file->digest_type);
  g_autofree gchar *blob = g_strdup_printf ("blob %" G_GUINT64_FORMAT, file->size);

  if (!mapped || g_mapped_file_get_length (mapped) != file->size)
    return FALSE;
  if (!file->digest)
    return TRUE;
  if (file->digest_type == G_CHECKSUM_SHA1)
    g_checksum_update (checksum, (guchar *) blob, (gssize) strlen (blob) + 1);
  g_checksum_update (checksum, (guchar *) g_mapped_file_get_contents (mapped), (gssize) file->size);
  return g_ascii_strcasecmp (g_checksum_get_string (checksum), file->digest) == 0;
}

static void
show_progress (const ClttsPublishedFile *file, guint64 before, guint64 done)
{
  if (isatty (STDERR_FILENO) && before * 100 / file->size != done * 100 / file->size)
    g_printerr ("%3u%%\r", (guint) (done * 100 / file->size));
}

/* Appends to @target what one connection brings. Returns: TRUE also if that is not all */
static gboolean
receive (ClttsHub *self, ClttsHubRequest *request, const gchar *target, GError **error)
{
  const ClttsPublishedFile *file = request->file;
  g_autoptr (GFile) destination = g_file_new_for_path (target);
  g_autoptr (GFileOutputStream) out = NULL;
  g_autoptr (GInputStream) in = NULL;
  g_autofree guint8 *block = g_malloc (BLOCK);
  guint64 done;

  request->offset = size_of (target) < file->size ? size_of (target) : 0;
  in = cltts_hub_client_send (self->client, request, error);
  if (!in)
    return FALSE;
  done = soup_message_get_status (request->message) == SOUP_STATUS_PARTIAL_CONTENT ? request->offset
                                                                                   : 0;
  if (done == 0)
    g_unlink (target);
  out = g_file_append_to (destination, G_FILE_CREATE_NONE, NULL, error);
  if (!out)
    return FALSE;

  while (done < file->size) {
    gssize size = g_input_stream_read (in, block, MIN (BLOCK, file->size - done), NULL, NULL);

    if (size <= 0)
      break;
    if (!g_output_stream_write_all (G_OUTPUT_STREAM (out), block, size, NULL, NULL, error))
      return FALSE;
    show_progress (file, done, done + size);
    done += size;
  }
  return g_output_stream_close (G_OUTPUT_STREAM (out), NULL, error);
}

/* Goes on for as long as the connections bring anything new. A server that cannot resume sends the
 * same start each time, which is no progress. */
static gboolean
complete (ClttsHub *self, const ClttsPublishedFile *file, const gchar *target, GError **error)
{
  g_auto (ClttsHubRequest) request = { .method = SOUP_METHOD_GET, .file = file };
  guint64 furthest = 0;

  while (receive (self, &request, target, error)) {
    guint64 done = size_of (target);

    if (done == file->size)
      return TRUE;
    if (done > furthest) {
      furthest = done;
      request.n_failures = 0;
    } else if (!cltts_hub_request_wait (&request, "The download stopped")) {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
          "The download of %s stopped after %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
          " bytes. Run the command again to resume it.",
          file->path, done, file->size);
      return FALSE;
    }
  }
  return FALSE;
}

gboolean
cltts_hub_download (
    ClttsHub *self, const ClttsPublishedFile *file, const gchar *target, GError **error)
{
  g_autofree gchar *size = g_format_size (file->size);

  if (cltts_hub_verify (file, target))
    return TRUE;
  g_printerr ("Downloading %s (%s)\n", file->path, size);

  /* The first round may have gone on from the start of another version of the file. */
  for (guint round = 0; round < 2; round++) {
    if (!complete (self, file, target, error))
      return FALSE;
    if (cltts_hub_verify (file, target))
      return TRUE;
    g_unlink (target);
  }
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
      "What the server sent for %s does not match its checksum. Check your proxy and HF_ENDPOINT, "
      "and try again.",
      file->path);
  return FALSE;
}
