#include "src/models/store-folder.h"

#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/models/voice-file.h"

#define VOICES_FOLDER "voices"

gchar *
cltts_store_get_folder (void)
{
  const gchar *folder = cltts_setting_or (g_getenv ("CLTTS_MODELS"), NULL);

  return folder ? g_strdup (folder)
                : g_build_filename (g_get_user_data_dir (), "cltts", "models", NULL);
}

GStrv
cltts_store_list_voices (void)
{
  g_autofree gchar *store = cltts_store_get_folder ();
  g_autofree gchar *folder = g_build_filename (store, VOICES_FOLDER, NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *names = g_ptr_array_new ();
  const gchar *file;

  while (dir && (file = g_dir_read_name (dir))) {
    g_autofree gchar *path = g_build_filename (folder, file, NULL);

    if (*file != '.' && g_str_has_suffix (file, CLTTS_VOICE_SUFFIX) &&
        g_file_test (path, G_FILE_TEST_IS_REGULAR))
      g_ptr_array_add (names, g_strndup (file, strlen (file) - strlen (CLTTS_VOICE_SUFFIX)));
  }
  g_ptr_array_sort (names, cltts_compare_strings);
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (names, FALSE);
}

gchar *
cltts_store_get_voice_path (const gchar *name)
{
  g_autofree gchar *store = cltts_store_get_folder ();

  if (strchr (name, G_DIR_SEPARATOR) || g_str_has_suffix (name, CLTTS_VOICE_SUFFIX))
    return g_strdup (name);
  return g_strconcat (
      store, G_DIR_SEPARATOR_S VOICES_FOLDER G_DIR_SEPARATOR_S, name, CLTTS_VOICE_SUFFIX, NULL);
}

gchar *
cltts_store_find_voice (const gchar *name, GError **error)
{
  g_autofree gchar *path = cltts_store_get_voice_path (name);

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer (&path);
  cltts_fail_setting (error, CLTTS_ERROR_NOT_FOUND, "voice-id",
      "There is no saved voice \"%s\" (%s). Save one with `cltts clone CLIP %s`.", name, path,
      name);
  return NULL;
}
