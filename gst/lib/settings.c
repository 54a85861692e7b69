#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmodels.h"
#include "gst/lib/settings-private.h"
#include "src/audio/meter.h"
#include "src/error.h"
#include "src/voices/preferences.h"
#include "src/voices/suggest.h"

#define DEFAULT_LOUDNESS (-18.0)
#define FIRST_PROPERTY 1

struct _GstClttsSettings {
  GObject parent;
  GstClttsConfig *config;
  /* These properties were set, if only to their defaults. */
  gboolean names_model, names_encoding;
};

G_DEFINE_FINAL_TYPE (GstClttsSettings, gst_cltts_settings, G_TYPE_OBJECT)

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClttsSettings *self = GST_CLTTS_SETTINGS (object);
  g_autoptr (GstClttsConfig) old = self->config;

  self->config = gst_cltts_config_with (old, id - FIRST_PROPERTY, value);
  if (g_str_equal (pspec->name, "model"))
    self->names_model = cltts_setting_or (g_value_get_string (value), NULL) != NULL;
  self->names_encoding |= g_str_equal (pspec->name, "encoding");
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  gst_cltts_config_get (GST_CLTTS_SETTINGS (object)->config, id - FIRST_PROPERTY, value);
}

static void
finalize (GObject *object)
{
  gst_cltts_config_unref (GST_CLTTS_SETTINGS (object)->config);
  G_OBJECT_CLASS (gst_cltts_settings_parent_class)->finalize (object);
}

static void
gst_cltts_settings_class_init (GstClttsSettingsClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  gst_cltts_config_install (object_class, FIRST_PROPERTY);
}

static void
gst_cltts_settings_init (GstClttsSettings *self)
{
  /* An application that uses only the library never loads the plugin. */
  gst_cltts_log_init ();
  self->config = gst_cltts_config_new ();
  g_object_set (self, "loudness", cltts_meter_check_support (NULL) ? DEFAULT_LOUDNESS : 0.0, NULL);
}

GstClttsSettings *
gst_cltts_settings_new (void)
{
  return g_object_new (GST_TYPE_CLTTS_SETTINGS, NULL);
}

GstClttsSettings *
gst_cltts_settings_copy (GstClttsSettings *self)
{
  GstClttsSettings *copy;

  g_return_val_if_fail (GST_IS_CLTTS_SETTINGS (self), NULL);
  copy = gst_cltts_settings_new ();
  gst_cltts_config_replace (&copy->config, self->config);
  copy->names_model = self->names_model;
  copy->names_encoding = self->names_encoding;
  return copy;
}

GstClttsConfig *
gst_cltts_settings_get_config (GstClttsSettings *self)
{
  return self->config;
}

/* Values as text */

static gboolean
refuse_name (GstClttsSettings *self, const gchar *name, GError **error)
{
  guint count;
  g_autofree GParamSpec **all = g_object_class_list_properties (G_OBJECT_GET_CLASS (self), &count);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree gchar *suggestion = NULL;

  for (guint i = 0; i < count; i++)
    g_ptr_array_add (names, (gpointer) all[i]->name);
  suggestion = cltts_suggest (name, names);
  return cltts_fail (error, CLTTS_ERROR_INVALID_VALUE,
      "There is no property %s.%s `gst-inspect-1.0 cltts` lists the properties.", name, suggestion);
}

/* Returns: (transfer full): what completes "Give ..." */
static gchar *
describe_range (GParamSpec *pspec)
{
  GString *names;

  if (G_IS_PARAM_SPEC_DOUBLE (pspec))
    return g_strdup_printf ("a number from %g to %g", G_PARAM_SPEC_DOUBLE (pspec)->minimum,
        G_PARAM_SPEC_DOUBLE (pspec)->maximum);
  if (G_IS_PARAM_SPEC_UINT (pspec))
    return g_strdup_printf ("a whole number from %u to %u", G_PARAM_SPEC_UINT (pspec)->minimum,
        G_PARAM_SPEC_UINT (pspec)->maximum);
  if (!G_IS_PARAM_SPEC_ENUM (pspec))
    return g_strdup ("what `gst-inspect-1.0 cltts` shows");

  names = g_string_new ("one of");
  for (const GEnumValue *value = G_PARAM_SPEC_ENUM (pspec)->enum_class->values; value->value_nick;
       value++)
    g_string_append_printf (names, " %s%s", value->value_nick, value[1].value_nick ? "," : "");
  return g_string_free (names, FALSE);
}

gboolean
gst_cltts_settings_parse (
    GstClttsSettings *self, const gchar *name, const gchar *value, GError **error)
{
  g_auto (GValue) parsed = G_VALUE_INIT;
  GParamSpec *pspec;

  g_return_val_if_fail (GST_IS_CLTTS_SETTINGS (self) && name && value, FALSE);
  pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (self), name);
  if (!pspec)
    return refuse_name (self, name, error);
  if (G_VALUE_HOLDS_STRING (g_value_init (&parsed, pspec->value_type))) {
    g_value_set_string (&parsed, value);
  } else if (!*value || !gst_value_deserialize (&parsed, value) ||
      g_param_value_validate (pspec, &parsed)) {
    g_autofree gchar *range = describe_range (pspec);

    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, pspec->name,
        "\"%s\" is not a valid value. Give %s.", value, range);
  }
  g_object_set_property (G_OBJECT (self), name, &parsed);
  return TRUE;
}

gboolean
gst_cltts_settings_parse_all (GstClttsSettings *self, GStrv assignments, GError **error)
{
  for (; assignments && *assignments; assignments++) {
    g_auto (GStrv) parts = g_strsplit (*assignments, "=", 2);

    if (g_strv_length (parts) != 2)
      return cltts_fail (error, CLTTS_ERROR_INVALID_VALUE,
          "\"%s\" sets nothing. Write PROPERTY=VALUE, such as speed=1.2.", *assignments);
    if (!gst_cltts_settings_parse (self, parts[0], parts[1], error))
      return FALSE;
  }
  return TRUE;
}

const gchar *
gst_cltts_settings_get_encoding (GstClttsSettings *self)
{
  return self->names_encoding ? self->config->encoding : NULL;
}

/* The voice */

void
gst_cltts_settings_map_speaker (GstClttsSettings *self, const gchar *speaker, const gchar *voice)
{
  const GstStructure *old = self->config->speaker_map;
  g_autoptr (GstStructure) map =
      old ? gst_structure_copy (old) : gst_structure_new_empty ("speakers");

  gst_structure_set (map, speaker, G_TYPE_STRING, voice, NULL);
  g_object_set (self, "speaker-map", map, NULL);
}

static gboolean
names_own_voice (const ClttsSettings *settings)
{
  return cltts_setting_or (settings->voice, NULL) || cltts_setting_or (settings->reference, NULL) ||
      cltts_setting_or (settings->style, NULL);
}

gboolean
gst_cltts_settings_names_voice (GstClttsSettings *self)
{
  return self->names_model || names_own_voice (&self->config->settings);
}

gboolean
gst_cltts_settings_choose_voice_for (GstClttsSettings *self, const gchar *language, GError **error)
{
  g_autoptr (ClttsCatalogue) catalogue = NULL;
  g_autoptr (GPtrArray) voices = NULL;
  g_auto (ClttsNamedVoice) preferred = { 0 };
  const ClttsCatalogueVoice *best;
  gboolean names_model = self->names_model;

  if (names_own_voice (&self->config->settings))
    return TRUE;
  if (!names_model && !cltts_preferences_find_voice (language, &preferred, error))
    return FALSE;
  if (preferred.model) {
    g_object_set (self, "model", preferred.model, "voice-id", preferred.voice, NULL);
    return TRUE;
  }
  catalogue = names_model ? cltts_catalogue_new_closed () : cltts_catalogue_new_installed ();
  if (names_model && !cltts_catalogue_add (catalogue, self->config->model, error))
    return FALSE;
  voices = cltts_catalogue_list_voices (catalogue, language);
  if (voices->len == 0)
    return names_model || cltts_catalogue_refuse_language (language, error);
  best = voices->pdata[0];
  /* Most English texts carry some region by habit, which is no wish for another voice than the
   * usual. */
  for (guint i = 0; i < voices->len; i++) {
    const ClttsCatalogueVoice *voice = voices->pdata[i];

    if (!voice->id && g_str_equal (voice->model->source, self->config->model))
      best = voice;
  }
  g_object_set (self, "model", best->model->source, "voice-id", best->id, NULL);
  self->names_model = names_model;
  return TRUE;
}

static gboolean
add_files (GPtrArray *files, const ClttsNamedVoice *voice, const gchar *lora, GError **error)
{
  ClttsModelSpec spec = { .lora = cltts_setting_or (lora, NULL) };
  g_autofree gchar *path = cltts_store_resolve (voice->model, &spec.family, error);
  g_auto (GStrv) own = NULL;

  if (!path)
    return FALSE;
  spec.path = path;
  own = spec.family->list_files (&spec);
  for (guint i = 0; own[i]; i++)
    g_ptr_array_add (files, g_strdup (own[i]));
  if (voice->voice) {
    g_ptr_array_add (files, g_strdup (voice->voice));
    g_ptr_array_add (files, cltts_store_get_voice_path (voice->voice));
  }
  return TRUE;
}

GPtrArray *
gst_cltts_settings_list_files (GstClttsSettings *self, GError **error)
{
  const GstClttsConfig *config = self->config;
  const GstStructure *map = config->speaker_map;
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  g_auto (ClttsNamedVoice) own = { 0 };

  if (!gst_cltts_config_find_voice (config, &own, error) ||
      !add_files (files, &own, config->lora, error))
    return NULL;
  for (gint i = 0; map && i < gst_structure_n_fields (map); i++) {
    const gchar *name = gst_structure_get_string (map, gst_structure_nth_field_name (map, i));
    g_auto (ClttsNamedVoice) mapped = { 0 };

    if (!name)
      continue;
    cltts_catalogue_resolve (NULL, own.model, name, &mapped);
    if (!add_files (files, &mapped, NULL, error))
      return NULL;
  }
  if (config->settings.reference)
    g_ptr_array_add (files, g_strdup (config->settings.reference));
  if (config->lexicon)
    g_ptr_array_add (files, g_strdup (config->lexicon));
  return g_steal_pointer (&files);
}
