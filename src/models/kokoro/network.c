/* StyleTTS 2 (Li et al., 2023), as Kokoro runs it. A voice gives two styles: p for the prosody,
 * and a for the sound. "f (x | s)" is f of x under the style s.
 *
 *   d = LSTMs (ALBERT (ids) | p);  t = LSTM (Convs (ids))
 *   frames of each id = round (sum (sigmoid (W LSTM (d | p))))
 *   d and t are repeated over each id's frames
 *   pitch, energy = Blocks (LSTM (d | p) | p)
 *   samples = iSTFT (Generator (Blocks (t, pitch, energy | a), STFT (Source (pitch)) | a))
 *
 * The style enters through adaptive instance norms, each of which needs the mean and the variance
 * of its input over the whole sentence. Only the generator can stream, and only if it is given
 * those in advance; see statistics.h. */
#include "src/models/kokoro/network.h"

#define BLOCK_SLOPE 0.2f
#define LAST_SLOPE 0.01f

/* x = Norm (x + Attention (x));  y = Norm (x + W GELU (W x)) */
static ClttsTensor *
albert_layer (ClttsPlan *plan, const ClttsKokoroAlbert *w, ClttsTensor *x)
{
  ClttsTensor *qkv = cltts_conv (plan, x, w->qkv, NULL);
  ClttsTensor *q = cltts_plan_slice (plan, qkv, 0, w->width);
  ClttsTensor *k = cltts_plan_slice (plan, qkv, w->width, w->width);
  ClttsTensor *v = cltts_plan_slice (plan, qkv, 2 * w->width, w->width);
  ClttsTensor *h = cltts_self_attention (plan, q, k, v, w->head_size);

  h = cltts_conv (plan, h, w->attention_out, CLTTS_WITH (.residual = x));
  x = cltts_layer_norm (plan, h, w->attention_norm);

  h = cltts_gelu (plan, cltts_conv (plan, x, w->expand, NULL));
  h = cltts_conv (plan, h, w->contract, CLTTS_WITH (.residual = x));
  return cltts_layer_norm (plan, h, w->feed_forward_norm);
}

static ClttsTensor *
albert (ClttsPlan *plan, const ClttsKokoroNetwork *self, ClttsTensor *ids, ClttsTensor *positions)
{
  const ClttsKokoroAlbert *w = &self->albert;
  ClttsTensor *symbol_table =
      cltts_plan_constant (plan, w->symbols, self->sizes.n_symbols, w->embedding_width);
  ClttsTensor *position_table =
      cltts_plan_constant (plan, w->positions, self->sizes.max_ids, w->embedding_width);
  ClttsTensor *x =
      cltts_gather (plan, symbol_table, ids, cltts_gather (plan, position_table, positions, NULL));

  x = cltts_conv (plan, cltts_layer_norm (plan, x, w->embedding_norm), w->in, NULL);
  for (guint i = 0; i < w->n_layers; i++)
    x = albert_layer (plan, w, x);
  return cltts_conv (plan, x, w->out, NULL);
}

/* The style is the same at each position, so its share of the gates is a bias. */
static ClttsTensor *
styled_lstm (ClttsPlan *plan, const ClttsKokoroLstm *w, ClttsTensor *x, ClttsTensor *style)
{
  ClttsTensor *bias = cltts_conv (plan, style, w->style, NULL);

  return cltts_lstm (
      plan, cltts_conv (plan, x, w->input, CLTTS_WITH (.row_bias = bias)), w->recurrence);
}

static ClttsTensor *
encode_text (ClttsPlan *plan, const ClttsKokoroNetwork *self, ClttsTensor *ids)
{
  const ClttsKokoroTextEncoder *w = &self->text_encoder;
  ClttsTensor *table = cltts_plan_constant (plan, w->symbols, self->sizes.n_symbols, w->width);
  ClttsTensor *x = cltts_gather (plan, table, ids, NULL);

  for (guint i = 0; i < w->n_layers; i++) {
    x = cltts_conv (
        plan, x, w->layers[i].conv, CLTTS_WITH (.rectify = i > 0, .slope = BLOCK_SLOPE));
    x = cltts_layer_norm (plan, x, w->layers[i].norm);
  }
  x = cltts_conv (plan, x, w->lstm.input, CLTTS_WITH (.rectify = TRUE, .slope = BLOCK_SLOPE));
  return cltts_lstm (plan, x, w->lstm.recurrence);
}

ClttsKokoroFeatures
cltts_kokoro_encode (ClttsPlan *plan, const ClttsKokoroNetwork *self, ClttsTensor *ids,
    ClttsTensor *positions, ClttsTensor *prosody_style)
{
  const ClttsKokoroDurations *w = &self->durations;
  ClttsTensor *x = albert (plan, self, ids, positions);

  for (guint i = 0; i < w->n_layers; i++) {
    ClttsTensor *affine = cltts_conv (plan, prosody_style, w->layers[i].affine, NULL);

    x = styled_lstm (plan, &w->layers[i].lstm, x, prosody_style);
    x = cltts_adaptive_layer_norm (plan, x, affine, CLTTS_KOKORO_EPSILON);
  }
  return (ClttsKokoroFeatures){ .prosody = x, .text = encode_text (plan, self, ids) };
}

ClttsTensor *
cltts_kokoro_predict_durations (ClttsPlan *plan, const ClttsKokoroNetwork *self,
    ClttsTensor *prosody, ClttsTensor *prosody_style)
{
  const ClttsKokoroDurations *w = &self->durations;

  return cltts_conv (plan, styled_lstm (plan, &w->lstm, prosody, prosody_style), w->logits, NULL);
}

/* Returns: the norm of @x, for the convolution that reads it */
static ClttsTensor *
adaptive_norm (ClttsPlan *plan, const ClttsConv *affine, ClttsTensor *x, ClttsTensor *style)
{
  return cltts_instance_norm (
      plan, x, cltts_conv (plan, style, affine, NULL), CLTTS_KOKORO_EPSILON);
}

/* (shortcut (x) + Conv (Leaky (Norm (Conv (Pool (Leaky (Norm (x)))))))) / sqrt (2) */
static ClttsTensor *
block (ClttsPlan *plan, const ClttsKokoroBlock *w, ClttsTensor *x, ClttsTensor *style)
{
  ClttsConvOptions first = { .norm = adaptive_norm (plan, w->affines[0], x, style),
    .rectify = TRUE,
    .slope = BLOCK_SLOPE,
    .with_moments = !w->pool };
  ClttsTensor *shortcut = w->shortcut ? cltts_conv (plan, x, w->shortcut, NULL) : x;
  ClttsTensor *h = cltts_conv (plan, x, w->pool ? w->pool : w->convs[0], &first);

  if (w->pool) {
    h = cltts_conv (plan, h, w->convs[0], CLTTS_WITH (.with_moments = TRUE));
    shortcut = cltts_conv (plan, shortcut, w->repeater, NULL);
  }
  return cltts_conv (plan, h, w->convs[1],
      CLTTS_WITH (.norm = adaptive_norm (plan, w->affines[1], h, style), .rectify = TRUE,
          .slope = BLOCK_SLOPE, .residual = shortcut, .scale = (gfloat) (1 / G_SQRT2)));
}

static ClttsTensor *
contour (ClttsPlan *plan, const ClttsKokoroContour *w, ClttsTensor *x, ClttsTensor *style)
{
  for (guint i = 0; i < w->blocks.n_blocks; i++)
    x = block (plan, &w->blocks.blocks[i], x, style);
  return cltts_conv (plan, x, w->out, NULL);
}

ClttsKokoroContours
cltts_kokoro_predict_contours (ClttsPlan *plan, const ClttsKokoroNetwork *self,
    ClttsTensor *prosody, ClttsTensor *prosody_style)
{
  ClttsTensor *x = styled_lstm (plan, &self->contour_lstm, prosody, prosody_style);
  ClttsTensor *pitch = contour (plan, &self->pitch, x, prosody_style);

  return (ClttsKokoroContours){ .pitch = pitch,
    .energy = contour (plan, &self->energy, x, prosody_style) };
}

ClttsTensor *
cltts_kokoro_decode (ClttsPlan *plan, const ClttsKokoroNetwork *self, ClttsTensor *text,
    ClttsKokoroContours contours, ClttsTensor *sound_style)
{
  ClttsTensor *pitch = cltts_conv (plan, contours.pitch, self->pitch.downsample, NULL);
  ClttsTensor *energy = cltts_conv (plan, contours.energy, self->energy.downsample, NULL);
  ClttsTensor *narrow_text = cltts_conv (plan, text, self->text_shortcut, NULL);
  ClttsTensor *x = cltts_concatenate (plan, (ClttsTensor *[]){ text, pitch, energy }, 3);

  x = block (plan, &self->decoder_in, x, sound_style);
  for (guint i = 0; i < self->decoder.n_blocks; i++) {
    x = cltts_concatenate (plan, (ClttsTensor *[]){ x, narrow_text, pitch, energy }, 4);
    x = block (plan, &self->decoder.blocks[i], x, sound_style);
  }
  return x;
}

/* What the generator's layers share while they are recorded. */
typedef struct {
  ClttsPlan *plan;
  const ClttsKokoroGenerator *weights;
  const ClttsKokoroNorms *norms;
  gboolean measures; /* whether a convolution gathers the moments that a later norm needs */
} Generator;

/* Returns: the scales and shifts of the generator's norm @index, whose input is @x */
static ClttsTensor *
generator_norm (const Generator *g, guint index, ClttsTensor *x)
{
  ClttsKokoroNorm place = g->weights->norms[index];
  ClttsTensor *norm = cltts_plan_slice (
      g->plan, g->measures ? g->norms->affines : g->norms->given, place.offset, 2 * place.channels);

  if (g->measures)
    norm = cltts_instance_norm (g->plan, x, norm, CLTTS_KOKORO_EPSILON);
  if (g->norms->used)
    g->norms->used[index] = norm;
  return norm;
}

/* In each layer:  x += Conv (Snake (Norm (Conv (Snake (Norm (x))))))
 * @last: the addend, the scale and the moments of the result */
static ClttsTensor *
resblock (
    const Generator *g, const ClttsKokoroResblock *w, ClttsTensor *x, const ClttsConvOptions *last)
{
  for (guint i = 0; i < w->n_layers; i++) {
    ClttsConvOptions second =
        i + 1 == w->n_layers ? *last : (ClttsConvOptions){ .with_moments = g->measures };
    ClttsTensor *h = cltts_conv (g->plan, x, w->layers[i].convs[0],
        CLTTS_WITH (.norm = generator_norm (g, w->layers[i].norms[0], x),
            .input_snake = w->layers[i].snakes[0], .with_moments = g->measures));

    second.norm = generator_norm (g, w->layers[i].norms[1], h);
    second.input_snake = w->layers[i].snakes[1];
    second.residual = x;
    x = cltts_conv (g->plan, h, w->layers[i].convs[1], &second);
  }
  return x;
}

ClttsTensor *
cltts_kokoro_generate (ClttsPlan *plan, const ClttsKokoroGenerator *self, ClttsTensor *decoded,
    ClttsTensor *spectrum, const ClttsKokoroNorms *norms)
{
  const Generator g = { .plan = plan, .weights = self, .norms = norms, .measures = !norms->given };
  ClttsTensor *x = decoded;

  for (guint i = 0; i < self->n_stages; i++) {
    const ClttsKokoroStage *stage = &self->stages[i];
    ClttsTensor *up = cltts_conv (
        plan, x, stage->up, CLTTS_WITH (.rectify = TRUE, .slope = CLTTS_KOKORO_GENERATOR_SLOPE));
    ClttsTensor *mixed;

    /* The spectrum has one frame more than hops, and the last stage runs at its rate. */
    if (i + 1 == self->n_stages)
      up = cltts_pad (plan, up, 1, 0);
    mixed = cltts_conv (plan, spectrum, stage->source, CLTTS_WITH (.with_moments = g.measures));
    mixed = resblock (
        &g, &stage->source_resblock, mixed, CLTTS_WITH (.addend = up, .with_moments = g.measures));

    /* The mean of the resblocks. */
    x = NULL;
    for (guint j = 1; j <= self->n_resblocks; j++)
      x = resblock (&g, &stage->resblocks[j - 1], mixed,
          CLTTS_WITH (.addend = x, .scale = j == self->n_resblocks ? 1.0f / (gfloat) j : 1));
  }
  x = cltts_conv (plan, x, self->out, CLTTS_WITH (.rectify = TRUE, .slope = LAST_SLOPE));
  return cltts_inverse_stft (plan, x, self->stft);
}
