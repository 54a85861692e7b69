#include "gst/lib/modules/loader.h"

#include <dlfcn.h>
#include <gmodule.h>

/* The modules are in a folder beside the library. A program that links the library statically has
 * only the path of the installation to go by. */
static gchar *
find_module (const gchar *name)
{
  static const gchar *const folders[] = { PACKAGE /* installed */, "modules" /* built */ };
  g_autofree gchar *file = g_strdup_printf ("libcltts-%s.so", name);
  Dl_info library;
  g_autofree gchar *parent =
      dladdr (folders, &library) ? g_path_get_dirname (library.dli_fname) : NULL;

  for (guint i = 0; parent && i < G_N_ELEMENTS (folders); i++) {
    g_autofree gchar *path = g_build_filename (parent, folders[i], file, NULL);

    if (g_file_test (path, G_FILE_TEST_EXISTS))
      return g_steal_pointer (&path);
  }
  return g_build_filename (CLTTS_MODULE_DIR, file, NULL);
}

gconstpointer
cltts_module_open (const gchar *name)
{
  g_autofree gchar *path = find_module (name);
  g_autofree gchar *symbol = g_strconcat ("cltts_", name, NULL);
  GModule *module = g_module_open (path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  gpointer table = NULL;

  return module && g_module_symbol (module, symbol, &table) ? table : NULL;
}
