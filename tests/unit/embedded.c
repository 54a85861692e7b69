#include "opencl/base/embedded.h"

/* GLib registers all waiting resources in one go, and so many take long enough to be interrupted.
 */
#define N_RESOURCES 2000
#define N_ROUNDS 20

/* A bundle without files: GVDB's header, and an empty table as its root. */
static const guint32 empty_bundle[] = { GUINT32_TO_LE (0x72615647), GUINT32_TO_LE (0x746e6169), 0,
  0, GUINT32_TO_LE (24), GUINT32_TO_LE (32), 0, 0 };

static GStaticResource resources[N_RESOURCES];
static gint is_registered;
static gulong delay_us;

/* GLib finishes the first of these resources last. The pause lets another thread begin on them. */
static void
register_resources (void)
{
  for (guint i = 0; i < N_RESOURCES; i++)
    g_static_resource_init (&resources[i]);
  g_atomic_int_set (&is_registered, TRUE);
  g_usleep (delay_us);
}

static GResource *
get_resource (void)
{
  return g_static_resource_get_resource (&resources[0]);
}

/* A thread of the application, whose lookup has GLib finish every waiting registration. */
static gpointer
look_up_another_resource (gpointer unused)
{
  while (!g_atomic_int_get (&is_registered))
    g_thread_yield ();
  g_resources_get_info ("/other", G_RESOURCE_LOOKUP_FLAGS_NONE, NULL, NULL, NULL);
  return unused;
}

static void
test_first_use_on_two_threads (void)
{
  for (gsize round = 0; round < N_ROUNDS; round++) {
    GThread *other;

    for (guint i = 0; i < N_RESOURCES; i++) {
      resources[i] = (GStaticResource){ .data = (const guint8 *) empty_bundle,
        .data_len = sizeof (empty_bundle) };
    }
    is_registered = FALSE;
    delay_us = 10 * round;
    other = g_thread_new (NULL, look_up_another_resource, NULL);
    g_assert_nonnull (cltts_embedded_get (register_resources, get_resource));
    g_thread_join (other);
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
