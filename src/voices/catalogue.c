#include "src/voices/catalogue.h"

#include <unicode/uloc.h>

#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/error.h"
#include "src/text/core/language-code.h"
#include "src/voices/suggest.h"

/* Models */

static void
model_free (ClttsCatalogueModel *self)
{
  g_clear_pointer (&self->description, cltts_model_free);
  g_free (self->identity);
  g_free (self->source);
  g_free (self->name);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsCatalogueModel, model_free)

/* A model that is given by its path is named after the path's last part. */
static ClttsCatalogueModel *
model_new (const gchar *source, gboolean may_be_path)
{
  g_autofree gchar *path = g_canonicalize_filename (source, NULL);
  g_autofree gchar *file = g_filename_display_basename (path);
  return cltts_new (ClttsCatalogueModel, .source = g_strdup (source),
      .name = may_be_path && g_file_test (source, G_FILE_TEST_EXISTS)
          ? cltts_regex_replace ("\\.onnx(\\.json)?$", file, "")
          : g_utf8_make_valid (cltts_store_expand_name (source), -1));
}

gboolean
cltts_catalogue_model_refresh (ClttsCatalogueModel *self, GError **error)
{
  ClttsModelSpec spec = { 0 };
  g_autofree gchar *path = cltts_store_resolve (self->source, &spec.family, error);
  g_autofree gchar *identity = NULL;
  ClttsModel *description = NULL;

  spec.path = path;
  identity = path ? cltts_model_spec_identify (&spec) : NULL;
  if (identity && g_strcmp0 (identity, self->identity) != 0)
    description = cltts_model_open (&spec, error);
  if (!description)
    return FALSE;
  g_clear_pointer (&self->description, cltts_model_free);
  g_free (self->identity);
  self->description = description;
  self->identity = g_steal_pointer (&identity);
  return TRUE;
}

const ClttsModel *
cltts_catalogue_model_describe (ClttsCatalogueModel *self, GError **error)
{
  if (!self->description)
    cltts_catalogue_model_refresh (self, error);
  return self->description;
}

/* Returns: (nullable): NULL if the model is gone */
static const ClttsModelFamily *
find_family (const ClttsCatalogueModel *model)
{
  const ClttsModelFamily *family = model->description ? model->description->family : NULL;

  if (!family)
    g_free (cltts_store_resolve (model->source, &family, NULL));
  return family;
}

ClttsCatalogue *
cltts_catalogue_new_closed (void)
{
  return cltts_new (ClttsCatalogue,
      .models = g_ptr_array_new_with_free_func ((GDestroyNotify) model_free), .is_closed = TRUE);
}

ClttsCatalogue *
cltts_catalogue_new_installed (void)
{
  ClttsCatalogue *self = cltts_catalogue_new_closed ();
  g_auto (GStrv) names = cltts_store_list_models ();

  self->is_closed = FALSE;
  for (guint f = 0; cltts_families[f]; f++) {
    for (guint i = 0; names[i]; i++) {
      g_autoptr (ClttsCatalogueModel) model = model_new (names[i], FALSE);
      gint index = g_str_equal (names[i], CLTTS_DEFAULT_MODEL) ? 0 : -1;

      if (find_family (model) == cltts_families[f])
        g_ptr_array_insert (self->models, index, g_steal_pointer (&model));
    }
  }
  return self;
}

void
cltts_catalogue_free (ClttsCatalogue *self)
{
  g_ptr_array_unref (self->models);
  g_free (self);
}

gboolean
cltts_catalogue_add (ClttsCatalogue *self, const gchar *source, GError **error)
{
  g_autoptr (ClttsCatalogueModel) model = model_new (source, TRUE);

  if (!cltts_catalogue_model_describe (model, error))
    return FALSE;
  if (cltts_catalogue_find_model (self, model->name))
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "model",
        "Two models are called \"%s\". Give each once, or rename one.", model->name);
  g_ptr_array_add (self->models, g_steal_pointer (&model));
  return TRUE;
}

ClttsCatalogueModel *
cltts_catalogue_find_model (const ClttsCatalogue *self, const gchar *name)
{
  for (guint i = 0; i < self->models->len; i++) {
    ClttsCatalogueModel *model = self->models->pdata[i];

    if (g_str_equal (model->name, name) ||
        g_str_equal (model->name, cltts_store_expand_name (name)))
      return model;
  }
  return NULL;
}

/* Voices by language */

static void
voice_free (ClttsCatalogueVoice *self)
{
  g_strfreev (self->languages);
  g_free (self->name);
  g_free (self);
}

static void
add_voice (GPtrArray *voices, ClttsCatalogueModel *model, const ClttsVoiceInfo *info)
{
  g_auto (GStrv) readable = g_strsplit (model->description->languages, " ", -1);
  g_auto (GStrv) own =
      g_strsplit (info->languages ? info->languages : model->description->languages, " ", -1);
  g_autoptr (GStrvBuilder) languages = g_strv_builder_new ();
  ClttsCatalogueVoice *voice = g_new (ClttsCatalogueVoice, 1);

  for (guint i = 0; own[i]; i++) {
    const gchar *code = cltts_language_code_intern (own[i]);

    if (code && g_strv_contains ((const gchar *const *) readable, own[i]))
      g_strv_builder_add (languages, code);
    /* Unless a model tells the language by itself, a voice reads only its first language. */
    if (!(model->description->capabilities & CLTTS_MODEL_ANY_LANGUAGE))
      break;
  }
  *voice = (ClttsCatalogueVoice){ .model = model,
    .id = info->name,
    .name = g_strjoin ("#", model->name, info->name, NULL),
    .languages = g_strv_builder_end (languages),
    .gender = info->gender };
  g_ptr_array_add (voices, voice);
}

static void
add_voices (GPtrArray *voices, ClttsCatalogueModel *model)
{
  const ClttsModel *description = cltts_catalogue_model_describe (model, NULL);
  g_autoptr (GArray) named = description ? cltts_model_list_voices (description) : NULL;

  if (!description)
    return;
  add_voice (voices, model, &(ClttsVoiceInfo){ 0 });
  for (GStrv name = description->speakers; name && *name; name++)
    add_voice (voices, model, &(ClttsVoiceInfo){ .name = *name });
  for (guint i = 0; i < named->len; i++)
    add_voice (voices, model, &g_array_index (named, ClttsVoiceInfo, i));
}

GStrv
cltts_catalogue_model_list_languages (ClttsCatalogueModel *self, const gchar *voice)
{
  g_autoptr (GPtrArray) voices = g_ptr_array_new_with_free_func ((GDestroyNotify) voice_free);
  GStrv languages = (gchar *[]){ NULL };

  /* The model's default voice is listed first, so a named voice takes its place. */
  add_voices (voices, self);
  for (guint i = 0; i < voices->len; i++) {
    const ClttsCatalogueVoice *listed = voices->pdata[i];

    if (!listed->id || (voice && g_str_has_prefix (voice + strspn (voice, " "), listed->id)))
      languages = listed->languages;
  }
  return g_strdupv (languages);
}

GStrv
cltts_named_voice_list_languages (const ClttsNamedVoice *self)
{
  g_autoptr (ClttsCatalogueModel) model = model_new (self->model, TRUE);

  return cltts_catalogue_model_list_languages (model, self->voice);
}

/* Returns: (nullable): the code among the languages of @voices that suits @language best */
static const gchar *
find_nearest_code (const GPtrArray *voices, const gchar *language)
{
  g_autoptr (GPtrArray) codes = g_ptr_array_new ();
  gint best;

  for (guint i = 0; i < voices->len; i++) {
    for (GStrv code = ((ClttsCatalogueVoice *) voices->pdata[i])->languages; *code; code++) {
      if (!g_ptr_array_find_with_equal_func (codes, *code, g_str_equal, NULL))
        g_ptr_array_add (codes, *code);
    }
  }
  best = cltts_language_code_match (language, (const gchar *const *) codes->pdata, codes->len);
  return best < 0 ? NULL : codes->pdata[best];
}

GPtrArray *
cltts_catalogue_list_voices (ClttsCatalogue *self, const gchar *language)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) voice_free);
  GPtrArray *suitable;
  const gchar *code;

  for (guint i = 0; i < self->models->len; i++)
    add_voices (all, self->models->pdata[i]);
  if (!language)
    return g_steal_pointer (&all);

  suitable = g_ptr_array_new_with_free_func ((GDestroyNotify) voice_free);
  while ((code = find_nearest_code (all, language))) {
    for (guint i = 0; i < all->len;) {
      if (g_strv_contains (
              (const gchar *const *) ((ClttsCatalogueVoice *) all->pdata[i])->languages, code))
        g_ptr_array_add (suitable, g_ptr_array_steal_index (all, i));
      else
        i++;
    }
  }
  return suitable;
}

/* Returns: (transfer full) (nullable): the name of a model of @distribution that reads @language */
static gchar *
recommend (const ClttsDistribution *distribution, const gchar *language)
{
  g_auto (GStrv) names =
      g_strsplit (distribution->collection ? distribution->collection->recommended : "", " ", -1);
  g_autoptr (GPtrArray) codes = g_ptr_array_new_with_free_func (g_free);
  gint best;

  for (const ClttsKnownModel *known = distribution->known_models; known && known->name; known++) {
    g_auto (GStrv) own = g_strsplit (known->languages, " ", -1);

    if (cltts_language_code_find (language, own) >= 0)
      return g_strdup (known->name);
  }
  for (guint i = 0; names[i]; i++)
    g_ptr_array_add (codes, g_strndup (names[i], strcspn (names[i], "-")));
  best = cltts_language_code_match (language, (const gchar *const *) codes->pdata, codes->len);
  return best < 0 ? NULL : g_strdup (names[best]);
}

gboolean
cltts_catalogue_refuse_language (const gchar *language, GError **error)
{
  const ClttsLanguageBase base = cltts_language_code_get_base (language);
  g_autoptr (GString) commands = g_string_new (NULL);
  g_autofree gchar *name = NULL;
  UChar wide_name[ULOC_FULLNAME_CAPACITY] = { 0 };
  UErrorCode status = U_ZERO_ERROR;

  uloc_getDisplayLanguage (base.name, "en", wide_name, G_N_ELEMENTS (wide_name) - 1, &status);
  name = g_utf16_to_utf8 (wide_name, -1, NULL, NULL, NULL);
  for (guint i = 0; cltts_families[i]; i++) {
    g_autofree gchar *model = recommend (cltts_families[i]->distribution, language);

    if (model)
      g_string_append_printf (commands, "%s`cltts pull %s`", commands->len ? " or " : "", model);
  }
  if (commands->len == 0)
    g_string_printf (commands, "`cltts pull`, if `cltts voices %s_` lists any", base.name);
  return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "No installed voice reads %s (%s). Download one with %s. To hear the text in a voice of "
      "another language, name that voice.",
      name, base.name, commands->str);
}

/* Voices by name */

void
cltts_named_voice_clear (ClttsNamedVoice *self)
{
  g_clear_pointer (&self->model, g_free);
  g_clear_pointer (&self->voice, g_free);
  g_clear_pointer (&self->advice, g_free);
}

void
cltts_named_voice_advise (const gchar *advice, GError **error)
{
  if (advice && error && *error && g_strcmp0 (cltts_error_get_setting (*error), "voice-id") == 0) {
    g_autofree gchar *message = (*error)->message;

    (*error)->message = g_strconcat (message, advice, NULL);
  }
}

/* Fills @found if @model has the voice @name. */
static gboolean
find_in_model (ClttsCatalogueModel *model, const gchar *name, ClttsNamedVoice *found)
{
  const ClttsModelFamily *family = find_family (model);

  /* Such a model has a tokenizer that is slow to read, and the lookup does not need the model. */
  if (family && (family->takes_saved_voices || cltts_catalogue_model_describe (model, NULL)))
    found->voice = family->find_voice (model->description, name);
  if (found->voice)
    found->model = g_strdup (model->source);
  return found->voice != NULL;
}

/* Fills @found if @name is "model" or "model#voice". */
static gboolean
find_by_model (ClttsCatalogue *self, const gchar *name, ClttsNamedVoice *found)
{
  const gchar *ends[] = { name + strlen (name), strchr (name, '#'), strrchr (name, '#') };

  /* The last "#" is tried too, since a model's path may have one of its own. */
  for (guint i = 0; i < G_N_ELEMENTS (ends) && ends[i]; i++) {
    const gchar *end = ends[i];
    g_autofree gchar *source = g_strndup (name, end - name);
    g_autofree gchar *prefix = g_strconcat (source, "#", NULL);
    g_autoptr (GString) voice = g_string_new (*end ? end + 1 : "");
    g_autoptr (ClttsCatalogueModel) outsider = NULL;
    ClttsCatalogueModel *model = cltts_catalogue_find_model (self, source);

    if (!model && !self->is_closed && *source && cltts_store_is_model (source))
      model = outsider = model_new (source, TRUE);
    if (!model)
      continue;
    /* Clients blend the names as lists give them: kokoro#af_bella+kokoro#af_sky. */
    g_string_replace (voice, prefix, "", 0);
    if (voice->len > 0 && find_in_model (model, voice->str, found))
      return TRUE;
    found->model = g_strdup (model->source);
    found->voice = voice->len > 0 ? g_strdup (voice->str) : NULL;
    return voice->len == 0;
  }
  return FALSE;
}

/* Returns: (transfer full): the advice for a @name that was not found */
static gchar *
advise (ClttsCatalogue *self, ClttsCatalogueModel *preferred, const gchar *name)
{
  g_auto (GStrv) saved = self->is_closed ? g_new0 (gchar *, 1) : cltts_store_list_voices ();
  const gchar *publisher = self->is_closed ? NULL : cltts_families_find_publisher (name);
  g_autoptr (GPtrArray) voices = cltts_catalogue_list_voices (self, NULL);
  g_autoptr (GPtrArray) names = self->is_closed ? g_ptr_array_new () : cltts_families_list_known ();

  if (g_strv_contains ((const gchar *const *) saved, name))
    return g_strdup_printf (
        " %s is a saved voice, which needs a model that clones. `cltts voices clon` lists those.",
        name);
  if (publisher)
    return g_strdup_printf (" %s is a voice that `cltts pull %s` downloads.", name, publisher);
  add_voices (voices, preferred);
  for (guint i = 0; i < voices->len; i++) {
    const ClttsCatalogueVoice *voice = voices->pdata[i];

    g_ptr_array_add (names, (gpointer) (voice->id ? voice->id : voice->name));
  }
  for (guint i = 0; saved[i]; i++)
    g_ptr_array_add (names, saved[i]);
  return cltts_suggest (name, names);
}

gboolean
cltts_catalogue_resolve (
    ClttsCatalogue *self, const gchar *preferred, const gchar *name, ClttsNamedVoice *found)
{
  g_autoptr (ClttsCatalogueModel) outsider = model_new (preferred, TRUE);
  g_autoptr (ClttsCatalogue) installed = NULL;
  ClttsCatalogueModel *first = outsider;
  /* Every model with several speakers has a speaker 0, so a number tells no model, unless the
   * user has chosen the catalogue's models. */
  gboolean is_number =
      !(self && self->is_closed) && g_ascii_string_to_unsigned (name, 10, 0, G_MAXUINT, NULL, NULL);

  *found = (ClttsNamedVoice){ 0 };
  for (guint i = 0; self && i < self->models->len; i++) {
    if (g_str_equal (((ClttsCatalogueModel *) self->models->pdata[i])->source, preferred))
      first = self->models->pdata[i];
  }
  if (find_in_model (first, name, found))
    return TRUE;
  if (!self)
    self = installed = cltts_catalogue_new_installed ();
  if (find_by_model (self, name, found))
    return TRUE;
  for (guint i = 0; i < self->models->len && !found->model && !is_number; i++) {
    if (find_in_model (self->models->pdata[i], name, found))
      return TRUE;
  }
  if (!found->model)
    *found = (ClttsNamedVoice){ .model = g_strdup (preferred), .voice = g_strdup (name) };
  found->advice = advise (self, first, found->voice);
  return FALSE;
}
