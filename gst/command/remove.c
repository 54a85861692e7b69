/* `cltts remove` */
#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>

#include "gst/command/commands.h"
#include "src/error.h"
#include "src/voices/store.h"
#include "src/voices/suggest.h"

/* A link is removed, and what it leads to is not. */
static gboolean
remove_tree (const gchar *path, GError **error)
{
  g_autoptr (GDir) dir =
      g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (path, 0, NULL);
  const gchar *name;

  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree gchar *inner = g_build_filename (path, name, NULL);

    if (!remove_tree (inner, error))
      return FALSE;
  }
  if (g_remove (path) == 0 || errno == ENOENT)
    return TRUE;
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (errno),
      "Could not remove %s: %s. Check its permissions.", path, g_strerror (errno));
  return FALSE;
}

static gboolean
refuse (const gchar *name, GStrv models, GStrv voices, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree gchar *suggestion = NULL;
  g_autofree gchar *path = NULL;
  const ClttsModelFamily *family;

  if (g_strv_contains ((const gchar *const *) models, cltts_store_expand_name (name)))
    path = cltts_store_resolve (name, &family, NULL);
  if (path)
    return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "%s is in %s, where `cltts pull` did not put it, so it is left alone. Remove it there.",
        name, path);

  for (; *models; models++)
    g_ptr_array_add (names, *models);
  for (; *voices; voices++)
    g_ptr_array_add (names, *voices);
  suggestion = cltts_suggest (name, names);
  return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "No model or saved voice is called %s.%s `cltts voices --installed` lists them.", name,
      suggestion);
}

/* Appends what has to go for @name. */
static gboolean
find_paths (const gchar *name, gboolean only_voices, GPtrArray *paths, GError **error)
{
  g_auto (GStrv) models = cltts_store_list_models ();
  g_auto (GStrv) voices = cltts_store_list_voices ();
  guint count = paths->len;

  if (!only_voices)
    cltts_store_list_own_paths (name, paths);
  if (paths->len == count && g_strv_contains ((const gchar *const *) voices, name))
    g_ptr_array_add (paths, cltts_store_get_voice_path (name));
  return paths->len > count ||
      refuse (name, only_voices ? (gchar *[]){ NULL } : models, voices, error);
}

gboolean
cltts_command_remove (GStrv *argv, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  gboolean only_voices = FALSE;
  const GOptionEntry entries[] = {
    { "voice", 'v', 0, G_OPTION_ARG_NONE, &only_voices,
        "The names are saved voices, also if a model has the same", NULL },
    { NULL },
  };

  if (!cltts_command_parse (argv, "NAME...", G_MAXUINT,
          "Removes models and saved voices from the store.\n\n"
          "  cltts remove en_GB-cori-high",
          entries, error))
    return FALSE;
  if (!(*argv)[1])
    return cltts_command_misuse ("A name is needed", error);
  /* One wrong name leaves all as it is. */
  for (gchar **name = *argv + 1; *name; name++) {
    if (!find_paths (*name, only_voices, paths, error))
      return FALSE;
  }
  for (guint i = 0; i < paths->len; i++) {
    if (!remove_tree (paths->pdata[i], error))
      return FALSE;
    g_print ("Removed %s\n", (const gchar *) paths->pdata[i]);
  }
  return TRUE;
}
