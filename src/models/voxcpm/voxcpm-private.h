/* The VoxCPM model's state and internal functions, shared by the files of this folder. */
#pragma once

#include "opencl/ops/fold.h"
#include "opencl/plan/shape-cache.h"
#include "src/engine/chunks.h"
#include "src/engine/engine.h"
#include "src/formats/tokenizer.h"
#include "src/models/voxcpm/network.h"
#include "src/models/voxcpm/vae.h"
#include "src/models/voxcpm/voxcpm.h"

typedef struct {
  ClttsModel parent;
  GStrv files;
  gchar *lora;
  ClttsPrecision precision;
  ClttsVoxConfig config;
  ClttsTokenizer *tokenizer;
  GMutex clips_lock;
  GQueue clips; /* the encoded clips, the most recently used first; under clips_lock */

  /* Set by the load, then used by the worker. */
  ClttsWeights *weights;
  ClttsVoxNetwork *network;
  ClttsVoxVae *vae;
  guint slots;
  guint step_rows; /* the most in one run of each plan */
  guint prefill_rows;
  guint encoder_frames;
  gdouble prefill_share; /* the runs of prefill that cost as much as a row's patch */
  ClttsShapeCache *plans;
  ClttsBuffer *decoder_history; /* owned by its plan */

  /* Caches, all of bounded size. */
  GHashTable *schedules;  /* a number of steps to its ClttsVoxSchedule */
  GHashTable *embeddings; /* a clip's patch to its embedding e, both GBytes */
  GQueue prefixes;        /* the KV caches of references, the most recently used first */
} ClttsVox;

static inline gsize
cltts_vox_patch_size (const ClttsVox *self)
{
  return sizeof (gfloat) * self->config.patch * self->config.latent;
}

/* One position of a prefix. */
typedef struct {
  guint token;
  const gfloat *patch; /* NULL at a token */
} ClttsVoxPosition;

typedef struct {
  ClttsModelInput parent;
  GArray *prefix;    /* ClttsVoxPosition */
  GBytes *reference; /* reference and prompt own the prefix's patches; nullable */
  GBytes *prompt;
  guint bad_length; /* in patches: a take that reaches it has run away */
  guint max_length;
  guint steps;
  gfloat guidance;
  gfloat temperature;
  guint max_takes;
  guint32 keys[][2]; /* of each take's noise */
} ClttsVoxInput;

/* What conditions the model's voice. Any field may be NULL. */
typedef struct {
  GBytes *reference; /* the latents of a clip to imitate */
  GBytes *prompt;    /* the latents of a clip to continue */
  gchar *transcript; /* of the prompt */
  gchar *style;
} ClttsVoxCondition;

/* voice.c */
void cltts_vox_list_voices (const ClttsModel *model, GArray *voices);
gchar *cltts_vox_find_voice (const ClttsModel *model, const gchar *name);
ClttsVoice *cltts_vox_open_voice (ClttsModel *model, const ClttsVoiceQuery *query, GError **error);
ClttsModelInput *cltts_vox_prepare (ClttsModel *parent, const ClttsText *text,
    const GArray *pronunciations, const ClttsSettings *settings, ClttsVoice *voice, GError **error);

/* input.c */
ClttsText *cltts_vox_adapt (const ClttsText *text);
ClttsModelInput *cltts_vox_input_new (const ClttsVox *self, const ClttsText *text,
    const ClttsSettings *settings, const ClttsVoxCondition *voice, GError **error);

/* plans.c. Each comment gives a plan's inputs, then its outputs. The load records all plans. */
typedef enum {
  CLTTS_VOX_PLAN_ENCODE,  /* a frame's samples; its latents */
  CLTTS_VOX_PLAN_EMBED,   /* a patch; e */
  CLTTS_VOX_PLAN_PREFILL, /* x; nothing */
  CLTTS_VOX_PLAN_TIME,    /* the sinusoids of a time and of zero; τ */
  CLTTS_VOX_PLAN_ADVANCE, /* the latest patch; h, ρ, the noise and the stop head's logits */
  CLTTS_VOX_PLAN_DECODE,  /* a patch; its samples and their fold */
  /* h, ρ, the latest patch, x, and τ and dt for each evaluation; the next x. Any number of
   * steps is made of these: one evaluation or the usual number, with guidance or without. */
  CLTTS_VOX_PLAN_SOLVE_ONE,
  CLTTS_VOX_PLAN_SOLVE_ONE_UNGUIDED,
  CLTTS_VOX_PLAN_SOLVE_USUAL,
  CLTTS_VOX_PLAN_SOLVE_USUAL_UNGUIDED,
  CLTTS_VOX_N_PLANS
} ClttsVoxPlanKind;

enum { CLTTS_VOX_OUT_HIDDEN, CLTTS_VOX_OUT_RESIDUAL, CLTTS_VOX_OUT_NOISE, CLTTS_VOX_OUT_STOP };
enum { CLTTS_VOX_OUT_SAMPLES, CLTTS_VOX_OUT_FOLD };
enum {
  CLTTS_VOX_IN_HIDDEN,
  CLTTS_VOX_IN_RESIDUAL,
  CLTTS_VOX_IN_PREVIOUS,
  CLTTS_VOX_IN_X,
  CLTTS_VOX_IN_TIMES,
  CLTTS_VOX_IN_INTERVALS,
};

#define CLTTS_VOX_TIME_ROWS 16
#define CLTTS_VOX_USUAL_STEPS 10

gboolean cltts_vox_record_plans (ClttsVox *self, GError **error);
/* Never fails, since the cache has room for all plans. Returns: (transfer none) */
ClttsPlan *cltts_vox_get_plan (ClttsVox *self, ClttsVoxPlanKind kind);

/* schedule.c: the solver's evaluations, for a number of steps. */
typedef struct {
  guint evaluations;
  gfloat *intervals;
  gfloat times[]; /* τ for each */
} ClttsVoxSchedule;

/* Returns: how often the solver runs the DiT. CFG-Zero* skips the first of the @steps. */
static inline guint
cltts_vox_count_evaluations (guint steps)
{
  return steps - MAX (1, (steps + 1) / 25);
}

/* Returns: (transfer none): valid until the next call */
const ClttsVoxSchedule *cltts_vox_get_schedule (ClttsVox *self, guint steps, GError **error);

/* prefill.c: fills a slot's caches with all of a prefix but its last position,
 * which the first step feeds. */
ClttsChunkJob *cltts_vox_prefill_start (ClttsVox *self, ClttsSequence *sequence, GError **error);
/* Runs the next chunk of each of the leading @jobs, for about as long as one patch for each of
 * @n_sequences would take. A job that is then finished is freed, and its pointer set to NULL. */
gboolean cltts_vox_prefill_advance (
    ClttsVox *self, ClttsChunkJob ***jobs, guint n_jobs, guint n_sequences, GError **error);
/* Returns: the KV cache of layer @index, counting the base LM's layers and then the residual
 * LM's */
ClttsBuffer *cltts_vox_get_cache (const ClttsVox *self, guint index);
void cltts_vox_prefix_free (gpointer prefix);

/* step.c */
gboolean cltts_vox_admit (ClttsModel *model, ClttsSequence *sequence, GError **error);
gboolean cltts_vox_step (
    ClttsModel *model, ClttsSequence **sequences, guint n_sequences, GError **error);
void cltts_vox_release (ClttsModel *model, ClttsSequence *sequence);
void cltts_vox_list_slot_memory (ClttsModel *model, const ClttsSequence *sequence, GArray *memory);

/* clips.c. Reads, checks and encodes the clip at @path, unless that was done or is under way, and
 * waits for it. Thread-safe. Returns: (transfer full): its latents */
GBytes *cltts_vox_encode_clip (ClttsVox *self, const ClttsVoiceQuery *query, const gchar *path,
    gboolean is_prompt, GError **error);
void cltts_vox_clip_free (gpointer data);
