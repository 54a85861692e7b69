/* One sentence on its way through Kokoro's plans: what it gives each plan, and keeps of its
 * results.
 *
 *   TEXT ──> DECODER ──> GENERATOR ──> DONE      the exact samples, all at once
 *                 └────> CHUNKS ─────> DONE      with low latency: early audio, from predicted
 * norms
 *
 * Between two stages, all of its state is in host memory. Only CHUNKS keeps something in the
 * sequence's slot: the history of the convolutions. For the device's worker; step.c decides which
 * sentence is served next. */
#pragma once

#include "src/models/kokoro/kokoro-private.h"

typedef enum {
  CLTTS_KOKORO_STAGE_TEXT,      /* finds each id's features and duration */
  CLTTS_KOKORO_STAGE_DECODER,   /* makes the generator's inputs; the length is known after it */
  CLTTS_KOKORO_STAGE_GENERATOR, /* makes all the samples in one run */
  CLTTS_KOKORO_STAGE_CHUNKS,    /* makes them in many short runs */
  CLTTS_KOKORO_STAGE_DONE,
} ClttsKokoroStageId;

typedef struct {
  const ClttsKokoro *model;
  ClttsKokoroInput *input;
  ClttsKokoroStageId stage;
  /* Results, until the caller takes them. After an error, the stage is DONE. */
  GBytes *audio;
  GError *error;

  /*< private >*/
  gfloat *prosody, *text; /* for each id */
  guint *starts;          /* each id's first frame, and last the number of frames */
  guint plan_size;        /* an index into the model's arrays of plans */
  ClttsKokoroDecoded decoded;
  ClttsKokoroSamples kept; /* all but the silent ends */
  ClttsKokoroChunks *chunks;
} ClttsKokoroSentence;

/* A new sentence has its model and its input, and zero in all else. */
void cltts_kokoro_sentence_clear (ClttsKokoroSentence *self);

/* Returns: (transfer none) (nullable): the plan of its stage; NULL if that is DONE */
const ClttsKokoroPlan *cltts_kokoro_sentence_get_plan (const ClttsKokoroSentence *self);
/* Fills the inputs of row @index of that plan. If the run cannot start, this may be repeated.
 * Returns: the row to run, but for its slot */
ClttsRow cltts_kokoro_sentence_write (ClttsKokoroSentence *self, guint index);
/* After the run, takes the outputs of row @index and moves on. */
void cltts_kokoro_sentence_read (ClttsKokoroSentence *self, guint index);

/* The samples of audio that the work of its next run stands for, by which the engine knows the
 * model's speed. Over all stages, they add up to the samples that are computed. */
gdouble cltts_kokoro_sentence_get_work (const ClttsKokoroSentence *self);
