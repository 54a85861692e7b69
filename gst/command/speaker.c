#include "gst/command/speaker.h"

#include <glib/gstdio.h>

#include "gst/command/commands.h"
#include "gst/command/elements.h"
#include "gst/command/voice-names.h"
#include "src/error.h"
#include "src/models/store.h"
#include "src/text/core/speakers.h"

static const ClttsShorthand shorthands[] = {
  { "model", 'm', "model", "A model by name or path", "MODEL" },
  { "voice", 'v', "voice-id", "Any voice that `cltts voices` lists", "VOICE" },
  { "speed", 's', "speed", "From 0.25 to 4", "FACTOR" },
  { "pitch", 0, "pitch", "From -12 to 12", "SEMITONES" },
  { "volume", 0, "volume", "From 0 to 10", "FACTOR" },
  { "loudness", 0, "loudness", "The level of every voice (-18), or off", "LUFS" },
  { "leading-silence", 0, "leading-silence", "Silence before the speech", "MS" },
  { "trailing-silence", 0, "trailing-silence", "Silence after it", "MS" },
  { "reference", 'r', "reference", "A clip for VoxCPM to clone", "FILE" },
  { "reference-text", 0, "reference-text", "Its transcript", "TEXT" },
  { "style", 0, "style", "A voice design or style for VoxCPM2", "TEXT" },
  { "language", 'l', "language-code", "The text's language, such as en-GB", "CODE" },
  { "encoding", 'e', "encoding", "Of a file or standard input (UTF-8)", "NAME" },
  { "seed", 0, "seed", "Of the model's noise; -1 is random", "N" },
  { "device", 'd', "device", "The OpenCL device", "DEVICE" },
  { NULL },
};

struct _ClttsSpeaker {
  gchar *values[G_N_ELEMENTS (shorthands)];
  GStrv settings;
  GStrv assignments; /* each is NAME=VOICE */

  GstElement *element;
  GstStructure *map; /* the element's "speaker-map" */
  GPtrArray *files;
  GHashTable *advice; /* by the name that it is about */
};

ClttsSpeaker *
cltts_speaker_new (void)
{
  ClttsSpeaker *self = g_new0 (ClttsSpeaker, 1);

  self->files = g_ptr_array_new_with_free_func (g_free);
  self->advice = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
cltts_speaker_free (ClttsSpeaker *self)
{
  if (self->element)
    gst_element_set_state (self->element, GST_STATE_NULL);
  gst_clear_object (&self->element);
  gst_clear_structure (&self->map);
  for (guint i = 0; i < G_N_ELEMENTS (shorthands); i++)
    g_free (self->values[i]);
  g_strfreev (self->settings);
  g_strfreev (self->assignments);
  g_ptr_array_unref (self->files);
  g_hash_table_unref (self->advice);
  g_free (self);
}

gboolean
cltts_speaker_parse (ClttsSpeaker *self, GStrv *argv, const gchar *operands, guint max_operands,
    const gchar *summary, const GOptionEntry *own, GError **error)
{
  const GOptionEntry lists[] = {
    { "speaker", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->assignments,
        "The voice of one of the text's speakers; may be repeated", "NAME=VOICE" },
    { "set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->settings,
        "Any property of the cltts element", "PROPERTY=VALUE" },
  };
  g_autoptr (GArray) entries = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));

  for (; own->long_name; own++)
    g_array_append_vals (entries, own, 1);
  for (guint i = 0; shorthands[i].option; i++)
    g_array_append_vals (entries,
        &(GOptionEntry){ .long_name = shorthands[i].option,
            .short_name = shorthands[i].letter,
            .arg = G_OPTION_ARG_FILENAME,
            .arg_data = &self->values[i],
            .description = shorthands[i].help,
            .arg_description = shorthands[i].value },
        1);
  g_array_append_vals (entries, lists, G_N_ELEMENTS (lists));
  return cltts_command_parse (
      argv, operands, max_operands, summary, (GOptionEntry *) entries->data, error);
}

/* Returns: (transfer full) (nullable) */
static gchar *
dup_string (const ClttsSpeaker *self, const gchar *property)
{
  gchar *value = NULL;

  g_object_get (self->element, property, &value, NULL);
  return value;
}

static gboolean
set_properties (ClttsSpeaker *self, GError **error)
{
  for (guint i = 0; shorthands[i].option; i++) {
    const gchar *property = shorthands[i].property, *value = self->values[i];

    if (g_str_equal (property, "loudness") && g_strcmp0 (value, "off") == 0)
      value = "0";
    if (value && !cltts_elements_set (self->element, property, value, error))
      return FALSE;
  }
  return cltts_elements_set_all (self->element, self->settings, error);
}

/* Fails if there is no such model. */
static gboolean
note_model (ClttsSpeaker *self, const gchar *model, GError **error)
{
  ClttsModelSpec spec = { 0 };
  g_autofree gchar *lora = dup_string (self, "lora");
  g_autofree gchar *path = cltts_store_resolve (model, &spec.family, error);
  g_auto (GStrv) files = NULL;

  if (!path) {
    g_hash_table_insert (self->advice, g_strdup (model), cltts_suggest_model (model));
    return FALSE;
  }
  spec.path = path;
  spec.lora = cltts_setting_or (lora, NULL);
  files = spec.family->list_files (&spec);
  for (guint i = 0; files[i]; i++)
    g_ptr_array_add (self->files, g_strdup (files[i]));
  return TRUE;
}

static gboolean
find_voice (ClttsSpeaker *self, const gchar *name, ClttsNamedVoice *found, GError **error)
{
  g_autofree gchar *model = dup_string (self, "model");

  cltts_named_voice_find (found, model, name);
  if (found->advice)
    g_hash_table_insert (self->advice, g_strdup (name), g_strdup (found->advice));
  if (found->voice) {
    g_ptr_array_add (self->files, g_strdup (found->voice));
    g_ptr_array_add (self->files, cltts_store_get_voice_path (found->voice));
  }
  if (note_model (self, found->model ? found->model : model, error))
    return TRUE;
  /* The user has named no model, so it is no help to hear that the default one is missing. */
  if (found->advice && *found->advice && !found->model &&
      g_str_equal (model, CLTTS_DEFAULT_MODEL)) {
    g_clear_error (error);
    cltts_fail (error, CLTTS_ERROR_NOT_FOUND, "No installed model has the voice \"%s\".", name);
  }
  return FALSE;
}

static gboolean
choose_voice (ClttsSpeaker *self, GError **error)
{
  g_autofree gchar *model = dup_string (self, "model");
  g_autofree gchar *name = dup_string (self, "voice-id");
  g_auto (ClttsNamedVoice) found = { 0 };

  /* A model that the user has named must exist, also if the voice is another's. */
  if (!cltts_setting_or (name, NULL) || !g_str_equal (model, CLTTS_DEFAULT_MODEL)) {
    if (!note_model (self, model, error))
      return FALSE;
  }
  if (!cltts_setting_or (name, NULL))
    return TRUE;
  if (!find_voice (self, name, &found, error))
    return FALSE;
  g_object_set (
      self->element, "model", found.model ? found.model : model, "voice-id", found.voice, NULL);
  return TRUE;
}

static gboolean
assign_voice (ClttsSpeaker *self, const gchar *assignment, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (assignment, "=", 2);
  g_auto (ClttsNamedVoice) found = { 0 };
  g_autofree gchar *voice = NULL;

  if (g_strv_length (parts) != 2 || !*g_strstrip (parts[0]) || !*g_strstrip (parts[1]))
    return cltts_command_misuse ("--speaker takes NAME=VOICE, such as Ann=en_GB-cori-high", error);
  if (!find_voice (self, parts[1], &found, error))
    return FALSE;
  voice = found.model ? g_strjoin ("#", found.model, found.voice, NULL) : g_strdup (found.voice);
  gst_structure_set (self->map, parts[0], G_TYPE_STRING, voice, NULL);
  return TRUE;
}

static gboolean
map_speakers (ClttsSpeaker *self, GError **error)
{
  g_object_get (self->element, "speaker-map", &self->map, NULL);
  if (!self->map)
    self->map = gst_structure_new_empty ("speakers");
  for (guint i = 0; self->assignments && self->assignments[i]; i++) {
    if (!assign_voice (self, self->assignments[i], error))
      return FALSE;
  }
  g_object_set (self->element, "speaker-map", self->map, NULL);
  return TRUE;
}

GstElement *
cltts_speaker_open (ClttsSpeaker *self, GError **error)
{
  static const gchar *const naming_files[] = { "reference", "lexicon" };

  if (!cltts_elements_init (error))
    return NULL;
  self->element = gst_object_ref_sink (cltts_elements_new_speaker ());
  g_object_set (self->element, "keep-alive", 0, NULL);
  if (!set_properties (self, error) || !choose_voice (self, error) || !map_speakers (self, error))
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (naming_files); i++) {
    gchar *path = dup_string (self, naming_files[i]);

    if (path)
      g_ptr_array_add (self->files, path);
  }
  return self->element;
}

const gchar *
cltts_speaker_get_encoding (const ClttsSpeaker *self)
{
  const gchar *encoding = NULL;

  for (guint i = 0; shorthands[i].option; i++) {
    if (g_str_equal (shorthands[i].property, "encoding"))
      encoding = self->values[i];
  }
  for (guint i = 0; self->settings && self->settings[i]; i++) {
    if (g_str_has_prefix (self->settings[i], "encoding="))
      encoding = strchr (self->settings[i], '=') + 1;
  }
  return encoding;
}

GStrv
cltts_speaker_list_mapped (const ClttsSpeaker *self)
{
  GStrv names = g_new0 (gchar *, gst_structure_n_fields (self->map) + 1);

  for (gint i = 0; i < gst_structure_n_fields (self->map); i++)
    names[i] = g_strdup (gst_structure_nth_field_name (self->map, i));
  return names;
}

const gchar *
cltts_speaker_get_mapped (const ClttsSpeaker *self, const gchar *name)
{
  g_autofree gchar *wanted = cltts_speaker_simplify (name);

  for (gint i = 0; i < gst_structure_n_fields (self->map); i++) {
    const gchar *field = gst_structure_nth_field_name (self->map, i);
    g_autofree gchar *simple = cltts_speaker_simplify (field);

    if (g_str_equal (simple, wanted))
      return cltts_setting_or (gst_structure_get_string (self->map, field), "a numbered speaker");
  }
  return NULL;
}

const GPtrArray *
cltts_speaker_get_files (const ClttsSpeaker *self)
{
  return self->files;
}

gchar *
cltts_speaker_describe (const ClttsSpeaker *self)
{
  guint count;
  g_autofree GParamSpec **properties =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (self->element), &count);
  GString *all = g_string_new (CLTTS_VERSION);

  for (guint i = 0; i < count; i++) {
    g_auto (GValue) value = G_VALUE_INIT;
    g_autofree gchar *text = NULL;

    if (properties[i]->owner_type != G_OBJECT_TYPE (self->element) ||
        !(properties[i]->flags & G_PARAM_WRITABLE))
      continue;
    g_object_get_property (G_OBJECT (self->element), properties[i]->name, &value);
    text = gst_value_serialize (&value);
    g_string_append_printf (all, "\n%s=%s", properties[i]->name, text ? text : "");
  }
  /* A disk may have another number after a restart, so a file is known by its size and its time. */
  for (guint i = 0; i < self->files->len; i++) {
    GStatBuf info;

    if (g_stat (self->files->pdata[i], &info) == 0 && S_ISREG (info.st_mode))
      g_string_append_printf (all, "\n%jd %jd", (intmax_t) info.st_size, (intmax_t) info.st_mtime);
  }
  return g_string_free (all, FALSE);
}

gchar *
cltts_speaker_reword (const gchar *message)
{
  GString *text = g_string_new (message);
  g_autofree gchar *plain = NULL;

  g_string_replace (text, "In \"speaker-map\", for ", "In --speaker ", 0);
  g_string_replace (text, "in \"speaker-map\"", "with --speaker", 0);
  plain = g_string_free (text, FALSE);
  return cltts_elements_reword (plain, shorthands);
}

void
cltts_speaker_explain (const ClttsSpeaker *self, GError *error)
{
  GHashTableIter iter;
  gpointer name, advice;
  GString *message;

  if (!error)
    return;
  message = g_string_new (error->message);
  for (g_hash_table_iter_init (&iter, self->advice);
       g_hash_table_iter_next (&iter, &name, &advice);) {
    if (strstr (error->message, name) || g_hash_table_size (self->advice) == 1)
      g_string_append (message, error->domain == G_OPTION_ERROR ? "" : advice);
  }
  g_free (error->message);
  error->message = cltts_speaker_reword (message->str);
  g_string_free (message, TRUE);
}
