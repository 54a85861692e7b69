/* VoxCPM's AudioVAE, which encodes samples to latent frames and decodes them. Both halves are
 * causal, and stream. */
#pragma once

#include "opencl/ops/transformer.h"
#include "src/formats/checkpoint.h"
#include "src/models/voxcpm/config.h"

#define CLTTS_VOX_UNITS 3

/* x + mix (snake (conv (snake (x)))) */
typedef struct {
  const ClttsBuffer *snakes[2];
  const ClttsConv *conv, *mix;
} ClttsVoxUnit;

typedef struct {
  ClttsVoxUnit units[CLTTS_VOX_UNITS];
  const ClttsBuffer *snake; /* in the decoder, includes the sample-rate conditioning */
  const ClttsConv *resample;
} ClttsVoxBlock;

typedef struct {
  const ClttsVoxConfig *config;
  const ClttsConv *encoder_in, *mean;
  ClttsVoxBlock down[CLTTS_VOXCPM_MAX_RATES];
  gdouble encoder_cost; /* FLOPs for a frame */

  const ClttsConv *decoder_in, *widen, *decoder_out;
  const ClttsUpsampler *first_up; /* in place of the first block's resample */
  ClttsVoxBlock up[CLTTS_VOXCPM_MAX_RATES];
  const ClttsBuffer *last_snake;
} ClttsVoxVae;

/* Checks every shape. Returns: (transfer none): owned by @weights */
ClttsVoxVae *cltts_vox_vae_load (const ClttsVoxConfig *config, ClttsCheckpoint *checkpoint,
    ClttsWeights *weights, GError **error);

/* @samples: one position for each frame, whose channels are the frame's samples */
ClttsTensor *cltts_vox_encode (ClttsPlan *plan, const ClttsVoxVae *self, ClttsTensor *samples);
ClttsTensor *cltts_vox_decode (ClttsPlan *plan, const ClttsVoxVae *self, ClttsTensor *latents);
