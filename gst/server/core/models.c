#include "gst/server/core/models.h"

#include "gst/command/commands.h"
#include "gst/lib/hold-private.h"
#include "gst/lib/settings-private.h"
#include "opencl/base/macros.h"
#include "opencl/device/programs.h"
#include "src/formats/file.h"

typedef struct {
  ClttsModels *models;
  ClttsCatalogueModel *model;
  GPtrArray *holds; /* nullable: GstClttsModelHold, one for each device, and at least one */
  GError *error;    /* nullable: why there are no holds */
  gchar *lexicon;   /* nullable: the identity of the lexicon's file at the last load */
  gboolean is_loading, is_kept;
  guint n_users;
  guint expiry; /* the timer that frees a model without users */
} Loaded;

/* Work on other threads. To load a model takes seconds, and to free one waits for its device. */

/* @work gets @object (nullable), to which the task holds a reference, and @data. */
static void
run_in_thread (ClttsModels *self, GTaskThreadFunc work, gpointer object, gpointer data,
    GAsyncReadyCallback done, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (object, self->stopping, done, user_data);

  self->n_threads++;
  g_task_set_task_data (task, data, NULL);
  g_task_run_in_thread (task, work);
}

static void
unref_in_thread (GTask *task, gpointer unused, gpointer holds, GCancellable *cancellable)
{
  g_ptr_array_unref (holds);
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
  if (self->holds)
    run_in_thread (self->models, unref_in_thread, NULL, g_steal_pointer (&self->holds), on_released,
        self->models);
}

static ClttsDevice *
get_device (GstClttsModelHold *hold)
{
  return cltts_engine_get_device (gst_cltts_model_hold_get_engine (hold));
}

/* Loads the model on the device of @settings, and appends the hold to @holds. */
static gboolean
add_hold (GPtrArray *holds, GstClttsSettings *settings, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstClttsModelHold) hold = gst_cltts_model_hold_new (settings, error);
  g_autoptr (GPtrArray) warnings = NULL;

  if (!hold || !gst_cltts_model_hold_wait (hold, cancellable, error))
    return FALSE;
  warnings = cltts_engine_dup_warnings (gst_cltts_model_hold_get_engine (hold));
  for (guint i = 0; warnings && i < warnings->len; i++)
    cltts_command_log ("%s", ((GError *) warnings->pdata[i])->message);
  /* After a first start, to save the kernels later would hold up the first clients. */
  cltts_programs_save (get_device (hold)->programs);
  g_ptr_array_add (holds, g_steal_pointer (&hold));
  return TRUE;
}

static void
load_in_thread (GTask *task, gpointer settings, gpointer data, GCancellable *cancellable)
{
  const GArray *devices = data;
  g_autoptr (GPtrArray) holds = g_ptr_array_new_with_free_func (g_object_unref);
  GError *error = NULL;

  for (guint i = 0; devices->len > 1 && i < devices->len; i++) {
    g_autoptr (GstClttsSettings) pinned = gst_cltts_settings_copy (settings);
    g_autofree gchar *index = g_strdup_printf ("%u", g_array_index (devices, guint, i));

    g_object_set (pinned, "device", index, NULL);
    if (!add_hold (holds, pinned, cancellable, &error) && !g_cancellable_is_cancelled (cancellable))
      cltts_command_log ("Device %s is left out. %s", index, error->message);
    g_clear_error (&error);
  }
  /* One device is named by the settings themselves, so that "auto" can fall back to the next. */
  if (holds->len > 0 || add_hold (holds, settings, cancellable, &error))
    g_task_return_pointer (task, g_steal_pointer (&holds), (GDestroyNotify) g_ptr_array_unref);
  else
    g_task_return_error (task, error);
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
  GPtrArray *holds = g_task_propagate_pointer (G_TASK (result), &error);

  self->models->n_threads--;
  self->is_loading = FALSE;
  g_clear_error (&self->error);
  if (holds) {
    release (self);
    self->holds = holds;
    for (guint i = 0; i < holds->len; i++)
      cltts_command_log ("%s is loaded on device %u, %s.", self->model->name,
          get_device (holds->pdata[i])->info.index, get_device (holds->pdata[i])->info.name);
  } else if (self->holds) {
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
  g_autoptr (GstClttsSettings) settings = gst_cltts_settings_copy (models->settings);

  g_object_set (settings, "model", self->model->source, "keep-alive", 0, NULL);
  if (models->default_voice && self->model == models->catalogue->models->pdata[0])
    g_object_set (settings, "voice-id", models->default_voice, "reference", NULL, NULL);
  g_free (self->lexicon);
  self->lexicon = identify_lexicon (models);
  self->is_loading = TRUE;
  run_in_thread (models, load_in_thread, settings, models->devices, on_load_ended, self);
}

static Loaded *
get_loaded (const ClttsModels *self, ClttsCatalogueModel *model)
{
  Loaded *loaded = g_hash_table_lookup (self->loaded, model);

  if (!loaded) {
    loaded = cltts_new (Loaded, .models = (ClttsModels *) self, .model = model);
    g_hash_table_insert (self->loaded, model, loaded);
  }
  return loaded;
}

static void
loaded_free (gpointer data)
{
  g_autofree Loaded *self = data;

  g_clear_handle_id (&self->expiry, g_source_remove);
  g_clear_pointer (&self->holds, g_ptr_array_unref);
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
cltts_models_new (
    GstClttsSettings *settings, GStrv sources, GArray *devices, const gchar *voice, GError **error)
{
  g_autoptr (ClttsCatalogue) catalogue = cltts_catalogue_new_closed ();
  ClttsModels *self;

  for (guint i = 0; sources && sources[i]; i++) {
    if (!cltts_catalogue_add (catalogue, sources[i], error))
      return NULL;
  }
  if (!sources && !add_installed (catalogue, error))
    return NULL;
  self = cltts_new (ClttsModels, .catalogue = g_steal_pointer (&catalogue),
      .aliases = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
      .devices = g_array_ref (devices), .settings = g_object_ref (settings),
      .loaded = g_hash_table_new_full (NULL, NULL, NULL, loaded_free),
      .stopping = g_cancellable_new ());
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
  g_array_unref (self->devices);
  g_object_unref (self->settings);
  g_object_unref (self->stopping);
  g_free (self->default_voice);
  g_free (self);
}

/* Loading */

void
cltts_models_keep (ClttsModels *self, ClttsCatalogueModel *model)
{
  if (get_loaded (self, model)->is_kept)
    return;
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
    if (loaded->is_kept && !loaded->holds)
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
    gboolean has_changed =
        !loaded->is_loading && cltts_catalogue_model_refresh (loaded->model, NULL);

    /* A kept model whose copies have failed comes back, even if a balancer sends it no speech. */
    if (loaded->is_kept && !loaded->holds && !loaded->is_loading)
      load (loaded);
    if (!loaded->holds || loaded->is_loading)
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
  if (!loaded->holds && !loaded->is_loading)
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
  GPtrArray *holds = get_loaded (self, model)->holds;

  return holds ? cltts_engine_get_model (gst_cltts_model_hold_get_engine (holds->pdata[0])) : NULL;
}

static gboolean
can_speak (GstClttsModelHold *hold)
{
  gdouble progress = 1;

  return !cltts_device_is_lost (get_device (hold)) &&
      cltts_engine_wait (gst_cltts_model_hold_get_engine (hold), &progress, NULL, NULL);
}

GstClttsModelHold *
cltts_models_choose (ClttsModels *self, ClttsCatalogueModel *model,
    gdouble (*measure) (ClttsEngine *engine, gconstpointer user_data), gconstpointer user_data)
{
  Loaded *loaded = get_loaded (self, model);
  GstClttsModelHold *best = NULL;
  gdouble least = G_MAXDOUBLE;

  for (guint i = 0; loaded->holds && i < loaded->holds->len; i++) {
    GstClttsModelHold *hold = loaded->holds->pdata[i];
    gdouble load = measure (gst_cltts_model_hold_get_engine (hold), user_data);

    if (load < least && can_speak (hold)) {
      best = hold;
      least = load;
    }
  }
  /* Every copy has failed, so the next request loads the model anew. */
  if (!best)
    release (loaded);
  return best;
}

ClttsEngine *
cltts_models_find_engine (const ClttsModels *self, guint index)
{
  for (guint i = 0; i < self->catalogue->models->len; i++) {
    GPtrArray *holds = get_loaded (self, self->catalogue->models->pdata[i])->holds;

    for (guint j = 0; holds && j < holds->len; j++) {
      if (get_device (holds->pdata[j])->info.index == index)
        return gst_cltts_model_hold_get_engine (holds->pdata[j]);
    }
  }
  return NULL;
}
