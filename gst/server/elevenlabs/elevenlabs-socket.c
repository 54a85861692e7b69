/* ElevenLabs' WebSockets. On `multi-stream-input`, a client names any number of contexts, each of
 * which is a synthesis. `stream-input` is the same with a single context, whose end closes the
 * socket. The dialogue routes differ in the names of their members, and in that each context names
 * its own voices.
 *
 * A message is sent only while the socket can take it, and the newest context is asked first. So
 * what is left of an interrupted turn never stands between a new turn and its listener. */
#include <glib-unix.h>

#include "gst/server/core/admission.h"
#include "gst/server/elevenlabs/elevenlabs-alignment.h"
#include "gst/server/elevenlabs/elevenlabs-options.h"
#include "gst/server/elevenlabs/elevenlabs.h"
#include "gst/server/net/access.h"
#include "gst/server/net/client-stream.h"
#include "gst/server/net/members.h"
#include "opencl/base/macros.h"
#include "opencl/base/regex.h"

#define SESSION "cltts-session"
#define MAX_CONTEXTS 64
#define MAX_ID_BYTES 256
#define SENTENCE_END "[.!?…。！？؟।][\"'”’»)\\]*_]*+\\s*+$"

typedef struct {
  gchar *id; /* nullable */
  ClttsElevenlabsOptions options;
  ClttsRecord record;        /* begins with the first text */
  ClttsSynthesis *synthesis; /* NULL until it has text, and after an error */
  GError *error;             /* that is still to be sent */
  gboolean is_closed, has_failed;
  gboolean is_in_tag;    /* the text so far may end inside an inline tag */
  guint64 aligned_until; /* in milliseconds */
  /* Of a dialogue. */
  ClttsDialogueClock clock;
  guint64 sent_bytes;
  GTimeSpan made;
} Context;

typedef struct {
  ClttsClient *client;
  GIOStream *stream; /* the client's */
  SoupWebsocketConnection *socket;
  ClttsRecord record; /* of the socket itself; each context that speaks has its own */
  guint n_requests;
  /* What the handshake has asked for, which each context starts from. */
  ClttsElevenlabsNames names;
  GHashTable *query; /* nullable; has the strings of the names */
  gchar *voice;
  ClttsInlineTags tags;
  gboolean is_dialogue;
  gboolean has_contexts; /* it is multi-stream-input */
  gboolean has_key;
  gboolean gets_sentences;     /* a message that ends in a stop is whole */
  gboolean has_absolute_times; /* else those of a message count from the end of the last one's */

  GQueue contexts;     /* Context, the newest first */
  gboolean is_closing; /* once the contexts are spoken */
  guint write_watch;
} Session;

static void pump (gpointer data);

static gboolean
is_open (const Session *self)
{
  return soup_websocket_connection_get_state (self->socket) == SOUP_WEBSOCKET_STATE_OPEN;
}

/* Ends a context's request. @error: (nullable) */
static void
conclude (Context *context, guint status, const GError *error)
{
  g_clear_pointer (&context->synthesis, cltts_synthesis_free);
  cltts_record_end (&context->record, status, error);
}

static void
remove_context (Session *self, Context *context)
{
  conclude (context, CLTTS_STATUS_GONE, NULL);
  g_queue_remove (&self->contexts, context);
  g_clear_error (&context->error);
  cltts_elevenlabs_options_clear (&context->options);
  g_array_unref (context->clock.unsent);
  g_free (context->id);
  g_free (context);
}

static void
remove_all_contexts (Session *self)
{
  while (self->contexts.head)
    remove_context (self, self->contexts.head->data);
  g_clear_handle_id (&self->write_watch, g_source_remove);
}

/* Sending */

/* @context: (nullable). @object: (transfer full) */
static void
send_object (Session *self, const Context *context, JsonNode *object)
{
  g_autofree gchar *json = NULL;

  if (context && self->has_contexts)
    cltts_json_set (object, self->is_dialogue ? "context_id" : "contextId",
        cltts_json_new_string (context->id));
  json = cltts_json_print (object);
  if (is_open (self))
    soup_websocket_connection_send_text (self->socket, json);
}

/* @context: (nullable) */
static void
send_error (Session *self, const Context *context, const GError *error)
{
  send_object (self, context,
      cltts_json_new_object ("error", cltts_json_new_string (cltts_elevenlabs_name_error (error)),
          "code", cltts_json_new_int (cltts_get_status (error)), "message",
          cltts_json_new_string (cltts_get_public_message (error)), NULL));
}

/* For an error after which the socket is of no use. */
static void
close_with_error (Session *self, const GError *error)
{
  gushort code = SOUP_WEBSOCKET_CLOSE_POLICY_VIOLATION;

  send_error (self, NULL, error);
  if (!is_open (self))
    return;
  if (SOUP_STATUS_IS_SERVER_ERROR (cltts_get_status (error)))
    code = SOUP_WEBSOCKET_CLOSE_SERVER_ERROR;
  if (cltts_get_status (error) == SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE)
    code = SOUP_WEBSOCKET_CLOSE_TOO_BIG;
  soup_websocket_connection_close (self->socket, code, cltts_elevenlabs_name_error (error));
}

/* @size: of the message's audio. Returns: (nullable) */
static JsonNode *
align_dialogue (Context *context, const GArray *characters, gsize size, gboolean has_ended)
{
  guint rate = context->options.bytes_per_second;
  guint64 audio_end = context->clock.sent_until;

  context->sent_bytes += size;
  if (size > 0)
    audio_end = rate ? context->sent_bytes * 1000 / rate
                     : (guint64) context->made / G_TIME_SPAN_MILLISECOND;
  return cltts_dialogue_clock_align (
      &context->clock, characters, has_ended ? G_MAXUINT64 : audio_end);
}

/* Sends @audio (nullable), and the times that have become known.
 * Returns: whether there was anything to send */
static gboolean
send_speech (Session *self, Context *context, GBytes *audio)
{
  gsize size = audio ? g_bytes_get_size (audio) : 0;
  GTimeSpan made = size > 0 ? cltts_synthesis_take_duration (context->synthesis) : 0;
  g_autoptr (GArray) characters = cltts_timing_take_characters (
      cltts_synthesis_get_timing (context->synthesis), audio && size == 0);
  JsonNode *alignment = NULL, *object;

  cltts_client_add_playing_time (self->client, made);
  context->made += made;
  if (self->is_dialogue) {
    alignment = align_dialogue (context, characters, size, audio && size == 0);
  } else if (characters->len > 0) {
    alignment = cltts_elevenlabs_align_milliseconds (
        characters, self->has_absolute_times ? 0 : context->aligned_until);
    context->aligned_until =
        g_array_index (characters, ClttsTimedCharacter, characters->len - 1).end;
  }
  if (size == 0 && !alignment)
    return FALSE;

  alignment = alignment ? alignment : cltts_json_new_null ();
  object = cltts_json_new_object ("audio",
      size > 0 ? cltts_json_new_base64 (audio) : cltts_json_new_null (), "alignment", alignment,
      NULL);
  if (!self->is_dialogue) {
    cltts_json_set (object, "normalizedAlignment", json_node_copy (alignment));
    cltts_json_set (object, "isFinal", cltts_json_new_null ());
  }
  send_object (self, context, object);
  return TRUE;
}

static void
send_final (Session *self, const Context *context)
{
  send_object (self, context,
      cltts_json_new_object ("audio", cltts_json_new_null (),
          self->is_dialogue ? "is_final" : "isFinal", cltts_json_new_boolean (TRUE), NULL));
}

/* @error: (transfer full) */
static void
fail (Context *context, GError *error)
{
  conclude (context, cltts_get_status (error), error);
  context->error = error;
  context->has_failed = TRUE;
}

/* Sends what is next of @context, and may remove it. Returns: whether there was anything to do */
static gboolean
serve_context (Session *self, Context *context)
{
  GError *error = NULL;
  g_autoptr (GBytes) audio =
      context->synthesis ? cltts_synthesis_pull (context->synthesis, &error) : NULL;
  gboolean has_sent = context->synthesis && !error && send_speech (self, context, audio);

  if (error)
    fail (context, error);
  if (audio && g_bytes_get_size (audio) == 0)
    conclude (context, SOUP_STATUS_OK, NULL);

  if (context->error && !self->has_contexts) {
    close_with_error (self, context->error);
  } else if (context->error) {
    /* The context stays until it is closed, so that the rest of its text is not spoken alone. */
    send_error (self, context, context->error);
    send_final (self, context);
    g_clear_error (&context->error);
  } else if (context->is_closed && !context->synthesis) {
    if (!context->has_failed)
      send_final (self, context);
    remove_context (self, context);
  } else {
    return has_sent;
  }
  return TRUE;
}

static gboolean
serve_newest (Session *self)
{
  for (GList *link = self->contexts.head; link; link = link->next) {
    if (serve_context (self, link->data))
      return TRUE;
  }
  return FALSE;
}

static gboolean
on_writable (gint fd, GIOCondition condition, gpointer data)
{
  Session *self = data;

  self->write_watch = 0;
  if (condition & (G_IO_HUP | G_IO_ERR))
    remove_all_contexts (self);
  else
    pump (self);
  return G_SOURCE_REMOVE;
}

/* Whether some context has speech that is still to be made. */
static gboolean
is_speaking (const Session *self)
{
  for (GList *link = self->contexts.head; link; link = link->next) {
    const Context *context = link->data;

    if (context->synthesis && !cltts_admission_is_idle (context->synthesis))
      return TRUE;
  }
  return FALSE;
}

static void
pump (gpointer data)
{
  Session *self = data;
  ClttsClient *client = self->client;
  gboolean can_write;

  if (self->write_watch)
    return;
  do
    can_write = g_socket_condition_check (client->socket, G_IO_OUT) == G_IO_OUT;
  while (can_write && is_open (self) && serve_newest (self));

  if (is_open (self) && self->contexts.length == 0 && self->is_closing)
    soup_websocket_connection_close (self->socket, SOUP_WEBSOCKET_CLOSE_NORMAL, NULL);
  else if (is_open (self) && self->contexts.length == 0 && client->server->is_draining)
    soup_websocket_connection_close (self->socket, SOUP_WEBSOCKET_CLOSE_GOING_AWAY, NULL);

  if (!is_open (self))
    remove_all_contexts (self);
  /* The priority lets libsoup first write the rest of a message that did not fit. */
  else if (!can_write)
    self->write_watch = g_unix_fd_add_full (G_PRIORITY_DEFAULT + 1,
        g_socket_get_fd (client->socket), G_IO_OUT, on_writable, self, NULL);
  client->is_busy = self->has_key && self->contexts.length > 0;
  cltts_client_set_awaited (client, !can_write || !is_speaking (self));
}

/* Receiving */

/* Returns: (nullable) */
static Context *
find_open_context (const Session *self, const gchar *id)
{
  for (GList *link = self->contexts.head; link; link = link->next) {
    Context *context = link->data;

    if (!context->is_closed && g_strcmp0 (context->id, id) == 0)
      return context;
  }
  return NULL;
}

static Context *
add_context (Session *self, const gchar *id, JsonNode *message, GError **error)
{
  ClttsModels *models = self->client->server->models;
  Context *context;
  gboolean ok;

  if (id && strlen (id) > MAX_ID_BYTES) {
    cltts_refuse_value (error, "context_id", "\"context_id\" may have %d bytes.", MAX_ID_BYTES);
    return NULL;
  }
  if (self->contexts.length == MAX_CONTEXTS) {
    cltts_refuse (error, CLTTS_STATUS_BUSY,
        "A socket may have %d contexts. Close each at its end, and read its audio.", MAX_CONTEXTS);
    return NULL;
  }
  context = g_new (Context, 1);
  *context = (Context){ .id = g_strdup (id),
    .clock.unsent = g_array_new (FALSE, FALSE, sizeof (ClttsTimedCharacter)),
    .options.synthesis = { .record = &context->record,
        .tags = self->tags,
        .is_streamed = TRUE,
        .is_timed = TRUE,
        .caller = self,
        .on_ready = pump,
        .user_data = self } };
  g_queue_push_head (&self->contexts, context);
  cltts_models_refresh (models);
  ok = self->is_dialogue
      ? cltts_elevenlabs_options_init_dialogue (
            &context->options, models, &self->names, cltts_json_member (message, "voices"), error)
      : cltts_elevenlabs_options_init (&context->options, models, &self->names, error);
  return ok &&
          cltts_members_get_speed (
              message, "voice_settings.speed", &context->options.synthesis.speed, error)
      ? context
      : NULL;
}

/* @input: (nullable): the input of a dialogue that @text is from */
static void
push_text (Session *self, Context *context, const gchar *text, JsonNode *input)
{
  ClttsElevenlabsOptions *options = &context->options;
  gboolean is_new_turn = cltts_json_boolean (cltts_json_member (input, "new_turn"), FALSE);
  GError *error = NULL;

  /* A context is opened with a space, which is no part of its text. */
  if (context->has_failed || !*text ||
      (!context->synthesis && cltts_regex_matches ("^\\s++$", text)))
    return;
  if (!context->synthesis) {
    cltts_record_begin (
        &context->record, self->record.metrics, CLTTS_WEBSOCKET, self->record.route, NULL);
    g_snprintf (context->record.id, sizeof (context->record.id), "%.*s.%u", CLTTS_MAX_REQUEST_ID,
        self->record.id, ++self->n_requests);
    context->synthesis =
        cltts_synthesis_new (self->client->server, &options->choice, &options->synthesis, &error);
  }
  if (!context->synthesis ||
      !(input ? cltts_elevenlabs_push_input (
                    options, context->synthesis, input, is_new_turn, &error)
              : cltts_synthesis_push (context->synthesis, text, &error)))
    fail (context, error);
  options->ends_in_space = cltts_regex_matches ("\\s$", text);
  if (strpbrk (text, "<>"))
    context->is_in_tag = cltts_regex_matches ("<(?:[/\\pL][^<>]*+)?\\z", text);
}

static void
flush (Session *self, Context *context)
{
  if (!context->options.ends_in_space && !context->is_in_tag)
    push_text (self, context, " ", NULL);
  if (context->synthesis)
    cltts_synthesis_flush (context->synthesis);
}

static void
close_context (Session *self, Context *context)
{
  if (context->is_closed)
    return;
  flush (self, context);
  if (context->synthesis)
    cltts_synthesis_end_text (context->synthesis);
  context->is_closed = TRUE;
}

static void
close_all_contexts (Session *self)
{
  for (GList *link = self->contexts.head; link; link = link->next)
    close_context (self, link->data);
  self->is_closing = TRUE;
}

/* A browser can set no header, so it gives the key in its first message. */
static gboolean
check_key (Session *self, JsonNode *message, GError **error)
{
  static const gchar *const names[] = { "xi-api-key", "xi_api_key", "authorization" };
  const gchar *key = NULL;

  for (guint i = 0; !key && i < G_N_ELEMENTS (names); i++)
    key = cltts_json_string (cltts_json_member (message, names[i]), NULL);
  self->has_key = self->has_key || cltts_access_check_key (self->client->server, key, error);
  return self->has_key;
}

static gboolean
take_message (Session *self, JsonNode *message, GError **error)
{
  const gchar *text = NULL, *id = NULL;
  gboolean flushes = FALSE, closes_context = FALSE, closes_socket = FALSE;
  JsonNode *inputs = self->is_dialogue ? cltts_json_member (message, "inputs") : NULL;
  Context *context;

  if (!check_key (self, message, error) ||
      (!self->is_dialogue && !cltts_members_get_string (message, "text", &text, error)) ||
      !cltts_members_get_boolean (message, "flush", &flushes, error) ||
      !cltts_members_get_boolean (message, "close_context", &closes_context, error) ||
      !cltts_members_get_boolean (message, "close_socket", &closes_socket, error) ||
      (self->has_contexts && !cltts_members_get_string (message, "context_id", &id, error)))
    return FALSE;
  /* With several contexts, an empty text only keeps the socket alive. */
  if (!self->has_contexts)
    closes_socket |= closes_context || (text && !*text && !flushes);

  context = find_open_context (self, id);
  if (!context &&
      ((text && *text) || inputs || cltts_json_member (message, "voices") || !self->has_contexts) &&
      !(context = add_context (self, id, message, error)))
    return FALSE;
  if (context && text)
    push_text (self, context, text, NULL);
  for (guint i = 0; context && i < cltts_json_length (inputs); i++) {
    JsonNode *input = cltts_json_element (inputs, i);

    text = "";
    if (!cltts_members_get_string (input, "text", &text, error))
      return FALSE;
    push_text (self, context, text, input);
  }
  if (context &&
      (flushes || (self->gets_sentences && text && cltts_regex_matches (SENTENCE_END, text))))
    flush (self, context);
  if (context && closes_context)
    close_context (self, context);
  if (closes_socket)
    close_all_contexts (self);
  return TRUE;
}

static void
refuse_message (Session *self, const GError *error)
{
  self->record.asks_for_speech = TRUE;
  cltts_record_end (&self->record, cltts_get_status (error), error);
  close_with_error (self, error);
  remove_all_contexts (self);
}

static void
refuse_large_message (Session *self)
{
  g_autoptr (GError) error = NULL;

  cltts_refuse (&error, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
      "A message is over %zu bytes. Send the text in parts.", CLTTS_MAX_REQUEST_BYTES);
  refuse_message (self, error);
}

static void
on_message (SoupWebsocketConnection *socket, gint type, GBytes *bytes, Session *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) message = NULL;
  gsize size;
  const gchar *data = g_bytes_get_data (bytes, &size);

  cltts_client_set_held (self->client, 0);
  if (self->is_closing || !is_open (self))
    return;
  if (size > CLTTS_MAX_REQUEST_BYTES)
    refuse_large_message (self);
  else if (!(message = cltts_members_parse (data, size, "A message", &error)) ||
      !take_message (self, message, &error))
    refuse_message (self, error);
  pump (self);
}

/* After this signal, libsoup drops the connection without a word. */
static void
on_error (SoupWebsocketConnection *socket, const GError *error, Session *self)
{
  if (is_open (self) &&
      (g_error_matches (error, SOUP_WEBSOCKET_ERROR, SOUP_WEBSOCKET_CLOSE_TOO_BIG) ||
          g_error_matches (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE)))
    refuse_large_message (self);
}

/* The session's life */

static void
on_closing (SoupWebsocketConnection *socket, Session *self)
{
  remove_all_contexts (self);
}

static void
free_session (gpointer data)
{
  g_autofree Session *self = data;

  g_clear_object (&self->socket);
  if (self->stream) {
    cltts_record_end (&self->record, SOUP_STATUS_SWITCHING_PROTOCOLS, NULL);
    cltts_client_stream_detach (self->stream);
    cltts_client_close (self->client);
    g_object_unref (self->stream);
  }
  g_clear_pointer (&self->query, g_hash_table_unref);
  g_free (self->voice);
}

static void
on_closed (SoupWebsocketConnection *socket, Session *self)
{
  remove_all_contexts (self);
  g_signal_handlers_disconnect_by_data (socket, self);
  /* libsoup still uses the connection after this signal. */
  g_timeout_add_once (0, free_session, self);
}

static void
on_handshake_written (SoupServerMessage *message, ClttsHttpRequest *request)
{
  G_GNUC_UNUSED g_autoptr (SoupServerMessage) kept = g_object_ref (message);
  Session *self = g_object_steal_data (G_OBJECT (message), SESSION);
  g_autoptr (GIOStream) stream = soup_server_message_steal_connection (message);

  request->client = NULL;
  self->record = request->record;
  self->record.asks_for_speech = FALSE;
  self->stream = g_object_ref (request->stream);
  self->socket = soup_websocket_connection_new (stream, soup_server_message_get_uri (message),
      SOUP_WEBSOCKET_CONNECTION_SERVER, NULL, NULL, NULL);
  soup_websocket_connection_set_max_incoming_payload_size (
      self->socket, CLTTS_MAX_REQUEST_BYTES + 1);
  g_signal_connect (self->socket, "message", G_CALLBACK (on_message), self);
  g_signal_connect (self->socket, "error", G_CALLBACK (on_error), self);
  g_signal_connect (self->socket, "closing", G_CALLBACK (on_closing), self);
  g_signal_connect (self->socket, "closed", G_CALLBACK (on_closed), self);
  pump (self);
}

static gboolean
is_set (const ClttsHttpRequest *request, const gchar *parameter)
{
  return g_ascii_strcasecmp (cltts_http_request_get_parameter (request, parameter, ""), "true") ==
      0;
}

static gboolean
shake_hands (Session *self, ClttsHttpRequest *request, GError **error)
{
  g_auto (ClttsElevenlabsOptions) trial = { 0 };
  const gchar *key = cltts_http_request_get_parameter (request, "authorization", NULL);
  g_autoptr (GError) problem = NULL;

  self->names = (ClttsElevenlabsNames){
    .voice = self->voice,
    .model = cltts_http_request_get_parameter (request, "model_id", ""),
    .language = cltts_http_request_get_parameter (request, "language_code", ""),
    .format = cltts_http_request_get_parameter (request, "output_format", ""),
    .normalization = cltts_http_request_get_parameter (request, "apply_text_normalization", ""),
  };
  self->has_key = request->has_key || cltts_access_check_key (self->client->server, key, NULL);
  if (!cltts_elevenlabs_options_init (
          &trial, self->client->server->models, &self->names, &problem)) {
    /* Which voices there are is only for those who have the key. */
    if (!self->has_key && !cltts_access_check_key (self->client->server, NULL, error))
      return FALSE;
    return cltts_fail_with (error, g_steal_pointer (&problem));
  }
  if (!soup_websocket_server_check_handshake (request->message, NULL, NULL, NULL, &problem))
    return cltts_refuse (
        error, SOUP_STATUS_BAD_REQUEST, "This route is a WebSocket. %s.", problem->message);
  soup_message_headers_remove (
      soup_server_message_get_response_headers (request->message), "Connection");
  soup_websocket_server_process_handshake (request->message, NULL, NULL, NULL, NULL);
  return TRUE;
}

void
cltts_elevenlabs_open_socket (ClttsHttpRequest *request)
{
  Session *self = cltts_new (Session, .client = request->client,
      .query = request->query ? g_hash_table_ref (request->query) : NULL,
      .voice = g_strdup (request->flags & CLTTS_ROUTE_DIALOGUE ? "" : request->name),
      .tags = is_set (request, "enable_ssml_parsing") ? CLTTS_TAGS_SSML : 0,
      .is_dialogue = (request->flags & CLTTS_ROUTE_DIALOGUE) != 0,
      .has_contexts = (request->flags & CLTTS_ROUTE_CONTEXTS) != 0,
      .gets_sentences = is_set (request, "auto_mode"),
      .has_absolute_times = is_set (request, "sync_alignment"));
  g_autoptr (GError) error = NULL;

  /* The message frees the session if its handshake is never written. */
  g_object_set_data_full (G_OBJECT (request->message), SESSION, self, free_session);
  if (shake_hands (self, request, &error))
    g_signal_connect (
        request->message, "wrote-informational", G_CALLBACK (on_handshake_written), request);
  else
    cltts_http_request_reply_error (request, error);
}
