#include "gst/server/net/http-request.h"

const gchar *
cltts_http_request_get_parameter (
    const ClttsHttpRequest *self, const gchar *name, const gchar *fallback)
{
  const gchar *value = self->query ? g_hash_table_lookup (self->query, name) : NULL;

  return value && g_utf8_validate (value, -1, NULL) ? value : fallback;
}

const gchar *
cltts_http_request_get_header (const ClttsHttpRequest *self, const gchar *name)
{
  return soup_message_headers_get_one (
      soup_server_message_get_request_headers (self->message), name);
}

void
cltts_http_request_set_header (const ClttsHttpRequest *self, const gchar *name, const gchar *value)
{
  soup_message_headers_replace (
      soup_server_message_get_response_headers (self->message), name, value);
}

void
cltts_http_request_reply (ClttsHttpRequest *self, guint status, const gchar *type, gchar *body)
{
  soup_server_message_set_status (
      self->message, status, status == CLTTS_STATUS_BUSY ? "Too Many Requests" : NULL);
  soup_server_message_set_response (self->message, type, SOUP_MEMORY_TAKE, body, strlen (body));
  cltts_record_end (&self->record, status, NULL);
}

void
cltts_http_request_reply_json (ClttsHttpRequest *self, JsonNode *json)
{
  cltts_http_request_reply (self, SOUP_STATUS_OK, CLTTS_JSON, cltts_json_print (json));
}

void
cltts_http_request_reply_error (ClttsHttpRequest *self, const GError *error)
{
  guint status = cltts_get_status (error);

  cltts_record_end (&self->record, status, error);
  if (status == CLTTS_STATUS_BUSY)
    cltts_http_request_set_header (self, "Retry-After", "1");
  if (status == SOUP_STATUS_UNAUTHORIZED)
    cltts_http_request_set_header (self, "WWW-Authenticate", "Bearer");
  cltts_http_request_reply (
      self, status, CLTTS_JSON, cltts_json_print (self->describe_error (error)));
}

static void
append_header (const gchar *name, const gchar *value, gpointer text)
{
  g_string_append_printf (text, "%s: %s\r\n", name, value);
}

void
cltts_http_request_refuse_at_once (ClttsHttpRequest *self, const GError *error)
{
  g_autofree gchar *json = cltts_json_print (self->describe_error (error));
  g_autoptr (GString) reply = g_string_new (NULL);

  cltts_http_request_reply_error (self, error);
  g_string_printf (reply, "HTTP/1.1 %u %s\r\n", cltts_get_status (error),
      soup_server_message_get_reason_phrase (self->message));
  soup_message_headers_foreach (
      soup_server_message_get_response_headers (self->message), append_header, reply);
  g_string_append_printf (reply, "Content-Length: %zu\r\n\r\n%s", strlen (json), json);
  g_socket_send_with_blocking (self->client->socket, reply->str, reply->len, FALSE, NULL, NULL);
  g_socket_shutdown (self->client->socket, FALSE, TRUE, NULL);
  soup_message_body_set_accumulate (soup_server_message_get_request_body (self->message), FALSE);
}
