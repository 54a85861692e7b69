/* Neural text-to-speech for GStreamer applications. Include only this header. */
#pragma once

#include <gst/cltts/book.h>
#include <gst/cltts/download.h>
#include <gst/cltts/dub.h>
#include <gst/cltts/error.h>
#include <gst/cltts/hold.h>
#include <gst/cltts/job.h>
#include <gst/cltts/sentence.h>
#include <gst/cltts/session.h>
#include <gst/cltts/settings.h>
#include <gst/cltts/voices.h>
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
