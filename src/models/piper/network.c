/* VITS (Kim et al., 2021), as Piper runs it:
 *
 *   h = Encoder (ids);  mean, log scale = W h
 *   frames of each id = ceil (exp (Splines⁻¹ (noise | h)) length)
 *   z = mean + noise exp (log scale), repeated over each id's frames
 *   samples = Vocoder (Couplings⁻¹ (z))
 *
 * The length is known only after the second line, so a plan ends there. Another ends after
 * the vocoder's first convolution. Up to there the tensors are small and the weights large, so
 * that plan is faster in longer chunks than the rest has room for. */
#include "src/models/piper/network.h"

#include <math.h>

#include "src/models/piper/piper.h"

#define SPLINE_BOUND 5.0f
#define SLOPE 0.1f
#define LAST_SLOPE 0.01f

/* The speaker's biases for every coupling's gates, then for the vocoder. */
static guint
bias_offset (const ClttsPiperNetwork *self, guint n_couplings)
{
  guint offset = 0;

  for (guint i = 0; i < n_couplings; i++)
    offset += 2 * self->couplings[i].width * self->couplings[i].n_layers;
  return offset;
}

static guint
bias_width (const ClttsPiperNetwork *self)
{
  return bias_offset (self, self->n_couplings) + self->vocoder.width;
}

/* The biases of coupling @index, or of the vocoder after the last. */
static ClttsTensor *
speaker_biases (ClttsPlan *plan, const ClttsPiperNetwork *self, guint index)
{
  guint start = bias_offset (self, index);
  guint end = index < self->n_couplings ? bias_offset (self, index + 1) : bias_width (self);

  if (!self->speakers)
    return NULL;
  return cltts_plan_slice (plan,
      cltts_plan_per_slot (plan, self->slot_biases, 1, bias_width (self)), start, end - start);
}

static ClttsTensor *
slot_moments (ClttsPlan *plan, const ClttsPiperNetwork *self)
{
  return cltts_plan_per_slot (plan, self->slot_moments, CLTTS_PIPER_MAX_IDS, 2 * self->latent);
}

void
cltts_piper_network_reserve_slots (ClttsPiperNetwork *self, ClttsWeights *weights, guint slots)
{
  self->slot_moments =
      cltts_weights_reserve (weights, (guint64) slots * CLTTS_PIPER_MAX_IDS * 2 * self->latent);
  if (self->speakers)
    self->slot_biases = cltts_weights_reserve (weights, (guint64) slots * bias_width (self));
}

/* x = Norm (x + Attention (x));  y = Norm (x + Conv (ReLU (Conv (x)))) */
static ClttsTensor *
encoder_layer (ClttsPlan *plan, const ClttsPiperEncoderLayer *w, ClttsTensor *x, guint width)
{
  ClttsTensor *qkv = cltts_conv (plan, x, w->qkv, NULL);
  ClttsTensor *q = cltts_plan_slice (plan, qkv, 0, width);
  ClttsTensor *k = cltts_plan_slice (plan, qkv, width, width);
  ClttsTensor *v = cltts_plan_slice (plan, qkv, 2 * width, width);
  ClttsTensor *h = cltts_relative_attention (plan, q, k, v, w->attention);

  h = cltts_conv (plan, h, w->out, CLTTS_WITH (.residual = x));
  x = cltts_layer_norm (plan, h, w->attention_norm);

  h = cltts_conv (plan, x, w->expand, NULL);
  h = cltts_conv (plan, h, w->contract, CLTTS_WITH (.rectify = TRUE, .residual = x));
  return cltts_layer_norm (plan, h, w->feed_forward_norm);
}

static ClttsTensor *
stack (ClttsPlan *plan, const ClttsPiperStack *w, ClttsTensor *x, const ClttsConvOptions *condition)
{
  x = cltts_conv (plan, x, w->pre, condition);
  for (guint i = 0; i < w->n_layers; i++) {
    ClttsTensor *h = cltts_conv (plan, x, w->layers[i].depthwise, NULL);

    h = cltts_layer_norm_gelu (plan, h, w->layers[i].depthwise_norm, NULL);
    h = cltts_conv (plan, h, w->layers[i].pointwise, NULL);
    x = cltts_layer_norm_gelu (plan, h, w->layers[i].pointwise_norm, x);
  }
  return cltts_conv (plan, x, w->proj, NULL);
}

/* The stochastic duration predictor. Its two channels of noise swap roles in each layer: one gives
 * the knots of the spline that transforms the other. */
static ClttsTensor *
durations (ClttsPlan *plan, const ClttsPiperDurations *w, ClttsTensor *text, ClttsTensor *speaker)
{
  ClttsTensor *bias = speaker ? cltts_conv (plan, speaker, w->speaker, NULL) : NULL;
  ClttsTensor *condition = stack (plan, &w->text, text, CLTTS_WITH (.row_bias = bias));
  ClttsTensor *noise = cltts_noise (plan, 2, CLTTS_PIPER_DURATION_NOISE);
  ClttsTensor *moved = cltts_plan_slice (plan, noise, 1, 1);
  ClttsTensor *waiting = cltts_plan_slice (plan, noise, 0, 1);

  for (guint i = 0; i < w->n_splines; i++) {
    ClttsTensor *knots = stack (plan, &w->splines[i], moved, CLTTS_WITH (.residual = condition));
    ClttsTensor *next =
        cltts_inverse_spline (plan, waiting, knots, 1 / sqrtf ((gfloat) w->width), SPLINE_BOUND);

    waiting = moved;
    moved = next;
  }
  return moved;
}

void
cltts_piper_record_text (ClttsPlan *plan, const ClttsPiperNetwork *self)
{
  const ClttsPiperEncoder *encoder = &self->encoder;
  ClttsTensor *embedding =
      cltts_plan_constant (plan, encoder->embedding, encoder->n_symbols, encoder->width);
  ClttsTensor *x = cltts_gather (plan, embedding, cltts_plan_input (plan, 1, 0), NULL);
  ClttsTensor *speaker = NULL;

  for (guint i = 0; i < encoder->n_layers; i++)
    x = encoder_layer (plan, &encoder->layers[i], x, encoder->width);
  cltts_conv (plan, x, encoder->moments, CLTTS_WITH (.into = slot_moments (plan, self)));

  if (self->speakers) {
    ClttsTensor *speakers =
        cltts_plan_constant (plan, self->speakers, self->n_speakers, self->speaker_width);

    speaker = cltts_gather (plan, speakers, cltts_plan_input (plan, 1, 1), NULL);
    for (guint i = 0; i <= self->n_couplings; i++) {
      const ClttsConv *conv =
          i < self->n_couplings ? self->couplings[i].speaker : self->vocoder.speaker;

      cltts_conv (plan, speaker, conv, CLTTS_WITH (.into = speaker_biases (plan, self, i)));
    }
  }
  cltts_plan_output (plan, durations (plan, &self->durations, x, speaker));
}

/* An inverse coupling layer: @moved - WaveNet (@kept). Each of the two has @channels. */
static ClttsTensor *
coupling (ClttsPlan *plan, const ClttsPiperCoupling *w, ClttsTensor *kept, ClttsTensor *moved,
    guint channels, ClttsTensor *biases)
{
  /* x holds the WaveNet's state, followed by the sum of its skip connections. */
  ClttsTensor *x = cltts_conv (plan, kept, w->pre, NULL);

  for (guint i = 0; i < w->n_layers; i++) {
    ClttsTensor *bias = cltts_plan_slice (plan, biases, 2 * w->width * i, 2 * w->width);
    ClttsTensor *h = cltts_conv (plan, cltts_plan_slice (plan, x, 0, w->width), w->layers[i].gate,
        CLTTS_WITH (.row_bias = bias));

    if (i + 1 < w->n_layers)
      x = cltts_conv (plan, h, w->layers[i].update, CLTTS_WITH (.residual = x));
    else
      x = cltts_conv (plan, h, w->layers[i].update,
          CLTTS_WITH (.residual = cltts_plan_slice (plan, x, w->width, channels), .addend = moved));
  }
  return x;
}

/* scale (sum + Resblock (x)) */
static ClttsTensor *
add_resblock (
    ClttsPlan *plan, const ClttsPiperResblock *w, ClttsTensor *x, ClttsTensor *sum, gfloat scale)
{
  for (guint i = 0; i < w->n_layers; i++) {
    gboolean last = i + 1 == w->n_layers;
    ClttsTensor *h = x;

    if (w->layers[i].first)
      h = cltts_conv (plan, h, w->layers[i].first, CLTTS_WITH (.rectify = TRUE, .slope = SLOPE));
    x = cltts_conv (plan, h, w->layers[i].second,
        CLTTS_WITH (.rectify = TRUE, .slope = SLOPE, .residual = x, .addend = last ? sum : NULL,
            .scale = last ? scale : 1));
  }
  return x;
}

void
cltts_piper_record_features (ClttsPlan *plan, const ClttsPiperNetwork *self)
{
  guint half = self->latent / 2;
  ClttsTensor *moments =
      cltts_gather (plan, slot_moments (plan, self), cltts_plan_input (plan, 1, 0), NULL);
  ClttsTensor *z = cltts_sample (plan, moments, CLTTS_PIPER_NOISE);
  ClttsTensor *halves[2] = { cltts_plan_slice (plan, z, 0, half),
    cltts_plan_slice (plan, z, half, half) };

  for (guint i = 0; i < self->n_couplings; i++) {
    ClttsTensor *kept = halves[1];

    halves[1] =
        coupling (plan, &self->couplings[i], kept, halves[0], half, speaker_biases (plan, self, i));
    halves[0] = kept;
  }
  z = cltts_conv (plan, halves[0], self->vocoder.pre[0],
      CLTTS_WITH (.row_bias = speaker_biases (plan, self, self->n_couplings)));
  cltts_plan_output (
      plan, cltts_conv (plan, halves[1], self->vocoder.pre[1], CLTTS_WITH (.residual = z)));
}

void
cltts_piper_record_audio (ClttsPlan *plan, const ClttsPiperNetwork *self)
{
  const ClttsPiperVocoder *w = &self->vocoder;
  ClttsTensor *x = cltts_plan_input (plan, w->width, 0);

  for (guint i = 0; i < w->n_stages; i++) {
    ClttsTensor *up =
        cltts_conv (plan, x, w->stages[i].up, CLTTS_WITH (.rectify = TRUE, .slope = SLOPE));

    /* The mean of the resblocks. */
    x = NULL;
    for (guint j = 1; j <= w->n_resblocks; j++)
      x = add_resblock (
          plan, &w->stages[i].resblocks[j - 1], up, x, j == w->n_resblocks ? 1.0f / (gfloat) j : 1);
  }
  x = cltts_conv (plan, x, w->post, CLTTS_WITH (.rectify = TRUE, .slope = LAST_SLOPE));
  cltts_plan_output (plan, x);
  cltts_plan_output (plan, cltts_fold_record (plan, x));
}
