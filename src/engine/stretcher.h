/* Changes the speed of a stream of speech, and keeps its pitch. */
#pragma once

#include <glib.h>

typedef struct sonicStreamStruct ClttsStretcher;

/* Returns: (nullable): NULL if @speed is 1; the other calls take that */
ClttsStretcher *cltts_stretcher_new (guint rate, gdouble speed);
void cltts_stretcher_free (ClttsStretcher *self);

/* @samples: (nullable): mono floats. @last: also gives what it still holds
 * Returns: (transfer full): may be empty */
GBytes *cltts_stretcher_process (ClttsStretcher *self, GBytes *samples, gboolean last);
