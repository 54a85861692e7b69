#include "opencl/plan/shape-cache.h"

#include <string.h>

#include "opencl/base/counters.h"
#include "opencl/base/log.h"
#include "opencl/base/macros.h"

typedef struct {
  ClttsShape shape;
  gpointer value;
  GList link;
} Entry;

struct _ClttsShapeCache {
  guint capacity;
  GDestroyNotify destroy;
  GQueue recent;     /* Entry, the most recently used first */
  GHashTable *index; /* ClttsShape to Entry */
};

static guint
shape_hash (gconstpointer data)
{
  const ClttsShape *shape = data;
  guint hash = g_direct_hash (shape->kind);

  for (guint i = 0; i < G_N_ELEMENTS (shape->sizes); i++)
    hash = hash * 31 + shape->sizes[i];
  return hash;
}

static gboolean
shape_equal (gconstpointer one, gconstpointer other)
{
  const ClttsShape *a = one, *b = other;

  return a->kind == b->kind && memcmp (a->sizes, b->sizes, sizeof (a->sizes)) == 0;
}

static void
evict_oldest (ClttsShapeCache *self)
{
  g_autofree Entry *entry = g_queue_pop_tail_link (&self->recent)->data;

  g_hash_table_remove (self->index, &entry->shape);
  self->destroy (entry->value);
}

ClttsShapeCache *
cltts_shape_cache_new (guint capacity, GDestroyNotify destroy)
{
  return cltts_new (ClttsShapeCache, .capacity = MAX (capacity, 2), .destroy = destroy,
      .index = g_hash_table_new (shape_hash, shape_equal));
}

void
cltts_shape_cache_free (ClttsShapeCache *self)
{
  while (self->recent.length > 0)
    evict_oldest (self);
  g_hash_table_unref (self->index);
  g_free (self);
}

static Entry *
find (ClttsShapeCache *self, const ClttsShape *shape)
{
  for (guint i = 0; i < MIN (self->recent.length, 2); i++) {
    Entry *entry = g_queue_peek_nth (&self->recent, i);

    if (shape_equal (&entry->shape, shape))
      return entry;
  }
  return g_hash_table_lookup (self->index, shape);
}

gpointer
cltts_shape_cache_get (ClttsShapeCache *self, const ClttsShape *shape, ClttsShapeBuildFunc build,
    gpointer user_data, GError **error)
{
  Entry *entry = find (self, shape);

  cltts_counter_add (entry ? CLTTS_COUNT_PLAN_HITS : CLTTS_COUNT_PLAN_MISSES, 1);
  if (entry) {
    g_queue_unlink (&self->recent, &entry->link);
  } else {
    gpointer value = build (shape, user_data, error);

    CLTTS_DEBUG (DEVICE, "recorded a plan, since the cache of %u had none for its shape",
        self->recent.length);
    if (!value)
      return NULL;
    if (self->recent.length == self->capacity)
      evict_oldest (self);
    entry = g_new (Entry, 1);
    *entry = (Entry){ .shape = *shape, .value = value, .link = { .data = entry } };
    g_hash_table_insert (self->index, &entry->shape, entry);
  }
  g_queue_push_head_link (&self->recent, &entry->link);
  return entry->value;
}
