#include "gst/server/core/models.h"

#include "gst/command/commands.h"
#include "gst/lib/hold-private.h"
#include "gst/lib/settings-private.h"
#include "opencl/device/programs.h"
#include "src/formats/file.h"

typedef struct {
  ClttsModels *models;
  ClttsCatalogueModel *model;
  GstClttsModelHold *hold; /* nullable */
  GError *error;           /* nullable: why there is no hold */
  gchar *lexicon;          /* nullable: the identity of the lexicon's file at the last load */
  gboolean is_loading, is_kept;
  guint n_users;
  guint expiry; /* the timer that frees a model without users */
} Loaded;

/* Work on other threads. To load a model takes seconds, and to free one waits for its device. */

static void
run_in_thread (ClttsModels *self, GTaskThreadFunc work, gpointer object, GAsyncReadyCallback done,
    gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, self->stopping, done, user_data);

  self->n_threads++;
  g_task_set_task_data (task, object, NULL);
  g_task_run_in_thread (task, work);
}

static void
unref_in_thread (GTask *task, gpointer unused, gpointer object, GCancellable *cancellable)
{
  g_object_unref (object);
  g_task_return_boolean (task, TRUE);
}

static void
on_released (GObject *unused, GAsyncResult *result, gpointer models)
{
  ((ClttsModels *) models)->n_threads--;
}

static void
release (Loaded *self)
{
  if (self->hold)
    run_in_thread (
        self->models, unref_in_thread, g_steal_pointer (&self->hold), on_released, self->models);
}

static void
load_in_thread (GTask *task, gpointer unused, gpointer data, GCancellable *cancellable)
{
  g_autoptr (GstClttsSettings) settings = data;
  GError *error = NULL;
  g_autoptr (GstClttsModelHold) hold = gst_cltts_model_hold_new (settings, &error);

  if (hold && gst_cltts_model_hold_wait (hold, cancellable, &error)) {
    /* After a first start, to save the kernels later would hold up the first clients. */
    cltts_programs_save (
        cltts_engine_get_device (gst_cltts_model_hold_get_engine (hold))->programs);
    g_task_return_pointer (task, g_steal_pointer (&hold), g_object_unref);
  } else {
    g_clear_object (&hold);
    g_task_return_error (task, error);
  }
}

static gboolean
expire (gpointer data)
{
  Loaded *self = data;

  self->expiry = 0;
  release (self);
  return G_SOURCE_REMOVE;
}

static void
restart_expiry (Loaded *self)
{
  guint seconds = gst_cltts_settings_get_config (self->models->settings)->keep_alive;

  g_clear_handle_id (&self->expiry, g_source_remove);
  if (!self->is_kept && self->n_users == 0)
    self->expiry = g_timeout_add_seconds (seconds, expire, self);
}

static void
on_load_ended (GObject *unused, GAsyncResult *result, gpointer data)
{
  Loaded *self = data;
  g_autoptr (GError) error = NULL;
  GstClttsModelHold *hold = g_task_propagate_pointer (G_TASK (result), &error);

  self->models->n_threads--;
  self->is_loading = FALSE;
  g_clear_error (&self->error);
  if (hold) {
    release (self);
    self->hold = hold;
  } else if (self->hold) {
    cltts_command_log ("%s goes on as it was loaded before. %s", self->model->name, error->message);
  } else {
    self->error = g_steal_pointer (&error);
  }
  restart_expiry (self);
  self->models->on_loaded (self->models->user_data);
}

/* Returns: (transfer full) (nullable) */
static gchar *
identify_lexicon (const ClttsModels *self)
{
  const gchar *path = gst_cltts_settings_get_config (self->settings)->lexicon;

  return path ? cltts_file_identify (path) : NULL;
}

static void
load (Loaded *self)
{
  ClttsModels *models = self->models;
  GstClttsSettings *settings = gst_cltts_settings_copy (models->settings);

  g_object_set (settings, "model", self->model->source, "keep-alive", 0, NULL);
  if (models->default_voice && self->model == models->catalogue->models->pdata[0])
    g_object_set (settings, "voice-id", models->default_voice, "reference", NULL, NULL);
  g_free (self->lexicon);
  self->lexicon = identify_lexicon (models);
  self->is_loading = TRUE;
  run_in_thread (models, load_in_thread, settings, on_load_ended, self);
}

static Loaded *
get_loaded (const ClttsModels *self, ClttsCatalogueModel *model)
{
  Loaded *loaded = g_hash_table_lookup (self->loaded, model);

  if (!loaded) {
    loaded = g_new (Loaded, 1);
    *loaded = (Loaded){ .models = (ClttsModels *) self, .model = model };
    g_hash_table_insert (self->loaded, model, loaded);
  }
  return loaded;
}

static void
loaded_free (gpointer data)
{
  g_autofree Loaded *self = data;

  g_clear_handle_id (&self->expiry, g_source_remove);
  g_clear_object (&self->hold);
  g_clear_error (&self->error);
  g_free (self->lexicon);
}

/* The catalogue */

static gboolean
add_installed (ClttsCatalogue *catalogue, GError **error)
{
  g_autoptr (ClttsCatalogue) installed = cltts_catalogue_new_installed ();

  for (guint i = 0; i < installed->models->len; i++) {
    const ClttsCatalogueModel *model = installed->models->pdata[i];
    g_autoptr (GError) problem = NULL;

    if (!cltts_catalogue_add (catalogue, model->source, &problem))
      cltts_command_log ("%s is left out. %s", model->name, problem->message);
  }
  /* With no model, this error tells how to get one. */
  return catalogue->models->len > 0 || cltts_catalogue_add (catalogue, CLTTS_DEFAULT_MODEL, error);
}

/* A name that is not found may be a voice's file. If it is not, the first load says so. */
static void
set_default_voice (ClttsModels *self, const gchar *name)
{
  GPtrArray *models = self->catalogue->models;
  g_auto (ClttsNamedVoice) found = { 0 };

  cltts_catalogue_resolve (
      self->catalogue, ((ClttsCatalogueModel *) models->pdata[0])->source, name, &found);
  for (guint i = 0; i < models->len; i++) {
    if (g_str_equal (((ClttsCatalogueModel *) models->pdata[i])->source, found.model))
      g_ptr_array_insert (models, 0, g_ptr_array_steal_index (models, i));
  }
  self->default_voice = g_steal_pointer (&found.voice);
}

ClttsModels *
cltts_models_new (GstClttsSettings *settings, GStrv sources, const gchar *voice, GError **error)
{
  g_autoptr (ClttsCatalogue) catalogue = cltts_catalogue_new_closed ();
  ClttsModels *self;

  for (guint i = 0; sources && sources[i]; i++) {
    if (!cltts_catalogue_add (catalogue, sources[i], error))
      return NULL;
  }
  if (!sources && !add_installed (catalogue, error))
    return NULL;
  self = g_new (ClttsModels, 1);
  *self = (ClttsModels){ .catalogue = g_steal_pointer (&catalogue),
    .aliases = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .settings = g_object_ref (settings),
    .loaded = g_hash_table_new_full (NULL, NULL, NULL, loaded_free),
    .stopping = g_cancellable_new () };
  if (voice)
    set_default_voice (self, voice);
  return self;
}

void
cltts_models_free (ClttsModels *self)
{
  g_cancellable_cancel (self->stopping);
  while (self->n_threads > 0)
    g_main_context_iteration (NULL, TRUE);
  g_hash_table_unref (self->loaded);
  g_hash_table_unref (self->aliases);
  cltts_catalogue_free (self->catalogue);
  g_object_unref (self->settings);
  g_object_unref (self->stopping);
  g_free (self->default_voice);
  g_free (self);
}

/* Loading */

void
cltts_models_keep (ClttsModels *self, ClttsCatalogueModel *model)
{
  cltts_command_log ("Loading %s", model->name);
  get_loaded (self, model)->is_kept = TRUE;
  load (get_loaded (self, model));
}

gboolean
cltts_models_are_ready (const ClttsModels *self, GError **error)
{
  for (guint i = 0; i < self->catalogue->models->len; i++) {
    const Loaded *loaded = get_loaded (self, self->catalogue->models->pdata[i]);

    if (loaded->is_kept && loaded->error)
      g_propagate_error (error, g_error_copy (loaded->error));
    if (loaded->is_kept && !loaded->hold)
      return FALSE;
  }
  return TRUE;
}

void
cltts_models_refresh (ClttsModels *self)
{
  g_autofree gchar *lexicon = identify_lexicon (self);

  for (guint i = 0; i < self->catalogue->models->len; i++) {
    Loaded *loaded = get_loaded (self, self->catalogue->models->pdata[i]);
    gboolean has_changed = !loaded->is_loading && cltts_catalogue_model_refresh (loaded->model);

    if (!loaded->hold || loaded->is_loading)
      continue;
    if (has_changed)
      cltts_command_log ("The files of %s have changed, and are loaded.", loaded->model->name);
    if (has_changed || g_strcmp0 (lexicon, loaded->lexicon) != 0)
      load (loaded);
  }
}

void
cltts_models_use (ClttsModels *self, ClttsCatalogueModel *model)
{
  Loaded *loaded = get_loaded (self, model);

  loaded->n_users++;
  restart_expiry (loaded);
  if (!loaded->hold && !loaded->is_loading)
    load (loaded);
}

void
cltts_models_unuse (ClttsModels *self, ClttsCatalogueModel *model)
{
  get_loaded (self, model)->n_users--;
  restart_expiry (get_loaded (self, model));
}

gboolean
cltts_models_is_loading (const ClttsModels *self, ClttsCatalogueModel *model)
{
  return get_loaded (self, model)->is_loading;
}

const ClttsModel *
cltts_models_describe_loaded (const ClttsModels *self, ClttsCatalogueModel *model)
{
  GstClttsModelHold *hold = get_loaded (self, model)->hold;

  return hold ? cltts_engine_get_model (gst_cltts_model_hold_get_engine (hold)) : NULL;
}

void
cltts_models_lend (ClttsModels *self, ClttsCatalogueModel *model, GstClttsSession *session)
{
  if (get_loaded (self, model)->hold)
    gst_cltts_model_hold_lend (get_loaded (self, model)->hold, session);
}
