/* What the parts of the Kokoro family share. */
#pragma once

#include "opencl/ops/fold.h"
#include "src/models/kokoro/dictionary.h"
#include "src/models/kokoro/generation.h"
#include "src/models/kokoro/kokoro.h"
#include "src/models/kokoro/network.h"
#include "src/models/kokoro/symbols.h"

/* A sentence's frames are computed in the smallest of these plans that holds them. Each holds
 * twice as many as the one before, so that a short sentence borrows a small arena. */
#define CLTTS_KOKORO_AUDIO_PLANS 4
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
  ClttsKokoroPlan text_plan;
  ClttsKokoroPlan audio_plans[CLTTS_KOKORO_AUDIO_PLANS];
  GQueue runs; /* those that are under way, the oldest first; see step.c */
} ClttsKokoro;

/* The text plan's inputs and outputs, where a frame is a symbol. */
enum { CLTTS_KOKORO_IN_IDS, CLTTS_KOKORO_IN_POSITIONS, CLTTS_KOKORO_IN_PROSODY_STYLE };
enum { CLTTS_KOKORO_OUT_PROSODY, CLTTS_KOKORO_OUT_TEXT, CLTTS_KOKORO_OUT_LOGITS };
/* Those of the audio plans. */
enum { CLTTS_KOKORO_IN_PROSODY, CLTTS_KOKORO_IN_TEXT, CLTTS_KOKORO_IN_STYLES };
enum { CLTTS_KOKORO_OUT_SAMPLES, CLTTS_KOKORO_OUT_FOLD };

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

/* step.c */
gboolean cltts_kokoro_admit (ClttsModel *model, ClttsSequence *sequence, GError **error);
gboolean cltts_kokoro_step (
    ClttsModel *model, ClttsSequence **sequences, guint n_sequences, GError **error);
void cltts_kokoro_release (ClttsModel *model, ClttsSequence *sequence);

/* trim.c */

/* Cuts the silence from the ends of a sentence, and turns the ids of the input's words into
 * samples of what is left.
 * @starts: the first frame of each id, and then the number of frames
 * Returns: (transfer full) */
GBytes *cltts_kokoro_trim (
    ClttsKokoroInput *input, const gfloat *samples, const guint *starts, guint hop);
