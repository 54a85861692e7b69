/* Reads reference clips. */
#pragma once

#include <gio/gio.h>

/* A saved voice's samples, or the first audio stream of any file that GStreamer
 * decodes, with its channels averaged.
 * Returns: (transfer full): mono floats at @rate */
GBytes *gst_cltts_clip_decode (
    const gchar *path, guint *rate, GCancellable *cancellable, GError **error);

/* The same at a given @rate: a ClttsClipReadFunc. */
GBytes *gst_cltts_clip_read (
    const gchar *path, guint rate, GCancellable *cancellable, GError **error);
