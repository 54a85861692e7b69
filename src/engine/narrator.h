/* Turns one stream's sentences into utterances, and keeps each speaker's voice.
 *
 * Without a clip, a model that clones would invent a voice for each utterance.
 * So a speaker's first whole utterances, up to the one that reaches 3 s, are an
 * anchor that the rest are cloned from. For one thread. */
#pragma once

#include "src/engine/utterance.h"

typedef struct _ClttsNarrator ClttsNarrator;

/* Takes an utterance, to submit or to free. FALSE ends the sentence, with no error. */
typedef gboolean (*ClttsEmitFunc) (ClttsUtterance *utterance, gpointer user_data);

typedef struct {
  ClttsEngine *engine;
  const ClttsSettings *settings;
  const ClttsVoice *voice;
  const gchar *name; /* tells the speaker from the stream's others */
  ClttsStream *stream;
  GCancellable *cancellable;
  ClttsEmitFunc emit;
  gpointer user_data;
} ClttsSpeaker;

ClttsNarrator *cltts_narrator_new (void);
void cltts_narrator_free (ClttsNarrator *self);

/* Cuts @text until each piece fits a slot, and emits the pieces that have
 * something to say. While an anchor is incomplete, it first waits for the
 * speaker's last utterance. With an empty text, it only checks the speaker. */
gboolean cltts_narrator_say (
    ClttsNarrator *self, const ClttsSpeaker *speaker, const ClttsText *text, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsNarrator, cltts_narrator_free)
