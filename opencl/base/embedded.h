/* The files that are compiled into the library, as GResources.
 *
 * Build each resource with --manual-register. Otherwise exit() frees it, while our threads may
 * still be reading it. */
#pragma once

#include <gio/gio.h>

/* Takes two functions that glib-compile-resources wrote, and registers the resource on first use.
 * Returns: (transfer none): never NULL */
GResource *cltts_embedded_get (
    void (*register_resource) (void), GResource *(*get_resource) (void) );

/* @c_name is the resource's c_name in meson.build. */
#define CLTTS_EMBEDDED(c_name) \
  cltts_embedded_get (c_name##_register_resource, c_name##_get_resource)
