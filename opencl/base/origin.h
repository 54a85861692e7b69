/* The place in the source at which an error or a log line was made. */
#pragma once

#include <glib.h>

typedef struct {
  const gchar *file;     /* static */
  const gchar *function; /* static */
  gint line;
} ClttsOrigin;

#define CLTTS_HERE ((ClttsOrigin){ .file = __FILE__, .function = G_STRFUNC, .line = __LINE__ })
