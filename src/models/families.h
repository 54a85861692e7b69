/* The list of model families. No other code outside a family's folder names one. */
#pragma once

#include "src/models/distribution.h"

#define CLTTS_DEFAULT_MODEL "en_US-ljspeech-medium"

/* It ends with NULL. Where two families would do, the earlier is taken. */
extern const ClttsModelFamily *const cltts_families[];

/* @sureness: (out)
 * Returns: (nullable): the family that is surest of the existing @path */
const ClttsModelFamily *cltts_families_probe (const gchar *path, ClttsProbe *sureness);

/* Finds a model by its name, its repository or that without its owner, in any case.
 * @family: (out) (optional)
 * Returns: (nullable) */
const ClttsKnownModel *cltts_families_find_known (
    const gchar *name, const ClttsModelFamily **family);

/* Returns: (transfer container) (element-type utf8): the names of all such models */
GPtrArray *cltts_families_list_known (void);

/* Returns: (nullable): the known model that is published with the voice @name, such as af_heart */
const gchar *cltts_families_find_publisher (const gchar *name);

/* Returns: (transfer full): the kinds of path that hold a model, as "a, b, c" */
gchar *cltts_families_describe_paths (void);
