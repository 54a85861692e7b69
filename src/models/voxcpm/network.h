/* VoxCPM's transformers on a device. The top of network.c defines the symbols e, h and ρ. */
#pragma once

#include "opencl/ops/voxcpm.h"
#include "src/formats/checkpoint.h"
#include "src/models/voxcpm/config.h"
#include "src/models/voxcpm/lora.h"

/* Tokens with a fixed meaning. */
enum {
  CLTTS_VOX_AUDIO_START = 101,
  CLTTS_VOX_REFERENCE_START = 103,
  CLTTS_VOX_REFERENCE_END = 104
};

/* The indices in ClttsRow.value. */
enum { CLTTS_VOX_TEMPERATURE, CLTTS_VOX_GUIDANCE, CLTTS_VOX_IS_PATCH };

typedef struct {
  const ClttsLinear *qkv, *out, *gate_up, *down; /* qkv and gate_up include their RMS norms */
  ClttsBuffer *cache; /* an LM's KV cache: [slot][position][kv head][key, value] */
} ClttsVoxLayer;

typedef struct {
  const ClttsVoxStackConfig *config;
  ClttsVoxLayer *layers;
  const ClttsBuffer *norm;
} ClttsVoxStack;

typedef struct {
  const ClttsVoxConfig *config;
  ClttsArray embedding; /* on the host, since a prefill needs only a few rows */
  ClttsBuffer *audio_start, *rope;

  ClttsVoxStack local_encoder, base, residual, dit;
  ClttsBuffer *summary_token;
  const ClttsLinear *encoder_in, *encoder_out;
  const ClttsLinear *quantize, *dequantize;
  const ClttsLinear *fuse_hidden, *fuse_patch; /* VoxCPM2 alone */
  const ClttsLinear *stop_hidden, *stop_out;

  const ClttsLinear *base_to_dit, *residual_to_dit, *dit_in, *dit_condition, *dit_out;
  const ClttsLinear *time[2], *delta_time[2];
} ClttsVoxNetwork;

typedef struct {
  ClttsCheckpoint *checkpoint;
  ClttsVoxLora *lora; /* nullable */
  ClttsPrecision precision;
  guint slots;
} ClttsVoxSource;

/* Checks every shape. Returns: (transfer none): owned by @weights */
ClttsVoxNetwork *cltts_vox_network_load (const ClttsVoxConfig *config, const ClttsVoxSource *source,
    ClttsWeights *weights, GError **error);

/* The floats that one position takes in one layer's cache. */
static inline guint
cltts_vox_cache_width (const ClttsVoxConfig *config)
{
  return 2 * config->kv_heads * config->head_size;
}

/* Writes the base LM's input for @token to @out, on the host. */
void cltts_vox_embed_token (const ClttsVoxNetwork *self, guint token, gfloat *out);
/* Records the local encoder, which makes the base LM's input e for a patch. */
ClttsTensor *cltts_vox_embed_patch (
    ClttsPlan *plan, const ClttsVoxNetwork *self, ClttsTensor *patch);

typedef struct {
  ClttsTensor *hidden;   /* h */
  ClttsTensor *residual; /* ρ */
} ClttsVoxState;

/* Records both LMs for one position in each row. @cache_only: just fill the KV caches, with no ρ */
ClttsVoxState cltts_vox_advance (
    ClttsPlan *plan, const ClttsVoxNetwork *self, ClttsTensor *x, gboolean cache_only);
/* Returns: the two logits for continuing and for stopping */
ClttsTensor *cltts_vox_stop (ClttsPlan *plan, const ClttsVoxNetwork *self, ClttsTensor *hidden);
/* Returns: the time embedding τ, from the sinusoidal encodings of a time and of zero */
ClttsTensor *cltts_vox_time (
    ClttsPlan *plan, const ClttsVoxNetwork *self, ClttsTensor *sinusoid, ClttsTensor *zero);

typedef struct {
  ClttsVoxState state;
  ClttsTensor *previous; /* patch */
  ClttsTensor *noise;
  guint n_steps;
  ClttsTensor *times; /* τ and dt, a position for each step */
  ClttsTensor *intervals;
  guint sequences; /* 1 leaves out the unconditional half */
} ClttsVoxSolve;

/* Returns: the next patch */
ClttsTensor *cltts_vox_solve (
    ClttsPlan *plan, const ClttsVoxNetwork *self, const ClttsVoxSolve *solve);
