/* A session takes its events in order, and the next one only once the last
 * reply is written, so neither side's buffer grows. */
#include "gst/server/wyoming/wyoming.h"

#include <glib-unix.h>

#include "gst/command/commands.h"
#include "gst/server/job.h"
#include "gst/server/keepers.h"
#include "gst/server/wyoming/wyoming-event.h"
#include "src/models/distribution.h"

#define READ_BYTES 65536
#define ABOUT(name, url) \
  "\"installed\":true,\"attribution\":{\"name\":\"" name "\",\"url\":\"" url "\"}"

typedef struct {
  ClttsClient *client;
  GSource *watch;
  gpointer tag;
  GByteArray *input, *output;
  gboolean is_closing;      /* once the output is written */
  gboolean has_input_ended; /* the client may still be reading */

  /* The request under way. A stream gets its job only with its first text. */
  ClttsChoice choice; /* has no offer between requests */
  gchar *language;    /* nullable */
  ClttsJob *job;
  gchar *format; /* the JSON of its audio */
  gboolean is_streamed, takes_text, has_audio;
} Session;

static const gchar *
get_string (JsonNode *data, const gchar *path)
{
  return cltts_json_string (cltts_json_find (data, path), "");
}

static void
append_list (GString *json, GStrv strings, const gchar *before, const gchar *after)
{
  for (guint i = 0; strings[i]; i++) {
    g_autofree gchar *quoted = cltts_json_quote (strings[i]);

    g_string_append_printf (json, "%s%s%s%s", i ? "," : "", before, quoted, after);
  }
}

/* @voice: has no name if it stands for the model itself */
static void
append_voice (GString *json, const ClttsOffer *offer, const ClttsVoiceInfo *voice)
{
  const ClttsDistribution *distribution = offer->model->family->distribution;
  g_autofree gchar *id = g_strjoin ("#", offer->name, voice->name, NULL);
  g_autofree gchar *name = cltts_json_quote (id);
  g_auto (GStrv) languages = g_strsplit (voice->languages, " ", -1);

  g_string_append_printf (json,
      "%s{\"name\":%s,\"description\":%s,\"version\":null," ABOUT ("%s", "%s") ",\"languages\":[",
      json->len ? "," : "", name, name, distribution->author, distribution->url);
  append_list (json, languages, "", "");
  if (offer->model->speakers) {
    g_string_append (json, "],\"speakers\":[");
    append_list (json, offer->model->speakers, "{\"name\":", "}");
  }
  g_string_append (json, "]}");
}

static void
describe (Session *self)
{
  const GPtrArray *offers = self->client->server->catalog->offers;
  g_autoptr (GString) voices = g_string_new (NULL);
  g_autofree gchar *info = NULL;

  cltts_keepers_refresh (self->client->server);
  for (guint i = 0; i < offers->len; i++) {
    const ClttsOffer *offer = offers->pdata[i];
    g_autoptr (GArray) named = cltts_model_list_voices (offer->model);
    g_auto (ClttsChoice) usual = { 0 };
    g_autofree gchar *languages = NULL;

    cltts_catalog_choose (self->client->server->catalog, offer->name, "", &usual, NULL);
    languages = cltts_choice_dup_languages (&usual);
    append_voice (voices, offer, &(ClttsVoiceInfo){ .languages = languages });
    for (guint j = 0; j < named->len; j++) {
      const ClttsVoiceInfo *voice = &g_array_index (named, ClttsVoiceInfo, j);
      g_autofree gchar *first = g_strndup (voice->languages, strcspn (voice->languages, " "));

      if (cltts_languages_contain (offer->model->languages, first))
        append_voice (voices, offer, voice);
    }
  }
  info =
      g_strdup_printf ("{\"tts\":[{\"name\":\"cltts\",\"description\":\"Text-to-speech on OpenCL\","
                       "\"version\":\"" CLTTS_VERSION "\",%s,"
                       "\"supports_synthesize_streaming\":true,\"voices\":[%s]}]}",
          ABOUT ("gst-cltts", ""), voices->str);
  cltts_wyoming_event_append (self->output, "info", info, NULL);
}

static void
conclude (Session *self, guint status)
{
  self->client->server->metrics.requests[CLTTS_WYOMING][status]++;
  g_clear_pointer (&self->job, cltts_job_free);
  g_clear_pointer (&self->format, g_free);
  g_clear_pointer (&self->language, g_free);
  cltts_choice_clear (&self->choice);
  self->choice.offer = NULL;
  self->takes_text = self->has_audio = FALSE;
}

static gboolean
choose_voice (const ClttsCatalog *catalog, JsonNode *data, ClttsChoice *choice, GError **error)
{
  const gchar *name = get_string (data, "voice.name"),
              *speaker = get_string (data, "voice.speaker");
  const gchar *language = get_string (data, "voice.language"), *native = "";
  const ClttsOffer *offer = *name ? cltts_catalog_find (catalog, name)
                                  : cltts_catalog_find_language (catalog, language, &native);

  if (!*name && *language && !offer)
    return cltts_refuse_value (error, "language-code",
        "No voice here speaks that language. The answer to describe lists the languages.");
  if (*name && offer)
    native = cltts_offer_find_language (offer, language);
  speaker = *speaker ? speaker : native;
  return cltts_catalog_choose (
             catalog, offer ? offer->name : "", offer || !*name ? speaker : name, choice, NULL) ||
      cltts_refuse (error, SOUP_STATUS_BAD_REQUEST,
          "There is no such voice or speaker here. The answer to describe lists them.");
}

static void advance (gpointer data);

static gboolean
start (Session *self, JsonNode *data, gboolean is_streamed, GError **error)
{
  ClttsServer *server = self->client->server;
  g_autofree gchar *languages = NULL;

  if (!g_strv_contains ((const gchar *[]){ "", "text", NULL }, get_string (data, "text_format")))
    return cltts_refuse (error, SOUP_STATUS_BAD_REQUEST, "The only text_format here is text.");
  cltts_keepers_refresh (server);
  self->is_streamed = self->takes_text = is_streamed;
  if (!choose_voice (server->catalog, data, &self->choice, error))
    return FALSE;
  /* Another region is no reason to change a voice's accent. The voice of a model that speaks any
   * language does not tell by which language's rules numbers are read. */
  languages = cltts_choice_dup_languages (&self->choice);
  if (self->choice.offer->model->capabilities & CLTTS_MODEL_ANY_LANGUAGE ||
      !cltts_languages_contain (languages, get_string (data, "voice.language")))
    self->language = g_strdup (get_string (data, "voice.language"));
  return TRUE;
}

static gboolean
ensure_job (Session *self, GError **error)
{
  guint rate = self->choice.offer->model->sample_rate;

  if (self->job)
    return TRUE;
  self->format = g_strdup_printf ("{\"rate\":%u,\"width\":2,\"channels\":1}", rate);
  self->job = cltts_job_new (self->client->server,
      &(ClttsJobParams){ .choice = &self->choice,
          .protocol = CLTTS_WYOMING,
          .format = cltts_audio_format_find ("raw"),
          .rate = rate,
          .language = self->language,
          .is_streamed = self->is_streamed,
          .on_news = advance,
          .user_data = self },
      error);
  return self->job != NULL;
}

static gboolean
push (Session *self, JsonNode *data, GError **error)
{
  const gchar *text = cltts_json_string (cltts_json_member (data, "text"), NULL);

  if (!text)
    return cltts_refuse (error, SOUP_STATUS_BAD_REQUEST, "The event must have a text.");
  return !*text || (ensure_job (self, error) && cltts_job_push (self->job, text, error));
}

static void
end_text (Session *self, GError **error)
{
  self->takes_text = FALSE;
  if (ensure_job (self, error))
    cltts_job_end_text (self->job);
}

/* Events of other kinds are ignored, as the protocol asks. */
static void
handle (Session *self, const ClttsWyomingEvent *event, GError **error)
{
  if (g_str_equal (event->type, "describe")) {
    describe (self);
  } else if (g_str_equal (event->type, "ping")) {
    g_autofree gchar *data = json_to_string (event->data, FALSE);

    cltts_wyoming_event_append (self->output, "pong", data, NULL);
  } else if (g_str_equal (event->type, "synthesize")) {
    /* Home Assistant repeats a stream's text this way, for servers that cannot stream. */
    if (self->takes_text && !self->job)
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
    cltts_wyoming_event_append (self->output, "audio-start", self->format, NULL);
  self->has_audio = TRUE;
}

static void
send_audio (Session *self, GBytes *audio)
{
  start_audio (self);
  cltts_client_add_playing_time (self->client, cltts_job_take_duration (self->job));
  if (g_bytes_get_size (audio) > 0) {
    cltts_wyoming_event_append (self->output, "audio-chunk", self->format, audio);
    return;
  }
  cltts_wyoming_event_append (self->output, "audio-stop", NULL, NULL);
  if (self->is_streamed)
    cltts_wyoming_event_append (self->output, "synthesize-stopped", NULL, NULL);
  conclude (self, SOUP_STATUS_OK);
}

/* It closes too, since some clients would wait on for their audio. */
static void
fail (Session *self, const GError *error)
{
  g_autofree gchar *text = cltts_json_quote (cltts_get_public_message (error));
  g_autofree gchar *data =
      g_strdup_printf ("{\"text\":%s,\"code\":\"%u\"}", text, cltts_get_status (error));

  if (SOUP_STATUS_IS_SERVER_ERROR (cltts_get_status (error)))
    cltts_command_log ("%s", error->message);
  cltts_wyoming_event_append (self->output, "error", data, NULL);
  conclude (self, cltts_get_status (error));
  self->is_closing = TRUE;
}

/* Returns: whether there was anything to do */
static gboolean
take_turn (Session *self)
{
  g_auto (ClttsWyomingEvent) event = { 0 };
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) audio = NULL;

  if ((!self->job || self->takes_text) &&
      cltts_wyoming_event_take (&event, self->input, CLTTS_MAX_REQUEST_BYTES, &error))
    handle (self, &event, &error);
  else if (self->has_input_ended && self->takes_text && self->job && !error)
    end_text (self, &error);
  else if (self->job && !error)
    audio = cltts_job_pull (self->job, &error);

  if (error)
    fail (self, error);
  else if (audio)
    send_audio (self, audio);
  return event.type || error || audio;
}

static void
session_free (Session *self)
{
  if (self->choice.offer)
    conclude (self, CLTTS_STATUS_GONE);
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

  while (flush (self) && !self->is_closing && take_turn (self))
    has_moved = TRUE;
  /* Only a write tells a client that has left from one that has just stopped sending. */
  if (self->has_input_ended && self->job && !self->has_audio) {
    start_audio (self);
    flush (self);
  }
  client->is_busy = self->job || self->output->len > 0;
  if (!client->is_busy &&
      (self->is_closing || self->has_input_ended ||
          (client->server->is_draining && !self->takes_text))) {
    session_free (self);
    return;
  }
  if (has_moved)
    cltts_client_set_awaited (client, !self->job || self->takes_text || self->output->len > 0);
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
cltts_wyoming_accept (ClttsClient *client, gpointer unused)
{
  static GSourceFuncs funcs = { .dispatch = on_ready };
  Session *self = g_new (Session, 1);

  *self = (Session){ .client = client,
    .watch = g_source_new (&funcs, sizeof (GSource)),
    .tag = NULL,
    .input = g_byte_array_new (),
    .output = g_byte_array_new () };
  self->tag = g_source_add_unix_fd (self->watch, g_socket_get_fd (client->socket), G_IO_IN);
  g_source_set_callback (self->watch, NULL, self, NULL);
  g_source_attach (self->watch, NULL);
}
