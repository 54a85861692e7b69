/* Reads VoxCPM's transformers, one matrix at a time. */
#include <math.h>

#include "src/formats/reader.h"
#include "src/models/voxcpm/network.h"

/* A smaller product takes less time than its launch does, so integers would gain nothing. */
#define MIN_INTEGER_WEIGHTS (1 << 15)

typedef struct {
  ClttsReader *reader;
  const ClttsVoxSource *source;
  const ClttsVoxConfig *config;
  GPtrArray *merged; /* the matrices that the LoRA made for the next product */
  guint layers_read;
  gboolean in_language_model;
  gboolean in_decision; /* a product whose result is rounded to a level, or to yes or no */
} Loader;

#define name_of(l, ...) cltts_reader_name ((l)->reader, __VA_ARGS__)
#define read_array(l, ...) cltts_reader_get ((l)->reader, __VA_ARGS__)

static ClttsArray
read_matrix (Loader *l, const gchar *module, guint outputs, guint inputs)
{
  ClttsArray matrix = read_array (l, module, "weight", outputs, inputs, 1);
  gfloat *merged = l->source->lora
      ? cltts_vox_lora_merge (l->source->lora, l->reader->weights, module, matrix)
      : NULL;

  if (!merged)
    return matrix;
  cltts_file_drop_array (l->reader->file, matrix);
  g_ptr_array_add (l->merged, merged);
  return cltts_array (merged, outputs, inputs, 1);
}

static const ClttsLinear *
pack (Loader *l, ClttsLinearSpec spec)
{
  const ClttsLinear *linear;

  /* Eight bits in the stages that make the sound let sibilants whistle. */
  if (l->source->precision != CLTTS_PRECISION_Q8 || l->in_language_model)
    spec.precision = l->source->precision;
  spec.allows_integers =
      !l->in_decision && cltts_array_count (&spec.parts[0]) >= MIN_INTEGER_WEIGHTS;
  spec.epsilon = l->config->epsilon;
  /* Another part of the same tensor may have been packed and dropped already. */
  for (guint i = 0; i < CLTTS_LINEAR_PARTS; i++)
    cltts_file_fetch_array (l->reader->file, spec.parts[i]);
  linear = cltts_linear_new (l->reader->weights, &spec);
  for (guint i = 0; i < CLTTS_LINEAR_PARTS; i++)
    cltts_file_drop_array (l->reader->file, spec.parts[i]);
  return linear;
}

static ClttsLinearSpec
read_biased (
    Loader *l, const gchar *module, guint outputs, guint inputs, ClttsActivation activation)
{
  ClttsArray matrix = read_matrix (l, module, outputs, inputs);

  return (ClttsLinearSpec){ .parts = { matrix },
    .bias = read_array (l, module, "bias", outputs, 1, 1),
    .activation = activation,
    .levels = l->config->levels };
}

static const ClttsLinear *
read_linear (
    Loader *l, const gchar *module, guint outputs, guint inputs, ClttsActivation activation)
{
  return pack (l, read_biased (l, module, outputs, inputs, activation));
}

static ClttsArray
read_norm (Loader *l, const gchar *prefix, const gchar *norm, guint width)
{
  return read_array (l, name_of (l, "%s.%s", prefix, norm), "weight", width, 1, 1);
}

static void
read_layer (Loader *l, ClttsVoxLayer *layer, const gchar *prefix, const ClttsVoxStackConfig *stack)
{
  const ClttsVoxConfig *config = l->config;
  guint width = stack->width, q = stack->heads * config->head_size,
        kv = config->kv_heads * config->head_size;
  gfloat scale = config->depth_scale / sqrtf ((gfloat) stack->layers);

#define MATRIX(module, outputs, inputs) \
  read_matrix (l, name_of (l, "%s." module, prefix), outputs, inputs)
  layer->qkv = pack (l,
      (ClttsLinearSpec){
          .parts = { MATRIX ("self_attn.q_proj", q, width), MATRIX ("self_attn.k_proj", kv, width),
              MATRIX ("self_attn.v_proj", kv, width) },
          .activation = CLTTS_ACT_ROTATE,
          .head_size = config->head_size,
          .norm = read_norm (l, prefix, "input_layernorm", width) });
  layer->out = pack (
      l, (ClttsLinearSpec){ .parts = { MATRIX ("self_attn.o_proj", width, q) }, .scale = scale });
  layer->gate_up = pack (l,
      (ClttsLinearSpec){ .parts = { MATRIX ("mlp.gate_proj", stack->hidden, width),
                             MATRIX ("mlp.up_proj", stack->hidden, width) },
          .activation = CLTTS_ACT_SWIGLU,
          .norm = read_norm (l, prefix, "post_attention_layernorm", width) });
  layer->down = pack (l,
      (ClttsLinearSpec){
          .parts = { MATRIX ("mlp.down_proj", width, stack->hidden) }, .scale = scale });
#undef MATRIX
  g_ptr_array_set_size (l->merged, 0);
}

static void
read_stack (Loader *l, ClttsVoxStack *stack, const gchar *prefix, const ClttsVoxStackConfig *own,
    gboolean cached)
{
  const ClttsVoxConfig *config = l->config;
  guint all_layers = config->base.layers + config->residual.layers + config->local_encoder.layers +
      config->dit.layers;
  ClttsWeights *weights = l->reader->weights;

  stack->config = own;
  stack->layers = cltts_weights_alloc (weights, sizeof (ClttsVoxLayer) * own->layers);
  stack->norm = cltts_weights_upload_array (weights, read_norm (l, prefix, "norm", own->width), 1);
  l->in_language_model = cached;
  for (guint i = 0; i < own->layers; i++) {
    read_layer (l, &stack->layers[i], name_of (l, "%s.layers.%u", prefix, i), own);
    if (cached)
      stack->layers[i].cache = cltts_weights_reserve (
          weights, (guint64) l->source->slots * config->positions * cltts_vox_cache_width (config));
    cltts_weights_report (weights, CLTTS_PHASE_WEIGHTS, (gdouble) ++l->layers_read / all_layers);
  }
  l->in_language_model = FALSE;
}

static void
read_embedding (Loader *l, ClttsVoxNetwork *self)
{
  ClttsWeights *weights = l->reader->weights;
  guint width = l->config->base.width;
  ClttsArray table =
      read_array (l, "base_lm.embed_tokens", "weight", l->config->vocabulary, width, 1);
  gfloat *start;

  self->embedding = cltts_weights_keep_on_host (weights, table);
  cltts_file_drop_array (l->reader->file, table);
  start = cltts_weights_stage (weights, width);
  if (!start)
    return;
  cltts_vox_embed_token (self, CLTTS_VOX_AUDIO_START, start);
  self->audio_start = cltts_weights_upload (weights, start, width);
}

static ClttsBuffer *
make_rope (ClttsWeights *weights, const ClttsVoxConfig *config)
{
  gsize half = config->head_size / 2, count = (gsize) config->positions * config->head_size;
  gfloat *table = cltts_weights_stage (weights, count);

  for (gsize position = 0; table && position < config->positions; position++) {
    for (gsize j = 0; j < half; j++) {
      table[2 * half * position + j] =
          (gfloat) (config->amplitude * cos ((gdouble) position * config->frequencies[j]));
      table[2 * half * position + half + j] =
          (gfloat) (config->amplitude * sin ((gdouble) position * config->frequencies[j]));
    }
  }
  return table ? cltts_weights_upload (weights, table, count) : NULL;
}

static void
read_language_models (Loader *l, ClttsVoxNetwork *self)
{
  const ClttsVoxConfig *config = l->config;
  guint width = config->base.width;

  read_stack (l, &self->base, "base_lm", &config->base, TRUE);
  read_stack (l, &self->residual, "residual_lm", &config->residual, TRUE);
  self->dequantize =
      read_linear (l, "fsq_layer.out_proj", width, config->quantized, CLTTS_ACT_NONE);
  l->in_decision = TRUE;
  self->quantize =
      read_linear (l, "fsq_layer.in_proj", config->quantized, width, CLTTS_ACT_VOXCPM_FSQ);
  self->stop_hidden = read_linear (l, "stop_proj", width, width, CLTTS_ACT_SILU);
  self->stop_out =
      pack (l, (ClttsLinearSpec){ .parts = { read_matrix (l, "stop_head", 2, width) } });
  l->in_decision = FALSE;

  if (config->v2) {
    ClttsLinearSpec both = read_biased (l, "fusion_concat_proj", width, 2 * width, CLTTS_ACT_NONE);

    self->fuse_hidden = pack (l,
        (ClttsLinearSpec){
            .parts = { cltts_array_slice (both.parts[0], 1, 0, width) }, .bias = both.bias });
    self->fuse_patch = pack (
        l, (ClttsLinearSpec){ .parts = { cltts_array_slice (both.parts[0], 1, width, width) } });
  }
}

static void
read_local_encoder (Loader *l, ClttsVoxNetwork *self)
{
  const ClttsVoxConfig *config = l->config;
  guint width = config->local_encoder.width;

  read_stack (l, &self->local_encoder, "feat_encoder.encoder", &config->local_encoder, FALSE);
  self->summary_token = cltts_weights_upload_array (
      l->reader->weights, read_array (l, "feat_encoder", "special_token", 1, 1, width), 1);
  self->encoder_in = read_linear (l, "feat_encoder.in_proj", width, config->latent, CLTTS_ACT_NONE);
  self->encoder_out = read_linear (l, "enc_to_lm_proj", config->base.width, width, CLTTS_ACT_NONE);
}

static void
read_dit (Loader *l, ClttsVoxNetwork *self)
{
  const ClttsVoxConfig *config = l->config;
  guint width = config->dit.width;

  read_stack (l, &self->dit, "feat_decoder.estimator.decoder", &config->dit, FALSE);
  self->base_to_dit = read_linear (l, "lm_to_dit_proj", width, config->base.width, CLTTS_ACT_NONE);
  self->residual_to_dit =
      read_linear (l, "res_to_dit_proj", width, config->base.width, CLTTS_ACT_NONE);
  self->dit_in =
      read_linear (l, "feat_decoder.estimator.in_proj", width, config->latent, CLTTS_ACT_NONE);
  self->dit_condition =
      read_linear (l, "feat_decoder.estimator.cond_proj", width, config->latent, CLTTS_ACT_NONE);
  self->dit_out =
      read_linear (l, "feat_decoder.estimator.out_proj", config->latent, width, CLTTS_ACT_NONE);
  for (guint i = 0; i < 2; i++) {
    ClttsActivation activation = i == 0 ? CLTTS_ACT_SILU : CLTTS_ACT_NONE;

    self->time[i] = read_linear (l, name_of (l, "feat_decoder.estimator.time_mlp.linear_%u", i + 1),
        width, width, activation);
    self->delta_time[i] =
        read_linear (l, name_of (l, "feat_decoder.estimator.delta_time_mlp.linear_%u", i + 1),
            width, width, activation);
  }
}

ClttsVoxNetwork *
cltts_vox_network_load (const ClttsVoxConfig *config, const ClttsVoxSource *source,
    ClttsWeights *weights, GError **error)
{
  ClttsVoxNetwork *self = cltts_weights_alloc (weights, sizeof (ClttsVoxNetwork));
  g_autoptr (GPtrArray) merged = g_ptr_array_new_with_free_func (g_free);
  g_auto (ClttsReader) reader = cltts_reader_for_checkpoint (weights, source->checkpoint);
  Loader l = { .reader = &reader, .source = source, .config = config, .merged = merged };

  self->config = config;
  self->rope = make_rope (weights, config);
  read_embedding (&l, self);
  read_language_models (&l, self);
  read_local_encoder (&l, self);
  read_dit (&l, self);

  if (!cltts_reader_finish (&reader, error))
    return NULL;
  return !source->lora || cltts_vox_lora_check_used (source->lora, error) ? self : NULL;
}
