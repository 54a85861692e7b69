/* What the library and the server need of GstClttsModelHold, beyond its public calls. */
#pragma once

#include <gst/cltts/cltts.h>

#include "src/engine/engine.h"

/* Returns: (transfer none) */
ClttsEngine *gst_cltts_model_hold_get_engine (GstClttsModelHold *self);
/* Has @session, which has not started, speak with the held copy of the model, even if the model's
 * files have since been changed, damaged or removed. Call this at most once for a session. */
void gst_cltts_model_hold_lend (GstClttsModelHold *self, GstClttsSession *session);
