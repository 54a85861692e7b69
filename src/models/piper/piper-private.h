/* The Piper model's state, shared by the files of this folder. */
#pragma once

#include "opencl/plan/shape-cache.h"
#include "src/models/piper/config.h"
#include "src/models/piper/network.h"
#include "src/models/piper/piper.h"

enum {
  CLTTS_PIPER_PLAN_TEXT,
  CLTTS_PIPER_PLAN_FEATURES,
  CLTTS_PIPER_PLAN_AUDIO,
  CLTTS_PIPER_N_PLANS
};

typedef struct {
  ClttsModel parent;
  gchar *path;
  ClttsPiperConfig *config;

  /* Set by the load, then used by the worker. */
  ClttsPiperNetwork *network;
  ClttsWeights *weights;
  ClttsShapeCache *plans;
  guint slots;
  guint rows;         /* the most rows in one run of the streaming plans */
  guint audio_frames; /* the frames in one chunk of audio */
} ClttsPiper;

/* The hooks of ClttsModelFamily that use the device. */
gboolean cltts_piper_load (ClttsModel *model, ClttsWeights *weights, guint slots, GError **error);
gboolean cltts_piper_admit (ClttsModel *model, ClttsSequence *sequence, GError **error);
gboolean cltts_piper_step (
    ClttsModel *model, ClttsSequence **sequences, guint n_sequences, GError **error);
void cltts_piper_release (ClttsModel *model, ClttsSequence *sequence);
void cltts_piper_list_slot_memory (
    ClttsModel *model, const ClttsSequence *sequence, GArray *memory);
