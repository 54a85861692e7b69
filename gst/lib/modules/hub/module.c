/* The hub module's functions; see hub.h. */
#include <glib/gstdio.h>
#include <gmodule.h>

#include "gst/lib/modules/hub/hub-client.h"

#define BLOCK 65536
#define MAX_INDEX ((gsize) 16 << 20)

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
ask (ClttsHubClient *self, ClttsHubRequest *request, guint64 *size, gchar **tag, GError **error)
{
  g_autoptr (GInputStream) body = cltts_hub_client_send (self, request, error);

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

static gboolean
describe (ClttsHubClient *self, ClttsPublishedFile *file, GError **error)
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

static GBytes *
fetch (ClttsHubClient *self, const ClttsPublishedFile *file, GError **error)
{
  g_auto (ClttsHubRequest) request = { .method = SOUP_METHOD_GET, .file = file };
  g_autofree gchar *data = g_malloc (MAX_INDEX);
  gboolean is_whole;
  gsize size;

  do {
    g_autoptr (GInputStream) body = cltts_hub_client_send (self, &request, error);

    if (!body)
      return NULL;
    is_whole =
        g_input_stream_read_all (body, data, MAX_INDEX, &size, self->params.cancellable, NULL) &&
        size >= MIN (read_size (&request), MAX_INDEX);
  } while (!is_whole && cltts_hub_client_wait (self, &request, "The download stopped"));

  if (is_whole)
    return g_bytes_new (data, size);
  if (!g_cancellable_set_error_if_cancelled (self->params.cancellable, error))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
        "The download of %s stopped. Try again.", file->path);
  return NULL;
}

static guint64
size_of (const gchar *path)
{
  GStatBuf info;

  return g_stat (path, &info) == 0 ? info.st_size : 0;
}

static gboolean
verify (const ClttsPublishedFile *file, const gchar *target)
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

/* Appends to @target what one connection brings. Returns: TRUE also if that is not all */
static gboolean
receive (ClttsHubClient *self, ClttsHubRequest *request, const gchar *target, GError **error)
{
  const ClttsPublishedFile *file = request->file;
  g_autoptr (GFile) destination = g_file_new_for_path (target);
  g_autoptr (GFileOutputStream) out = NULL;
  g_autoptr (GInputStream) in = NULL;
  g_autofree guint8 *block = g_malloc (BLOCK);
  guint64 done;

  request->offset = size_of (target) < file->size ? size_of (target) : 0;
  in = cltts_hub_client_send (self, request, error);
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
    gssize size = g_input_stream_read (
        in, block, MIN (BLOCK, file->size - done), self->params.cancellable, NULL);

    if (size <= 0)
      break;
    if (!g_output_stream_write_all (G_OUTPUT_STREAM (out), block, size, NULL, NULL, error))
      return FALSE;
    done += size;
    if (self->params.on_progress)
      self->params.on_progress (done, self->params.user_data);
  }
  return g_output_stream_close (G_OUTPUT_STREAM (out), NULL, error) &&
      !g_cancellable_set_error_if_cancelled (self->params.cancellable, error);
}

/* Goes on for as long as the connections bring anything new. A server that cannot resume sends the
 * same start each time, which is no progress. */
static gboolean
complete (ClttsHubClient *self, const ClttsPublishedFile *file, const gchar *target, GError **error)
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
    } else if (!cltts_hub_client_wait (self, &request, "The download stopped")) {
      if (!g_cancellable_set_error_if_cancelled (self->params.cancellable, error))
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
            "The download of %s stopped after %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
            " bytes. Try again to resume it.",
            file->path, done, file->size);
      return FALSE;
    }
  }
  return FALSE;
}

static gboolean
download (ClttsHubClient *self, const ClttsPublishedFile *file, const gchar *target, GError **error)
{
  if (verify (file, target))
    return TRUE;

  /* The first round may have gone on from the start of another version of the file. */
  for (guint round = 0; round < 2; round++) {
    if (!complete (self, file, target, error))
      return FALSE;
    if (verify (file, target))
      return TRUE;
    g_unlink (target);
  }
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
      "What the server sent for %s does not match its checksum. Check your proxy and HF_ENDPOINT, "
      "and try again.",
      file->path);
  return FALSE;
}

G_MODULE_EXPORT const ClttsHubModule cltts_hub = {
  .new_client = cltts_hub_client_new,
  .free_client = cltts_hub_client_free,
  .fetch = fetch,
  .describe = describe,
  .verify = verify,
  .download = download,
};
