/* All that a model has made of one utterance, in the form that a work folder stores.
 *
 * Floats hardly compress, so a recording holds 16-bit integers. The rounding noise is about 70 dB
 * below the speech, and Kokoro then takes about 10 bits a sample. The run that makes a recording
 * plays the rounded samples too, so it sounds exactly like a later run that only replays them. The
 * pieces keep their lengths, since the leveller treats a whole utterance unlike a streamed one. */
#pragma once

#include "src/engine/model.h"

typedef struct _ClttsRecording ClttsRecording;

ClttsRecording *cltts_recording_new (void);
void cltts_recording_free (ClttsRecording *self);

/* Appends a piece of mono floats. Returns: (transfer full): the piece as it will be replayed */
GBytes *cltts_recording_add (ClttsRecording *self, GBytes *audio);
/* @input: of the utterance, which has ended; the fields that the model has set are saved too
 * Returns: (transfer full) */
GBytes *cltts_recording_serialize (const ClttsRecording *self, const ClttsModelInput *input);

/* Reads what the function above has made, and sets the fields of @input as its model did.
 * Returns: (transfer full) (nullable) (element-type GBytes): the pieces of audio; NULL, with @input
 * unchanged, if @entry is of another format */
GPtrArray *cltts_recording_replay (GBytes *entry, ClttsModelInput *input);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsRecording, cltts_recording_free)
