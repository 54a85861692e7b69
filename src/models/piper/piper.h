/* Piper voices (VITS), from their published .onnx and .onnx.json. */
#pragma once

#include "opencl/ops/fold.h"
#include "src/engine/model.h"

/* A sentence with more phoneme ids than this is split. */
#define CLTTS_PIPER_MAX_IDS 1024

typedef struct {
  ClttsModelInput parent;
  GArray *ids;      /* guint */
  guint speaker_id; /* in a multi-speaker model; else 0 */
  gdouble speed;
  gfloat noise_scale;
  gfloat duration_noise_scale;
  guint32 key[2];
} ClttsPiperInput;

extern const ClttsModelFamily cltts_piper_family;
extern const ClttsDistribution cltts_piper_distribution;

/* Makes the model's input from phoneme ids.
 * @ids: (transfer full) (element-type guint)
 * @text: only used to derive the key of the noise */
ClttsModelInput *cltts_piper_input_new (ClttsModel *model, GArray *ids, const gchar *text,
    const ClttsSettings *settings, GError **error);
