#include "gst/lib/elements/common/gstclttsmodels.h"

#include "gst/lib/elements/common/gstclttscontext.h"
#include "gst/lib/elements/common/gstclttsdryrun.h"
#include "src/error.h"
#include "src/voices/preferences.h"

static gboolean
find_default_voice (const GstClttsConfig *config, ClttsNamedVoice *found, GError **error)
{
  const gchar *language = cltts_setting_or (config->settings.language, NULL);

  *found = (ClttsNamedVoice){ 0 };
  if (!cltts_setting_or (config->named_model, NULL) &&
      !cltts_preferences_find_voice (language, found, error))
    return FALSE;
  if (!found->model)
    found->model = g_strdup (config->model);
  /* A clip takes the place of a saved voice. */
  if (cltts_setting_or (config->settings.reference, NULL))
    g_clear_pointer (&found->voice, g_free);
  return TRUE;
}

gboolean
gst_cltts_config_find_voice (const GstClttsConfig *config, ClttsNamedVoice *found, GError **error)
{
  const gchar *model = config->model;
  const gchar *name = cltts_setting_or (config->settings.voice, NULL);
  gboolean is_default = g_str_equal (model, CLTTS_DEFAULT_MODEL);
  const ClttsModelFamily *family;
  g_autofree gchar *path = NULL;

  if (!name)
    return find_default_voice (config, found, error);
  cltts_catalogue_resolve (NULL, model, name, found);
  /* A model that the user has named must exist, even if the voice is another model's. */
  if (!is_default && !g_str_equal (found->model, model))
    return (path = cltts_store_resolve (model, &family, error)) != NULL;
  /* The user has named no model, so it would not help to hear that the default model is missing. */
  if (found->advice && *found->advice && g_str_equal (found->model, CLTTS_DEFAULT_MODEL) &&
      !(path = cltts_store_resolve (model, &family, NULL)))
    return cltts_fail_setting (error, CLTTS_ERROR_NOT_FOUND, "voice-id",
        "No installed model has the voice \"%s\".%s", name, found->advice);
  return TRUE;
}

#define PIN "cltts-pinned-engine"

typedef struct {
  gchar *model;
  ClttsEngine *engine;
} Pin;

static void
pin_free (gpointer data)
{
  g_autofree Pin *self = data;

  cltts_engine_release (self->engine);
  g_free (self->model);
}

void
gst_cltts_element_pin_engine (GstElement *element, const gchar *model, ClttsEngine *engine)
{
  const Pin pin = { .model = g_strdup (model), .engine = cltts_engine_ref (engine) };

  g_object_set_data_full (G_OBJECT (element), PIN, g_memdup2 (&pin, sizeof (pin)), pin_free);
}

/* @element: (nullable). Returns: (transfer none) (nullable) */
static ClttsEngine *
find_pinned (GstElement *element, const gchar *model)
{
  const Pin *pin = element ? g_object_get_data (G_OBJECT (element), PIN) : NULL;

  return pin && g_strcmp0 (pin->model, model) == 0 ? pin->engine : NULL;
}

gboolean
gst_cltts_element_find_pinned_voice (
    GstElement *element, const gchar *model, const gchar *name, ClttsNamedVoice *found)
{
  ClttsEngine *engine = find_pinned (element, model);
  const ClttsModel *loaded = engine ? cltts_engine_get_model (engine) : NULL;
  gchar *voice = loaded && name ? loaded->family->find_voice (loaded, name) : NULL;

  if (voice)
    *found = (ClttsNamedVoice){ .model = g_strdup (model), .voice = voice };
  return voice != NULL;
}

ClttsEngine *
gst_cltts_config_acquire_engine (const GstClttsConfig *config, GstElement *element,
    const gchar *model, const gchar *lora, GError **error)
{
  g_autofree gchar *device = gst_cltts_context_get (element, "device", config->device);
  g_autofree gchar *group = gst_cltts_context_get (element, "group", NULL);
  ClttsEngineParams params = {
    .model = { .lora = cltts_setting_or (lora, NULL), .precision = config->weights },
    .name = model,
    .device = device,
    .group = group,
    .slots = config->slots,
    .scratch_limit = config->scratch_limit,
    .keep_alive = config->keep_alive,
  };
  ClttsEngine *pinned = find_pinned (element, model);
  g_autofree gchar *path = NULL;

  if (pinned)
    return cltts_engine_ref (pinned);
  params.model.path = path = cltts_store_resolve (model, &params.model.family, error);
  if (path && gst_cltts_element_get_dry_run (element))
    return cltts_engine_open_without_device (&params.model, error);
  return path ? cltts_engine_acquire (&params, error) : NULL;
}
