/* A least-recently-used cache of objects, such as plans, that are built for one exact shape.
 *
 * The two most recent shapes are compared directly, so alternating between two shapes never hashes,
 * allocates or rebuilds. Only one thread at a time may use a cache. */
#pragma once

#include <glib.h>

typedef struct _ClttsShapeCache ClttsShapeCache;

/* The key: every value that the built object depends on. Unused sizes are zero. */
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
