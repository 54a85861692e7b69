#include "opencl/base/embedded.h"

/* GLib registers all waiting resources in one go, and so many take long enough to be interrupted.
 */
#define N_RESOURCES 2000
#define N_ROUNDS 20

/* A bundle without files: GVDB's header, and an empty table as its root. */
static const guint32 empty_bundle[] = { GUINT32_TO_LE (0x72615647), GUINT32_TO_LE (0x746e6169), 0,
  0, GUINT32_TO_LE (24), GUINT32_TO_LE (32), 0, 0 };

static GStaticResource resources[N_RESOURCES];
static gint n_started;

/* As glib-compile-resources writes it. GLib registers this resource last. */
static GResource *
get_resource (void)
{
  return g_static_resource_get_resource (&resources[0]);
}

static gpointer
get_beside_another (gpointer delay_us)
{
  g_atomic_int_inc (&n_started);
  while (g_atomic_int_get (&n_started) < 2)
    g_thread_yield ();
  g_usleep (GPOINTER_TO_SIZE (delay_us));
  return cltts_embedded_get (get_resource);
}

static void
test_first_use_on_two_threads (void)
{
  for (gsize round = 0; round < N_ROUNDS; round++) {
    GThread *other;

    for (guint i = 0; i < N_RESOURCES; i++) {
      resources[i] = (GStaticResource){ .data = (const guint8 *) empty_bundle,
        .data_len = sizeof (empty_bundle) };
      g_static_resource_init (&resources[i]);
    }
    g_atomic_int_set (&n_started, 0);
    other = g_thread_new (NULL, get_beside_another, GSIZE_TO_POINTER (10 * round));
    g_assert_nonnull (get_beside_another (NULL));
    g_assert_nonnull (g_thread_join (other));
    for (guint i = 0; i < N_RESOURCES; i++)
      g_static_resource_fini (&resources[i]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/embedded/first-use-on-two-threads", test_first_use_on_two_threads);
  return g_test_run ();
}
