/* Finds models: by path, in the store, or in the Hugging Face cache.
 *
 * The store holds a folder for each model, with the publisher's files as they
 * are, and a manifest that gives the version of this layout. */
#pragma once

#include "src/models/families.h"
#include "src/models/store-folder.h"

/* The store's folder for downloads that are under way. */
#define CLTTS_STORE_PARTIAL ".partial"

/* Marks @folder as a model that came from @source. */
gboolean cltts_store_write_manifest (const gchar *folder, const gchar *source, GError **error);

/* @model: (nullable): a path or a name; the default model if NULL
 * Returns: (transfer full): the path to open with @family */
gchar *cltts_store_resolve (const gchar *model, const ClttsModelFamily **family, GError **error);

/* Resolves @model, and reads its description. No device is needed. Returns: (transfer full) */
ClttsModel *cltts_store_open (const gchar *model, GError **error);
/* Returns: (transfer full): the names of the installed models, sorted */
GStrv cltts_store_list_models (void);
/* Appends the files and folders in the store that hold the model @name, or a download of it that
 * was cut off. If @name is a path, nothing is appended. @paths: (element-type filename) */
void cltts_store_list_own_paths (const gchar *name, GPtrArray *paths);
/* Whether @name is that of a model, installed or not, rather than of a voice. */
gboolean cltts_store_is_model (const gchar *name);

/* The name in the store of a known model, however it was written. Any other name is returned
 * unchanged.
 * Returns: (transfer none) */
const gchar *cltts_store_expand_name (const gchar *name);
/* Whether @name has the form of a repository's, "owner/model". */
gboolean cltts_store_is_repository (const gchar *name);
