/* What the library and the server need of GstClttsModelHold, beyond its public calls. */
#pragma once

#include <gst/cltts/cltts.h>

#include "src/engine/engine.h"

/* Returns: (transfer none) */
ClttsEngine *gst_cltts_model_hold_get_engine (GstClttsModelHold *self);
