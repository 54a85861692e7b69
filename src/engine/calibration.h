/* Measures the loudness of a voice before a stream uses the voice, so that the stream's first
 * sentence already has the right gain. The voice speaks a fixed text, which nobody hears. The
 * result is cached in memory and on disk, under a key for everything that decides those samples. */
#pragma once

#include "src/audio/leveller.h"
#include "src/engine/engine.h"

/* May wait for the model to load, so the device's worker must not call it.
 * @target: the loudness that the stream is to have, in LUFS
 * Returns: a measurement of 0 seconds if the model has no calibration text or failed to speak it */
ClttsLoudness cltts_calibration_get (ClttsEngine *engine, ClttsVoice *voice,
    const ClttsSettings *settings, gdouble target, GCancellable *cancellable);
