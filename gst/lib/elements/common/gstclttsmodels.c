#include "gst/lib/elements/common/gstclttsmodels.h"

#include "gst/lib/elements/common/gstclttscontext.h"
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

ClttsEngine *
gst_cltts_config_acquire_engine (const GstClttsConfig *config, GstElement *element,
    const gchar *model, const gchar *lora, gboolean is_dry, GError **error)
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
  g_autofree gchar *path = NULL;

  params.model.path = path = cltts_store_resolve (model, &params.model.family, error);
  if (path && is_dry)
    return cltts_engine_open_without_device (&params.model, error);
  return path ? cltts_engine_acquire (&params, error) : NULL;
}
