#include "gst/server/net/client-stream.h"

#include "gst/server/core/admission.h"

/* A request of the largest size, with its headers or frames. */
#define MAX_HELD_BYTES (2 * CLTTS_MAX_REQUEST_BYTES)
/* libsoup reads until it would block, so a fast sender could keep it from all other work. This
 * also bounds what all clients add before those that were hung up have given their memory back. */
#define MAX_READS_IN_A_ROW 8
#define UNKNOWN_METHOD \
  "HTTP/1.1 501 Not Implemented\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"

G_DECLARE_FINAL_TYPE (ClttsClientInput, cltts_client_input, CLTTS, CLIENT_INPUT, GInputStream)

struct _ClttsClientInput {
  GInputStream parent;
  ClttsClient *client; /* NULL once it is detached */
  GSocket *socket;
  guint n_reads;                    /* since the last that would have blocked */
  gchar method[sizeof ("OPTIONS")]; /* as far as it has arrived */
  gboolean has_method;
};

static void pollable_init (GPollableInputStreamInterface *interface);

G_DEFINE_TYPE_WITH_CODE (ClttsClientInput, cltts_client_input, G_TYPE_INPUT_STREAM,
    G_IMPLEMENT_INTERFACE (G_TYPE_POLLABLE_INPUT_STREAM, pollable_init));

/* libsoup keeps each distinct method for ever, at any length, so it must see only known methods.
 * @data: the next bytes of the connection. Returns: FALSE once the first word is no such method */
static gboolean
has_known_method (ClttsClientInput *self, const gchar *data, gsize size)
{
  static const gchar *const methods[] = { "GET", "POST", "HEAD", "OPTIONS", "PUT", "PATCH",
    "DELETE", "TRACE", "QUERY", NULL };

  for (gsize i = 0; i < size && !self->has_method; i++) {
    gsize length = strlen (self->method);

    if (data[i] == ' ')
      return self->has_method = g_strv_contains (methods, self->method);
    if (length == 0 && (data[i] == '\r' || data[i] == '\n'))
      continue;
    if (!g_ascii_isupper (data[i]) || length + 1 == sizeof (self->method))
      return FALSE;
    self->method[length] = data[i];
  }
  return TRUE;
}

/* Returns: a percentage that falls with the listeners' load, and with the number of requests */
static guint
find_weight (const ClttsServer *server)
{
  const GArray *devices = server->models->devices;
  gdouble spare = 0;

  for (guint i = 0; i < devices->len; i++)
    spare += MAX (1 - cltts_admission_get_load (server, g_array_index (devices, guint, i)), 0);
  return MAX (1, (guint) (100 * spare / (devices->len + server->metrics.active)));
}

/* HAProxy's agent check is no HTTP: it sends "LOAD", and reads the weight that the server asks for.
 */
static void
answer_other_method (ClttsClientInput *self)
{
  g_autofree gchar *answer = g_str_equal (self->method, "LOAD")
      ? g_strdup_printf ("%u%%\n", find_weight (self->client->server))
      : g_strdup (UNKNOWN_METHOD);

  g_socket_send_with_blocking (self->socket, answer, strlen (answer), FALSE, NULL, NULL);
  cltts_client_hang_up (self->client);
}

static gssize
read_nonblocking (GPollableInputStream *stream, void *buffer, gsize count, GError **error)
{
  ClttsClientInput *self = CLTTS_CLIENT_INPUT (stream);
  gssize size = -1;

  if (!self->client || self->client->is_hung_up)
    return 0;
  if (self->client->held_bytes > MAX_HELD_BYTES)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE, "Too much input.");
  else if (self->n_reads < MAX_READS_IN_A_ROW)
    size = g_socket_receive_with_blocking (self->socket, buffer, count, FALSE, NULL, error);
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK, "Other clients come first.");
  self->n_reads = size > 0 ? self->n_reads + 1 : 0;
  if (size > 0)
    cltts_client_set_held (self->client, self->client->held_bytes + size);
  if (size > 0 && !has_known_method (self, buffer, size)) {
    answer_other_method (self);
    return 0;
  }
  return size;
}

/* Nothing on the main context may block. */
static gssize
read_input (GInputStream *stream, void *buffer, gsize count, GCancellable *unused, GError **error)
{
  return read_nonblocking (G_POLLABLE_INPUT_STREAM (stream), buffer, count, error);
}

static gboolean
is_readable (GPollableInputStream *stream)
{
  return g_socket_condition_check (CLTTS_CLIENT_INPUT (stream)->socket, G_IO_IN) != 0;
}

static GSource *
create_source (GPollableInputStream *stream, GCancellable *cancellable)
{
  g_autoptr (GSource) child =
      g_socket_create_source (CLTTS_CLIENT_INPUT (stream)->socket, G_IO_IN, NULL);

  return g_pollable_source_new_full (stream, child, cancellable);
}

static void
pollable_init (GPollableInputStreamInterface *interface)
{
  interface->read_nonblocking = read_nonblocking;
  interface->is_readable = is_readable;
  interface->create_source = create_source;
}

static void
finalize (GObject *object)
{
  g_object_unref (CLTTS_CLIENT_INPUT (object)->socket);
  G_OBJECT_CLASS (cltts_client_input_parent_class)->finalize (object);
}

static void
cltts_client_input_class_init (ClttsClientInputClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = read_input;
}

static void
cltts_client_input_init (ClttsClientInput *self)
{
}

GIOStream *
cltts_client_stream_new (ClttsClient *client)
{
  g_autoptr (ClttsClientInput) input = g_object_new (cltts_client_input_get_type (), NULL);
  GSocketConnection *connection = g_socket_connection_factory_create_connection (client->socket);
  GIOStream *stream = g_simple_io_stream_new (
      G_INPUT_STREAM (input), g_io_stream_get_output_stream (G_IO_STREAM (connection)));

  input->client = client;
  input->socket = g_object_ref (client->socket);
  /* The connection is only there for its output stream, which it closes when it is freed. */
  g_object_set_data_full (G_OBJECT (stream), "connection", connection, g_object_unref);
  return stream;
}

void
cltts_client_stream_detach (GIOStream *stream)
{
  CLTTS_CLIENT_INPUT (g_io_stream_get_input_stream (stream))->client = NULL;
}
