/* A keeper is a pipeline that never speaks. It keeps a model and the lexicon loaded between
 * requests, also when their files are gone. */
#pragma once

#include "gst/server/server.h"

/* Makes one for each model of the catalog that is to stay loaded. */
void cltts_keepers_start (ClttsServer *server);
/* Whether some keeper does not hold its model yet. */
gboolean cltts_keepers_are_loading (const ClttsServer *server);
void cltts_keepers_stop (ClttsServer *server);

/* To be called at the start of each request. It reads the models whose files have changed again,
 * and lets the old ones go. */
void cltts_keepers_refresh (ClttsServer *server);
