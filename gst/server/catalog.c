#include "gst/server/catalog.h"

#include "gst/command/commands.h"
#include "gst/server/error.h"
#include "src/error.h"
#include "src/text/core/language-code.h"
#include "src/voices/store.h"

#define DEFAULT_MODELS "^(|default|tts-1.*|gpt-.*tts.*)$"
#define DEFAULT_VOICES \
  "(?i)^(|default|alloy|ash|ballad|cedar|coral|echo|fable|marin|nova|onyx|sage|shimmer|verse)$"

static void
offer_free (gpointer data)
{
  g_autofree ClttsOffer *offer = data;

  cltts_model_free (offer->model);
  g_free (offer->identity);
  g_free (offer->source);
  g_free (offer->name);
}

/* A name stays. Of a path, only the last part is told to clients. */
static gchar *
make_name (const gchar *source)
{
  g_autofree gchar *path = g_canonicalize_filename (source, NULL);
  g_autoptr (GRegex) rest = g_regex_new ("^.*/|\\.onnx(\\.json)?$", G_REGEX_RAW, 0, NULL);

  return g_file_test (source, G_FILE_TEST_EXISTS)
      ? g_regex_replace_literal (rest, path, -1, 0, "", 0, NULL)
      : g_strdup (cltts_store_expand_name (source));
}

/* Returns: (transfer full) (nullable): NULL if the model is gone */
static gchar *
identify (const gchar *source)
{
  ClttsModelSpec spec = { 0 };
  g_autofree gchar *path = cltts_store_resolve (source, &spec.family, NULL);

  spec.path = path;
  return path ? cltts_model_spec_identify (&spec) : NULL;
}

static gboolean
add (ClttsCatalog *self, const gchar *source, GError **error)
{
  g_autofree gchar *identity = identify (source);
  g_autoptr (ClttsModel) model = cltts_store_open (source, error);
  g_autofree gchar *name = make_name (source);

  if (!model)
    return FALSE;
  if (cltts_catalog_find (self, name)) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "Two models are called \"%s\". Give each once, or rename one", name);
    return FALSE;
  }
  g_ptr_array_add (self->offers,
      g_memdup2 (&(ClttsOffer){ .name = g_steal_pointer (&name),
                     .source = g_strdup (source),
                     .model = g_steal_pointer (&model),
                     .identity = g_steal_pointer (&identity) },
          sizeof (ClttsOffer)));
  return TRUE;
}

static gboolean
add_installed (ClttsCatalog *self, GError **error)
{
  g_auto (GStrv) names = cltts_store_list_models ();

  /* With none, this error tells how to get one. */
  if ((!*names || g_strv_contains ((const gchar *const *) names, CLTTS_DEFAULT_MODEL)) &&
      !add (self, CLTTS_DEFAULT_MODEL, error))
    return FALSE;
  for (guint i = 0; names[i]; i++) {
    g_autoptr (GError) problem = NULL;

    if (!g_str_equal (names[i], CLTTS_DEFAULT_MODEL) && !add (self, names[i], &problem))
      cltts_command_log ("%s is left out. %s", names[i], problem->message);
  }
  return self->offers->len > 0 || add (self, CLTTS_DEFAULT_MODEL, error);
}

ClttsCatalog *
cltts_catalog_new (GStrv models, const gchar *voice, GError **error)
{
  ClttsCatalog *self = g_new (ClttsCatalog, 1);
  gboolean ok = TRUE;

  *self = (ClttsCatalog){ .offers = g_ptr_array_new_with_free_func (offer_free),
    .voice = g_strdup (voice),
    .aliases = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
  for (guint i = 0; ok && models && models[i]; i++)
    ok = add (self, models[i], error);
  if (!ok || (!models && !add_installed (self, error)))
    g_clear_pointer (&self, cltts_catalog_free);
  return self;
}

void
cltts_catalog_free (ClttsCatalog *self)
{
  g_ptr_array_unref (self->offers);
  g_hash_table_unref (self->aliases);
  g_free (self->voice);
  g_free (self);
}

void
cltts_catalog_refresh (ClttsCatalog *self)
{
  for (guint i = 0; i < self->offers->len; i++) {
    ClttsOffer *offer = self->offers->pdata[i];
    g_autofree gchar *identity = identify (offer->source);
    ClttsModel *model = identity && g_strcmp0 (identity, offer->identity) != 0
        ? cltts_store_open (offer->source, NULL)
        : NULL;

    if (!model)
      continue;
    cltts_command_log ("The files of %s have changed, so it is loaded again.", offer->name);
    cltts_model_free (offer->model);
    offer->model = model;
    g_free (offer->identity);
    offer->identity = g_steal_pointer (&identity);
  }
}

GArray *
cltts_catalog_list_voices (const ClttsCatalog *self)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (ClttsOfferedVoice));

  for (guint i = 0; i < self->offers->len; i++) {
    const ClttsOffer *offer = self->offers->pdata[i];
    g_autoptr (GArray) voices = cltts_model_list_voices (offer->model);
    ClttsOfferedVoice entry = { .offer = offer, .languages = offer->model->languages };

    g_array_append_val (all, entry);
    for (GStrv speaker = offer->model->speakers; speaker && *speaker; speaker++) {
      entry.voice = *speaker;
      g_array_append_val (all, entry);
    }
    for (guint j = 0; j < voices->len; j++) {
      entry.voice = g_array_index (voices, ClttsVoiceInfo, j).name;
      entry.languages = g_array_index (voices, ClttsVoiceInfo, j).languages;
      g_array_append_val (all, entry);
    }
  }
  return all;
}

const ClttsOffer *
cltts_catalog_find (const ClttsCatalog *self, const gchar *name)
{
  for (guint i = 0; i < self->offers->len; i++) {
    const ClttsOffer *offer = self->offers->pdata[i];

    if (g_str_equal (offer->name, name) ||
        g_str_equal (offer->name, cltts_store_expand_name (name)))
      return offer;
  }
  return NULL;
}

static gboolean
has_language (const gchar *languages, const gchar *language, gboolean with_region)
{
  g_auto (GStrv) codes = g_strsplit (languages, " ", -1);

  for (guint i = 0; codes[i]; i++) {
    if ((with_region ? cltts_language_code_equals : cltts_language_code_is_same) (
            codes[i], language))
      return TRUE;
  }
  return FALSE;
}

gboolean
cltts_languages_contain (const gchar *languages, const gchar *language)
{
  return has_language (languages, language, FALSE);
}

/* A model's first language is that of its default voice. Returns: (transfer none) */
static const gchar *
find_voice_for (const ClttsModel *model, const gchar *language, gboolean with_region)
{
  g_autofree gchar *usual = g_strndup (model->languages, strcspn (model->languages, " "));
  g_autoptr (GArray) voices = cltts_model_list_voices (model);

  if (model->capabilities & CLTTS_MODEL_ANY_LANGUAGE || has_language (usual, language, with_region))
    return "";
  for (guint i = 0; i < voices->len; i++) {
    const ClttsVoiceInfo *voice = &g_array_index (voices, ClttsVoiceInfo, i);

    if (has_language (voice->languages, language, with_region))
      return voice->name;
  }
  return "";
}

const gchar *
cltts_offer_find_language (const ClttsOffer *self, const gchar *language)
{
  return find_voice_for (
      self->model, language, has_language (self->model->languages, language, TRUE));
}

gchar *
cltts_choice_dup_languages (const ClttsChoice *self)
{
  const ClttsModel *model = self->offer->model;
  g_autoptr (GArray) voices = cltts_model_list_voices (model);

  if (model->capabilities & CLTTS_MODEL_ANY_LANGUAGE)
    return g_strdup (model->languages);
  for (guint i = 0; self->voice && i < voices->len; i++) {
    const ClttsVoiceInfo *voice = &g_array_index (voices, ClttsVoiceInfo, i);

    if (g_str_has_prefix (self->voice, voice->name))
      return g_strdup (voice->languages);
  }
  return g_strndup (model->languages, strcspn (model->languages, " "));
}

const ClttsOffer *
cltts_catalog_find_language (const ClttsCatalog *self, const gchar *language, const gchar **voice)
{
  *voice = "";
  for (gint with_region = TRUE; with_region >= FALSE; with_region--) {
    for (guint i = 0; i < self->offers->len; i++) {
      const ClttsOffer *offer = self->offers->pdata[i];

      if (!has_language (offer->model->languages, language, with_region))
        continue;
      *voice = find_voice_for (offer->model, language, with_region);
      return offer;
    }
  }
  return NULL;
}

static gboolean
choose_default_voice (const ClttsCatalog *self, const ClttsOffer *offer, ClttsChoice *choice)
{
  choice->offer = offer;
  choice->voice = offer == self->offers->pdata[0] ? g_strdup (self->voice) : NULL;
  return TRUE;
}

/* Returns: whether @offer has a voice called @name */
static gboolean
choose_voice (const ClttsOffer *offer, const gchar *name, ClttsChoice *choice)
{
  choice->offer = offer;
  choice->voice = offer->model->family->find_voice (offer->model, name);
  return choice->voice != NULL;
}

static gboolean
choose (const ClttsCatalog *self, const gchar *model, const gchar *voice, ClttsChoice *choice,
    GError **error)
{
  const ClttsOffer *asked = cltts_catalog_find (self, model);
  const ClttsOffer *offer = asked ? asked : self->offers->pdata[0];
  const gchar *hash = strchr (voice, '#');
  g_autofree gchar *before = g_strndup (voice, strcspn (voice, "#"));
  const ClttsOffer *named = cltts_catalog_find (self, before);

  if (!asked && !g_regex_match_simple (DEFAULT_MODELS, model, G_REGEX_RAW, 0))
    return cltts_refuse_member (error, SOUP_STATUS_NOT_FOUND, "model",
        "There is no such \"model\" here. /v1/models lists them; tts-1 is the default.");
  if (choose_voice (offer, voice, choice))
    return TRUE;
  if (named && !hash)
    return choose_default_voice (self, named, choice);
  if (named && choose_voice (named, hash + 1, choice))
    return TRUE;
  if (g_regex_match_simple (DEFAULT_VOICES, voice, G_REGEX_RAW, 0))
    return choose_default_voice (self, offer, choice);
  for (guint i = 1; !asked && i < self->offers->len; i++) {
    if (choose_voice (self->offers->pdata[i], voice, choice))
      return TRUE;
  }
  return cltts_refuse_value (error, "voice-id",
      "There is no such \"voice\" here. Give a name that /v1/audio/voices lists; alloy is the "
      "default.");
}

gboolean
cltts_catalog_choose (const ClttsCatalog *self, const gchar *model, const gchar *voice,
    ClttsChoice *choice, GError **error)
{
  const gchar *meant = g_hash_table_lookup (self->aliases, voice);

  return meant ? choose (self, "", meant, choice, error)
               : choose (self, model, voice, choice, error);
}

gboolean
cltts_catalog_add_alias (ClttsCatalog *self, const gchar *alias, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (alias, "=", 2);
  g_auto (ClttsChoice) choice = { 0 };

  if (g_strv_length (parts) != 2 || !*parts[0] || !*parts[1])
    return cltts_command_misuse ("--alias takes NAME=VOICE, such as alloy=af_heart", error);
  if (!choose (self, "", parts[1], &choice, NULL))
    return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "No model that is served has the voice %s of --alias. `cltts voices --installed` lists the "
        "voices; add their model with --model.",
        parts[1]);
  g_hash_table_insert (self->aliases, g_strdup (parts[0]), g_strdup (parts[1]));
  return TRUE;
}

void
cltts_choice_clear (ClttsChoice *self)
{
  g_clear_pointer (&self->voice, g_free);
}
