#include "src/phonemes/heteronyms/feature-table.h"

#include <stdlib.h>
#include <string.h>

#include "opencl/base/embedded.h"
#include "src/phonemes/heteronyms-resources.h"

#define FNV_BASIS 2166136261u
#define FNV_PRIME 16777619u

GBytes *
cltts_feature_table_get_builtin (void)
{
  static GBytes *table;

  if (g_once_init_enter (&table))
    g_once_init_leave (&table,
        g_resource_lookup_data (
            CLTTS_EMBEDDED (cltts_heteronyms), "/cltts/heteronyms/weights.bin", 0, NULL));
  return table;
}

static guint32
continue_hash (guint32 hash, const gchar *text)
{
  for (; *text; text++)
    hash = (hash ^ (guchar) *text) * FNV_PRIME;
  return hash;
}

static gint
compare_hashes (gconstpointer wanted, gconstpointer stored)
{
  guint32 a = *(const guint32 *) wanted, b;

  memcpy (&b, stored, sizeof (b));
  b = GUINT32_FROM_LE (b);
  return (a > b) - (a < b);
}

gint
cltts_feature_table_look_up (GBytes *table, const gchar *label, const gchar *feature)
{
  guint32 hash = continue_hash (continue_hash (continue_hash (FNV_BASIS, label), "\t"), feature);
  const gint8 *hashes = g_bytes_get_data (table, NULL);
  gsize count = g_bytes_get_size (table) / (sizeof (hash) + 1);
  const gint8 *found = bsearch (&hash, hashes, count, sizeof (hash), compare_hashes);

  return found ? hashes[count * sizeof (hash) + (found - hashes) / sizeof (hash)] : 0;
}

gint
cltts_feature_table_add_up (GBytes *table, const gchar *label, const gchar *const *features)
{
  gint sum = 0;

  for (; *features; features++)
    sum += cltts_feature_table_look_up (table, label, *features);
  return sum;
}
