/* The weights of a Kokoro network on a device, and the functions that record its stages in a plan.
 * network.c has the equations, and network-load.c reads the weights.
 *
 * An *id* is one phoneme or mark of a sentence, and a *frame* is 25 ms of its audio. A *style* is a
 * vector from the voice's table. An *affine* is a linear layer that turns a style into the gamma
 * and the beta of a norm; its bias includes the 1 that the model adds to gamma. */
#pragma once

#include "opencl/ops/ops.h"
#include "opencl/ops/signal.h"
#include "src/formats/onnx.h"

/* The sample rate is fixed by the training code, and is not in the graph. */
#define CLTTS_KOKORO_SAMPLE_RATE 24000
/* The longest list of layers, blocks or stages. The published model's longest has 6. */
#define CLTTS_KOKORO_MAX_LAYERS 16
/* What every norm but ALBERT's adds to the variance. */
#define CLTTS_KOKORO_EPSILON 1e-5f
/* The slope of the leaky ReLU before each of the generator's upsamplers. */
#define CLTTS_KOKORO_GENERATOR_SLOPE 0.1f

/* Indices into ClttsRow.value: the factor for the harmonic source's noise. */
enum { CLTTS_KOKORO_NOISE };

/* The sizes that are needed to prepare text and voices, before the weights are loaded. */
typedef struct {
  guint n_symbols;
  guint max_ids;     /* in a sentence, counting the pad at each end */
  guint style_width; /* a row of a voice's table has two styles of this width */
} ClttsKokoroSizes;

/* The gates are input (x) + style (s) + the recurrence. */
typedef struct {
  const ClttsConv *input;
  const ClttsConv *style; /* NULL unless the style is a part of the input */
  const ClttsLstm *recurrence;
} ClttsKokoroLstm;

/* A transformer that runs one layer's weights n_layers times. */
typedef struct {
  guint embedding_width, width, head_size, n_layers;
  ClttsBuffer *symbols;
  ClttsBuffer *positions; /* with the token type added */
  const ClttsLayerNorm *embedding_norm, *attention_norm, *feed_forward_norm;
  const ClttsConv *in, *attention_out, *expand, *contract, *out;
  const ClttsConv *qkv; /* the queries, the keys and the values, one after the other */
} ClttsKokoroAlbert;

/* Turns ALBERT's result into the features for prosody, and those into each id's duration. */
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

/* Turns the ids into the features that the decoder reads. */
typedef struct {
  guint width, n_layers;
  ClttsBuffer *symbols;
  struct {
    const ClttsConv *conv;
    const ClttsLayerNorm *norm;
  } layers[CLTTS_KOKORO_MAX_LAYERS];
  ClttsKokoroLstm lstm;
} ClttsKokoroTextEncoder;

/* A residual block of the decoder or of a contour: two convolutions, each after a norm. */
typedef struct {
  const ClttsConv *affines[2], *convs[2];
  const ClttsConv *shortcut; /* NULL to add the input unchanged */
  /* These upsample the two paths, and are NULL in a block that keeps its rate. */
  const ClttsConv *pool, *repeater;
} ClttsKokoroBlock;

typedef struct {
  guint n_blocks;
  ClttsKokoroBlock blocks[CLTTS_KOKORO_MAX_LAYERS];
} ClttsKokoroBlocks;

/* Predicts a contour: the pitch or the energy over time. */
typedef struct {
  ClttsKokoroBlocks blocks;
  const ClttsConv *out;
  const ClttsConv *downsample; /* to the decoder's rate */
} ClttsKokoroContour;

/* A residual block of the generator. Each convolution comes after a norm and a snake. */
typedef struct {
  guint n_layers;
  struct {
    const ClttsConv *convs[2];
    const ClttsBuffer *snakes[2];
    guint norms[2]; /* the index of each convolution's norm in ClttsKokoroGenerator */
  } layers[CLTTS_KOKORO_MAX_LAYERS];
} ClttsKokoroResblock;

/* One stage of the generator. It upsamples, adds what it makes of the source's spectrum, and takes
 * the mean of its resblocks. */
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
  const gint16 *tap_sums; /* [input][output], in steps of tap_step */
  gfloat tap_step;
} ClttsKokoroNorm;

/* The vocoder, an iSTFTNet. */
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
/* Packs and uploads the weights. Fails if a shape does not fit the others, or @sizes.
 * Returns: (transfer none): owned by @weights */
ClttsKokoroNetwork *cltts_kokoro_network_load (
    const gchar *path, const ClttsKokoroSizes *sizes, ClttsWeights *weights, GError **error);

/* The features of each id. The host then repeats them for each of the id's frames. */
typedef struct {
  ClttsTensor *prosody; /* for durations, pitch and energy */
  ClttsTensor *text;    /* for the decoder */
} ClttsKokoroFeatures;

/* In the plan for the next two functions, each frame stands for one id.
 * @positions: 0, 1, 2 and so on */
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
  /* Or the finished scales and shifts. Nothing is measured then, so the plan may stream. */
  ClttsTensor *given;
  /* Optional: gets the scales and shifts of each norm, in the order of the generator's `norms`. */
  ClttsTensor **used;
} ClttsKokoroNorms;

/* @spectrum: the STFT of the harmonic source. Returns: the samples */
ClttsTensor *cltts_kokoro_generate (ClttsPlan *plan, const ClttsKokoroGenerator *self,
    ClttsTensor *decoded, ClttsTensor *spectrum, const ClttsKokoroNorms *norms);
