/* The public face of src/voices/catalogue.h. */
#include <gst/cltts/cltts.h>

#include "gst/lib/modules/hub/hub.h"
#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/text/core/language-code.h"
#include "src/voices/catalogue.h"

G_DEFINE_BOXED_TYPE (GstClttsVoice, gst_cltts_voice, gst_cltts_voice_ref, gst_cltts_voice_unref)

static void
voice_clear (GstClttsVoice *self)
{
  g_free (self->name);
  g_free (self->model);
  g_strfreev (self->languages);
  g_free (self->summary);
}

CLTTS_DEFINE_REF_COUNTING (GstClttsVoice, gst_cltts_voice, voice_clear)

static GstClttsVoice *
new_voice (const gchar *model, const gchar *id, GStrv languages, const gchar *summary)
{
  GstClttsVoice *self = g_atomic_rc_box_new (GstClttsVoice);

  *self = (GstClttsVoice){ .name = g_strjoin ("#", model, id, NULL),
    .model = g_strdup (model),
    .languages = g_strdupv (languages),
    .summary = g_strdup (summary) };
  return self;
}

GPtrArray *
gst_cltts_list_voices (const gchar *language)
{
  g_autoptr (ClttsCatalogue) catalogue = cltts_catalogue_new_installed ();
  g_autoptr (GPtrArray) voices = cltts_catalogue_list_voices (catalogue, language);
  GPtrArray *list = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cltts_voice_unref);

  for (guint i = 0; i < voices->len; i++) {
    const ClttsCatalogueVoice *voice = voices->pdata[i];
    const gchar *family = cltts_catalogue_model_describe (voice->model, NULL)->family->name;

    g_ptr_array_add (list, new_voice (voice->model->name, voice->id, voice->languages, family));
  }
  return list;
}

GstClttsVoice *
gst_cltts_find_voice (const gchar *name, GError **error)
{
  g_auto (ClttsNamedVoice) found = { 0 };
  g_autoptr (ClttsModel) model = NULL;
  g_auto (GStrv) languages = NULL;

  g_return_val_if_fail (name, NULL);
  if (!cltts_catalogue_resolve (NULL, CLTTS_DEFAULT_MODEL, name, &found)) {
    cltts_fail_setting (error, CLTTS_ERROR_NOT_FOUND, "voice-id",
        "No installed model has the voice \"%s\".%s", name, found.advice);
    return NULL;
  }
  model = cltts_store_open (found.model, error);
  if (!model)
    return NULL;
  languages = cltts_named_voice_list_languages (&found);
  return new_voice (
      cltts_store_expand_name (found.model), found.voice, languages, model->family->name);
}

GPtrArray *
gst_cltts_list_downloads (const gchar *language, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) models =
      g_ptr_array_new_with_free_func ((GDestroyNotify) cltts_publication_free);
  g_auto (ClttsHub) hub = { 0 };
  GPtrArray *list;

  if (!cltts_hub_open (&hub, &(ClttsHubParams){ .cancellable = cancellable }, error) ||
      !cltts_hub_list (&hub, models, error))
    return NULL;
  list = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cltts_voice_unref);
  for (guint i = 0; i < models->len; i++) {
    const ClttsPublication *model = models->pdata[i];
    g_auto (GStrv) codes = g_strsplit (model->languages, " ", -1);

    if (!language || cltts_language_code_find (language, codes) >= 0)
      g_ptr_array_add (list, new_voice (model->name, NULL, codes, model->summary));
  }
  return list;
}
