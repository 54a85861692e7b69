/* Neural text-to-speech for GStreamer applications. Include only this header. */
#pragma once

#include <gst/cltts/error.h>
#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * gst_cltts_register_elements:
 * @plugin: (nullable): the plugin that owns the elements, or %NULL for the application itself
 *
 * Registers `cltts` and the other elements. An application needs this call only if it ships the
 * library without the plugin.
 *
 * Returns: whether all elements were registered
 */
gboolean gst_cltts_register_elements (GstPlugin *plugin);

G_END_DECLS
