#include "gst/lib/elements/common/gstclttsmodels.h"

#include "gst/lib/elements/common/gstclttscontext.h"
#include "src/error.h"

gboolean
gst_cltts_config_find_voice (const GstClttsConfig *config, ClttsNamedVoice *found, GError **error)
{
  const gchar *model = cltts_setting_or (config->model, CLTTS_DEFAULT_MODEL);
  const gchar *name = cltts_setting_or (config->settings.voice, NULL);
  gboolean is_default = g_str_equal (model, CLTTS_DEFAULT_MODEL);
  const ClttsModelFamily *family;
  g_autofree gchar *path = NULL;

  if (!name) {
    *found = (ClttsNamedVoice){ .model = g_strdup (model) };
    return TRUE;
  }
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
  g_autoptr (GError) problem = NULL;
  g_autofree gchar *path = cltts_store_resolve (model, &params.model.family, &problem);
  ClttsEngine *engine = NULL;

  params.model.path = path;
  if (path)
    engine = cltts_engine_acquire (&params, &problem);
  if (g_error_matches (problem, CLTTS_ERROR, CLTTS_ERROR_NOT_FOUND))
    engine = cltts_engine_find_in_use (&params);
  if (!engine)
    g_propagate_error (error, g_steal_pointer (&problem));
  return engine;
}
