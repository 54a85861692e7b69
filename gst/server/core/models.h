/* The models that a server offers, and the loaded copy of each on every device.
 *
 * A request always speaks with the loaded copy. When a model's files change, the new files are
 * loaded beside that copy, and replace it only if they load. So a model that is half written or
 * removed goes on serving. */
#pragma once

#include <gst/cltts/cltts.h>

#include "src/voices/catalogue.h"

typedef struct {
  ClttsCatalogue *catalogue; /* closed, so that no client's name reaches the file system */
  gchar *default_voice;      /* nullable: the "voice-id" for the catalogue's first model */
  GHashTable *aliases;       /* from a name of --alias to the voice that the name stands for */
  GArray *devices;           /* guint: the indexes of the devices that each model is loaded on */
  /* Is called whenever a load has ended. */
  void (*on_loaded) (gpointer user_data);
  gpointer user_data;

  /*< private >*/
  GstClttsSettings *settings;
  GHashTable *loaded; /* from a ClttsCatalogueModel to the state of its loaded copy */
  GCancellable *stopping;
  guint n_threads;
} ClttsModels;

/* Loads nothing yet.
 * @sources: (nullable): names or paths; NULL for all installed models
 * @devices: from cltts_devices_choose()
 * @voice: (nullable): the default voice, whose model then becomes the default model */
ClttsModels *cltts_models_new (
    GstClttsSettings *settings, GStrv sources, GArray *devices, const gchar *voice, GError **error);
/* Cancels the loads, and runs the main context until they have ended. */
void cltts_models_free (ClttsModels *self);

/* Starts to load @model, unless it is kept already. It then stays loaded for good. Any other model
 * is loaded at its first use, and freed `keep-alive` seconds after its last. */
void cltts_models_keep (ClttsModels *self, ClttsCatalogueModel *model);
/* Whether the first load of each kept model is over. @error: gets the failure of such a load */
gboolean cltts_models_are_ready (const ClttsModels *self, GError **error);
/* Notices changed files, and starts to load them. Call this at the start of each request. */
void cltts_models_refresh (ClttsModels *self);

/* Counts a user of @model, until cltts_models_unuse(), and starts to load the model if need be. */
void cltts_models_use (ClttsModels *self, ClttsCatalogueModel *model);
void cltts_models_unuse (ClttsModels *self, ClttsCatalogueModel *model);
gboolean cltts_models_is_loading (const ClttsModels *self, ClttsCatalogueModel *model);
/* Returns: (transfer none) (nullable): the loaded copy's own description */
const ClttsModel *cltts_models_describe_loaded (
    const ClttsModels *self, ClttsCatalogueModel *model);
/* Finds the loaded copy of @model for which @measure gives the least load.
 * Returns: (transfer none) (nullable): NULL if the model could not be loaded */
GstClttsModelHold *cltts_models_choose (ClttsModels *self, ClttsCatalogueModel *model,
    gdouble (*measure) (ClttsEngine *engine, gconstpointer user_data), gconstpointer user_data);
/* Returns: (transfer none) (nullable): the engine of any model on the device with that @index */
ClttsEngine *cltts_models_find_engine (const ClttsModels *self, guint index);
