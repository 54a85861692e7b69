/* A piece of text on its way to speech. It holds its own engine and a copy of
 * its settings, so that nothing set later can change it. */
#pragma once

#include "src/engine/engine.h"
#include "src/engine/stretcher.h"

typedef struct {
  ClttsEngine *engine;
  ClttsSettings settings;
  ClttsText *text;
  ClttsRequest *request;
  /*< private >*/
  ClttsStretcher *stretcher;
  guint64 n_read; /* before the stretcher */
  gboolean drained;
} ClttsUtterance;

/* @text, @script: (transfer full) */
ClttsUtterance *cltts_utterance_new (ClttsEngine *engine, ClttsStream *stream, ClttsText *text,
    ClttsScript *script, const ClttsSettings *settings);
/* Cancels the utterance if it is still being made. */
void cltts_utterance_free (ClttsUtterance *self);

/* Queues the utterance, after the others of its stream. Never blocks. */
void cltts_utterance_submit (ClttsUtterance *self);
/* Whether a read would not wait, and @ahead of audio is there or all that is to come. */
gboolean cltts_utterance_is_ready (ClttsUtterance *self, GTimeSpan ahead);
/* Mono floats at the model's rate and the settings' speed, perhaps none; see
 * cltts_request_read(). */
GBytes *cltts_utterance_read (ClttsUtterance *self, GError **error);
/* See there for when its fields may be read. Returns: (transfer none) */
const ClttsScript *cltts_utterance_get_script (ClttsUtterance *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsUtterance, cltts_utterance_free)
