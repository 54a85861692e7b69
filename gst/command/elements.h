/* The elements that `say`, `dub` and `serve` make their pipelines of. A user's words
 * reach them as properties and buffers, never as a pipeline's description. */
#pragma once

#include "gst/lib/audio-formats.h"

/* Starts GStreamer, and registers the elements. */
gboolean cltts_elements_init (GError **error);

/* Returns: (transfer floating): a cltts element with the command's own defaults */
GstElement *cltts_elements_new_speaker (void);

/* Sets a property of @element from the user's @value. A wrong one is an error of usage. */
gboolean cltts_elements_set (
    GstElement *element, const gchar *property, const gchar *value, GError **error);
/* The same for each "property=value". @settings: (nullable) */
gboolean cltts_elements_set_all (GstElement *element, GStrv settings, GError **error);
