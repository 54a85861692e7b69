/* A piece of text on its way to speech. It holds its own engine, and its input was made from the
 * settings at its start, so nothing that is set later can change it. */
#pragma once

#include "src/engine/engine.h"
#include "src/engine/recording.h"
#include "src/engine/work-folder.h"

typedef struct {
  ClttsEngine *engine;   /* NULL only in tests, which serve the request themselves */
  ClttsRequest *request; /* its payload is a ClttsModelInput */
  ClttsText *text;
  guint sample_rate;
  gdouble speed; /* that was asked for */
  /*< private >*/
  guint64 n_read;
  ClttsWorkFolder *work;     /* nullable */
  gchar *key;                /* of its entry in that folder */
  ClttsRecording *recording; /* of the audio that was read; NULL unless an entry is to be stored */
  gboolean is_replayed;      /* its audio came from the folder, so the engine never sees it */
} ClttsUtterance;

/* Takes an utterance, to submit or to free. Returns: FALSE to end the sentence, with no error */
typedef gboolean (*ClttsUtteranceFunc) (ClttsUtterance *utterance, gpointer user_data);

typedef struct {
  ClttsEngine *engine;
  ClttsStream *stream;
  const ClttsSettings *settings;
  ClttsVoice *voice;
  const GArray *pronunciations; /* nullable; ClttsNote */
  /* A listener is waiting for the first sound, so a long first piece would be heard as a delay. */
  gboolean is_awaited;
  /* Optional, and outlives the utterances. An utterance is replayed if the folder has it, and is
   * otherwise stored there once it has been read to its end. */
  ClttsWorkFolder *work;
  GCancellable
      *cancellable; /* nullable; with a folder, the model's load may have to be waited for */
  ClttsUtteranceFunc func;
  gpointer user_data;
} ClttsUtteranceParams;

/* Cuts @sentence until each piece fits a slot, and hands the pieces that have something to
 * say to the function of @params, in order. The voice may make it wait for an earlier one. */
gboolean cltts_utterances_make (
    const ClttsUtteranceParams *params, const ClttsText *sentence, GError **error);
/* Cancels the utterance if it is still being made. */
void cltts_utterance_free (ClttsUtterance *self);

/* Queues the utterance, after the others of its stream. Never blocks. */
void cltts_utterance_submit (ClttsUtterance *self);
/* Whether a read would not wait, and @ahead of audio is there or all that is to come. */
gboolean cltts_utterance_is_ready (ClttsUtterance *self, GTimeSpan ahead);
/* Waits for the next mono floats at the model's rate; see cltts_request_read(). */
GBytes *cltts_utterance_read (ClttsUtterance *self, GError **error);
/* Once it has given audio: the part of its speed that the model did not give, and its reader must.
 */
gdouble cltts_utterance_get_stretch (ClttsUtterance *self);
/* The worker sets some of the input's fields; ClttsModelInput says when they may be read.
 * Returns: (transfer none) */
const ClttsModelInput *cltts_utterance_get_input (ClttsUtterance *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsUtterance, cltts_utterance_free)
