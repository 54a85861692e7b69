/* Reads the reference clips that a model clones. */
#pragma once

#include <gio/gio.h>
#include <gst/gst.h>

/* Reads a saved voice's samples, or the first audio stream of any file that GStreamer decodes.
 * @rate: (out). @element: (nullable): posts a missing-plugin message for each plugin that is
 * lacking.
 * Returns: (transfer full): mono floats; the channels are averaged */
GBytes *gst_cltts_clip_decode (
    const gchar *path, guint *rate, GstElement *element, GCancellable *cancellable, GError **error);

/* A ClttsClipReadFunc, which decodes the clip and resamples it to @rate. */
GBytes *gst_cltts_clip_read (
    const gchar *path, guint rate, gpointer element, GCancellable *cancellable, GError **error);
