#include "gst/server/net/speech-reply.h"

#include <glib-unix.h>
#include <poll.h>

#include "opencl/base/macros.h"

/* How long the status may wait once the client has stopped sending. Faults of a request show
 * sooner. */
#define PROBE_MS 100

typedef struct {
  ClttsHttpRequest *request;
  const ClttsFraming *framing; /* nullable */
  const ClttsAudioFormat *format;
  gboolean is_whole;
  ClttsSynthesis *synthesis; /* NULL once the outcome is known */
  guint watch, probe;
  gboolean has_begun, has_audio, is_writing;
} Reply;

static SoupMessageBody *
get_body (const Reply *self)
{
  return soup_server_message_get_response_body (self->request->message);
}

/* @error: (nullable) */
static void
conclude (Reply *self, guint status, const GError *error)
{
  g_clear_pointer (&self->synthesis, cltts_synthesis_free);
  g_clear_handle_id (&self->watch, g_source_remove);
  g_clear_handle_id (&self->probe, g_source_remove);
  cltts_record_end (&self->request->record, status, error);
}

static void
on_finished (SoupServerMessage *message, gpointer data)
{
  g_autofree Reply *self = data;

  conclude (self, CLTTS_STATUS_GONE, NULL);
}

/* @size: of the body, or -1 if that is not known */
static void
begin (Reply *self, goffset size)
{
  SoupServerMessage *message = self->request->message;
  SoupMessageHeaders *headers = soup_server_message_get_response_headers (message);
  const gchar *type = self->format->media_type;

  self->has_begun = TRUE;
  soup_server_message_set_status (message, SOUP_STATUS_OK, NULL);
  soup_message_body_set_accumulate (get_body (self), FALSE);
  if (size >= 0)
    soup_message_headers_set_content_length (headers, size);
  else if (soup_server_message_get_http_version (message) == SOUP_HTTP_1_0)
    soup_message_headers_set_encoding (headers, SOUP_ENCODING_EOF);
  else
    soup_message_headers_set_encoding (headers, SOUP_ENCODING_CHUNKED);
  if (self->framing)
    type = self->framing->has_events ? "text/event-stream" : CLTTS_JSON;
  soup_message_headers_replace (headers, "Content-Type", type);
  /* For nginx, which would hold the audio back. */
  soup_message_headers_replace (headers, "X-Accel-Buffering", "no");
}

static void
resume (Reply *self)
{
  self->is_writing = TRUE;
  cltts_client_set_awaited (self->request->client, TRUE);
  soup_server_message_unpause (self->request->message);
}

/* @text: (transfer full) */
static void
append_text (Reply *self, gchar *text)
{
  soup_message_body_append (get_body (self), SOUP_MEMORY_TAKE, text, strlen (text));
}

/* @object: (transfer full) */
static void
append_object (Reply *self, JsonNode *object)
{
  g_autofree gchar *json = cltts_json_print (object);

  append_text (self, g_strdup_printf (self->framing->has_events ? "data: %s\n\n" : "%s\n", json));
}

/* A whole file is never in memory, so its object is written in parts: the audio's string as the
 * pieces come, and then the other members. */
static void
append_part_of_object (Reply *self, GBytes *audio)
{
  gsize size;
  const guchar *data = g_bytes_get_data (audio, &size);
  g_autofree gchar *text = size > 0
      ? g_base64_encode (data, size)
      : cltts_json_print (self->framing->describe (self->synthesis, self->format, TRUE));
  g_autofree gchar *start =
      self->has_audio ? g_strdup ("") : g_strdup_printf ("{\"%s\":\"", self->framing->audio_member);

  append_text (self,
      size > 0 ? g_strconcat (start, text, NULL)
               : g_strconcat (start, "\",", text + 1, "\n", NULL));
}

static void
append_audio (Reply *self, GBytes *audio)
{
  const ClttsFraming *framing = self->framing;
  gboolean is_last = g_bytes_get_size (audio) == 0;

  if (framing && self->is_whole && !framing->has_events) {
    append_part_of_object (self, audio);
  } else if (framing) {
    JsonNode *object = framing->describe (self->synthesis, self->format, is_last);

    if (framing->audio_member && (!is_last || !framing->has_events))
      cltts_json_set (object, framing->audio_member, cltts_json_new_base64 (audio));
    append_object (self, object);
  } else if (!is_last) {
    soup_message_body_append_bytes (get_body (self), audio);
  }
}

static void
end (Reply *self, guint status)
{
  conclude (self, status, NULL);
  if (!self->has_begun)
    begin (self, -1);
  soup_message_body_complete (get_body (self));
  resume (self);
}

static void
fail (Reply *self, const GError *error)
{
  conclude (self, cltts_get_status (error), error);
  if (!self->has_begun) {
    cltts_http_request_reply_error (self->request, error);
    resume (self);
    return;
  }
  /* Without its last chunk, the client knows that the audio is not whole. */
  if (self->framing && self->framing->has_events)
    append_object (self, self->request->describe_error (error));
  else
    cltts_client_hang_up (self->request->client);
  end (self, cltts_get_status (error));
}

static void
send_piece (Reply *self, GBytes *audio)
{
  if (!self->has_begun)
    begin (
        self, self->is_whole && !self->framing ? cltts_synthesis_get_size (self->synthesis) : -1);
  append_audio (self, audio);
  self->has_audio = TRUE;
  cltts_client_add_playing_time (
      self->request->client, cltts_synthesis_take_duration (self->synthesis));
  if (g_bytes_get_size (audio) > 0)
    resume (self);
  else
    end (self, SOUP_STATUS_OK);
}

static void
pump (gpointer data)
{
  Reply *self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) audio =
      self->synthesis && !self->is_writing ? cltts_synthesis_pull (self->synthesis, &error) : NULL;

  if (error)
    fail (self, error);
  else if (audio)
    send_piece (self, audio);
}

static void
on_wrote_chunk (SoupServerMessage *message, gpointer data)
{
  Reply *self = data;

  if (!self->synthesis)
    return;
  self->is_writing = FALSE;
  cltts_client_set_awaited (self->request->client, FALSE);
  pump (self);
}

/* Only a write tells a client that has left from one that has just stopped sending. */
static gboolean
send_headers_early (gpointer data)
{
  Reply *self = data;

  self->probe = 0;
  if (!self->has_begun) {
    begin (self, -1);
    soup_server_message_unpause (self->request->message);
  }
  return G_SOURCE_REMOVE;
}

/* libsoup does not look at the socket while it has nothing to write. */
static gboolean
on_hang_up (gint fd, GIOCondition condition, gpointer data)
{
  Reply *self = data;

  if (condition & (G_IO_HUP | G_IO_ERR)) {
    cltts_client_hang_up (self->request->client);
    end (self, CLTTS_STATUS_GONE);
  } else {
    self->watch = g_unix_fd_add (fd, G_IO_HUP | G_IO_ERR, on_hang_up, self);
    self->probe = g_timeout_add (PROBE_MS, send_headers_early, self);
  }
  return G_SOURCE_REMOVE;
}

void
cltts_speech_reply_start (ClttsHttpRequest *request, ClttsPushFunc push, gconstpointer text,
    const ClttsChoice *choice, const ClttsSynthesisParams *params, const ClttsFraming *framing)
{
  Reply *self = cltts_new (Reply, .request = request, .framing = framing, .format = params->format,
      .is_whole = params->is_whole);
  ClttsSynthesisParams own = *params;
  g_autoptr (GError) error = NULL;

  own.record = &request->record;
  own.on_ready = pump;
  own.user_data = self;
  g_signal_connect (request->message, "finished", G_CALLBACK (on_finished), self);
  g_signal_connect (request->message, "wrote-chunk", G_CALLBACK (on_wrote_chunk), self);
  soup_server_message_pause (request->message);
  cltts_client_set_awaited (request->client, FALSE);

  self->synthesis = cltts_synthesis_new (request->client->server, choice, &own, &error);
  if (!self->synthesis || !push (self->synthesis, text, &error)) {
    fail (self, error);
    return;
  }
  cltts_synthesis_end_text (self->synthesis);
  self->watch = g_unix_fd_add (g_socket_get_fd (request->client->socket),
      (GIOCondition) POLLRDHUP | G_IO_HUP | G_IO_ERR, on_hang_up, self);
}
