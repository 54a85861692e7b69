#include "gst/server/routes.h"

#include "gst/server/core/admission.h"
#include "gst/server/elevenlabs/elevenlabs.h"
#include "gst/server/net/access.h"
#include "gst/server/net/client-stream.h"
#include "gst/server/net/members.h"
#include "gst/server/openai/openai.h"
#include "opencl/base/macros.h"
#include "opencl/base/regex.h"

#define REQUEST "cltts-request"
#define POLICY \
  "default-src 'self'; media-src blob:; img-src data:; frame-ancestors 'none'; base-uri 'none'"

/* @obstacle: (nullable): why the answer is 503 */
static void
report_state (ClttsHttpRequest *request, const gchar *obstacle)
{
  if (request->client->server->is_draining)
    obstacle = "draining";
  cltts_http_request_reply (request, obstacle ? SOUP_STATUS_SERVICE_UNAVAILABLE : SOUP_STATUS_OK,
      CLTTS_JSON,
      cltts_json_print (cltts_json_new_object (
          "status", cltts_json_new_string (obstacle ? obstacle : "ok"), NULL)));
}

static void
report_health (ClttsHttpRequest *request)
{
  report_state (request, NULL);
}

static void
report_readiness (ClttsHttpRequest *request)
{
  ClttsServer *server = request->client->server;

  if (!cltts_models_are_ready (server->models, NULL) ||
      cltts_downloads_are_starting (server->downloads)) {
    cltts_models_refresh (server->models);
    report_state (request, "loading");
  } else if (!cltts_admission_has_place (server)) {
    report_state (request, "full");
  } else {
    report_state (request, cltts_admission_has_room (server) ? NULL : "busy");
  }
}

static void
report_metrics (ClttsHttpRequest *request)
{
  const ClttsServer *server = request->client->server;
  const GArray *devices = server->models->devices;
  g_autofree gdouble *loads = g_new (gdouble, devices->len);

  for (guint i = 0; i < devices->len; i++)
    loads[i] = cltts_admission_get_load (server, g_array_index (devices, guint, i));
  cltts_http_request_reply (request, SOUP_STATUS_OK, "text/plain; version=0.0.4; charset=utf-8",
      cltts_metrics_describe (&server->metrics, devices, loads));
}

static void
send_page_file (ClttsHttpRequest *request)
{
  const gchar *name = request->name[1] ? request->name + 1 : "index.html";
  g_autofree gchar *path = g_strconcat ("/cltts/page/", name, NULL);
  g_autoptr (GBytes) file = g_resources_lookup_data (path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
  g_autofree gchar *type = g_str_has_suffix (name, ".json")
      ? g_strdup (CLTTS_JSON)
      : g_strdup_printf ("text/%s; charset=utf-8",
            g_str_has_suffix (name, ".js") ? "javascript" : strrchr (name, '.') + 1);

  cltts_http_request_reply (
      request, SOUP_STATUS_OK, type, g_strdup (g_bytes_get_data (file, NULL)));
}

/* Both APIs have this route, and want other answers. */
static void
list_models (ClttsHttpRequest *request)
{
  if (cltts_elevenlabs_is_caller (request))
    cltts_elevenlabs_list_models (request);
  else
    cltts_openai_list_models (request);
}

typedef enum {
  OPEN,   /* a GET that needs no key */
  READS,  /* a GET */
  SPEAKS, /* a POST */
  SOCKET, /* a WebSocket's handshake; the key may follow in its first message */
} Kind;

typedef struct {
  const gchar *path; /* {voice} stands for any text, which becomes the request's name */
  void (*handle) (ClttsHttpRequest *request);
  Kind kind;
  ClttsRouteFlags flags;
} Route;

#define TTS "/v1/text-to-speech/{voice}"
#define DIALOGUE "/v1/text-to-dialogue"

/* The first route that matches counts. page/openapi.json describes each route but the WebSockets.
 */
static const Route routes[] = {
  { "/v1/audio/speech", cltts_openai_speak, SPEAKS },
  { "/dev/captioned_speech", cltts_openai_speak, SPEAKS, CLTTS_ROUTE_TIMED },
  { "/dev/phonemize", cltts_openai_phonemize, SPEAKS },
  { "/v1/audio/voices", cltts_openai_list_voices, READS },
  { "/v1/audio/models", cltts_openai_list_models, READS },
  { "/v1/models", list_models, READS },
  { TTS "/multi-stream-input", cltts_elevenlabs_open_socket, SOCKET, CLTTS_ROUTE_CONTEXTS },
  { TTS "/stream-input", cltts_elevenlabs_open_socket, SOCKET },
  { TTS "/stream/with-timestamps", cltts_elevenlabs_speak, SPEAKS, CLTTS_ROUTE_TIMED },
  { TTS "/with-timestamps", cltts_elevenlabs_speak, SPEAKS, CLTTS_ROUTE_WHOLE | CLTTS_ROUTE_TIMED },
  { TTS "/stream", cltts_elevenlabs_speak, SPEAKS },
  { TTS, cltts_elevenlabs_speak, SPEAKS, CLTTS_ROUTE_WHOLE },
  { DIALOGUE "/multi-stream-input", cltts_elevenlabs_open_socket, SOCKET,
      CLTTS_ROUTE_DIALOGUE | CLTTS_ROUTE_CONTEXTS },
  { DIALOGUE "/stream-input", cltts_elevenlabs_open_socket, SOCKET, CLTTS_ROUTE_DIALOGUE },
  { DIALOGUE "/stream/with-timestamps", cltts_elevenlabs_speak, SPEAKS,
      CLTTS_ROUTE_DIALOGUE | CLTTS_ROUTE_TIMED },
  { DIALOGUE "/with-timestamps", cltts_elevenlabs_speak, SPEAKS,
      CLTTS_ROUTE_DIALOGUE | CLTTS_ROUTE_WHOLE | CLTTS_ROUTE_TIMED },
  { DIALOGUE "/stream", cltts_elevenlabs_speak, SPEAKS, CLTTS_ROUTE_DIALOGUE },
  { DIALOGUE, cltts_elevenlabs_speak, SPEAKS, CLTTS_ROUTE_DIALOGUE | CLTTS_ROUTE_WHOLE },
  { "/v1/voices", cltts_elevenlabs_list_voices, READS },
  { "/v2/voices", cltts_elevenlabs_list_voices, READS },
  { "/v1/voices/{voice}", cltts_elevenlabs_show_voice, READS },
  { "/metrics", report_metrics, READS, CLTTS_ROUTE_ROUTINE },
  { "/health", report_health, OPEN, CLTTS_ROUTE_ROUTINE },
  { "/ready", report_readiness, OPEN, CLTTS_ROUTE_ROUTINE },
  { "/", send_page_file, OPEN },
  { "/openapi.json", send_page_file, OPEN },
  { "/page.js", send_page_file, OPEN },
  { "/page.css", send_page_file, OPEN },
};

/* Also sets what @request takes from its route. Returns: (nullable) */
static const Route *
find_route (ClttsHttpRequest *request)
{
  GUri *uri = soup_server_message_get_uri (request->message);
  g_autofree gchar *path = uri ? g_uri_unescape_string (g_uri_get_path (uri), NULL) : NULL;

  for (guint i = 0; path && g_utf8_validate (path, -1, NULL) && i < G_N_ELEMENTS (routes); i++) {
    g_auto (GStrv) ends = g_strsplit (routes[i].path, "{voice}", 2);
    gsize fixed = ends[1] ? strlen (ends[0]) + strlen (ends[1]) : 0;

    if (ends[1] ? strlen (path) <= fixed || !g_str_has_prefix (path, ends[0]) ||
                !g_str_has_suffix (path, ends[1])
                : !g_str_equal (path, ends[0]))
      continue;
    g_free (request->name);
    request->name = g_strndup (path + (ends[1] ? strlen (ends[0]) : 0), strlen (path) - fixed);
    request->flags = routes[i].flags;
    if (cltts_regex_matches ("^/v./(?:text-to-|voices)", path))
      request->describe_error = cltts_elevenlabs_describe_error;
    return &routes[i];
  }
  return NULL;
}

/* @route: (nullable) */
static gboolean
admit (ClttsHttpRequest *request, const Route *route, GError **error)
{
  const gchar *method = soup_server_message_get_method (request->message);
  const gchar *wanted = route && route->kind == SPEAKS ? SOUP_METHOD_POST : SOUP_METHOD_GET;
  const gchar *key = cltts_access_find_key (request);

  if (!cltts_access_check_host (request, error))
    return FALSE;
  if (!route)
    return cltts_refuse (
        error, SOUP_STATUS_NOT_FOUND, "There is no such route. Speech is at /v1/audio/speech.");
  if (method == SOUP_METHOD_OPTIONS && cltts_http_request_get_header (request, "Origin"))
    return cltts_access_check_site (request, error);
  if ((method == SOUP_METHOD_HEAD ? SOUP_METHOD_GET : method) != wanted) {
    cltts_http_request_set_header (request, "Allow", wanted);
    return cltts_refuse (
        error, SOUP_STATUS_METHOD_NOT_ALLOWED, "This route takes only %s.", wanted);
  }
  if (route->kind >= SPEAKS && !cltts_access_check_site (request, error))
    return FALSE;
  request->has_key = cltts_access_check_key (request->client->server, key, NULL);
  return route->kind == OPEN || (route->kind == SOCKET && !key) ||
      cltts_access_check_key (request->client->server, key, error);
}

static void
on_downloaded (gpointer data, const GError *error)
{
  ClttsHttpRequest *request = data;
  g_autoptr (SoupServerMessage) message = request->message;

  cltts_client_set_awaited (request->client, TRUE);
  soup_server_message_unpause (message);
  if (error)
    cltts_http_request_reply_error (request, error);
  else
    find_route (request)->handle (request);
}

/* Returns: whether @request names a model that is now being downloaded, and is handled after that
 */
static gboolean
wait_for_download (ClttsHttpRequest *request)
{
  ClttsDownloads *downloads = request->has_key ? request->client->server->downloads : NULL;
  g_autoptr (JsonNode) body = downloads ? cltts_members_parse_body (request->message, NULL) : NULL;
  const gchar *names[] = { request->name,
    cltts_http_request_get_parameter (request, "model_id", NULL),
    cltts_json_string (cltts_json_member (body, "voice"), NULL),
    cltts_json_string (cltts_json_member (body, "model"), NULL),
    cltts_json_string (cltts_json_member (body, "model_id"), NULL) };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (!cltts_downloads_fetch (downloads, names[i], on_downloaded, request))
      continue;
    cltts_client_set_awaited (request->client, FALSE);
    soup_server_message_pause (g_object_ref (request->message));
    return TRUE;
  }
  return FALSE;
}

static void
on_request (SoupServer *http, SoupServerMessage *message, const gchar *path, GHashTable *query,
    gpointer unused)
{
  ClttsHttpRequest *request = g_object_get_data (G_OBJECT (message), REQUEST);
  const Route *route = find_route (request);
  g_autoptr (GError) error = NULL;

  request->client->is_busy = TRUE;
  request->query = query ? g_hash_table_ref (query) : NULL;
  cltts_client_set_held (request->client, 0);
  if (!admit (request, route, &error)) {
    cltts_http_request_reply_error (request, error);
  } else if (soup_server_message_get_method (message) == SOUP_METHOD_OPTIONS) {
    soup_server_message_set_status (message, SOUP_STATUS_NO_CONTENT, NULL);
    request->record.asks_for_speech = FALSE;
    cltts_record_end (&request->record, SOUP_STATUS_NO_CONTENT, NULL);
  } else {
    if (route->kind != OPEN)
      cltts_models_refresh (request->client->server->models);
    if (route->kind < SPEAKS || !wait_for_download (request))
      route->handle (request);
  }
}

static void
check_size (SoupServerMessage *message)
{
  ClttsHttpRequest *request = g_object_get_data (G_OBJECT (message), REQUEST);
  SoupMessageBody *body = soup_server_message_get_request_body (message);
  goffset announced =
      soup_message_headers_get_content_length (soup_server_message_get_request_headers (message));
  g_autoptr (GError) error = NULL;

  if (!soup_message_body_get_accumulate (body)) {
    cltts_client_set_held (request->client, body->length);
  } else if ((guint64) MAX (announced, body->length) > CLTTS_MAX_REQUEST_BYTES) {
    cltts_refuse (&error, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
        "The body is over %zu bytes. Send the text in parts.", CLTTS_MAX_REQUEST_BYTES);
    cltts_http_request_refuse_at_once (request, error);
  }
}

/* The body of a request that will be refused anyway is never held. */
static void
on_headers (SoupServerMessage *message, ClttsHttpRequest *request)
{
  SoupMessageHeaders *headers = soup_server_message_get_request_headers (message);
  gboolean has_body = soup_message_headers_get_content_length (headers) > 0 ||
      soup_message_headers_get_encoding (headers) == SOUP_ENCODING_CHUNKED;
  const Route *route = find_route (request);
  g_autoptr (GError) error = NULL;

  cltts_record_begin (&request->record, &request->client->server->metrics,
      route && route->kind == SOCKET ? CLTTS_WEBSOCKET : CLTTS_HTTP,
      route ? route->path : "unknown", cltts_http_request_get_header (request, "X-Request-Id"));
  request->record.asks_for_speech = route && route->kind >= SPEAKS;
  request->record.is_routine = (request->flags & CLTTS_ROUTE_ROUTINE) != 0;
  cltts_http_request_set_header (request, "X-Request-Id", request->record.id);
  cltts_access_share (request);
  if (has_body && !admit (request, route, &error))
    cltts_http_request_refuse_at_once (request, error);
  else
    check_size (message);
}

static void
request_free (gpointer data)
{
  g_autofree ClttsHttpRequest *request = data;

  if (request->client) {
    cltts_record_end (&request->record, CLTTS_STATUS_GONE, NULL);
    cltts_client_stream_detach (request->stream);
    cltts_client_close (request->client);
  }
  g_object_unref (request->stream);
  g_clear_pointer (&request->query, g_hash_table_unref);
  g_free (request->name);
}

static void
on_started (SoupServer *http, SoupServerMessage *message, gpointer unused)
{
  ClttsHttpRequest *request = g_object_steal_data (G_OBJECT (http), REQUEST);

  request->message = message;
  g_object_set_data_full (G_OBJECT (message), REQUEST, request, request_free);
  g_signal_connect (message, "got-headers", G_CALLBACK (on_headers), request);
  g_signal_connect (message, "got-chunk", G_CALLBACK (check_size), NULL);
  /* libsoup 3.2 never closes a connection that its client leaves while it is kept alive. */
  cltts_http_request_set_header (request, "Connection", "close");
  cltts_http_request_set_header (request, "Cache-Control", "no-store");
  cltts_http_request_set_header (request, "X-Content-Type-Options", "nosniff");
  cltts_http_request_set_header (request, "Content-Security-Policy", POLICY);
}

SoupServer *
cltts_routes_new (void)
{
  SoupServer *http = soup_server_new ("server-header", "gst-cltts", NULL);

  soup_server_add_handler (http, NULL, on_request, NULL, NULL);
  g_signal_connect (http, "request-started", G_CALLBACK (on_started), NULL);
  return http;
}

void
cltts_routes_accept (ClttsClient *client)
{
  g_autoptr (GSocketAddress) local = g_socket_get_local_address (client->socket, NULL);
  g_autoptr (GSocketAddress) remote = g_socket_get_remote_address (client->socket, NULL);
  ClttsHttpRequest *request;

  if (!local || !remote) {
    cltts_client_close (client);
    return;
  }
  request = cltts_new (ClttsHttpRequest, .client = client,
      .stream = cltts_client_stream_new (client), .describe_error = cltts_openai_describe_error);
  /* The connection's message starts inside the second call, and takes the request. */
  g_object_set_data (G_OBJECT (client->server->http), REQUEST, request);
  soup_server_accept_iostream (client->server->http, request->stream, local, remote, NULL);
}
