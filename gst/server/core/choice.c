#include "gst/server/core/choice.h"

#include "gst/command/commands.h"
#include "gst/server/core/error.h"
#include "opencl/base/regex.h"
#include "src/error.h"
#include "src/text/core/language-code.h"

#define DEFAULT_MODELS "^(|default|tts-1.*|gpt-.*tts.*)$"
#define DEFAULT_VOICES \
  "(?i)^(|default|alloy|ash|ballad|cedar|coral|echo|fable|marin|nova|onyx|sage|shimmer|verse)$"
/* A blend of all of Kokoro's voices is shorter. */
#define MAX_NAME_BYTES 2048

void
cltts_choice_copy (ClttsChoice *self, const ClttsChoice *source)
{
  *self = *source;
  self->voice = g_strdup (source->voice);
  self->language = g_strdup (source->language);
}

void
cltts_choice_clear (ClttsChoice *self)
{
  g_free (self->voice);
  g_free (self->language);
  *self = (ClttsChoice){ 0 };
}

/* A loaded model keeps the voices that it has used, although their files may be gone. */
static gboolean
find_in_loaded (const ClttsModels *models, ClttsCatalogueModel *model, ClttsNamedVoice *found)
{
  const ClttsModel *loaded = cltts_models_describe_loaded (models, model);
  g_autofree gchar *asked = g_steal_pointer (&found->voice);

  found->voice = loaded ? loaded->family->find_voice (loaded, asked) : NULL;
  return found->voice != NULL;
}

/* Returns: whether @name is a voice, a model or model#voice that the request may use */
static gboolean
resolve (ClttsChoice *self, const ClttsModels *models, const gchar *name)
{
  ClttsCatalogue *catalogue = models->catalogue;
  g_auto (ClttsNamedVoice) found = { 0 };
  gboolean is_found;

  /* OpenAI's names never lead to another model, although Kokoro has voices of those names. */
  if (cltts_regex_matches (DEFAULT_VOICES, name) && !cltts_catalogue_find_model (catalogue, name)) {
    const ClttsModel *description = cltts_choice_describe (self);

    self->voice = *name ? description->family->find_voice (description, name) : NULL;
    return TRUE;
  }
  if (strlen (name) > MAX_NAME_BYTES)
    return FALSE;
  is_found = cltts_catalogue_resolve (catalogue, self->model->source, name, &found);
  /* A bare voice must be one of the model that the request names. */
  if (self->names_model && found.voice && !strchr (name, '#') &&
      !g_str_equal (found.model, self->model->source))
    return FALSE;
  for (guint i = 0; !g_str_equal (self->model->source, found.model); i++)
    self->model = catalogue->models->pdata[i];
  if (!is_found && !find_in_loaded (models, self->model, &found))
    return FALSE;
  self->voice = g_steal_pointer (&found.voice);
  self->names_model = TRUE;
  return TRUE;
}

gboolean
cltts_choice_init (ClttsChoice *self, const ClttsModels *models, const gchar *model,
    const gchar *voice, GError **error)
{
  const gchar *meant = g_hash_table_lookup (models->aliases, voice);
  ClttsCatalogueModel *first = models->catalogue->models->pdata[0];
  ClttsCatalogueModel *named = meant ? NULL : cltts_catalogue_find_model (models->catalogue, model);

  if (!meant && !named && !cltts_regex_matches (DEFAULT_MODELS, model))
    return cltts_refuse_member (error, SOUP_STATUS_NOT_FOUND, "model",
        "There is no such model here. /v1/models lists them; tts-1 is the default.");
  *self = (ClttsChoice){ .model = named ? named : first, .names_model = named != NULL };
  if (!resolve (self, models, meant ? meant : voice))
    return cltts_refuse_value (error, "voice-id",
        "There is no such voice here. Give a name from the server's list of voices.");
  self->names_voice = self->voice != NULL;
  if (!self->voice && self->model == first)
    self->voice = g_strdup (models->default_voice);
  return TRUE;
}

gboolean
cltts_choice_shares_language (const ClttsChoice *self, const ClttsChoice *other)
{
  g_auto (GStrv) own = cltts_choice_list_languages (self);
  g_auto (GStrv) offered = cltts_choice_list_languages (other);
  guint i = 0;

  /* A single letter is one of Kokoro's, and its voice tells the language too. */
  if (self->language && strlen (self->language) > 1)
    return cltts_language_code_find (self->language, offered) >= 0;
  while (own[i] && cltts_language_code_find (own[i], offered) < 0)
    i++;
  return own[i] || i == 0;
}

/* Whether one of @offered suits @language better than @own does. */
static gboolean
is_nearer (const gchar *language, GStrv offered, const gchar *own)
{
  const gchar *pair[] = { own, offered[cltts_language_code_find (language, offered)] };

  return cltts_language_code_match (language, pair, 2) == 1;
}

gboolean
cltts_choice_follow_language (ClttsChoice *self, const ClttsModels *models, const gchar *language)
{
  g_autoptr (GPtrArray) voices = cltts_catalogue_list_voices (models->catalogue, language);
  g_auto (GStrv) own = cltts_choice_list_languages (self);
  gint own_index = cltts_language_code_find (language, own);
  const ClttsCatalogueVoice *best = NULL;

  for (guint i = 0; !best && !self->names_voice && i < voices->len; i++) {
    if (!self->names_model || ((ClttsCatalogueVoice *) voices->pdata[i])->model == self->model)
      best = voices->pdata[i];
  }
  /* Of two voices that are equally near, the one that is chosen stays. */
  if (best && (own_index < 0 || is_nearer (language, best->languages, own[own_index]))) {
    g_free (self->voice);
    self->model = best->model;
    self->voice = g_strdup (best->id);
  }
  /* A model that speaks any language still has to be told by whose rules numbers are read. */
  if ((!best && own_index < 0) ||
      cltts_choice_describe (self)->capabilities & CLTTS_MODEL_ANY_LANGUAGE)
    self->language = g_strdup (language);
  return best || own_index >= 0;
}

gchar *
cltts_choice_to_string (const ClttsChoice *self)
{
  return g_strjoin ("#", self->model->source, self->voice, NULL);
}

GHashTable *
cltts_choices_map (const ClttsModels *models, const ClttsChoice *usual)
{
  GHashTable *map = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GPtrArray) voices = cltts_catalogue_list_voices (models->catalogue, NULL);
  g_autoptr (GList) aliases = g_hash_table_get_keys (models->aliases);

  for (guint i = 0; i < voices->len; i++) {
    const ClttsCatalogueVoice *voice = voices->pdata[i];
    const ClttsChoice choice = { .model = voice->model, .voice = (gchar *) voice->id };

    g_hash_table_insert (map, g_strdup (voice->name), cltts_choice_to_string (&choice));
    if (voice->id && (voice->model == usual->model || !g_hash_table_contains (map, voice->id)))
      g_hash_table_insert (map, g_strdup (voice->id), cltts_choice_to_string (&choice));
  }
  for (GList *alias = aliases; alias; alias = alias->next) {
    g_auto (ClttsChoice) choice = { 0 };

    if (cltts_choice_init (&choice, models, "", alias->data, NULL) && choice.model)
      g_hash_table_insert (map, g_strdup (alias->data), cltts_choice_to_string (&choice));
  }
  return map;
}

GPtrArray *
cltts_choices_list (const ClttsModels *models)
{
  GPtrArray *voices = cltts_catalogue_list_voices (models->catalogue, NULL);
  ClttsCatalogueVoice *first = voices->pdata[0];

  if (models->default_voice) {
    g_strfreev (first->languages);
    first->languages = cltts_catalogue_model_list_languages (first->model, models->default_voice);
  }
  return voices;
}

gboolean
cltts_choice_init_for_option (ClttsChoice *self, const ClttsModels *models, const gchar *option,
    const gchar *name, GError **error)
{
  *self = (ClttsChoice){ .model = models->catalogue->models->pdata[0] };
  return resolve (self, models, name) ||
      cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
          "No model that is served has the voice %s of %s. `cltts voices --installed` lists the "
          "voices; add their model with --model.",
          name, option);
}

gboolean
cltts_choices_add_alias (ClttsModels *models, const gchar *alias, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (alias, "=", 2);
  g_auto (ClttsChoice) choice = { 0 };

  if (g_strv_length (parts) != 2 || !*parts[0] || !*parts[1])
    return cltts_command_misuse ("--alias takes NAME=VOICE, such as alloy=af_heart", error);
  if (!cltts_choice_init_for_option (&choice, models, "--alias", parts[1], error))
    return FALSE;
  g_hash_table_insert (models->aliases, g_strdup (parts[0]), g_strdup (parts[1]));
  return TRUE;
}
