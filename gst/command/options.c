#include "gst/command/options.h"

#include "gst/command/commands.h"
#include "gst/lib/settings-private.h"
#include "src/documents/books/cast.h"

static const struct {
  const gchar *group, *option;
  gchar letter;
  const gchar *setting, *help, *value;
} shorthands[] = {
  { "Voices", "model", 'm', "model", "A model by name or path", "MODEL" },
  { "Voices", "voice", 'v', "voice-id", "Any voice that `cltts voices` lists", "VOICE" },
  { "Speech", "speed", 's', "speed", "From 0.25 to 4", "FACTOR" },
  { "Speech", "pitch", 0, "pitch", "From -12 to 12", "SEMITONES" },
  { "Speech", "volume", 0, "volume", "From 0 to 10", "FACTOR" },
  { "Speech", "loudness", 0, "loudness", "The level of every voice (-18), or off", "LUFS" },
  { "Speech", "leading-silence", 0, "leading-silence", "Silence before the speech", "MS" },
  { "Speech", "trailing-silence", 0, "trailing-silence", "Silence after the speech", "MS" },
  { "Voices", "reference", 'r', "reference", "A clip for VoxCPM to clone", "FILE" },
  { "Voices", "reference-text", 0, "reference-text", "The transcript of that clip", "TEXT" },
  { "Voices", "style", 0, "style", "A voice design or style for VoxCPM2", "TEXT" },
  { "Input", "language", 'l', "language-code", "The text's language, such as en-GB", "CODE" },
  { "Input", "lexicon", 0, "lexicon", "Your own pronunciations; see `cltts check`", "FILE" },
  { "Input", "encoding", 'e', "encoding", "The text's encoding (UTF-8)", "NAME" },
  { "Voices", "seed", 0, "seed", "The seed of the model's noise; -1 is random", "N" },
  { CLTTS_GENERAL_OPTIONS, "device", 'd', "device", "The OpenCL device", "DEVICE" },
};

#define N_SHORTHANDS G_N_ELEMENTS (shorthands)

/* @assignments: (nullable): each is NAME=VOICE */
static gboolean
map_speakers (GstClttsSettings *settings, GStrv assignments, GError **error)
{
  for (; assignments && *assignments; assignments++) {
    g_auto (GStrv) parts = g_strsplit (*assignments, "=", 2);

    if (g_strv_length (parts) != 2 || !*g_strstrip (parts[0]) || !*g_strstrip (parts[1]))
      return cltts_command_misuse (
          "--speaker takes NAME=VOICE, such as Ann=en_GB-cori-high", error);
    gst_cltts_settings_map_speaker (settings, parts[0], parts[1]);
  }
  return TRUE;
}

GstClttsSettings *
cltts_options_parse (GStrv *argv, const gchar *operands, guint max_operands, const gchar *summary,
    const GOptionEntry *own, GError **error)
{
  g_autoptr (GArray) entries = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));
  g_autoptr (GstClttsSettings) settings = NULL;
  g_auto (GStrv) speakers = NULL, assignments = NULL;
  gchar *values[N_SHORTHANDS] = { 0 };
  const GOptionEntry lists[] = {
    CLTTS_OPTION_GROUP ("Voices"),
    { "speaker", 0, 0, G_OPTION_ARG_STRING_ARRAY, &speakers,
        "The voice of a speaker in a script or in subtitles; may be repeated", "NAME=VOICE" },
    CLTTS_OPTION_GROUP (CLTTS_GENERAL_OPTIONS),
    { "set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &assignments, "Any property of the cltts element",
        "PROPERTY=VALUE" },
  };
  gboolean ok;

  for (; own->long_name; own++)
    g_array_append_vals (entries, own, 1);
  for (guint i = 0; i < N_SHORTHANDS; i++) {
    g_array_append_vals (entries, &CLTTS_OPTION_GROUP (shorthands[i].group), 1);
    g_array_append_vals (entries,
        &(GOptionEntry){ .long_name = shorthands[i].option,
            .short_name = shorthands[i].letter,
            .arg = G_OPTION_ARG_FILENAME,
            .arg_data = &values[i],
            .description = shorthands[i].help,
            .arg_description = shorthands[i].value },
        1);
  }
  g_array_append_vals (entries, lists, G_N_ELEMENTS (lists));
  ok = cltts_command_parse (
           argv, operands, max_operands, summary, (GOptionEntry *) entries->data, error) &&
      gst_init_check (NULL, NULL, error);

  settings = ok ? gst_cltts_settings_new () : NULL;
  /* The process ends after one job, so nothing would use the model later. */
  if (ok)
    g_object_set (settings, "keep-alive", 0, NULL);
  for (guint i = 0; i < N_SHORTHANDS; i++) {
    g_autofree gchar *value = values[i];
    gboolean is_off =
        g_str_equal (shorthands[i].setting, "loudness") && g_strcmp0 (value, "off") == 0;

    ok = ok &&
        (!value ||
            gst_cltts_settings_parse (
                settings, shorthands[i].setting, is_off ? "0" : value, error));
  }
  ok = ok && gst_cltts_settings_parse_all (settings, assignments, error) &&
      map_speakers (settings, speakers, error);
  return ok ? g_steal_pointer (&settings) : NULL;
}

gchar *
cltts_options_describe (const GError *error)
{
  const gchar *setting = gst_cltts_error_get_setting (error);
  g_autoptr (GTypeClass) settings = NULL;

  if (!setting)
    return g_strdup (error->message);
  if (g_str_equal (setting, "speaker-map"))
    return g_strdup_printf ("--%s: %s",
        strstr (error->message, "speaker " CLTTS_DIALOGUE_SPEAKER ":") ? "dialogue-voice"
                                                                       : "speaker",
        error->message);
  for (guint i = 0; i < N_SHORTHANDS; i++) {
    if (g_str_equal (shorthands[i].setting, setting))
      return g_strdup_printf ("--%s: %s", shorthands[i].option, error->message);
  }
  /* The class needs GStreamer's types, which not every command has set up. */
  gst_init_check (NULL, NULL, NULL);
  settings = g_type_class_ref (GST_TYPE_CLTTS_SETTINGS);
  /* Any other setting is a job's own, whose option has the same name. */
  return g_strdup_printf (g_object_class_find_property (G_OBJECT_CLASS (settings), setting)
          ? "--set %s: %s"
          : "--%s: %s",
      setting, error->message);
}
