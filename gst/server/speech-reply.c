#include "gst/server/speech-reply.h"

#include <glib-unix.h>
#include <poll.h>

#include "gst/command/commands.h"

/* How long the status may wait once the client has stopped sending. Faults of a request show
 * sooner. */
#define PROBE_MS 100

typedef struct {
  ClttsHttpRequest *request;
  const ClttsFraming *framing; /* nullable */
  const ClttsAudioFormat *format;
  gboolean is_whole;
  ClttsJob *job; /* NULL once the outcome is known */
  guint watch, probe;
  gboolean has_begun, has_audio, is_writing;
} Reply;

static SoupMessageBody *
get_body (const Reply *self)
{
  return soup_server_message_get_response_body (self->request->message);
}

static void
conclude (Reply *self)
{
  g_clear_pointer (&self->job, cltts_job_free);
  g_clear_handle_id (&self->watch, g_source_remove);
  g_clear_handle_id (&self->probe, g_source_remove);
}

static void
count (const ClttsHttpRequest *request, guint status)
{
  request->client->server->metrics.requests[CLTTS_HTTP][status]++;
}

static void
on_finished (SoupServerMessage *message, gpointer data)
{
  g_autofree Reply *self = data;

  if (self->job)
    count (self->request, CLTTS_STATUS_GONE);
  conclude (self);
}

/* @size: of the body, or -1 if that is not known */
static void
begin (Reply *self, goffset size)
{
  SoupServerMessage *message = self->request->message;
  SoupMessageHeaders *headers = soup_server_message_get_response_headers (message);

  self->has_begun = TRUE;
  soup_server_message_set_status (message, SOUP_STATUS_OK, NULL);
  soup_message_body_set_accumulate (get_body (self), FALSE);
  if (size >= 0)
    soup_message_headers_set_content_length (headers, size);
  else if (soup_server_message_get_http_version (message) == SOUP_HTTP_1_0)
    soup_message_headers_set_encoding (headers, SOUP_ENCODING_EOF);
  else
    soup_message_headers_set_encoding (headers, SOUP_ENCODING_CHUNKED);
  soup_message_headers_replace (headers, "Content-Type",
      self->framing ? self->framing->media_type : self->format->media_type);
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

static void
append_text (Reply *self, const GString *text)
{
  if (text->len > 0)
    soup_message_body_append (get_body (self), SOUP_MEMORY_COPY, text->str, text->len);
}

static void
end (Reply *self, guint status)
{
  count (self->request, status);
  conclude (self);
  if (!self->has_begun)
    begin (self, -1);
  soup_message_body_complete (get_body (self));
  resume (self);
}

static void
log_own_fault (const GError *error)
{
  if (SOUP_STATUS_IS_SERVER_ERROR (cltts_get_status (error)))
    cltts_command_log ("%s", error->message);
}

void
cltts_speech_reply_refuse (const ClttsHttpRequest *request, const GError *error)
{
  log_own_fault (error);
  count (request, cltts_get_status (error));
  cltts_http_request_reply_error (request, error);
}

static void
fail (Reply *self, const GError *error)
{
  g_autofree gchar *json = self->request->describe_error (error);
  g_autoptr (GString) text = g_string_new (NULL);

  if (!self->has_begun) {
    conclude (self);
    cltts_speech_reply_refuse (self->request, error);
    resume (self);
    return;
  }
  log_own_fault (error);
  /* Without its last chunk, the client knows that the audio is not whole. */
  if (self->framing && self->framing->append_error)
    self->framing->append_error (text, json);
  else
    cltts_client_hang_up (self->request->client);
  append_text (self, text);
  end (self, cltts_get_status (error));
}

static void
send_piece (Reply *self, GBytes *audio)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (!self->has_begun)
    begin (self, self->is_whole && !self->framing ? cltts_job_get_size (self->job) : -1);
  if (self->framing) {
    self->framing->append (text,
        &(ClttsPiece){ .job = self->job,
            .format = self->format,
            .audio = audio,
            .is_first = !self->has_audio });
    append_text (self, text);
  } else if (g_bytes_get_size (audio) > 0) {
    soup_message_body_append_bytes (get_body (self), audio);
  }
  self->has_audio = TRUE;
  cltts_client_add_playing_time (self->request->client, cltts_job_take_duration (self->job));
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
      self->job && !self->is_writing ? cltts_job_pull (self->job, &error) : NULL;

  if (error)
    fail (self, error);
  else if (audio)
    send_piece (self, audio);
}

static void
on_wrote_chunk (SoupServerMessage *message, gpointer data)
{
  Reply *self = data;

  if (!self->job)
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
cltts_speech_reply_start (ClttsHttpRequest *request, const gchar *text,
    const ClttsJobParams *params, const ClttsFraming *framing)
{
  Reply *self = g_new (Reply, 1);
  ClttsJobParams own = *params;
  g_autoptr (GError) error = NULL;

  *self = (Reply){
    .request = request, .framing = framing, .format = params->format, .is_whole = params->is_whole
  };
  own.on_news = pump;
  own.user_data = self;
  g_signal_connect (request->message, "finished", G_CALLBACK (on_finished), self);
  g_signal_connect (request->message, "wrote-chunk", G_CALLBACK (on_wrote_chunk), self);
  soup_server_message_pause (request->message);
  cltts_client_set_awaited (request->client, FALSE);

  self->job = cltts_job_new (request->client->server, &own, &error);
  if (!self->job || !cltts_job_push (self->job, text, &error)) {
    fail (self, error);
    return;
  }
  cltts_job_end_text (self->job);
  self->watch = g_unix_fd_add (g_socket_get_fd (request->client->socket),
      (GIOCondition) POLLRDHUP | G_IO_HUP | G_IO_ERR, on_hang_up, self);
}
