/* The trained table from which heteronyms are chosen: a map from strings to signed bytes.
 *
 * tests/heteronyms/train.py writes the table. It holds the 32-bit FNV-1a hashes of its keys,
 * little-endian and in ascending order, and then a byte for each hash. The table is searched where
 * it lies in the library, so nothing has to be loaded. */
#pragma once

#include <glib.h>

/* Returns: (transfer none): the table that is built into the library */
GBytes *cltts_feature_table_get_builtin (void);

/* A key is @label, a tab and @feature.
 * Returns: the key's value, or 0 if @table does not have the key */
gint cltts_feature_table_look_up (GBytes *table, const gchar *label, const gchar *feature);

/* Returns: the sum of the values that @label has for each of @features */
gint cltts_feature_table_add_up (GBytes *table, const gchar *label, const gchar *const *features);
