/* The weights of a VITS network on a device, and the plans that use them. */
#pragma once

#include "opencl/ops/ops.h"

/* The limit on every count of layers, flows and stages. Published voices have up to 6. */
#define CLTTS_PIPER_MAX_LAYERS 16

typedef struct {
  const ClttsConv *qkv, *out;
  const ClttsRelativeAttention *attention;
  const ClttsLayerNorm *attention_norm;
  const ClttsConv *expand, *contract;
  const ClttsLayerNorm *feed_forward_norm;
} ClttsPiperEncoderLayer;

typedef struct {
  ClttsBuffer *embedding; /* already multiplied by sqrt (width) */
  guint n_symbols, width, n_layers;
  ClttsPiperEncoderLayer layers[CLTTS_PIPER_MAX_LAYERS];
  const ClttsConv *moments;
} ClttsPiperEncoder;

/* The convolution `pre`, then layers of depthwise separable convolutions, then `proj`. */
typedef struct {
  const ClttsConv *pre, *proj;
  guint n_layers;
  struct {
    const ClttsConv *depthwise, *pointwise;
    const ClttsLayerNorm *depthwise_norm, *pointwise_norm;
  } layers[CLTTS_PIPER_MAX_LAYERS];
} ClttsPiperStack;

typedef struct {
  guint width, n_splines;
  const ClttsConv *speaker;
  ClttsPiperStack text;
  ClttsPiperStack splines[CLTTS_PIPER_MAX_LAYERS]; /* in the order that they run */
  gfloat shift, scale;                             /* log duration = (z - shift) scale */
} ClttsPiperDurations;

/* The model's last convolution, "post", is linear in the sum of the layers' skip connections. So it
 * is folded into each of them, and that sum is kept beside the WaveNet's state. The reversal of
 * channels before each coupling, and the subtraction, are folded into the weights too. */
typedef struct {
  guint width, n_layers;
  const ClttsConv *pre; /* makes the state, and starts the sum */
  const ClttsConv *speaker;
  struct {
    const ClttsConv *gate;
    const ClttsConv *update; /* of the state and the sum; in the last layer, of the sum alone */
  } layers[CLTTS_PIPER_MAX_LAYERS];
} ClttsPiperCoupling;

typedef struct {
  guint n_layers;
  struct {
    const ClttsConv *first, *second; /* `first` is NULL in a resblock of type 2 */
  } layers[CLTTS_PIPER_MAX_LAYERS];
} ClttsPiperResblock;

typedef struct {
  guint width, n_stages, n_resblocks;
  const ClttsConv *pre[2]; /* for each half of the flow's channels */
  const ClttsConv *speaker, *post;
  struct {
    const ClttsConv *up;
    ClttsPiperResblock resblocks[CLTTS_PIPER_MAX_LAYERS];
  } stages[CLTTS_PIPER_MAX_LAYERS];
} ClttsPiperVocoder;

typedef struct {
  guint latent;       /* the flow's channels */
  guint hop;          /* samples in a frame */
  gdouble frame_cost; /* FLOPs of flow and vocoder */

  ClttsPiperEncoder encoder;
  ClttsPiperDurations durations;
  guint n_couplings;
  ClttsPiperCoupling couplings[CLTTS_PIPER_MAX_LAYERS]; /* in the order that they run */
  ClttsPiperVocoder vocoder;

  ClttsBuffer *speakers; /* the embedding of each speaker id; NULL for one speaker */
  guint n_speakers, speaker_width;

  /* What the text plan leaves in each slot for the plan of the features. */
  ClttsBuffer *slot_moments;
  ClttsBuffer *slot_biases;
} ClttsPiperNetwork;

/* The indices in ClttsRow.value. */
enum { CLTTS_PIPER_NOISE, CLTTS_PIPER_DURATION_NOISE };

/* Checks every shape.
 * Returns: (transfer none): owned by @weights */
ClttsPiperNetwork *cltts_piper_network_load (
    const gchar *path, ClttsWeights *weights, GError **error);
void cltts_piper_network_reserve_slots (
    ClttsPiperNetwork *self, ClttsWeights *weights, guint slots);

/* Records the text encoder and the duration predictor; a frame is one phoneme id here.
 * Inputs: the ids, and the speaker id if there are several. Output: z of ClttsPiperDurations. */
void cltts_piper_record_text (ClttsPlan *plan, const ClttsPiperNetwork *self);
/* Records the flow, which streams. Input: the index of each frame's phoneme id. Output: the
 * vocoder's input features. */
void cltts_piper_record_features (ClttsPlan *plan, const ClttsPiperNetwork *self);
/* Records the vocoder, which streams. Outputs: the samples, and their statistics (fold.h). */
void cltts_piper_record_audio (ClttsPlan *plan, const ClttsPiperNetwork *self);
