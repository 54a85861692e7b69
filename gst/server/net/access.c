#include "gst/server/net/access.h"

#include "opencl/base/regex.h"

#define BEARER "Bearer "
#define PREFLIGHT_SECONDS "600"
#define LOOPBACK_NAME "(?i)(?:^|\\.)localhost$"
/* Names that nobody can register in the public DNS. */
#define PRIVATE_NAME "(?i)^[^.]*$|\\.(?:local|lan|internal|home\\.arpa)$"

/* Digests are compared, so that the time of the comparison tells nothing of the key. */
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
  cltts_http_request_set_header (
      request, "Access-Control-Expose-Headers", "Retry-After, X-Request-Id");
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
cltts_access_check_site (const ClttsHttpRequest *request, GError **error)
{
  const gchar *origin = cltts_http_request_get_header (request, "Origin");
  const gchar *site = cltts_http_request_get_header (request, "Sec-Fetch-Site");
  /* Browsers send Sec-Fetch-Site only to HTTPS and loopback addresses. Where it is sent, it is
   * right even behind a proxy that changes the Host. "none" is a browser's extension. */
  gboolean is_foreign = site ? !g_str_equal (site, "same-origin") && !g_str_equal (site, "none")
                             : origin && !is_own_origin (request, origin);

  if (!is_foreign || is_allowed (request->client->server, origin))
    return TRUE;
  return cltts_refuse (error, SOUP_STATUS_FORBIDDEN,
      "Pages of other sites may not use this server. Start it with --allow-origin and that site.");
}

static gboolean
is_own_name (const ClttsServer *server, const gchar *name)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (name);

  for (guint i = 0; server->hosts && server->hosts[i]; i++) {
    if (g_str_equal (server->hosts[i], "*") || g_ascii_strcasecmp (server->hosts[i], name) == 0)
      return TRUE;
  }
  if (address)
    return !server->is_on_loopback || g_inet_address_get_is_loopback (address) ||
        g_inet_address_get_is_any (address);
  return cltts_regex_matches (LOOPBACK_NAME, name) ||
      (!server->is_on_loopback && cltts_regex_matches (PRIVATE_NAME, name));
}

static gboolean
is_from_browser (const ClttsHttpRequest *request)
{
  const gchar *agent = cltts_http_request_get_header (request, "User-Agent");

  return cltts_http_request_get_header (request, "Origin") ||
      (agent && g_str_has_prefix (agent, "Mozilla/"));
}

gboolean
cltts_access_check_host (const ClttsHttpRequest *request, GError **error)
{
  const ClttsServer *server = request->client->server;
  const gchar *host = cltts_http_request_get_header (request, "Host");
  g_auto (GStrv) parts = host && g_str_is_ascii (host)
      ? cltts_regex_fetch ("^(?|\\[(.*)\\]|([^:]*?)\\.?)(?::\\d*)?$", host)
      : NULL;

  /* On a network, programs reach the server by names that it cannot know. */
  if (!host || server->api_key || (parts && is_own_name (server, parts[1])) ||
      (!server->is_on_loopback && !is_from_browser (request)))
    return TRUE;
  return cltts_refuse (error, SOUP_STATUS_FORBIDDEN,
      "This server does not know the name in the Host header. Start it with --allow-host and that "
      "name, or with an API key.");
}
