/* sd_cltts, an output module for speech-dispatcher 0.11 and later.
 *
 * The dispatcher starts it once, writes commands to its standard input, and reads replies and
 * events from its standard output. Some commands are followed by lines of data up to a lone dot. */
#include <gio/gunixinputstream.h>
#include <locale.h>
#include <math.h>
#include <unistd.h>

#include "gst/speechd/channel.h"
#include "gst/speechd/message.h"
#include "gst/speechd/playback.h"
#include "gst/speechd/preferences.h"
#include "gst/speechd/voice-list.h"
#include "src/error.h"

/* What the ends of the dispatcher's scales, from -100 to 100, stand for. */
#define MAX_SPEED_FACTOR 3.0
#define MAX_SEMITONES 12.0

/* Where the package sound-icons puts its sounds, and the dispatcher's own modules look. */
#define SOUND_ICONS "/usr/share/sounds/sound-icons"

typedef struct _Module Module;

typedef struct {
  const gchar *name;
  const gchar *prompt; /* the reply that asks for its data; NULL if it takes none */
  /* @data: the lines that followed, or else the rest of the command's line */
  void (*run) (Module *self, const gchar *data);
} Command;

struct _Module {
  const gchar *config_path; /* nullable */
  GMainLoop *loop;
  GDataInputStream *input;
  const Command *pending; /* whose data is being read; nullable */
  GString *data;

  ClttsPreferences preferences;
  ClttsVoiceList *voices; /* NULL until INIT has succeeded, and never empty */
  GHashTable *settings;   /* the dispatcher's for the next message, by name */
  GHashTable *symbols;    /* a table for each language that was spoken */
  gchar *last_notice;     /* nullable */

  ClttsPlayback *playback; /* of the last message, unless that was cut off; nullable */
  gchar *text;             /* of the last message; nullable */
  gchar *paused_text;      /* of a message that will resume from its start; nullable */

  /* Of the last model that spoke. It also lets a load go on when its message is stopped. */
  GstClttsModelHold *hold; /* nullable */
  gchar *held_model;       /* nullable */
};

/* Returns: whether any voice is installed. If not, the old list stays. */
static gboolean
find_voices (Module *self)
{
  ClttsVoiceList *voices = cltts_voice_list_new (self->preferences.voices);

  if (voices->entries->len == 0) {
    cltts_voice_list_free (voices);
    return FALSE;
  }
  g_clear_pointer (&self->voices, cltts_voice_list_free);
  self->voices = voices;
  return TRUE;
}

static gboolean
start (Module *self, GError **error)
{
  g_autofree gchar *store = cltts_store_get_folder ();

  if (!gst_init_check (NULL, NULL, error) ||
      !cltts_preferences_load (&self->preferences, self->config_path, error))
    return FALSE;
  if (!find_voices (self))
    return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "No voice is installed in %s. Run `cltts pull`, and then restart speech-dispatcher.",
        store);
  for (gchar **name = self->preferences.voices; *name; name++) {
    if (!cltts_voice_list_find (self->voices, *name))
      cltts_channel_log (
          "%s names the voice \"%s\", which is not installed.", self->config_path, *name);
  }
  return TRUE;
}

static void
run_init (Module *self, const gchar *unused)
{
  g_autoptr (GError) error = NULL;

  if (start (self, &error)) {
    cltts_channel_send ("299-cltts " CLTTS_VERSION "\n299 OK LOADED SUCCESSFULLY");
    return;
  }
  cltts_channel_log ("%s", error->message);
  cltts_channel_send ("399-%s\n399 ERR CANT INIT MODULE", g_strdelimit (error->message, "\n", ' '));
}

static void
run_audio (Module *self, const gchar *data)
{
  if (strstr (data, "audio_output_method=server")) {
    cltts_channel_send ("203 OK AUDIO INITIALIZED");
    return;
  }
  cltts_channel_log (
      "%s", "This module needs speech-dispatcher 0.11 or later, which plays its audio.");
  cltts_channel_send ("300 ERR ONLY SERVER AUDIO");
}

static void
run_set (Module *self, const gchar *data)
{
  g_auto (GStrv) lines = g_strsplit (data, "\n", -1);

  g_hash_table_remove_all (self->settings);
  for (guint i = 0; lines[i]; i++) {
    const gchar *equals = strchr (lines[i], '=');

    if (equals && !g_str_equal (equals + 1, "NULL"))
      g_hash_table_insert (
          self->settings, g_strndup (lines[i], equals - lines[i]), g_strdup (equals + 1));
  }
  cltts_channel_send ("203 OK SETTINGS RECEIVED");
}

/* The log has only what a user must know, at every level. GST_DEBUG gives more. */
static void
run_log_level (Module *self, const gchar *unused)
{
  cltts_channel_send ("203 OK LOGLEVEL SET");
}

static void
run_debug (Module *self, const gchar *unused)
{
  cltts_channel_send ("200 OK DEBUGGING");
}

/* @filter: nothing, or a language and perhaps a variant */
static void
run_list_voices (Module *self, const gchar *filter)
{
  g_autofree gchar *language = g_strndup (filter, strcspn (filter, " "));
  g_autoptr (GString) reply = g_string_new (NULL);

  find_voices (self);
  for (guint i = 0; i < self->voices->entries->len; i++) {
    const ClttsDesktopVoice *voice = self->voices->entries->pdata[i];

    if (!*language || cltts_desktop_voice_speaks (voice, language))
      g_string_append_printf (reply, "200-%s\t%s\tnone\n", voice->name, voice->language);
  }
  cltts_channel_send ("%s200 OK VOICE LIST SENT", reply->str);
}

/* Returns: (transfer none) (nullable) */
static const ClttsDesktopVoice *
match_voice (Module *self, const gchar *name, const gchar *language)
{
  return name ? cltts_voice_list_find (self->voices, name)
              : cltts_voice_list_choose (
                    self->voices, language, g_hash_table_lookup (self->settings, "voice"));
}

/* A blind user is better served by a wrong voice than by none, so this always finds one.
 * Returns: (transfer none) */
static const ClttsDesktopVoice *
choose_voice (Module *self)
{
  const gchar *name = g_hash_table_lookup (self->settings, "synthesis_voice");
  const gchar *setting = g_hash_table_lookup (self->settings, "language");
  const gchar *language = setting && g_ascii_strcasecmp (setting, "C") != 0 ? setting : "en";
  const ClttsDesktopVoice *voice = match_voice (self, name, language);
  g_autofree gchar *notice = NULL;

  if (voice)
    return voice;
  notice = g_strdup_printf (
      name ? "No voice is called \"%s\"" : "No voice speaks \"%s\"", name ? name : language);
  /* It may have been installed since. To look again for each message would delay them all. */
  if (g_strcmp0 (notice, self->last_notice) != 0) {
    find_voices (self);
    voice = match_voice (self, name, language);
    if (voice)
      return voice;
    cltts_channel_log ("%s, so another is used. `cltts voices` lists those to be had.", notice);
    g_free (self->last_notice);
    self->last_notice = g_steal_pointer (&notice);
  }
  voice = match_voice (self, NULL, language);
  return voice ? voice : self->voices->entries->pdata[0];
}

/* Returns: from -1 to 1 */
static gdouble
get_scale (Module *self, const gchar *name)
{
  const gchar *setting = g_hash_table_lookup (self->settings, name);
  gint64 value = setting ? g_ascii_strtoll (setting, NULL, 10) : 0;

  return (gdouble) CLAMP (value, -100, 100) / 100;
}

static gboolean
has_setting (Module *self, const gchar *name, const gchar *value)
{
  return g_strcmp0 (g_hash_table_lookup (self->settings, name), value) == 0;
}

/* Multiplies a property by @factor and adds @shift, within its range. */
static void
adjust (GstClttsSettings *settings, const gchar *property, gdouble factor, gdouble shift)
{
  const GParamSpecDouble *range =
      G_PARAM_SPEC_DOUBLE (g_object_class_find_property (G_OBJECT_GET_CLASS (settings), property));
  gdouble value;

  g_object_get (settings, property, &value, NULL);
  g_object_set (
      settings, property, CLAMP (value * factor + shift, range->minimum, range->maximum), NULL);
}

/* Returns: (transfer full): the user's preferences, with the client's choices on top */
static GstClttsSettings *
new_settings (Module *self, const ClttsDesktopVoice *entry)
{
  GstClttsSettings *settings = gst_cltts_settings_copy (self->preferences.settings);

  g_object_set (settings, "model", entry->voice->model->source, "voice-id", entry->voice->id, NULL);
  if (entry->voice->languages[1])
    g_object_set (settings, "language-code", entry->language, NULL);
  adjust (settings, "speed", pow (MAX_SPEED_FACTOR, get_scale (self, "rate")), 0);
  adjust (settings, "pitch", 1, MAX_SEMITONES * get_scale (self, "pitch"));
  adjust (settings, "volume", (1 + get_scale (self, "volume")) / 2, 0);
  return settings;
}

static void
hold_model (Module *self, const gchar *model, GstClttsSettings *settings)
{
  if (self->hold && g_str_equal (model, self->held_model))
    return;
  g_clear_object (&self->hold);
  g_free (self->held_model);
  self->held_model = g_strdup (model);
  /* If this fails, so does the message, which logs why. */
  self->hold = gst_cltts_model_hold_new (settings, NULL);
}

static ClttsMessageStyle
get_style (Module *self, const gchar *language)
{
  ClttsMessageStyle style = { .language = language,
    .symbols = g_hash_table_lookup (self->symbols, language),
    .punctuation = cltts_punctuation_parse (
        g_hash_table_lookup (self->settings, "punctuation_mode"), CLTTS_PUNCTUATION_NONE),
    .spells = has_setting (self, "spelling_mode", "on") };

  if (has_setting (self, "cap_let_recogn", "spell"))
    style.capitals = CLTTS_CAPITALS_SPELL;
  else if (has_setting (self, "cap_let_recogn", "icon"))
    style.capitals = CLTTS_CAPITALS_ICON;
  if (!style.symbols) {
    style.symbols = cltts_symbols_load (language);
    g_hash_table_insert (self->symbols, g_strdup (language), style.symbols);
  }
  return style;
}

static void
speak (Module *self, ClttsMessageKind kind, const gchar *text)
{
  const ClttsDesktopVoice *voice = choose_voice (self);
  const ClttsMessageStyle style = get_style (self, voice->language);
  g_autofree gchar *ssml = cltts_message_to_ssml (kind, text, &style);
  g_autoptr (GstClttsSettings) settings = new_settings (self, voice);
  g_autoptr (GError) error = NULL;

  g_free (self->text);
  self->text = g_strdup (text);
  g_clear_pointer (&self->playback, cltts_playback_free);
  self->playback = cltts_playback_new (settings, ssml, &error);
  if (!self->playback) {
    cltts_channel_log ("%s", error->message);
    cltts_channel_send ("301 ERROR CANT SPEAK");
    return;
  }
  cltts_channel_send ("200 OK SPEAKING");
  hold_model (self, voice->voice->model->source, settings);
}

static void
run_speak (Module *self, const gchar *text)
{
  g_autofree gchar *mended =
      self->paused_text ? cltts_message_mend_resumed (text, self->paused_text) : NULL;

  if (mended)
    g_clear_pointer (&self->paused_text, g_free);
  speak (self, CLTTS_MESSAGE_TEXT, mended ? mended : text);
}

static void
run_key (Module *self, const gchar *name)
{
  speak (self, CLTTS_MESSAGE_KEY, name);
}

/* A sound that is not installed is called by its name. */
static void
run_sound_icon (Module *self, const gchar *name)
{
  g_autofree gchar *path = g_build_filename (SOUND_ICONS, name, NULL);

  if (strpbrk (name, "/\n") || !g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    run_key (self, name);
    return;
  }
  g_clear_pointer (&self->playback, cltts_playback_free);
  cltts_channel_send ("200 OK SPEAKING\n701 BEGIN\n706-%s\n706 ICON\n702 END", path);
}

static void
run_stop (Module *self, const gchar *unused)
{
  if (self->playback)
    cltts_playback_stop (self->playback);
  g_clear_pointer (&self->playback, cltts_playback_free);
}

static void
run_pause (Module *self, const gchar *unused)
{
  if (self->playback && cltts_playback_pause (self->playback)) {
    g_free (self->paused_text);
    self->paused_text = g_steal_pointer (&self->text);
  }
  g_clear_pointer (&self->playback, cltts_playback_free);
}

static void
run_quit (Module *self, const gchar *unused)
{
  cltts_channel_send ("210 OK QUIT");
  g_main_loop_quit (self->loop);
}

static const Command commands[] = {
  { "INIT", NULL, run_init },
  { "QUIT", NULL, run_quit },
  { "AUDIO", "207 OK RECEIVING AUDIO SETTINGS", run_audio },
  { "LOGLEVEL", "207 OK RECEIVING LOGLEVEL SETTINGS", run_log_level },
  { "DEBUG", NULL, run_debug },
  { "LIST VOICES", NULL, run_list_voices },
  { "SET", "203 OK RECEIVING SETTINGS", run_set },
  { "SPEAK", "202 OK RECEIVING MESSAGE", run_speak },
  { "CHAR", "202 OK RECEIVING MESSAGE", run_key },
  { "KEY", "202 OK RECEIVING MESSAGE", run_key },
  { "SOUND_ICON", "202 OK RECEIVING MESSAGE", run_sound_icon },
  { "STOP", NULL, run_stop },
  { "PAUSE", NULL, run_pause },
};

static void
take_command (Module *self, const gchar *line)
{
  for (const Command *command = commands; command < commands + G_N_ELEMENTS (commands); command++) {
    const gchar *rest =
        g_str_has_prefix (line, command->name) ? line + strlen (command->name) : "?";

    if (*rest != '\0' && *rest != ' ')
      continue;
    if (!self->voices && command->run != run_init && command->run != run_quit) {
      cltts_channel_send ("300 ERR NOT INITIALIZED");
    } else if (command->prompt) {
      self->pending = command;
      cltts_channel_send ("%s", command->prompt);
    } else {
      command->run (self, rest + (*rest == ' '));
    }
    return;
  }
  cltts_channel_send ("300 ERR UNKNOWN COMMAND");
}

static void
take_data (Module *self, const gchar *line)
{
  const Command *command = self->pending;

  if (!g_str_equal (line, ".")) {
    /* A line of data that starts with a dot has a second one before it. */
    g_string_append_printf (self->data, "%s\n", line + (*line == '.'));
    return;
  }
  self->pending = NULL;
  command->run (self, g_string_truncate (self->data, MAX (self->data->len, 1) - 1)->str);
  g_string_truncate (self->data, 0);
}

static void
on_line (GObject *input, GAsyncResult *result, gpointer data)
{
  Module *self = data;
  g_autofree gchar *bytes = g_data_input_stream_read_line_finish (self->input, result, NULL, NULL);
  g_autofree gchar *line = bytes ? g_utf8_make_valid (bytes, -1) : NULL;

  if (!line) {
    g_main_loop_quit (self->loop);
    return;
  }
  if (self->pending)
    take_data (self, line);
  else
    take_command (self, line);
  g_data_input_stream_read_line_async (self->input, G_PRIORITY_HIGH, NULL, on_line, self);
}

int
main (int argc, char **argv)
{
  g_autoptr (GInputStream) input = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  Module self = { .config_path = argc > 1 ? argv[1] : NULL,
    .loop = g_main_loop_new (NULL, FALSE),
    .input = g_data_input_stream_new (input),
    .data = g_string_new (NULL),
    .settings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .symbols = g_hash_table_new_full (
        g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref) };

  (void) setlocale (LC_CTYPE, "C.UTF-8");
  cltts_channel_open ();
  g_data_input_stream_read_line_async (self.input, G_PRIORITY_HIGH, NULL, on_line, &self);
  g_main_loop_run (self.loop);
  /* The dispatcher waits only a second, and a kernel that is being compiled cannot be stopped.
   * Nothing needs saving, since the caches are written by renaming. */
  _exit (0);
}
