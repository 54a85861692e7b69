/* The files that are compiled into the library, as GResources. */
#pragma once

#include <gio/gio.h>

/* Use this in place of calling @get_resource, a function that glib-compile-resources wrote. That
 * function returns NULL while another thread registers the process's resources.
 * Returns: (transfer none): never NULL */
static inline GResource *
cltts_embedded_get (GResource *(*get_resource) (void) )
{
  /* Any global lookup waits for a registration that has begun. */
  g_resources_get_info ("/cltts", G_RESOURCE_LOOKUP_FLAGS_NONE, NULL, NULL, NULL);
  return get_resource ();
}

/* Returns: (transfer full) (nullable): the file at @path, with a NUL after its last byte */
static inline GBytes *
cltts_embedded_read (GResource *(*get_resource) (void), const gchar *path)
{
  return g_resource_lookup_data (
      cltts_embedded_get (get_resource), path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}
