/* The weights of a Kokoro network on a device, and its stages. */
#pragma once

#include "opencl/ops/ops.h"
#include "opencl/ops/signal.h"
#include "src/formats/onnx.h"

/* The training code fixes it, and the graph does not name it. */
#define CLTTS_KOKORO_SAMPLE_RATE 24000
/* The most of anything that repeats. The published model has up to 4. */
#define CLTTS_KOKORO_MAX_LAYERS 16
/* What every norm but ALBERT's adds to the variance. */
#define CLTTS_KOKORO_EPSILON 1e-5f
/* Of the leaky ReLU before each of the generator's upsamplers. */
#define CLTTS_KOKORO_GENERATOR_SLOPE 0.1f

/* The meanings of a row's values. */
enum { CLTTS_KOKORO_NOISE };

/* What is needed of a network before it is loaded. */
typedef struct {
  guint n_symbols;
  guint max_ids;     /* of a sentence, with the pad at each end */
  guint style_width; /* of each half of a voice's row */
} ClttsKokoroSizes;

typedef struct {
  const ClttsConv *input;
  const ClttsConv *style; /* NULL unless the style is a part of the input */
  const ClttsLstm *recurrence;
} ClttsKokoroLstm;

/* ALBERT runs the same layer each time. */
typedef struct {
  guint embedding_width, head_size, n_layers;
  ClttsBuffer *symbols;
  ClttsBuffer *positions; /* with the token type added */
  const ClttsLayerNorm *embedding_norm, *attention_norm, *feed_forward_norm;
  const ClttsConv *in, *q, *k, *v, *attention_out, *expand, *contract, *out;
} ClttsKokoroAlbert;

typedef struct {
  guint n_layers;
  struct {
    ClttsKokoroLstm lstm;
    const ClttsConv *affine;
  } layers[CLTTS_KOKORO_MAX_LAYERS];
  ClttsKokoroLstm lstm;
  const ClttsConv *logits;
  guint n_logits;
} ClttsKokoroDurations;

typedef struct {
  guint width, n_layers;
  ClttsBuffer *symbols;
  struct {
    const ClttsConv *conv;
    const ClttsLayerNorm *norm;
  } layers[CLTTS_KOKORO_MAX_LAYERS];
  ClttsKokoroLstm lstm;
} ClttsKokoroTextEncoder;

/* An affine is the layer that makes a norm's gamma and beta of the style. Its bias holds the 1
 * that is added to gamma. */
typedef struct {
  const ClttsConv *affines[2], *convs[2];
  const ClttsConv *pool;     /* NULL unless the block upsamples */
  const ClttsConv *shortcut; /* NULL if the input is added as it is; it upsamples too */
} ClttsKokoroBlock;

typedef struct {
  guint n_blocks;
  ClttsKokoroBlock blocks[CLTTS_KOKORO_MAX_LAYERS];
} ClttsKokoroBlocks;

/* Predicts the pitch, or the energy. */
typedef struct {
  ClttsKokoroBlocks blocks;
  const ClttsConv *out;
  const ClttsConv *downsample; /* to the decoder's rate */
} ClttsKokoroContour;

typedef struct {
  guint n_layers;
  struct {
    const ClttsConv *convs[2];
    const ClttsBuffer *snakes[2];
    guint norms[2]; /* the index of each convolution's norm in ClttsKokoroGenerator */
  } layers[CLTTS_KOKORO_MAX_LAYERS];
} ClttsKokoroResblock;

typedef struct {
  const ClttsConv *up, *source;
  ClttsKokoroResblock source_resblock;
  ClttsKokoroResblock *resblocks;
} ClttsKokoroStage;

/* Where one of the generator's instance norms lies in a vector that has two values for each channel
 * of each norm. From @offset on come the first values of its channels, and then the second ones.
 * The pairs are gamma and beta, or the scale and the shift that a convolution applies. */
typedef struct {
  guint offset, channels;
  /* For statistics.c, in host memory: the alphas of the snake after the norm, and the weights of
   * the convolution after that, summed over its taps. */
  const gfloat *alphas;
  const gfloat *tap_sums; /* [input][output] */
} ClttsKokoroNorm;

typedef struct {
  const ClttsHarmonicSource *source;
  const ClttsStft *stft;
  guint input_width, input_rate;       /* of the decoder's result; a rate is positions in a frame */
  guint spectrum_width, spectrum_rate; /* of the source's STFT */

  ClttsKokoroNorm *norms;
  guint n_norms;
  guint norms_width;        /* of a vector for all the norms */
  const ClttsConv *affines; /* makes every norm's gamma and beta from the style */

  guint n_stages, n_resblocks;
  ClttsKokoroStage stages[CLTTS_KOKORO_MAX_LAYERS];
  const ClttsConv *out;
} ClttsKokoroGenerator;

typedef struct {
  ClttsKokoroSizes sizes;
  guint prosody_width, text_width; /* of the two halves of ClttsKokoroFeatures */
  guint hop;                       /* the samples in a frame */
  guint contour_rate;              /* the values of the pitch, and of the energy, in a frame */
  gchar fingerprint[65];           /* a checksum that tells the generator's weights from others */

  ClttsKokoroAlbert albert;
  ClttsKokoroDurations durations;
  ClttsKokoroTextEncoder text_encoder;

  ClttsKokoroLstm contour_lstm;
  ClttsKokoroContour pitch, energy;
  ClttsKokoroBlock decoder_in;
  const ClttsConv *text_shortcut;
  ClttsKokoroBlocks decoder;
  ClttsKokoroGenerator generator;
} ClttsKokoroNetwork;

/* Refuses a graph that is quantised, or not Kokoro's. */
gboolean cltts_kokoro_read_sizes (const gchar *path, ClttsKokoroSizes *sizes, GError **error);
/* Checks every shape, also against the @sizes that were read before.
 * Returns: (transfer none): owned by @weights */
ClttsKokoroNetwork *cltts_kokoro_network_load (
    const gchar *path, const ClttsKokoroSizes *sizes, ClttsWeights *weights, GError **error);

/* What the network knows of each symbol, or of each frame once they are repeated. */
typedef struct {
  ClttsTensor *prosody; /* for durations, pitch and energy */
  ClttsTensor *text;    /* for the decoder */
} ClttsKokoroFeatures;

/* In these two, a frame is a symbol. @positions counts from 0. */
ClttsKokoroFeatures cltts_kokoro_encode (ClttsPlan *plan, const ClttsKokoroNetwork *self,
    ClttsTensor *ids, ClttsTensor *positions, ClttsTensor *prosody_style);
/* Returns: logits, whose sigmoids add up to each symbol's frames */
ClttsTensor *cltts_kokoro_predict_durations (ClttsPlan *plan, const ClttsKokoroNetwork *self,
    ClttsTensor *prosody, ClttsTensor *prosody_style);

typedef struct {
  ClttsTensor *pitch; /* in Hz */
  ClttsTensor *energy;
} ClttsKokoroContours;

ClttsKokoroContours cltts_kokoro_predict_contours (ClttsPlan *plan, const ClttsKokoroNetwork *self,
    ClttsTensor *prosody, ClttsTensor *prosody_style);
ClttsTensor *cltts_kokoro_decode (ClttsPlan *plan, const ClttsKokoroNetwork *self,
    ClttsTensor *text, ClttsKokoroContours contours, ClttsTensor *sound_style);

/* The generator's instance norms. Each tensor is a vector for all of them; see ClttsKokoroNorm. */
typedef struct {
  /* Gamma and beta, from the generator's `affines`. With these, each norm measures the mean and the
   * variance of its own input, so the plan must hold the whole sentence. */
  ClttsTensor *affines;
  /* Or else the finished scales and shifts. With these nothing is measured, so the plan may stream.
   */
  ClttsTensor *given;
  /* Optional: gets the scales and shifts of each norm, in the order of the generator's `norms`. */
  ClttsTensor **used;
} ClttsKokoroNorms;

/* @spectrum: the STFT of the harmonic source. Returns: the samples */
ClttsTensor *cltts_kokoro_generate (ClttsPlan *plan, const ClttsKokoroGenerator *self,
    ClttsTensor *decoded, ClttsTensor *spectrum, const ClttsKokoroNorms *norms);
