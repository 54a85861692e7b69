#include "gst/server/net/access.h"

#define BEARER "Bearer "
#define PREFLIGHT_SECONDS "600"

/* The time that it takes to compare digests tells nothing of the key. */
static gboolean
is_key (const gchar *given, const gchar *key)
{
  g_autofree gchar *one = g_compute_checksum_for_string (G_CHECKSUM_SHA256, given, -1);
  g_autofree gchar *other = g_compute_checksum_for_string (G_CHECKSUM_SHA256, key, -1);

  return g_str_equal (one, other);
}

gboolean
cltts_access_check_key (const ClttsServer *server, const gchar *given, GError **error)
{
  if (given && g_ascii_strncasecmp (given, BEARER, strlen (BEARER)) == 0)
    given += strlen (BEARER);
  if (!server->api_key || (given && is_key (given, server->api_key)))
    return TRUE;
  return cltts_refuse (error, SOUP_STATUS_UNAUTHORIZED,
      "The API key is missing or wrong. Send it as Authorization: Bearer KEY, or as xi-api-key.");
}

const gchar *
cltts_access_find_key (const ClttsHttpRequest *request)
{
  const gchar *key = cltts_http_request_get_header (request, "xi-api-key");

  return key ? key : cltts_http_request_get_header (request, "Authorization");
}

static gboolean
is_allowed (const ClttsServer *server, const gchar *origin)
{
  for (guint i = 0; origin && server->origins && server->origins[i]; i++) {
    const gchar *allowed = server->origins[i];
    gsize length = strlen (allowed) - g_str_has_suffix (allowed, "/");

    if (g_str_equal (allowed, "*") ||
        (strlen (origin) == length && g_ascii_strncasecmp (origin, allowed, length) == 0))
      return TRUE;
  }
  return FALSE;
}

gboolean
cltts_access_share (const ClttsHttpRequest *request)
{
  const gchar *origin = cltts_http_request_get_header (request, "Origin");
  const gchar *headers = cltts_http_request_get_header (request, "Access-Control-Request-Headers");

  if (!is_allowed (request->client->server, origin))
    return FALSE;
  cltts_http_request_set_header (request, "Access-Control-Allow-Origin", origin);
  cltts_http_request_set_header (request, "Access-Control-Expose-Headers", "Retry-After");
  cltts_http_request_set_header (request, "Vary", "Origin");
  if (soup_server_message_get_method (request->message) != SOUP_METHOD_OPTIONS)
    return TRUE;
  cltts_http_request_set_header (request, "Access-Control-Allow-Methods", "GET, POST");
  cltts_http_request_set_header (request, "Access-Control-Allow-Headers", headers ? headers : "");
  cltts_http_request_set_header (request, "Access-Control-Allow-Private-Network", "true");
  cltts_http_request_set_header (request, "Access-Control-Max-Age", PREFLIGHT_SECONDS);
  return TRUE;
}

static gboolean
is_own_origin (const ClttsHttpRequest *request, const gchar *origin)
{
  const gchar *host = cltts_http_request_get_header (request, "Host"),
              *place = strstr (origin, "://");

  return host && place && g_ascii_strcasecmp (place + strlen ("://"), host) == 0;
}

gboolean
cltts_access_check_site (const ClttsHttpRequest *request, gboolean is_socket, GError **error)
{
  const gchar *origin = cltts_http_request_get_header (request, "Origin");
  const gchar *site = cltts_http_request_get_header (request, "Sec-Fetch-Site");
  /* For a WebSocket, most browsers tell only the origin, and hide no reply from another site. */
  gboolean is_foreign = g_strcmp0 (site, "cross-site") == 0 ||
      (is_socket && origin && g_strcmp0 (site, "same-origin") != 0 &&
          !is_own_origin (request, origin));

  if (!is_foreign || is_allowed (request->client->server, origin))
    return TRUE;
  return cltts_refuse (error, SOUP_STATUS_FORBIDDEN,
      "Pages of other sites may not use this server. Start it with --allow-origin and that site.");
}
