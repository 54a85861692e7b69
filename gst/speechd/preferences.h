/* Reads the module's optional configuration file, cltts.conf. */
#pragma once

#include <gst/cltts/cltts.h>

typedef struct {
  GStrv voices;               /* the names on the Voice lines, the best first */
  GstClttsSettings *settings; /* the module's defaults, changed by the Set lines */
} ClttsPreferences;

/* @path: (nullable): a file that does not exist gives the defaults */
gboolean cltts_preferences_load (ClttsPreferences *self, const gchar *path, GError **error);
