/* For libFuzzer: FUZZ_TARGET=name fuzzer FOLDER. It first puts its seeds there. */
#include "tests/fuzz/targets.h"

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

static Target target;

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  const gchar *name = g_getenv ("FUZZ_TARGET"), *folder = (*argv)[*argc - 1];
  g_autoptr (GPtrArray) seeds = NULL;

  target = target_find (name);
  g_assert_nonnull (target);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  seeds = target_load_seeds (name, TEST_DATA);
  for (guint i = 0; i < seeds->len && g_file_test (folder, G_FILE_TEST_IS_DIR); i++) {
    g_autofree gchar *path = g_strdup_printf ("%s/seed-%u", folder, i);

    g_file_set_contents (path, g_bytes_get_data (seeds->pdata[i], NULL),
        (gssize) g_bytes_get_size (seeds->pdata[i]), NULL);
  }
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  target (data, size);
  return 0;
}
