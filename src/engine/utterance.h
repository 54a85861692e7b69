/* A piece of text on its way to speech. It holds its own engine and a copy of
 * its settings, so that nothing set later can change it. */
#pragma once

#include "src/engine/engine.h"

typedef struct {
  ClttsEngine *engine;
  ClttsSettings settings;
  ClttsText *text;
  /*< private >*/
  ClttsScript *script;
  ClttsRequest *request;
} ClttsUtterance;

/* Cuts @text until each piece fits a slot, and leaves out pieces with nothing
 * to say. With an empty text, it checks @settings against the model.
 * Returns: (transfer full) (element-type ClttsUtterance): with no free function */
GPtrArray *cltts_utterance_prepare (
    ClttsEngine *engine, const ClttsText *text, const ClttsSettings *settings, GError **error);
/* Cancels the utterance if it is still being made. */
void cltts_utterance_free (ClttsUtterance *self);

/* Queues the utterance, after the others of @stream. Never blocks. */
void cltts_utterance_submit (ClttsUtterance *self, ClttsStream *stream);
/* Mono floats at the model's rate; see cltts_request_read(). */
GBytes *cltts_utterance_read (ClttsUtterance *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsUtterance, cltts_utterance_free)
