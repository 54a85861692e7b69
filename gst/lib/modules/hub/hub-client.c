#include "gst/lib/modules/hub/hub-client.h"

#include "gst/lib/modules/hub/proxies.h"
#include "opencl/base/macros.h"

#define TIMEOUT_SECONDS 60
#define MAX_REDIRECTS 10
#define MAX_ATTEMPTS 5
/* The hub counts requests over five minutes, so it never asks for much more than that. */
#define MAX_WAIT_SECONDS 600
#define STATUS_TOO_MANY_REQUESTS 429

ClttsHubClient *
cltts_hub_client_new (const ClttsHubParams *params)
{
  const gchar *endpoint = g_getenv ("HF_ENDPOINT"), *token = g_getenv ("HF_TOKEN");
  g_autoptr (GProxyResolver) proxies = cltts_proxies_new_resolver ();
  ClttsHubClient *self = g_new0 (ClttsHubClient, 1);

  self->params = *params;
  self->session = soup_session_new_with_options ("user-agent", "gst-cltts/" CLTTS_VERSION,
      "timeout", TIMEOUT_SECONDS, "proxy-resolver", proxies, NULL);
  /* Offsets must count the file's own bytes. */
  soup_session_remove_feature_by_type (self->session, SOUP_TYPE_CONTENT_DECODER);
  self->endpoint = g_strdup (endpoint && *endpoint ? endpoint : "https://huggingface.co");
  while (g_str_has_suffix (self->endpoint, "/"))
    self->endpoint[strlen (self->endpoint) - 1] = '\0';
  self->token = g_strstrip (g_strdup (token ? token : ""));
  return self;
}

void
cltts_hub_client_free (ClttsHubClient *self)
{
  g_object_unref (self->session);
  g_free (self->endpoint);
  g_free (self->token);
  g_free (self);
}

void
cltts_hub_request_clear (ClttsHubRequest *request)
{
  g_clear_object (&request->message);
  g_clear_pointer (&request->tag, g_free);
  request->linked_size = 0;
}

/* Returns: (transfer none) (nullable) */
static const gchar *
get_header (const ClttsHubRequest *request, const gchar *name)
{
  return soup_message_headers_get_one (soup_message_get_response_headers (request->message), name);
}

/* Returns: the seconds that the latest answer asks us to wait, or -1 if it does not say */
static gint64
read_delay (const ClttsHubRequest *request)
{
  const gchar *after = get_header (request, "Retry-After");
  /* The hub's own form is: RateLimit: "resolvers";r=0;t=55 */
  const gchar *limit = get_header (request, "RateLimit");
  const gchar *reset = limit ? strstr (limit, "t=") : NULL;
  g_autoptr (GDateTime) date = after ? soup_date_time_new_from_http_string (after) : NULL;

  if (date)
    return MAX (g_date_time_to_unix (date) - g_get_real_time () / G_USEC_PER_SEC, 0);
  if (after && g_ascii_isdigit (*after))
    return g_ascii_strtoll (after, NULL, 10);
  /* Every answer has that header, but only this status means that the limit was reached. */
  if (reset && soup_message_get_status (request->message) == STATUS_TOO_MANY_REQUESTS)
    return g_ascii_strtoll (reset + strlen ("t="), NULL, 10);
  return -1;
}

gboolean
cltts_hub_client_wait (ClttsHubClient *self, ClttsHubRequest *request, const gchar *reason)
{
  GCancellable *cancellable = self->params.cancellable;
  gint64 seconds = read_delay (request);
  g_autofree gchar *sentence = NULL;
  GPollFD cancelled = { .fd = -1 };

  if (seconds < 0)
    seconds = 1 << request->n_failures;
  if (++request->n_failures >= MAX_ATTEMPTS || seconds > MAX_WAIT_SECONDS ||
      g_cancellable_is_cancelled (cancellable))
    return FALSE;
  sentence = g_strdup_printf (
      "%s: %s. Trying again in %d s.", request->file->path, reason, (gint) seconds);
  if (self->params.on_retry)
    self->params.on_retry (sentence, self->params.user_data);
  g_cancellable_make_pollfd (cancellable, &cancelled);
  g_poll (&cancelled, 1, (gint) seconds * 1000);
  g_cancellable_release_fd (cancellable);
  return !g_cancellable_is_cancelled (cancellable);
}

static gboolean
is_web_address (GUri *uri)
{
  return uri && g_uri_get_host (uri) && *g_uri_get_host (uri) &&
      (g_str_equal (g_uri_get_scheme (uri), "http") ||
          g_str_equal (g_uri_get_scheme (uri), "https"));
}

static gboolean
have_same_origin (GUri *one, GUri *other)
{
  return g_str_equal (g_uri_get_scheme (one), g_uri_get_scheme (other)) &&
      g_ascii_strcasecmp (g_uri_get_host (one), g_uri_get_host (other)) == 0 &&
      g_uri_get_port (one) == g_uri_get_port (other);
}

/* Returns: (transfer full) (nullable) */
static GUri *
locate (const ClttsHubClient *self, const ClttsPublishedFile *file, GError **error)
{
  g_autofree gchar *escaped = g_uri_escape_string (file->path, "/", FALSE);
  g_autofree gchar *url = g_strdup_printf ("%s/%s/resolve/%s/%s", self->endpoint, file->repository,
      file->revision ? file->revision : "main", escaped);
  g_autoptr (GUri) uri = g_uri_parse (url, SOUP_HTTP_URI_FLAGS, NULL);

  if (is_web_address (uri))
    return g_steal_pointer (&uri);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
      "%s is not a URL. Set HF_ENDPOINT to one such as https://huggingface.co.", url);
  return NULL;
}

static gboolean
check_token (const ClttsHubClient *self, GError **error)
{
  for (const gchar *p = self->token; *p; p++) {
    if (!g_ascii_isgraph (*p))
      return cltts_fail_in_domain (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
          "HF_TOKEN has a space or another character that no token has. Set it to the token "
          "alone, or unset it.");
  }
  return TRUE;
}

/* Returns: (transfer full) */
static SoupMessage *
new_message (const ClttsHubClient *self, const ClttsHubRequest *request, GUri *uri, GUri *hub)
{
  SoupMessage *message = soup_message_new_from_uri (request->method, uri);
  SoupMessageHeaders *headers = soup_message_get_request_headers (message);

  /* The session would take all the headers along to the next host, and the token with them. */
  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT);
  soup_message_headers_replace (headers, "Accept-Encoding", "identity");
  if (request->offset > 0)
    soup_message_headers_set_range (headers, (goffset) request->offset, -1);
  if (*self->token && have_same_origin (uri, hub)) {
    g_autofree gchar *credentials = g_strconcat ("Bearer ", self->token, NULL);

    soup_message_headers_replace (headers, "Authorization", credentials);
  }
  return message;
}

/* Only the hub's own tags are digests, not those of the hosts it redirects to. */
static void
note_description (ClttsHubRequest *request)
{
  const gchar *size = get_header (request, "X-Linked-Size");

  if (!request->tag)
    request->tag = g_strdup (get_header (request, "X-Linked-ETag"));
  if (!request->tag && get_header (request, "X-Repo-Commit"))
    request->tag = g_strdup (get_header (request, "ETag"));
  if (size && request->linked_size == 0)
    g_ascii_string_to_unsigned (size, 10, 0, G_MAXINT64, &request->linked_size, NULL);
}

/* Such a redirect says all that a HEAD asks, and its target may be signed for GET alone. */
static gboolean
is_described (const ClttsHubRequest *request)
{
  return request->method == SOUP_METHOD_HEAD && request->linked_size > 0 &&
      SOUP_STATUS_IS_REDIRECTION (soup_message_get_status (request->message));
}

/* Returns: (transfer full) (nullable): where the latest answer sends us */
static GUri *
find_redirect (const ClttsHubRequest *request)
{
  const gchar *location = get_header (request, "Location");
  g_autoptr (GUri) uri = NULL;

  if (location && SOUP_STATUS_IS_REDIRECTION (soup_message_get_status (request->message)) &&
      !is_described (request))
    uri = g_uri_parse_relative (
        soup_message_get_uri (request->message), location, SOUP_HTTP_URI_FLAGS, NULL);
  return is_web_address (uri) ? g_steal_pointer (&uri) : NULL;
}

/* Makes one attempt. Returns: (transfer full) (nullable): the last body, whatever its status */
static GInputStream *
follow_redirects (ClttsHubClient *self, ClttsHubRequest *request, GUri *hub, GError **error)
{
  g_autoptr (GUri) uri = g_uri_ref (hub);
  g_autoptr (GInputStream) body = NULL;
  guint n_redirects = 0;

  cltts_hub_request_clear (request);
  do {
    g_clear_object (&body);
    g_clear_object (&request->message);
    request->message = new_message (self, request, uri, hub);
    body = soup_session_send (self->session, request->message, self->params.cancellable, error);
    if (!body)
      return NULL;
    self->has_answered = TRUE;
    note_description (request);
    g_uri_unref (uri);
    uri = find_redirect (request);
  } while (uri && n_redirects++ < MAX_REDIRECTS);
  return g_steal_pointer (&body);
}

static gboolean
may_pass (guint status)
{
  return status == STATUS_TOO_MANY_REQUESTS || status == SOUP_STATUS_REQUEST_TIMEOUT ||
      (SOUP_STATUS_IS_SERVER_ERROR (status) && status != SOUP_STATUS_NOT_IMPLEMENTED);
}

static const gchar *
advise (const ClttsHubClient *self, guint status)
{
  if (status == STATUS_TOO_MANY_REQUESTS)
    return *self->token ? "It has had too many requests. Try again later."
                        : "It has had too many requests. Try again later, or set "
                          "HF_TOKEN, which raises the limit.";
  /* The hub gives these for a repository that does not exist, too. */
  if (status == SOUP_STATUS_UNAUTHORIZED || status == SOUP_STATUS_FORBIDDEN)
    return *self->token ? "Check the name, and that HF_TOKEN is valid and has access to it."
                        : "Check the name. If the model is private or gated, set HF_TOKEN.";
  if (status == SOUP_STATUS_NOT_FOUND)
    return "Check the name, or set HF_ENDPOINT to another mirror.";
  return "Try again later, or set HF_ENDPOINT to another mirror.";
}

static gboolean
check_answer (
    const ClttsHubClient *self, const ClttsHubRequest *request, const gchar *url, GError **error)
{
  SoupMessageHeaders *headers = soup_message_get_response_headers (request->message);
  guint status = soup_message_get_status (request->message);
  gboolean is_missing = status == SOUP_STATUS_UNAUTHORIZED || status == SOUP_STATUS_FORBIDDEN ||
      status == SOUP_STATUS_NOT_FOUND || status == SOUP_STATUS_GONE;

  if (is_described (request))
    return TRUE;
  if (!SOUP_STATUS_IS_SUCCESSFUL (status))
    return cltts_fail_in_domain (error, G_IO_ERROR,
        is_missing ? G_IO_ERROR_NOT_FOUND : G_IO_ERROR_FAILED, "The server answered %u for %s. %s",
        status, url, advise (self, status));
  /* Before it can take the place of a download that is half done. */
  if (g_strcmp0 (soup_message_headers_get_content_type (headers, NULL), "text/html") == 0)
    return cltts_fail_in_domain (error, G_IO_ERROR, G_IO_ERROR_FAILED,
        "The server sent a web page, such as a login page, for %s. Check your proxy and "
        "HF_ENDPOINT.",
        url);
  return TRUE;
}

GInputStream *
cltts_hub_client_send (ClttsHubClient *self, ClttsHubRequest *request, GError **error)
{
  g_autoptr (GUri) uri = check_token (self, error) ? locate (self, request->file, error) : NULL;
  g_autofree gchar *url = uri ? g_uri_to_string_partial (uri, G_URI_HIDE_PASSWORD) : NULL;

  while (uri) {
    g_autoptr (GError) cause = NULL;
    g_autoptr (GInputStream) body = follow_redirects (self, request, uri, &cause);
    guint status = soup_message_get_status (request->message);
    g_autofree gchar *answer = g_strdup_printf ("The server answered %u", status);

    if (body ? may_pass (status) && cltts_hub_client_wait (self, request, answer)
             : self->has_answered && cltts_hub_client_wait (self, request, cause->message))
      continue;
    if (g_cancellable_set_error_if_cancelled (self->params.cancellable, error))
      return NULL;
    if (body)
      return check_answer (self, request, url, error) ? g_steal_pointer (&body) : NULL;
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_HOST_UNREACHABLE,
        "Could not fetch %s: %s. Check the network, your proxy and HF_ENDPOINT.", url,
        cause->message);
    return NULL;
  }
  return NULL;
}
