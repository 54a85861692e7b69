/* What the parts of the Kokoro family share. */
#pragma once

#include "src/models/kokoro/dictionary.h"
#include "src/models/kokoro/generation.h"
#include "src/models/kokoro/kokoro.h"
#include "src/models/kokoro/network.h"
#include "src/models/kokoro/statistics.h"
#include "src/models/kokoro/symbols.h"

/* The plans for whole sentences come in this many sizes, each for twice the frames of the one
 * before. A sentence takes the smallest that holds it, so that a short one borrows a small arena.
 */
#define CLTTS_KOKORO_PLAN_SIZES 4
#define CLTTS_KOKORO_MAX_FRAMES 2048

typedef struct {
  ClttsPlan *plan;
  ClttsPlanParams params;
} ClttsKokoroPlan;

typedef struct {
  ClttsModel parent;
  gchar *folder;
  gchar *graph_path;
  ClttsKokoroSizes sizes;
  GHashTable *ids; /* each symbol's character to its id plus 1 */
  ClttsKokoroDictionaries *dictionaries;
  GHashTable *kept_voices; /* a voice's name to its table; locked, see voices.c */

  /* Set by the load, then used by the worker. */
  ClttsKokoroNetwork *network;
  ClttsKokoroStatistics *statistics; /* NULL if these weights have no table, and so cannot stream */
  ClttsKokoroPlan text_plan;
  ClttsKokoroPlan decoder_plans[CLTTS_KOKORO_PLAN_SIZES];
  ClttsKokoroPlan generator_plans[CLTTS_KOKORO_PLAN_SIZES];
  ClttsKokoroPlan chunk_plan; /* the generator as a stream; only with statistics */
  GQueue runs;                /* the sliced runs that are under way, the oldest first; see step.c */
} ClttsKokoro;

/* The text plan's inputs and outputs, where a frame is a symbol. */
enum { CLTTS_KOKORO_IN_IDS, CLTTS_KOKORO_IN_POSITIONS, CLTTS_KOKORO_IN_PROSODY_STYLE };
enum { CLTTS_KOKORO_OUT_PROSODY, CLTTS_KOKORO_OUT_TEXT, CLTTS_KOKORO_OUT_LOGITS };
/* Those of the decoder's plans. */
enum { CLTTS_KOKORO_IN_PROSODY, CLTTS_KOKORO_IN_TEXT, CLTTS_KOKORO_IN_STYLES };
enum {
  CLTTS_KOKORO_OUT_DECODED,
  CLTTS_KOKORO_OUT_SPECTRUM,
  CLTTS_KOKORO_OUT_AFFINES,
  CLTTS_KOKORO_OUT_PITCH,
  CLTTS_KOKORO_OUT_ENERGY,
};

/* The symbols that a sentence can have at most. */
static inline guint
cltts_kokoro_get_max_symbols (const ClttsKokoro *self)
{
  return self->sizes.max_ids - 2;
}

typedef struct {
  ClttsVoice parent;
  gchar *name;
  const ClttsKokoroLanguage *language;
  const ClttsKokoroDictionary *dictionary; /* nullable */
  /* Row n - 1 is for a sentence of n symbols: the style of the sound, then of the prosody. */
  gfloat *table;
} ClttsKokoroVoice;

typedef struct {
  ClttsModelInput parent;
  GArray *ids;    /* guint, with the pads */
  gfloat *styles; /* a row of its voice */
  gchar *voice_name;
  gfloat temperature;
  guint32 key[2];
  gboolean ends_in_pause; /* as after a comma, when the rest of the sentence follows */
  gboolean low_latency;   /* early audio counts for more than the exact samples */
} ClttsKokoroInput;

/* distribution.c */

/* Finds the folder and the graph of the model that @path names. Both are (transfer full). */
void cltts_kokoro_locate (const gchar *path, gchar **folder, gchar **graph_path);

/* voices.c */
void cltts_kokoro_list_voices (const ClttsModel *model, GArray *voices);
gchar *cltts_kokoro_find_voice (const ClttsModel *model, const gchar *name);
ClttsVoice *cltts_kokoro_open_voice (
    ClttsModel *model, const ClttsVoiceQuery *query, GError **error);
/* Returns: (transfer full): the codes of its voices' languages, the default voice's first */
gchar *cltts_kokoro_list_languages (const ClttsKokoro *self);

/* input.c */
ClttsModelInput *cltts_kokoro_prepare (ClttsModel *model, const ClttsText *text,
    const GArray *pronunciations, const ClttsSettings *settings, ClttsVoice *voice, GError **error);

/* plans.c */
gboolean cltts_kokoro_load (ClttsModel *model, ClttsWeights *weights, guint slots, GError **error);
void cltts_kokoro_unload (ClttsModel *model);

/* step.c */
gboolean cltts_kokoro_admit (ClttsModel *model, ClttsSequence *sequence, GError **error);
gboolean cltts_kokoro_step (
    ClttsModel *model, ClttsSequence **sequences, guint n_sequences, GError **error);
void cltts_kokoro_release (ClttsModel *model, ClttsSequence *sequence);
void cltts_kokoro_list_slot_memory (
    ClttsModel *model, const ClttsSequence *sequence, GArray *memory);

/* trim.c */

/* Finds the samples to keep of a sentence. It sets the input's number of samples, and turns the
 * spans of its words from ids into samples of what is kept.
 * @energy: the contour that the network has predicted
 * @starts: the first frame of each id, and then the number of frames */
ClttsKokoroSamples cltts_kokoro_trim (ClttsKokoroInput *input, const ClttsKokoroNetwork *network,
    const gfloat *energy, const guint *starts);
