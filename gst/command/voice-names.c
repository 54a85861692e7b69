#include "gst/command/voice-names.h"

#include "gst/command/suggest.h"
#include "src/models/store.h"

void
cltts_named_voice_clear (ClttsNamedVoice *self)
{
  g_clear_pointer (&self->model, g_free);
  g_clear_pointer (&self->voice, g_free);
  g_clear_pointer (&self->advice, g_free);
}

/* @names: owns its strings. @more: (nullable) */
static void
add_all (GPtrArray *names, GStrv more)
{
  for (; more && *more; more++)
    g_ptr_array_add (names, g_strdup (*more));
}

static void
add_models (GPtrArray *names)
{
  g_auto (GStrv) installed = cltts_store_list_models ();

  add_all (names, installed);
  for (guint i = 0; cltts_families[i]; i++) {
    for (const ClttsKnownModel *known = cltts_families[i]->distribution->known_models;
         known && known->name; known++)
      g_ptr_array_add (names, g_strdup (known->name));
  }
}

gchar *
cltts_suggest_model (const gchar *typed)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  add_models (names);
  /* A model that is known is not mistyped, but only not installed. */
  return cltts_families_find_known (typed, NULL) ? g_strdup ("") : cltts_suggest (typed, names);
}

/* Looks for the voice @name in @model. @names: gets those that the model has
 * Returns: (transfer full) (nullable): its "voice-id" */
static gchar *
find_in_model (const gchar *model, const gchar *name, GPtrArray *names)
{
  g_autoptr (ClttsModel) opened = cltts_store_open (model, NULL);
  g_autoptr (GArray) voices = NULL;

  if (!opened)
    return NULL;
  voices = cltts_model_list_voices (opened);
  for (guint i = 0; i < voices->len; i++)
    g_ptr_array_add (names, g_strdup (g_array_index (voices, ClttsVoiceInfo, i).name));
  add_all (names, opened->speakers);

  if (opened->capabilities & CLTTS_MODEL_CLONES) {
    g_autofree gchar *saved = cltts_store_find_voice (name, NULL);

    return saved ? g_strdup (name) : NULL;
  }
  return opened->family->find_voice ? opened->family->find_voice (opened, name) : NULL;
}

/* Returns: (transfer none) (nullable): a model that is published with the voice @name */
static const gchar *
find_publisher (const gchar *name)
{
  g_autofree gchar *start = g_strconcat ("voices/", name, ".", NULL);

  for (guint f = 0; cltts_families[f]; f++) {
    const ClttsDistribution *distribution = cltts_families[f]->distribution;
    g_autoptr (GArray) files = g_array_new (FALSE, TRUE, sizeof (ClttsPublishedFile));

    if (distribution->list_published_files)
      distribution->list_published_files (files);
    for (guint i = 0; i < files->len; i++) {
      if (g_str_has_prefix (g_array_index (files, ClttsPublishedFile, i).path, start))
        return distribution->known_models->name;
    }
  }
  return NULL;
}

static gchar *
advise (const gchar *name, GPtrArray *names)
{
  g_autofree gchar *saved = cltts_store_find_voice (name, NULL);
  g_auto (GStrv) all_saved = cltts_store_list_voices ();
  const gchar *publisher = find_publisher (name);

  if (saved && !strchr (name, G_DIR_SEPARATOR))
    return g_strdup_printf (" %s is a saved voice, which needs a model that clones. `cltts voices "
                            "clon` lists those.",
        name);
  if (publisher)
    return g_strdup_printf (" %s is a voice that `cltts pull %s` downloads.", name, publisher);
  add_all (names, all_saved);
  add_models (names);
  return cltts_suggest (name, names);
}

static gboolean
find_in_other_models (ClttsNamedVoice *self, const gchar *name, GPtrArray *names)
{
  g_auto (GStrv) models = cltts_store_list_models ();

  /* A number is a speaker of every model that has several, and names none of them. */
  if (g_ascii_string_to_unsigned (name, 10, 0, G_MAXUINT, NULL, NULL))
    return FALSE;
  for (guint i = 0; models[i]; i++) {
    self->voice = find_in_model (models[i], name, names);
    if (self->voice) {
      self->model = g_strdup (models[i]);
      return TRUE;
    }
  }
  return FALSE;
}

void
cltts_named_voice_find (ClttsNamedVoice *self, const gchar *model, const gchar *name)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  const gchar *hash = strrchr (name, '#');
  g_autofree gchar *before_hash = hash ? g_strndup (name, hash - name) : NULL;

  *self = (ClttsNamedVoice){ .voice = find_in_model (model, name, names) };
  if (self->voice)
    return;
  if (before_hash && cltts_store_is_model (before_hash)) {
    self->model = g_steal_pointer (&before_hash);
    self->voice = g_strdup (hash + 1);
  } else if (cltts_store_is_model (name)) {
    self->model = g_strdup (name);
  } else if (!find_in_other_models (self, name, names)) {
    self->voice = g_strdup (name);
    self->advice = advise (name, names);
  }
}
