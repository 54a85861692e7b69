/* The module's preferences: those of the user's cltts.conf, under those of the module's own. */
#pragma once

#include <gst/cltts/cltts.h>

typedef struct {
  GStrv voices;               /* the names on the Voice lines, the best first */
  GstClttsSettings *settings; /* the module's defaults, changed by the Set lines */
} ClttsPreferences;

/* @path: (nullable): the module's own file, which need not exist */
gboolean cltts_preferences_load (ClttsPreferences *self, const gchar *path, GError **error);
