#include "gst/lib/elements/common/gstclttsinstalled.h"

#include "src/voices/store.h"

/* @structure: (transfer full) */
static void
append_structure (GValue *array, GstStructure *structure)
{
  GValue value = G_VALUE_INIT;

  g_value_take_boxed (g_value_init (&value, GST_TYPE_STRUCTURE), structure);
  gst_value_array_append_and_take_value (array, &value);
}

/* @languages: codes with spaces between. Returns: (transfer full) */
static GstStructure *
new_entry (const gchar *kind, const gchar *name, const gchar *languages)
{
  GstStructure *entry = gst_structure_new (kind, "name", G_TYPE_STRING, name, NULL);
  g_auto (GStrv) codes = g_strsplit (languages, " ", -1);
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, 1);
  for (guint i = 0; codes[i]; i++) {
    GValue code = G_VALUE_INIT;

    g_value_set_string (g_value_init (&code, G_TYPE_STRING), g_strdelimit (codes[i], "_", '-'));
    gst_value_array_append_and_take_value (&array, &code);
  }
  gst_structure_take_value (entry, "languages", &array);
  return entry;
}

/* Returns: (transfer full) */
static GstStructure *
describe_model (const gchar *name, const ClttsModel *model)
{
  GstStructure *entry = new_entry ("model", name, model->languages);
  g_autoptr (GArray) voices = cltts_model_list_voices (model);
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, voices->len);
  for (guint i = 0; model->speakers && model->speakers[i]; i++)
    append_structure (&array, new_entry ("voice", model->speakers[i], model->languages));
  for (guint i = 0; i < voices->len; i++) {
    const ClttsVoiceInfo *voice = &g_array_index (voices, ClttsVoiceInfo, i);

    append_structure (&array, new_entry ("voice", voice->name, voice->languages));
  }
  gst_structure_set (entry, "family", G_TYPE_STRING, model->family->name, "rate", G_TYPE_INT,
      (gint) model->sample_rate, "clones", G_TYPE_BOOLEAN,
      (model->capabilities & CLTTS_MODEL_CLONES) != 0, NULL);
  gst_structure_take_value (entry, "voices", &array);
  return entry;
}

GstStructure *
gst_cltts_list_installed (void)
{
  GstStructure *listing = gst_structure_new_empty ("cltts-voices");
  g_auto (GStrv) names = cltts_store_list_models ();
  GValue models = G_VALUE_INIT;

  gst_value_array_init (&models, g_strv_length (names));
  for (guint i = 0; names[i]; i++) {
    g_autoptr (ClttsModel) model = cltts_store_open (names[i], NULL);

    /* A damaged model is nothing to choose from. `cltts voices` tells what is wrong with it. */
    if (model && g_utf8_validate (names[i], -1, NULL))
      append_structure (&models, describe_model (names[i], model));
  }
  gst_structure_take_value (listing, "models", &models);
  return listing;
}
