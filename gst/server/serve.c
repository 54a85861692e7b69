/* `cltts serve`: options, loading, listening and the drain. */
#include <glib-unix.h>
#include <sys/resource.h>

#include "gst/command/commands.h"
#include "gst/lib/settings-private.h"
#include "gst/server/core/admission.h"
#include "gst/server/core/devices.h"
#include "gst/server/net/listener.h"
#include "gst/server/routes.h"
#include "gst/server/wyoming/wyoming.h"
#include "gst/server/wyoming/zeroconf.h"
#include "opencl/base/macros.h"

#define NO_PORT G_MININT
#define WYOMING_PORT 10200
/* A WebSocket begins as HTTP, and has no port of its own. */
#define N_PORTS (CLTTS_WYOMING + 1)
/* The connections that the server allows beyond one for each request. */
#define SPARE_CLIENTS 512
/* The file descriptors that the process needs for itself, and a pipeline at most. */
#define OWN_DESCRIPTORS 48
#define PIPELINE_DESCRIPTORS 4
/* In a drain, how long a connection that was accepted has to bring its request. */
#define GRACE_MS 1000
/* A language model's pauses are longer than the element expects. */
#define TURN_TIMEOUT_MS 1500
/* The default seconds of --max-wait. A fallback is a lesser evil than a refusal, so it comes
 * sooner.
 */
#define WAIT_BEFORE_REFUSAL 5
#define WAIT_BEFORE_FALLBACK 1
#define NO_WAIT_GIVEN (-G_MAXDOUBLE)
#define SUMMARY \
  "Answers OpenAI's and ElevenLabs' speech APIs, and with --wyoming-host, Home Assistant.\n" \
  "A page to try it is at /. SIGTERM lets the requests under way finish.\n\n" \
  "  cltts serve --port 8000\n" \
  "  cltts serve --model en_GB-cori-high --model VoxCPM2 --wyoming-host 0.0.0.0\n" \
  "  curl localhost:8000/v1/audio/speech --json '{\"input\": \"Hello.\"}' -o hello.mp3"

typedef struct {
  ClttsServer server;
  GStrv models, aliases, devices, assignments;
  gchar *voice, *fallback_voice, *lexicon, *hosts[N_PORTS];
  gint ports[N_PORTS];
  gint drain_timeout;
  gint download_megabytes;
  gboolean is_unannounced;
  guint announcement; /* the watch on Avahi, or 0 */
  ClttsListener *listeners[N_PORTS];
  guint signals;
} Serve;

static void
stop_listening (Serve *self)
{
  for (guint i = 0; i < N_PORTS; i++)
    g_clear_pointer (&self->listeners[i], cltts_listener_free);
}

/* Waits for all work on other threads. */
static void
stop (Serve *self)
{
  stop_listening (self);
  while (self->server.syntheses.length > 0)
    g_main_context_iteration (NULL, TRUE);
  g_clear_object (&self->server.http);
  g_clear_handle_id (&self->announcement, g_bus_unwatch_name);
  g_clear_pointer (&self->server.downloads, cltts_downloads_free);
  g_clear_pointer (&self->server.models, cltts_models_free);
}

static gboolean
check_options (Serve *self, GError **error)
{
  ClttsServer *server = &self->server;

  if (!server->api_key)
    server->api_key = g_strdup (g_getenv ("CLTTS_API_KEY"));
  if (server->api_key && !*server->api_key)
    return cltts_command_misuse ("The API key is empty. Give one, or unset CLTTS_API_KEY", error);
  for (guint i = 0; server->origins && server->origins[i]; i++) {
    if (!g_regex_match_simple ("^(?:\\*|[\\w+.-]++://[^/*\\s]++/?)$", server->origins[i], 0, 0))
      return cltts_command_misuse (
          "--allow-origin takes a site, such as https://example.org, or * for all", error);
  }
  for (guint i = 0; server->hosts && server->hosts[i]; i++) {
    if (!g_hostname_is_ip_address (server->hosts[i]) &&
        !g_regex_match_simple ("^(?:\\*|[\\w.-]++)$", server->hosts[i], 0, 0))
      return cltts_command_misuse (
          "--allow-host takes a name without a port, such as tts.example.org, or * for all", error);
  }
  if (self->hosts[CLTTS_WYOMING] && self->ports[CLTTS_WYOMING] == NO_PORT)
    self->ports[CLTTS_WYOMING] = WYOMING_PORT;
  for (guint i = 0; i < N_PORTS; i++) {
    if (self->ports[i] != NO_PORT && (guint) self->ports[i] > G_MAXUINT16)
      return cltts_command_misuse ("A port is a number from 0 to 65535", error);
  }
  if (server->max_wait == NO_WAIT_GIVEN)
    server->max_wait = self->fallback_voice ? WAIT_BEFORE_FALLBACK : WAIT_BEFORE_REFUSAL;
  return (MIN (server->max_text, server->max_requests) > 0 && server->timeout > 0 &&
             server->max_wait >= 0 && MIN (self->drain_timeout, self->download_megabytes) >= 0) ||
      cltts_command_misuse ("Limits and timeouts must be positive", error);
}

static gboolean
parse (Serve *self, GStrv *argv, GError **error)
{
  ClttsServer *server = &self->server;
  const GOptionEntry entries[] = {
    CLTTS_OPTION_GROUP ("Voices"),
    { "model", 'm', 0, G_OPTION_ARG_FILENAME_ARRAY, &self->models,
        "Serve it; the first is the default (all that are installed)", "MODEL" },
    { "voice", 'v', 0, G_OPTION_ARG_FILENAME, &self->voice, "The default model's default voice",
        "VOICE" },
    { "fallback-voice", 0, 0, G_OPTION_ARG_STRING, &self->fallback_voice,
        "A quicker voice, for listeners who would otherwise be refused", "VOICE" },
    { "lexicon", 0, 0, G_OPTION_ARG_FILENAME, &self->lexicon,
        "Your own pronunciations; it is read again when it changes", "FILE" },
    { "alias", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->aliases,
        "Another name for a voice; may be repeated", "NAME=VOICE" },
    { "device", 'd', 0, G_OPTION_ARG_STRING_ARRAY, &self->devices,
        "Speak on that device; may be repeated (all of the best kind)", "DEVICE" },
    { "download", 0, 0, G_OPTION_ARG_INT, &self->download_megabytes,
        "Download a model at its first use, while the store stays under that size", "MB" },
    CLTTS_OPTION_GROUP ("Network"),
    { "host", 0, 0, G_OPTION_ARG_STRING, &self->hosts[CLTTS_HTTP], "Listen there (127.0.0.1)",
        "ADDRESS" },
    { "port", 'p', 0, G_OPTION_ARG_INT, &self->ports[CLTTS_HTTP], "For HTTP (8000); 0 is any",
        "N" },
    { "wyoming-port", 'w', 0, G_OPTION_ARG_INT, &self->ports[CLTTS_WYOMING], "For Wyoming (none)",
        "N" },
    { "wyoming-host", 0, 0, G_OPTION_ARG_STRING, &self->hosts[CLTTS_WYOMING],
        "Listen there for Wyoming, on port 10200 unless given (as --host)", "ADDRESS" },
    { "no-zeroconf", 0, 0, G_OPTION_ARG_NONE, &self->is_unannounced,
        "Do not announce Wyoming to the network", NULL },
    CLTTS_OPTION_GROUP ("Access"),
    { "api-key", 0, 0, G_OPTION_ARG_STRING, &server->api_key,
        "Ask HTTP clients for it ($CLTTS_API_KEY)", "KEY" },
    { "allow-origin", 0, 0, G_OPTION_ARG_STRING_ARRAY, &server->origins,
        "Let the pages of that site call us; may be repeated", "ORIGIN" },
    { "allow-host", 0, 0, G_OPTION_ARG_STRING_ARRAY, &server->hosts,
        "Without a key, also answer to that name; may be repeated", "NAME" },
    CLTTS_OPTION_GROUP ("Limits"),
    { "max-text", 0, 0, G_OPTION_ARG_INT, &server->max_text, "Characters in a request (20000)",
        "N" },
    { "max-requests", 0, 0, G_OPTION_ARG_INT, &server->max_requests,
        "Requests that speak or wait at once (128)", "N" },
    { "max-wait", 0, 0, G_OPTION_ARG_DOUBLE, &server->max_wait,
        "How long a listener may wait for room (5, or 1 with a fallback)", "SECONDS" },
    { "timeout", 0, 0, G_OPTION_ARG_INT, &server->timeout,
        "Drop a client that neither sends nor reads (300)", "SECONDS" },
    { "drain-timeout", 0, 0, G_OPTION_ARG_INT, &self->drain_timeout,
        "How long requests may go on after SIGTERM (30)", "SECONDS" },
    CLTTS_OPTION_GROUP (CLTTS_GENERAL_OPTIONS),
    { "set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->assignments,
        "Any property of the cltts element", "PROPERTY=VALUE" },
    { NULL },
  };

  return cltts_command_parse (argv, NULL, 0, SUMMARY, entries, error) &&
      check_options (self, error);
}

static gboolean
bind_port (Serve *self, ClttsProtocol protocol, GString *banner, GError **error)
{
  const gchar *given = self->hosts[self->hosts[protocol] ? protocol : CLTTS_HTTP];
  const gchar *host = !given || g_str_equal (given, "localhost") ? "127.0.0.1" : given;
  g_autoptr (GSocketAddress) address =
      g_inet_socket_address_new_from_string (host, self->ports[protocol]);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autoptr (GError) cause = NULL;
  g_autofree gchar *place = NULL;
  gboolean is_on_loopback;

  if (!address)
    return cltts_command_misuse (
        "--host and --wyoming-host take an IP address, such as 0.0.0.0 for all", error);
  self->listeners[protocol] = cltts_listener_new (&self->server, address,
      protocol == CLTTS_HTTP ? cltts_routes_accept : cltts_wyoming_accept, &cause);
  if (!self->listeners[protocol])
    return cltts_fail_in_domain (
        error, cause->domain, cause->code, "%s. Choose another port or --host.", cause->message);
  bound = cltts_listener_get_address (self->listeners[protocol]);
  place = g_socket_connectable_to_string (G_SOCKET_CONNECTABLE (bound));
  g_string_append_printf (
      banner, "Listening on %s://%s\n", protocol == CLTTS_HTTP ? "http" : "tcp", place);
  cltts_command_log ("Opened %s for %s", place, protocol == CLTTS_HTTP ? "HTTP" : "Wyoming");
  is_on_loopback = g_inet_address_get_is_loopback (
      g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (bound)));
  if (protocol == CLTTS_HTTP)
    self->server.is_on_loopback = is_on_loopback;
  else if (!is_on_loopback && !self->is_unannounced)
    self->announcement = cltts_zeroconf_announce (G_INET_SOCKET_ADDRESS (bound));
  if (!is_on_loopback && (protocol == CLTTS_WYOMING || !self->server.api_key))
    cltts_command_log ("Anyone who can reach %s may use it, with no key.", place);
  return TRUE;
}

static gboolean
on_signal (gpointer data)
{
  ((Serve *) data)->signals++;
  return G_SOURCE_CONTINUE;
}

static gboolean
wake (gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

/* Lets the requests under way finish. A second signal ends the drain at once. */
static void
drain (Serve *self)
{
  gint64 start = g_get_monotonic_time ();
  guint timer = g_timeout_add (GRACE_MS / 10, wake, NULL);

  self->server.is_draining = TRUE;
  stop_listening (self);
  if (self->signals > 0)
    cltts_command_log ("Stopping, with %u requests under way", self->server.metrics.active);
  if (self->server.downloads)
    cltts_downloads_stop (self->server.downloads);
  while (self->server.clients.length > 0) {
    gint64 waited = (g_get_monotonic_time () - start) / G_TIME_SPAN_MILLISECOND;
    gboolean is_over = self->signals > 1 || waited / 1000 >= self->drain_timeout;

    for (GList *link = self->server.clients.head; link; link = link->next) {
      if (is_over || (waited > GRACE_MS && !((ClttsClient *) link->data)->is_busy))
        cltts_client_hang_up (link->data);
    }
    g_main_context_iteration (NULL, TRUE);
  }
  g_source_remove (timer);
}

/* GLib aborts if it gets no descriptor, so the limits leave enough of them. */
static void
fit_limits_to_descriptors (ClttsServer *server)
{
  struct rlimit limit = { .rlim_cur = G_MAXINT };
  /* Each protocol's idle streams have a pipeline too. */
  const guint per_request = CLTTS_N_PROTOCOLS * PIPELINE_DESCRIPTORS;
  guint64 available, most_requests;

  if (getrlimit (RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit (RLIMIT_NOFILE, &limit);
    getrlimit (RLIMIT_NOFILE, &limit);
  }
  available = MAX (limit.rlim_cur, OWN_DESCRIPTORS + per_request + 4) - OWN_DESCRIPTORS;
  most_requests = available / (per_request + 4);
  if (most_requests < (guint) server->max_requests) {
    server->max_requests = (gint) most_requests;
    cltts_command_log ("`ulimit -n` allows only %d requests at once.", server->max_requests);
  }
  server->max_clients = MIN (available - (guint64) server->max_requests * per_request,
      (guint64) server->max_requests + SPARE_CLIENTS);
}

/* Returns: (transfer full) (nullable): as cltts_devices_choose() */
static GArray *
choose_devices (Serve *self, GError **error)
{
  const gchar *set[] = { NULL, NULL };

  if (self->devices) {
    g_object_set (self->server.settings, "device", *self->devices, NULL);
    g_object_set (self->server.stream_settings, "device", *self->devices, NULL);
    return cltts_devices_choose ((const gchar *const *) self->devices, error);
  }
  *set = cltts_setting_or (gst_cltts_settings_get_config (self->server.settings)->device, "auto");
  return cltts_devices_choose (g_str_equal (*set, "auto") ? NULL : set, error);
}

static gboolean
find_models (Serve *self, GError **error)
{
  ClttsServer *server = &self->server;
  g_autoptr (GArray) devices = NULL;

  server->settings = gst_cltts_settings_new ();
  server->stream_settings =
      g_object_new (GST_TYPE_CLTTS_SETTINGS, "turn-timeout", TURN_TIMEOUT_MS, NULL);
  g_object_set (server->settings, "lexicon", self->lexicon, NULL);
  g_object_set (server->stream_settings, "lexicon", self->lexicon, NULL);
  if (!gst_cltts_settings_parse (server->stream_settings, "low-latency", "on", error) ||
      !gst_cltts_settings_parse_all (server->stream_settings, self->assignments, error) ||
      !gst_cltts_settings_parse_all (server->settings, self->assignments, error))
    return FALSE;
  devices = choose_devices (self, error);
  if (devices)
    server->models = cltts_models_new (server->settings, self->models, devices, self->voice, error);
  if (!server->models)
    return FALSE;
  server->models->on_loaded = cltts_admission_start_waiting;
  server->models->user_data = server;
  for (guint i = 0; self->aliases && self->aliases[i]; i++) {
    if (!cltts_choices_add_alias (server->models, self->aliases[i], error))
      return FALSE;
  }
  return !self->fallback_voice ||
      cltts_choice_init_for_option (
          &server->fallback, server->models, "--fallback-voice", self->fallback_voice, error);
}

static gboolean
start (Serve *self, GError **error)
{
  ClttsServer *server = &self->server;
  g_autoptr (GString) banner = g_string_new (NULL);

  if (!find_models (self, error))
    return FALSE;
  fit_limits_to_descriptors (server);
  for (guint i = 0; i < N_PORTS; i++) {
    if (self->ports[i] != NO_PORT && !bind_port (self, i, banner, error))
      return FALSE;
  }
  for (guint i = 0; i < (self->models ? server->models->catalogue->models->len : 1); i++)
    cltts_models_keep (server->models, server->models->catalogue->models->pdata[i]);
  if (server->fallback.model)
    cltts_models_keep (server->models, server->fallback.model);
  if (self->download_megabytes > 0)
    server->downloads =
        cltts_downloads_new (server->models, (guint64) self->download_megabytes * 1000000);
  server->http = cltts_routes_new ();
  /* Requests that come meanwhile wait for their model. */
  while (self->signals == 0 &&
      (!cltts_models_are_ready (server->models, error) ||
          cltts_downloads_are_starting (server->downloads))) {
    if (*error) {
      self->drain_timeout = 0;
      drain (self);
      return FALSE;
    }
    g_main_context_iteration (NULL, TRUE);
  }
  g_print ("%s", self->signals == 0 ? banner->str : "");
  return TRUE;
}

gboolean
cltts_command_serve (GStrv *argv, GError **error)
{
  /* The options last as long as the process. */
  static Serve self = {
    .server = { .max_text = 20000, .max_requests = 128, .max_wait = NO_WAIT_GIVEN, .timeout = 300 },
    .ports = { 8000, NO_PORT },
    .drain_timeout = 30
  };

  if (!parse (&self, argv, error) || !gst_init_check (NULL, NULL, error))
    return FALSE;
  g_unix_signal_add (SIGTERM, on_signal, &self);
  g_unix_signal_add (SIGINT, on_signal, &self);
  if (start (&self, error)) {
    while (self.signals == 0)
      g_main_context_iteration (NULL, TRUE);
    drain (&self);
  }
  stop (&self);
  return *error == NULL;
}
