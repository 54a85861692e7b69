/* A bounded cache of things that are built for one exact shape.
 *
 * The last two shapes, hot and warm, are found by comparison alone, so two
 * alternating shapes never hash, allocate or rebuild. Behind them the least
 * recently used entry makes room. One thread at a time may use a cache. */
#pragma once

#include <glib.h>

typedef struct _ClttsShapeCache ClttsShapeCache;

/* Every value that is baked in. Unused sizes are zero. */
typedef struct {
  gconstpointer kind;
  guint sizes[4];
} ClttsShape;

/* Returns: (transfer full) (nullable) */
typedef gpointer (*ClttsShapeBuildFunc) (
    const ClttsShape *shape, gpointer user_data, GError **error);

/* @capacity: at least 2 */
ClttsShapeCache *cltts_shape_cache_new (guint capacity, GDestroyNotify destroy);
void cltts_shape_cache_free (ClttsShapeCache *self);

/* A failed build leaves the cache as it was.
 * Returns: (transfer none): valid until @capacity other shapes were asked for */
gpointer cltts_shape_cache_get (ClttsShapeCache *self, const ClttsShape *shape,
    ClttsShapeBuildFunc build, gpointer user_data, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsShapeCache, cltts_shape_cache_free)
