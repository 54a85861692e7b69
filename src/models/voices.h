/* From the properties that describe a voice to what a model takes. */
#pragma once

#include "src/engine/clips.h"

/* Checks @settings against the engine's model and fills @voice. It waits for a
 * clip that is not encoded yet. @read must take saved voices too. */
gboolean cltts_voices_resolve (ClttsVoice *voice, ClttsEngine *engine,
    const ClttsSettings *settings, ClttsClipReadFunc read, GCancellable *cancellable,
    GError **error);
