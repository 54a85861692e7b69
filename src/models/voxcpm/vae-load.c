/* Reads the AudioVAE, and folds its weight norm. */
#include <math.h>

#include "src/formats/reader.h"
#include "src/models/voxcpm/vae.h"

#define TAPS 7

typedef struct {
  ClttsReader *reader;
  const ClttsVoxConfig *config;
  /* While the encoder is read: the positions in a frame, and its cost so far. */
  guint encoder_rate;
  gdouble cost;
} Loader;

#define name_of(l, ...) cltts_reader_name ((l)->reader, __VA_ARGS__)
#define read_array(l, ...) cltts_reader_get ((l)->reader, __VA_ARGS__)

/* w[i] = g[i] v[i] / |v[i]| */
static gfloat *
fold_weight_norm (Loader *l, const gchar *module, const guint *size)
{
  ClttsArray v = read_array (l, module, "weight_v", size[0], size[1], size[2]);
  ClttsArray g = read_array (l, module, "weight_g", size[0], 1, 1);
  gfloat *folded = cltts_weights_stage (l->reader->weights, cltts_array_count (&v));
  gsize count = (gsize) size[1] * size[2];

  for (guint i = 0; folded && i < size[0]; i++) {
    ClttsArray part = cltts_array_slice (v, 0, i, 1);
    gfloat *w = folded + i * count, scale;
    gdouble squares = 0;

    cltts_array_copy (&part, 1, w);
    for (gsize j = 0; j < count; j++)
      squares += (gdouble) w[j] * w[j];
    scale = (gfloat) (cltts_array_get (&g, i, 0, 0) / sqrt (squares));
    for (gsize j = 0; j < count; j++)
      w[j] *= scale;
  }
  cltts_file_drop_array (l->reader->file, v);
  return folded;
}

/* @folded: (out) (transfer full) (nullable): the memory of the result, unless that is the file */
static ClttsArray
read_weight (Loader *l, const gchar *module, const guint *size, gfloat **folded)
{
  /* Some conversions of the file are folded already. */
  if (cltts_reader_has (l->reader, module, "weight"))
    return read_array (l, module, "weight", size[0], size[1], size[2]);
  *folded = fold_weight_norm (l, module, size);
  return cltts_array (*folded, size[0], size[1], size[2]);
}

static const ClttsConv *
read_conv (
    Loader *l, const gchar *module, ClttsConvSpec spec, guint outputs, guint inputs, guint taps)
{
  gboolean transposed = spec.kind == CLTTS_CONV_TRANSPOSED;
  const guint size[] = { transposed ? inputs : outputs, transposed ? outputs : inputs, taps };
  g_autofree gfloat *folded = NULL;

  spec.weight = read_weight (l, module, size, &folded);
  spec.bias = read_array (l, module, "bias", outputs, 1, 1);
  spec.large = l->encoder_rate > 0;
  if (spec.stride == 0)
    spec.padding = (taps - 1) * MAX (spec.dilation, 1);
  l->cost += 2.0 * outputs * inputs * taps * l->encoder_rate;
  return cltts_reader_make_conv (l->reader, &spec);
}

static const ClttsUpsampler *
read_upsampler (Loader *l, const gchar *module, guint width, guint stride)
{
  g_autofree gfloat *folded = NULL;
  ClttsArray weight = read_weight (l, module, (guint[]){ width, width / 2, 2 * stride }, &folded);

  return cltts_upsampler_new (
      l->reader->weights, weight, read_array (l, module, "bias", width / 2, 1, 1));
}

static const ClttsConv *
read_plain (Loader *l, const gchar *module, guint outputs, guint inputs, guint taps)
{
  return read_conv (l, module, (ClttsConvSpec){ 0 }, outputs, inputs, taps);
}

static ClttsArray
read_conditioning (Loader *l, const gchar *module, const gchar *suffix, guint width)
{
  ClttsArray table =
      module ? read_array (l, module, suffix, CLTTS_ANY, width, 1) : (ClttsArray){ 0 };

  if (!table.data ||
      !cltts_reader_require (l->reader, (guint) l->config->rate_class < table.size[0], module,
          "has too few sample rates"))
    return (ClttsArray){ 0 };
  return cltts_array_slice (table, 0, l->config->rate_class, 1);
}

/* @conditioning: (nullable): the module of the rate's scale and bias */
static const ClttsBuffer *
read_snake (Loader *l, const gchar *module, guint width, const gchar *conditioning)
{
  ClttsArray alpha = read_array (l, module, "alpha", 1, width, 1);
  ClttsArray scale = read_conditioning (l, conditioning, "scale_embed.weight", width);

  return cltts_snake_new (l->reader->weights, alpha, scale,
      read_conditioning (l, conditioning, "bias_embed.weight", width), 1e-9f);
}

static void
read_units (Loader *l, ClttsVoxBlock *block, const gchar *prefix, guint first, guint width)
{
  gboolean depthwise = l->config->depthwise;
  ClttsConvSpec spec = { .kind = depthwise ? CLTTS_CONV_DEPTHWISE : CLTTS_CONV_PLAIN,
    .dilation = 1 };

  for (guint i = 0; i < CLTTS_VOX_UNITS; i++, spec.dilation *= 3) {
    const gchar *unit = name_of (l, "%s.%u.block", prefix, first + i);

    block->units[i].snakes[0] = read_snake (l, name_of (l, "%s.0", unit), width, NULL);
    block->units[i].conv =
        read_conv (l, name_of (l, "%s.1", unit), spec, width, depthwise ? 1 : width, TAPS);
    block->units[i].snakes[1] = read_snake (l, name_of (l, "%s.2", unit), width, NULL);
    block->units[i].mix = read_plain (l, name_of (l, "%s.3", unit), width, width, 1);
  }
}

static void
read_encoder (Loader *l, ClttsVoxVae *self)
{
  const ClttsVoxCoderConfig *config = &l->config->encoder;
  guint width = config->width;

  l->encoder_rate = config->hop;
  self->encoder_in = read_plain (l, "encoder.block.0", width, 1, TAPS);
  for (guint i = 0; i < config->n_rates; i++, width *= 2) {
    const gchar *prefix = name_of (l, "encoder.block.%u.block", i + 1);
    guint rate = config->rates[i];
    /* Before VoxCPM2, an odd stride had one more zero in front. */
    ClttsConvSpec spec = {
      .kind = CLTTS_CONV_STRIDED, .stride = rate, .padding = rate + (l->config->v2 ? 0 : rate % 2)
    };

    read_units (l, &self->down[i], prefix, 0, width);
    self->down[i].snake = read_snake (l, name_of (l, "%s.3", prefix), width, NULL);
    l->encoder_rate /= rate;
    self->down[i].resample =
        read_conv (l, name_of (l, "%s.4", prefix), spec, 2 * width, width, 2 * rate);
  }
  self->mean = read_plain (l, "encoder.fc_mu", l->config->latent, width, 3);
  self->encoder_cost = l->cost;
  l->encoder_rate = 0;
}

static void
read_decoder (Loader *l, ClttsVoxVae *self)
{
  const ClttsVoxCoderConfig *config = &l->config->decoder;
  guint width = config->width, latent = l->config->latent, index = 1, rate = 1;

  if (l->config->depthwise) {
    self->decoder_in = read_conv (
        l, "decoder.model.0", (ClttsConvSpec){ .kind = CLTTS_CONV_DEPTHWISE }, latent, 1, TAPS);
    self->widen = read_plain (l, name_of (l, "decoder.model.%u", index++), width, latent, 1);
  } else {
    self->decoder_in = read_plain (l, "decoder.model.0", width, latent, TAPS);
  }

  for (guint i = 0; i < config->n_rates; i++, index++, width /= 2) {
    const gchar *prefix = name_of (l, "decoder.model.%u.block", index);
    const gchar *conditioning =
        l->config->rate_class >= 0 ? name_of (l, "decoder.sr_cond_model.%u", index) : NULL;
    ClttsConvSpec spec = { .kind = CLTTS_CONV_TRANSPOSED,
      .stride = config->rates[i],
      .fast = cltts_conv_fast_ignores_cuts (rate) };

    self->up[i].snake = read_snake (l, name_of (l, "%s.0", prefix), width, conditioning);
    if (i == 0)
      self->first_up = read_upsampler (l, name_of (l, "%s.1", prefix), width, spec.stride);
    else
      self->up[i].resample =
          read_conv (l, name_of (l, "%s.1", prefix), spec, width / 2, width, 2 * spec.stride);
    read_units (l, &self->up[i], prefix, 2, width / 2);
    rate *= spec.stride;
  }
  self->last_snake = read_snake (l, name_of (l, "decoder.model.%u", index), width, NULL);
  self->decoder_out = read_conv (l, name_of (l, "decoder.model.%u", index + 1),
      (ClttsConvSpec){ .kind = CLTTS_CONV_WAVEFORM }, 1, width, TAPS);
}

ClttsVoxVae *
cltts_vox_vae_load (const ClttsVoxConfig *config, ClttsCheckpoint *checkpoint,
    ClttsWeights *weights, GError **error)
{
  ClttsVoxVae *self = cltts_weights_alloc (weights, sizeof (ClttsVoxVae));
  g_auto (ClttsReader) reader = cltts_reader_for_checkpoint (weights, checkpoint);
  Loader l = { .reader = &reader, .config = config };

  self->config = config;
  read_encoder (&l, self);
  read_decoder (&l, self);
  cltts_file_drop_all (reader.file);
  return cltts_reader_finish (&reader, error) ? self : NULL;
}
