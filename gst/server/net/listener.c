#include "gst/server/net/listener.h"

#include <glib-unix.h>

#include "gst/command/commands.h"
#include "opencl/base/macros.h"

#define BACKLOG 1024
#define RETRY_MS 50

struct _ClttsListener {
  ClttsServer *server;
  GSocket *socket;
  ClttsAcceptFunc func;
  guint source; /* watches the socket, or waits to try again */
  gboolean has_complained;
};

static gboolean on_connection (gint fd, GIOCondition condition, gpointer data);

static void
watch (gpointer data)
{
  ClttsListener *self = data;

  self->source = g_unix_fd_add (g_socket_get_fd (self->socket), G_IO_IN, on_connection, self);
}

static gboolean
on_connection (gint fd, GIOCondition condition, gpointer data)
{
  ClttsListener *self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocket) socket = g_socket_accept (self->socket, NULL, &error);
  ClttsClient *client = socket ? cltts_client_new (self->server, socket) : NULL;

  if (client)
    self->func (client);
  if (socket || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    return G_SOURCE_CONTINUE;

  if (!self->has_complained)
    cltts_command_log ("%s. Connections wait; raise `ulimit -n` if this goes on.", error->message);
  self->has_complained = TRUE;
  cltts_clients_drop_idle (self->server);
  self->source = g_timeout_add_once (RETRY_MS, watch, self);
  return G_SOURCE_REMOVE;
}

ClttsListener *
cltts_listener_new (
    ClttsServer *server, GSocketAddress *address, ClttsAcceptFunc func, GError **error)
{
  g_autoptr (GSocket) socket = g_socket_new (
      g_socket_address_get_family (address), G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
  ClttsListener *self;

  if (!socket)
    return NULL;
  g_socket_set_listen_backlog (socket, BACKLOG);
  g_socket_set_blocking (socket, FALSE);
  if (!g_socket_bind (socket, address, TRUE, error) || !g_socket_listen (socket, error))
    return NULL;
  self = cltts_new (
      ClttsListener, .server = server, .socket = g_steal_pointer (&socket), .func = func);
  watch (self);
  return self;
}

void
cltts_listener_free (ClttsListener *self)
{
  g_clear_handle_id (&self->source, g_source_remove);
  g_object_unref (self->socket);
  g_free (self);
}

GSocketAddress *
cltts_listener_get_address (const ClttsListener *self)
{
  return g_socket_get_local_address (self->socket, NULL);
}
