/* An utterance is a sentence, or a part of a long sentence, that a model speaks in one piece. It
 * holds a reference to its engine, and the model's input is made when the utterance is created, so
 * a later change of the settings cannot affect it. Use an utterance from one thread at a time. */
#pragma once

#include "src/engine/engine.h"
#include "src/engine/recording.h"
#include "src/engine/work-folder.h"

typedef struct {
  ClttsEngine *engine;   /* NULL only in tests, which serve the request themselves */
  ClttsRequest *request; /* its payload is a ClttsModelInput */
  ClttsText *text;
  guint sample_rate;
  gdouble speed; /* the user's setting; the model may give only a part of it */
  /*< private >*/
  guint64 n_read;
  ClttsWorkFolder *work;     /* nullable */
  gchar *key;                /* of its entry in that folder */
  ClttsRecording *recording; /* of the audio that was read; NULL unless an entry is to be stored */
  gboolean is_replayed;      /* its audio came from the folder, so the engine never sees it */
} ClttsUtterance;

/* Receives an utterance (transfer full), to submit or to free.
 * Returns: FALSE to drop the rest of the sentence, with no error */
typedef gboolean (*ClttsUtteranceFunc) (ClttsUtterance *utterance, gpointer user_data);

typedef struct {
  ClttsEngine *engine;
  ClttsStream *stream;
  const ClttsSettings *settings;
  ClttsVoice *voice;
  const GArray *pronunciations; /* nullable; ClttsNote */
  gboolean is_live;             /* someone plays the audio as it is made */
  /* A listener is waiting for the first sound, so a long first piece would be heard as a delay. */
  gboolean is_awaited;
  /* The utterances will not be submitted, so the voice must not wait for their audio. */
  gboolean is_dry;
  /* Optional, and outlives the utterances. An utterance is replayed if the folder has it, and is
   * otherwise stored there once it has been read to its end. */
  ClttsWorkFolder *work;
  GCancellable *cancellable; /* nullable; a work folder has to wait for the model's device */
  ClttsUtteranceFunc func;
  gpointer user_data;
} ClttsUtteranceParams;

/* Cuts @sentence into pieces that the model can take, and passes each piece that has something to
 * say to the function of @params, in order. The call may wait: VoxCPM clones a speaker's first
 * utterances, so those must be finished before the next input can be made. */
gboolean cltts_utterances_make (
    const ClttsUtteranceParams *params, const ClttsText *sentence, GError **error);
/* Cancels the utterance if it is still being made. */
void cltts_utterance_free (ClttsUtterance *self);

/* Queues the utterance, after the others of its stream. Never blocks. */
void cltts_utterance_submit (ClttsUtterance *self);
/* Whether a read would not wait, and either @ahead of unread audio is there or the model is done.
 */
gboolean cltts_utterance_is_ready (ClttsUtterance *self, GTimeSpan ahead);
/* Waits for the next mono floats at the model's rate; see cltts_request_read(). */
GBytes *cltts_utterance_read (ClttsUtterance *self, GError **error);
/* Returns: the factor by which the reader must speed the audio up. At a speed of 2, a model that
 * reaches 1.25 by itself leaves 1.6. Valid once the utterance has given audio. */
gdouble cltts_utterance_get_stretch (ClttsUtterance *self);
/* The worker sets some of the input's fields; ClttsModelInput says when they may be read.
 * Returns: (transfer none) */
const ClttsModelInput *cltts_utterance_get_input (ClttsUtterance *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsUtterance, cltts_utterance_free)
