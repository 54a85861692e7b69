/* The module's optional configuration file, cltts.conf. */
#pragma once

#include <glib.h>

typedef struct {
  GStrv voices;   /* names that come first in a choice by language */
  GStrv settings; /* each is "property=value" */
} ClttsPreferences;

/* @path: (nullable). A file that is not there gives no preferences. */
gboolean cltts_preferences_load (ClttsPreferences *self, const gchar *path, GError **error);
void cltts_preferences_clear (ClttsPreferences *self);
