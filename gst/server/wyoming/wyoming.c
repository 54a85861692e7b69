/* A session takes its events in order, and the next one only once the last
 * reply is written, so neither side's buffer grows. */
#include "gst/server/wyoming/wyoming.h"

#include <glib-unix.h>

#include "gst/server/core/synthesis.h"
#include "gst/server/wyoming/wyoming-event.h"
#include "opencl/base/macros.h"
#include "src/formats/json-writer.h"

#define READ_BYTES 65536

typedef struct {
  ClttsClient *client;
  GSource *watch;
  gpointer tag;
  GByteArray *input, *output;
  gboolean is_closing;        /* once the output is written */
  gboolean has_input_ended;   /* the client may still be reading */
  ClttsWyomingEvent deferred; /* has a type while its voice is being downloaded */

  /* The request under way. A stream gets its synthesis only with its first text. */
  ClttsChoice choice; /* has no model between requests */
  ClttsSynthesis *synthesis;
  ClttsRecord record;
  guint rate;
  gboolean is_streamed, is_ssml, takes_text, has_audio;
} Session;

static const gchar *
get_string (JsonNode *data, const gchar *path)
{
  return cltts_json_string (cltts_json_find (data, path), "");
}

/* The members that Wyoming wants of a program and of each of its voices. */
static JsonNode *
describe_artifact (
    const gchar *name, const gchar *description, const gchar *author, const gchar *url)
{
  return cltts_json_new_object ("name", cltts_json_new_string (name), "description",
      cltts_json_new_string (description), "version", cltts_json_new_null (), "installed",
      cltts_json_new_boolean (TRUE), "attribution",
      cltts_json_new_object (
          "name", cltts_json_new_string (author), "url", cltts_json_new_string (url), NULL),
      NULL);
}

/* @model: (nullable): NULL for a voice that is downloaded at its first use. Even such a voice
 * counts as installed, since Home Assistant shows no others. */
static JsonNode *
describe_voice (const gchar *name, GStrv codes, const ClttsModel *model)
{
  const ClttsDistribution *distribution = model ? model->family->distribution : NULL;
  JsonNode *object = describe_artifact (
      name, name, model ? distribution->author : "", model ? distribution->url : "");
  JsonNode *speakers = model && model->speakers ? cltts_json_new_array () : cltts_json_new_null ();

  for (guint i = 0; model && model->speakers && model->speakers[i]; i++)
    cltts_json_append (
        speakers, cltts_json_new_object ("name", cltts_json_new_string (model->speakers[i]), NULL));
  cltts_json_set (object, "languages", cltts_json_new_strings (codes));
  cltts_json_set (object, "speakers", speakers);
  return object;
}

static void
describe (Session *self)
{
  JsonNode *program = describe_artifact ("cltts", "Text-to-speech on OpenCL", "gst-cltts", "");
  JsonNode *programs = cltts_json_new_array (), *list = cltts_json_new_array ();
  g_autoptr (GPtrArray) downloads = cltts_downloads_list (self->client->server->downloads);
  g_autoptr (GPtrArray) voices = NULL;

  cltts_models_refresh (self->client->server->models);
  voices = cltts_choices_list (self->client->server->models);
  for (guint i = 0; i < voices->len; i++) {
    const ClttsCatalogueVoice *voice = voices->pdata[i];
    const ClttsModel *model = cltts_catalogue_model_describe (voice->model, NULL);

    /* Wyoming lists a model's speakers inside the model's own entry. */
    if (*voice->languages && !(voice->id && model->speakers))
      cltts_json_append (list, describe_voice (voice->name, voice->languages, model));
  }
  for (guint i = 0; i < downloads->len; i++) {
    const GstClttsVoice *voice = downloads->pdata[i];

    cltts_json_append (list, describe_voice (voice->name, voice->languages, NULL));
  }
  cltts_json_set (program, "version", cltts_json_new_string (CLTTS_VERSION));
  cltts_json_set (program, "supports_synthesize_streaming", cltts_json_new_boolean (TRUE));
  cltts_json_set (program, "voices", list);
  cltts_json_append (programs, program);
  cltts_wyoming_event_append (
      self->output, "info", cltts_json_new_object ("tts", programs, NULL), NULL);
}

static JsonNode *
describe_format (const Session *self)
{
  return cltts_json_new_object ("rate", cltts_json_new_int (self->rate), "width",
      cltts_json_new_int (2), "channels", cltts_json_new_int (1), NULL);
}

static void
begin_record (Session *self)
{
  cltts_record_begin (
      &self->record, &self->client->server->metrics, CLTTS_WYOMING, "wyoming", NULL);
}

/* @error: (nullable) */
static void
conclude (Session *self, guint status, const GError *error)
{
  g_clear_pointer (&self->synthesis, cltts_synthesis_free);
  cltts_record_end (&self->record, status, error);
  cltts_choice_clear (&self->choice);
  self->takes_text = self->has_audio = FALSE;
}

static gboolean
choose_voice (const ClttsModels *models, JsonNode *data, ClttsChoice *choice, GError **error)
{
  const gchar *name = get_string (data, "voice.name"),
              *speaker = get_string (data, "voice.speaker");
  const gchar *language = get_string (data, "voice.language");
  gboolean is_model = cltts_catalogue_find_model (models->catalogue, name) != NULL;

  if (!cltts_choice_init (
          choice, models, is_model ? name : "", is_model || !*name ? speaker : name, error))
    return FALSE;
  return !*language || cltts_choice_follow_language (choice, models, language) ||
      choice->names_model ||
      cltts_refuse_value (error, "language-code",
          "No voice here speaks that language. The answer to describe lists the languages.");
}

static void advance (gpointer data);

static gboolean
start (Session *self, JsonNode *data, gboolean is_streamed, GError **error)
{
  ClttsServer *server = self->client->server;
  const gchar *format = get_string (data, "text_format");

  begin_record (self);
  if (!g_strv_contains ((const gchar *[]){ "", "text", "ssml", NULL }, format))
    return cltts_refuse_value (error, NULL, "The text_format must be text or ssml.");
  self->is_ssml = g_str_equal (format, "ssml");
  cltts_models_refresh (server->models);
  self->is_streamed = self->takes_text = is_streamed;
  return choose_voice (server->models, data, &self->choice, error);
}

static gboolean
ensure_synthesis (Session *self, GError **error)
{
  if (self->synthesis)
    return TRUE;
  self->rate = cltts_choice_describe (&self->choice)->sample_rate;
  self->synthesis = cltts_synthesis_new (self->client->server, &self->choice,
      &(ClttsSynthesisParams){ .record = &self->record,
          .format = cltts_audio_format_find ("raw"),
          .rate = self->rate,
          .is_ssml = self->is_ssml,
          .is_streamed = self->is_streamed,
          .on_ready = advance,
          .user_data = self },
      error);
  return self->synthesis != NULL;
}

static gboolean
push (Session *self, JsonNode *data, GError **error)
{
  const gchar *text = cltts_json_string (cltts_json_member (data, "text"), NULL);

  if (!text)
    return cltts_refuse (error, SOUP_STATUS_BAD_REQUEST, "The event must have a text.");
  return !*text ||
      (ensure_synthesis (self, error) && cltts_synthesis_push (self->synthesis, text, error));
}

static void
end_text (Session *self, GError **error)
{
  self->takes_text = FALSE;
  if (ensure_synthesis (self, error))
    cltts_synthesis_end_text (self->synthesis);
}

/* Events of other kinds are ignored, as the protocol asks. */
static void
handle (Session *self, const ClttsWyomingEvent *event, GError **error)
{
  if (g_str_equal (event->type, "describe")) {
    describe (self);
  } else if (g_str_equal (event->type, "ping")) {
    cltts_wyoming_event_append (self->output, "pong", json_node_copy (event->data), NULL);
  } else if (g_str_equal (event->type, "synthesize")) {
    /* Home Assistant repeats a stream's text this way, for servers that cannot stream. */
    if (self->takes_text && !self->synthesis)
      push (self, event->data, error);
    else if (!self->takes_text && start (self, event->data, FALSE, error) &&
        push (self, event->data, error))
      end_text (self, error);
  } else if (!g_str_has_prefix (event->type, "synthesize-")) {
    return;
  } else if (g_str_equal (event->type, "synthesize-start") == self->takes_text) {
    cltts_refuse (error, SOUP_STATUS_BAD_REQUEST,
        "A stream is one synthesize-start, its chunks, and one synthesize-stop.");
  } else if (!self->takes_text) {
    start (self, event->data, TRUE, error);
  } else if (g_str_equal (event->type, "synthesize-chunk")) {
    push (self, event->data, error);
  } else if (g_str_equal (event->type, "synthesize-stop")) {
    end_text (self, error);
  }
}

static void
start_audio (Session *self)
{
  if (!self->has_audio)
    cltts_wyoming_event_append (self->output, "audio-start", describe_format (self), NULL);
  self->has_audio = TRUE;
}

static void
send_audio (Session *self, GBytes *audio)
{
  start_audio (self);
  cltts_client_add_playing_time (self->client, cltts_synthesis_take_duration (self->synthesis));
  if (g_bytes_get_size (audio) > 0) {
    cltts_wyoming_event_append (self->output, "audio-chunk", describe_format (self), audio);
    return;
  }
  cltts_wyoming_event_append (self->output, "audio-stop", NULL, NULL);
  if (self->is_streamed)
    cltts_wyoming_event_append (self->output, "synthesize-stopped", NULL, NULL);
  conclude (self, SOUP_STATUS_OK, NULL);
}

/* The connection is closed too, since some clients would otherwise wait on for audio. */
static void
fail (Session *self, const GError *error)
{
  g_autofree gchar *code = g_strdup_printf ("%u", cltts_get_status (error));
  JsonNode *data =
      cltts_json_new_object ("text", cltts_json_new_string (cltts_get_public_message (error)),
          "code", cltts_json_new_string (code), NULL);

  /* An event may be wrong before any request has begun. */
  if (!self->record.route)
    begin_record (self);
  cltts_wyoming_event_append (self->output, "error", data, NULL);
  conclude (self, cltts_get_status (error), error);
  self->is_closing = TRUE;
}

static void
on_downloaded (gpointer data, const GError *failure)
{
  Session *self = data;
  g_auto (ClttsWyomingEvent) event = self->deferred;
  g_autoptr (GError) error = failure ? g_error_copy (failure) : NULL;

  self->deferred = (ClttsWyomingEvent){ 0 };
  if (!error)
    handle (self, &event, &error);
  if (error)
    fail (self, error);
  cltts_client_set_awaited (self->client, !self->synthesis || self->takes_text);
  advance (self);
}

static void
handle_or_defer (Session *self, const ClttsWyomingEvent *event, GError **error)
{
  if (!self->takes_text && g_str_has_prefix (event->type, "synthesize") &&
      cltts_downloads_fetch (self->client->server->downloads,
          get_string (event->data, "voice.name"), on_downloaded, self))
    self->deferred = (ClttsWyomingEvent){ g_strdup (event->type), json_node_ref (event->data) };
  else
    handle (self, event, error);
}

/* Returns: whether there was anything to do */
static gboolean
take_turn (Session *self)
{
  g_auto (ClttsWyomingEvent) event = { 0 };
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) audio = NULL;

  if ((!self->synthesis || self->takes_text) &&
      cltts_wyoming_event_take (&event, self->input, CLTTS_MAX_REQUEST_BYTES, &error))
    handle_or_defer (self, &event, &error);
  else if (self->has_input_ended && self->takes_text && self->synthesis && !error)
    end_text (self, &error);
  else if (self->synthesis && !error)
    audio = cltts_synthesis_pull (self->synthesis, &error);

  if (error)
    fail (self, error);
  else if (audio)
    send_audio (self, audio);
  return event.type || error || audio;
}

static void
session_free (Session *self)
{
  conclude (self, CLTTS_STATUS_GONE, NULL);
  cltts_downloads_forget (self->client->server->downloads, self);
  cltts_wyoming_event_clear (&self->deferred);
  g_source_destroy (self->watch);
  g_source_unref (self->watch);
  cltts_client_close (self->client);
  g_byte_array_unref (self->input);
  g_byte_array_unref (self->output);
  g_free (self);
}

/* Returns: whether all is written. A fault shows as a hang-up. */
static gboolean
flush (Session *self)
{
  gssize sent = self->output->len == 0
      ? 0
      : g_socket_send_with_blocking (self->client->socket, (gchar *) self->output->data,
            self->output->len, FALSE, NULL, NULL);

  if (sent > 0)
    g_byte_array_remove_range (self->output, 0, sent);
  return self->output->len == 0;
}

static void
advance (gpointer data)
{
  Session *self = data;
  ClttsClient *client = self->client;
  gboolean has_moved = FALSE, takes_input;

  while (flush (self) && !self->is_closing && !self->deferred.type && take_turn (self))
    has_moved = TRUE;
  /* Only a write tells a client that has left from one that has just stopped sending. */
  if (self->has_input_ended && self->synthesis && !self->has_audio) {
    start_audio (self);
    flush (self);
  }
  client->is_busy = self->synthesis || self->deferred.type || self->output->len > 0;
  if (!client->is_busy &&
      (self->is_closing || self->has_input_ended ||
          (client->server->is_draining && !self->takes_text))) {
    session_free (self);
    return;
  }
  if (has_moved)
    cltts_client_set_awaited (client,
        !(self->synthesis || self->deferred.type) || self->takes_text || self->output->len > 0);
  cltts_client_set_held (client, self->input->len);
  takes_input = !self->has_input_ended && self->input->len <= CLTTS_MAX_REQUEST_BYTES;
  g_source_modify_unix_fd (
      self->watch, self->tag, (self->output->len > 0 ? G_IO_OUT : 0) | (takes_input ? G_IO_IN : 0));
}

static gboolean
on_ready (GSource *source, GSourceFunc unused, gpointer data)
{
  Session *self = data;
  GIOCondition condition = g_source_query_unix_fd (source, self->tag);
  g_autofree gchar *block = g_malloc (READ_BYTES);
  gssize size = condition & G_IO_IN
      ? g_socket_receive_with_blocking (self->client->socket, block, READ_BYTES, FALSE, NULL, NULL)
      : -1;

  if (condition & (G_IO_HUP | G_IO_ERR)) {
    session_free (self);
    return G_SOURCE_REMOVE;
  }
  self->has_input_ended |= size == 0;
  if (size > 0 && !self->is_closing)
    g_byte_array_append (self->input, (guint8 *) block, size);
  advance (self);
  return G_SOURCE_CONTINUE;
}

void
cltts_wyoming_accept (ClttsClient *client)
{
  static GSourceFuncs funcs = { .dispatch = on_ready };
  Session *self =
      cltts_new (Session, .client = client, .watch = g_source_new (&funcs, sizeof (GSource)),
          .input = g_byte_array_new (), .output = g_byte_array_new ());

  self->tag = g_source_add_unix_fd (self->watch, g_socket_get_fd (client->socket), G_IO_IN);
  g_source_set_callback (self->watch, NULL, self, NULL);
  g_source_attach (self->watch, NULL);
}
