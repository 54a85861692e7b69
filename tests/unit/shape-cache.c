#include "opencl/plan/shape-cache.h"

typedef struct {
  guint builds;
  gboolean fail;
} Builder;

static gpointer
build (const ClttsShape *shape, gpointer data, GError **error)
{
  Builder *builder = data;

  builder->builds++;
  return builder->fail ? NULL : g_memdup2 (shape, sizeof (*shape));
}

/* Returns: whether it was a hit */
static gboolean
get (ClttsShapeCache *cache, guint key)
{
  ClttsShape shape = { cache, { key % 3, 0, 0, key / 3 } };
  Builder builder = { 0 };
  const ClttsShape *value = cltts_shape_cache_get (cache, &shape, build, &builder, NULL);

  g_assert_cmpmem (value->sizes, sizeof (shape.sizes), shape.sizes, sizeof (shape.sizes));
  return builder.builds == 0;
}

/* The model is a list of keys, the most recent first. */
static void
test_agrees_with_model (gconstpointer data)
{
  guint capacity = GPOINTER_TO_UINT (data), hits = 0;
  g_autoptr (ClttsShapeCache) cache = cltts_shape_cache_new (capacity, g_free);
  g_autoptr (GRand) keys = g_rand_new_with_seed (8192);
  g_auto (GQueue) model = G_QUEUE_INIT;

  for (guint i = 0; i < 8192; i++) {
    guint key = g_rand_int_range (keys, 0, 3 * (gint) capacity);
    gboolean expected = g_queue_remove (&model, GUINT_TO_POINTER (key));

    g_queue_push_head (&model, GUINT_TO_POINTER (key));
    if (model.length > capacity)
      g_queue_pop_tail (&model);
    g_assert_cmpint (get (cache, key), ==, expected);
    hits += expected;
  }
  g_assert_cmpuint (hits, >, 2000);
}

static void
test_alternating (void)
{
  g_autoptr (ClttsShapeCache) cache = cltts_shape_cache_new (2, g_free);

  for (guint i = 0; i < 100; i++)
    g_assert_cmpint (get (cache, i % 2), ==, i >= 2);
}

static void
test_failed_build (void)
{
  g_autoptr (ClttsShapeCache) cache = cltts_shape_cache_new (2, g_free);

  get (cache, 1);
  get (cache, 2);
  g_assert_null (
      cltts_shape_cache_get (cache, &(ClttsShape){ 0 }, build, &(Builder){ .fail = TRUE }, NULL));
  g_assert_true (get (cache, 1));
  g_assert_true (get (cache, 2));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/shape-cache/hot-and-warm", GUINT_TO_POINTER (2), test_agrees_with_model);
  g_test_add_data_func (
      "/shape-cache/least-recently-used", GUINT_TO_POINTER (7), test_agrees_with_model);
  g_test_add_func ("/shape-cache/alternating", test_alternating);
  g_test_add_func ("/shape-cache/failed-build", test_failed_build);
  return g_test_run ();
}
