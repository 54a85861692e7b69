#include "gst/server/net/client.h"

#include <gio/gnetworking.h>

#include "opencl/base/macros.h"

#define MAX_HELD_BYTES (32 * CLTTS_MAX_REQUEST_BYTES)
/* With little unsent data in the kernel, a write tells that the client is reading, and new speech
 * does not queue behind old. */
#define MAX_UNSENT_BYTES 32768
/* No network's buffers hold more speech than this. */
#define MAX_PLAYING_TIME (10 * G_TIME_SPAN_MINUTE)
#define DISCARD_BYTES 16384

gboolean
cltts_clients_drop_idle (ClttsServer *server)
{
  for (GList *link = server->clients.head; link; link = link->next) {
    ClttsClient *client = link->data;

    if (!client->is_busy && !client->is_hung_up) {
      cltts_client_hang_up (client);
      return TRUE;
    }
  }
  return FALSE;
}

ClttsClient *
cltts_client_new (ClttsServer *server, GSocket *socket)
{
  ClttsClient *self;

  /* The oldest idle one makes room, so that idle connections cannot lock others out. */
  if (server->clients.length >= server->max_clients && !cltts_clients_drop_idle (server))
    return NULL;

  self = cltts_new (ClttsClient, .server = server, .socket = g_object_ref (socket));
  g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
  g_socket_set_option (socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, MAX_UNSENT_BYTES, NULL);
  g_queue_push_tail (&server->clients, self);
  cltts_client_set_awaited (self, TRUE);
  return self;
}

static gboolean
discard_input (GSocket *socket, GIOCondition condition, gpointer data)
{
  ClttsClient *self = data;
  g_autoptr (GError) error = NULL;
  gchar block[DISCARD_BYTES];
  gssize size = g_socket_receive_with_blocking (socket, block, sizeof (block), FALSE, NULL, &error);

  if (!self->is_hung_up &&
      (size > 0 || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK)))
    return G_SOURCE_CONTINUE;
  cltts_client_set_awaited (self, FALSE);
  g_queue_remove (&self->server->clients, self);
  g_socket_close (socket, NULL);
  g_object_unref (self->socket);
  g_free (self);
  return G_SOURCE_REMOVE;
}

void
cltts_client_close (ClttsClient *self)
{
  g_autoptr (GSource) source = g_socket_create_source (self->socket, G_IO_IN, NULL);

  self->is_busy = FALSE;
  cltts_client_set_held (self, 0);
  cltts_client_set_awaited (self, TRUE);
  g_socket_shutdown (self->socket, FALSE, TRUE, NULL);
  g_source_set_callback (source, G_SOURCE_FUNC (discard_input), self, NULL);
  g_source_attach (source, NULL);
}

void
cltts_client_hang_up (ClttsClient *self)
{
  self->is_hung_up = TRUE;
  cltts_client_set_awaited (self, FALSE);
  cltts_client_set_held (self, 0);
  g_socket_shutdown (self->socket, TRUE, TRUE, NULL);
}

static gboolean
on_timeout (gpointer data)
{
  cltts_client_hang_up (data);
  return G_SOURCE_REMOVE;
}

void
cltts_client_set_awaited (ClttsClient *self, gboolean is_awaited)
{
  GTimeSpan unplayed = MAX (self->plays_until - g_get_monotonic_time (), 0);
  guint seconds = (unplayed + G_TIME_SPAN_SECOND - 1) / G_TIME_SPAN_SECOND;

  g_clear_handle_id (&self->timer, g_source_remove);
  if (is_awaited)
    self->timer = g_timeout_add_seconds (self->server->timeout + seconds, on_timeout, self);
}

void
cltts_client_add_playing_time (ClttsClient *self, GTimeSpan duration)
{
  gint64 now = g_get_monotonic_time ();

  self->plays_until = MIN (MAX (self->plays_until, now) + duration, now + MAX_PLAYING_TIME);
}

static ClttsClient *
find_largest_holder (const ClttsServer *server)
{
  ClttsClient *largest = server->clients.head->data;

  for (GList *link = server->clients.head; link; link = link->next) {
    if (((ClttsClient *) link->data)->held_bytes > largest->held_bytes)
      largest = link->data;
  }
  return largest;
}

void
cltts_client_set_held (ClttsClient *self, gsize bytes)
{
  ClttsServer *server = self->server;

  server->held_bytes -= self->held_bytes;
  self->held_bytes = self->is_hung_up ? 0 : bytes;
  server->held_bytes += self->held_bytes;
  while (bytes > 0 && server->held_bytes > MAX_HELD_BYTES)
    cltts_client_hang_up (find_largest_holder (server));
}
