/* VoxCPM behind the engine's hooks: opening, sizing and loading. */
#include <glib/gstdio.h>

#include "src/error.h"
#include "src/formats/file.h"
#include "src/models/voxcpm/voxcpm-private.h"

/* A CPU is bound by arithmetic well before 8 rows. */
#define CPU_SLOTS 8
#define GPU_SLOTS 64
/* Most processes speak only a few streams, and share their GPU. So the slots take a sixth of the
 * memory that the weights leave, or up to half if that is needed to reach CPU_SLOTS. */
#define SLOTS_SHARE 6
#define CPU_STEP_ROWS 16
/* What a chunk of a prefill or an encode may cost, between two steps. */
#define CPU_CHUNK_FLOPS 24e9
#define GPU_CHUNK_FLOPS 400e9
#define CHUNK_UNITS 256
/* For each slot: the decoder's history, and its share of the arena. */
#define SLOT_EXTRA_BYTES ((guint64) 8 << 20)

enum { FILE_CONFIG, FILE_TOKENIZER, FILE_NETWORK, FILE_VAE };

static GStrv
list_files (const ClttsModelSpec *spec)
{
  g_auto (GStrv) lora = spec->lora ? cltts_vox_lora_list_files (spec->lora) : NULL;
  GStrv files = g_new0 (gchar *, FILE_VAE + 4);

  files[FILE_CONFIG] = g_build_filename (spec->path, "config.json", NULL);
  files[FILE_TOKENIZER] = g_build_filename (spec->path, "tokenizer.json", NULL);
  files[FILE_NETWORK] = cltts_file_choose (spec->path, "model.safetensors", "pytorch_model.bin");
  files[FILE_VAE] = cltts_file_choose (spec->path, "audiovae.safetensors", "audiovae.pth");
  for (guint i = 0; lora && lora[i]; i++)
    files[FILE_VAE + 1 + i] = g_strdup (lora[i]);
  return files;
}

static void
free_model (ClttsModel *model)
{
  g_autofree ClttsVox *self = (ClttsVox *) model;

  g_queue_clear_full (&self->clips, cltts_vox_clip_free);
  g_mutex_clear (&self->clips_lock);
  g_clear_pointer (&self->plans, cltts_shape_cache_free);
  g_queue_clear_full (&self->prefixes, cltts_vox_prefix_free);
  g_hash_table_unref (self->schedules);
  g_hash_table_unref (self->embeddings);
  g_clear_pointer (&self->tokenizer, cltts_tokenizer_free);
  g_strfreev (self->files);
  g_free (self->lora);
}

static ClttsModel *
open_model (const ClttsModelSpec *spec, GError **error)
{
  ClttsVox *self = g_new0 (ClttsVox, 1);
  const ClttsVoxConfig *config = &self->config;

  self->files = list_files (spec);
  self->lora = g_strdup (spec->lora);
  self->precision = spec->precision;
  g_mutex_init (&self->clips_lock);
  self->schedules = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->embeddings = g_hash_table_new_full (
      g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, (GDestroyNotify) g_bytes_unref);
  if (cltts_vox_config_load (&self->config, spec->path, error))
    self->tokenizer = cltts_tokenizer_load (self->files[FILE_TOKENIZER], config->vocabulary, error);
  if (!self->tokenizer) {
    free_model (&self->parent);
    return NULL;
  }

  self->parent = (ClttsModel){
    .family = &cltts_voxcpm_family,
    .capabilities = CLTTS_MODEL_CLONES | CLTTS_MODEL_TAKES_LORA | CLTTS_MODEL_ANY_LANGUAGE |
        CLTTS_MODEL_FIXED_COST | (config->v2 ? CLTTS_MODEL_TAKES_STYLE : 0),
    .sample_rate = config->decoder.sample_rate,
    .min_speed = 1,
    .max_speed = 1,
    .languages = config->v2 ? CLTTS_VOXCPM_2_LANGUAGES : CLTTS_VOXCPM_1_LANGUAGES,
  };
  return &self->parent;
}

/* The FLOPs of one position. */
static gdouble
stack_cost (const ClttsVoxConfig *config, const ClttsVoxStackConfig *stack)
{
  gdouble attention = 2.0 * (stack->heads + config->kv_heads) * config->head_size;

  return 2.0 * stack->width * (attention + 3.0 * stack->hidden) * stack->layers;
}

static gdouble
position_cost (const ClttsVoxConfig *config)
{
  return stack_cost (config, &config->base) + stack_cost (config, &config->residual);
}

/* Nearly all is the solver's, which reads two patches for each half of the guidance. */
static gdouble
patch_cost (const ClttsVoxConfig *config)
{
  return stack_cost (config, &config->dit) * 2 * (2 * config->patch + 1) *
      cltts_vox_count_evaluations (CLTTS_VOX_USUAL_STEPS);
}

/* The weights in the four stacks, which are nearly all that a device holds of the network. A
 * multiply-add is two FLOPs. */
static gdouble
count_stack_weights (const ClttsVoxConfig *config)
{
  return (position_cost (config) + stack_cost (config, &config->dit) +
             stack_cost (config, &config->local_encoder)) /
      2;
}

/* The files' sizes are close enough, and known before anything is read. */
static guint64
weight_bytes (const ClttsVox *self)
{
  GStatBuf network = { 0 }, vae = { 0 };
  gboolean is_saved_in_f32;
  gdouble bytes;

  (void) g_stat (self->files[FILE_NETWORK], &network);
  (void) g_stat (self->files[FILE_VAE], &vae);
  bytes = (gdouble) network.st_size;
  is_saved_in_f32 = bytes >= sizeof (gfloat) * count_stack_weights (&self->config);

  if (self->precision == CLTTS_PRECISION_F32 && !is_saved_in_f32)
    bytes *= 2;
  else if (self->precision == CLTTS_PRECISION_BF16 && is_saved_in_f32)
    bytes /= 2;
  /* A weight of the language models then takes 8.5 bits, with its share of a scale. */
  else if (self->precision == CLTTS_PRECISION_Q8)
    bytes -= position_cost (&self->config) / 2 * ((is_saved_in_f32 ? 32 : 16) - 8.5) / 8;
  return (guint64) MAX (bytes, 0) + vae.st_size;
}

static guint64
slot_bytes (const ClttsVoxConfig *config)
{
  return sizeof (gfloat) * config->positions * cltts_vox_cache_width (config) *
      (config->base.layers + config->residual.layers) +
      SLOT_EXTRA_BYTES;
}

static guint
choose_slots (ClttsModel *model, const ClttsDeviceInfo *device)
{
  const ClttsVox *self = (ClttsVox *) model;
  guint64 spare = device->memory - MIN (device->memory, weight_bytes (self));
  guint64 fitting = spare / slot_bytes (&self->config);
  guint64 slots = MAX (fitting / SLOTS_SHARE, MIN (fitting / 2, CPU_SLOTS));

  return CLAMP (slots, 1, device->is_cpu ? CPU_SLOTS : GPU_SLOTS);
}

static gboolean
check_memory (const ClttsVox *self, const ClttsDeviceInfo *device, GError **error)
{
  guint64 bytes = weight_bytes (self) + self->slots * slot_bytes (&self->config);
  g_autofree gchar *needed = g_format_size (bytes);
  g_autofree gchar *present = g_format_size (device->memory);

  if (bytes <= device->memory)
    return TRUE;
  return cltts_fail_setting (error, CLTTS_ERROR_TOO_LARGE, "slots",
      "The model %s needs %s with %u slots, and %s has %s. Use fewer slots, bf16 or q8 weights, a "
      "smaller model or another device.",
      self->files[FILE_NETWORK], needed, self->slots, device->name, present);
}

static gboolean
read_weights (ClttsVox *self, GError **error)
{
  g_autoptr (ClttsCheckpoint) network = cltts_checkpoint_open (self->files[FILE_NETWORK], error);
  g_autoptr (ClttsCheckpoint) vae =
      network ? cltts_checkpoint_open (self->files[FILE_VAE], error) : NULL;
  g_autoptr (ClttsVoxLora) lora =
      vae && self->lora ? cltts_vox_lora_open (self->lora, error) : NULL;

  if (!vae || (self->lora && !lora))
    return FALSE;
  /* The VAE first: folding it takes the most memory in passing. */
  self->vae = cltts_vox_vae_load (&self->config, vae, self->weights, error);
  self->network = self->vae ? cltts_vox_network_load (&self->config,
                                  &(ClttsVoxSource){ .checkpoint = network,
                                      .lora = lora,
                                      .precision = self->precision,
                                      .slots = self->slots },
                                  self->weights, error)
                            : NULL;
  return self->network != NULL;
}

static gboolean
load (ClttsModel *model, ClttsWeights *weights, guint slots, GError **error)
{
  ClttsVox *self = (ClttsVox *) model;
  const ClttsDeviceInfo *device = &weights->device->info;
  gdouble budget = device->is_cpu ? CPU_CHUNK_FLOPS : GPU_CHUNK_FLOPS;

  self->weights = weights;
  self->slots = slots;
  if (!check_memory (self, device, error) || !read_weights (self, error))
    return FALSE;

  self->step_rows = MIN (slots, device->is_cpu ? CPU_STEP_ROWS : GPU_SLOTS);
  self->prefill_rows = cltts_chunk_size (
      device->is_cpu ? CHUNK_UNITS / 8 : CHUNK_UNITS, position_cost (&self->config), budget, 1);
  self->prefill_share =
      patch_cost (&self->config) / (position_cost (&self->config) * self->prefill_rows);
  self->encoder_frames = cltts_chunk_size (
      device->is_cpu ? CHUNK_UNITS / 8 : CHUNK_UNITS / 2, self->vae->encoder_cost, budget, 1);
  return cltts_vox_record_plans (self, error);
}

static void
unload (ClttsModel *model)
{
  ClttsVox *self = (ClttsVox *) model;

  g_clear_pointer (&self->plans, cltts_shape_cache_free);
  self->weights = NULL;
  self->network = NULL;
  self->vae = NULL;
  self->decoder_history = NULL;
}

const ClttsModelFamily cltts_voxcpm_family = {
  .name = "VoxCPM",
  .distribution = &cltts_voxcpm_distribution,
  .open = open_model,
  .list_files = list_files,
  .free = free_model,
  .choose_slots = choose_slots,
  .list_voices = cltts_vox_list_voices,
  .takes_saved_voices = TRUE,
  .find_voice = cltts_vox_find_voice,
  .open_voice = cltts_vox_open_voice,
  .adapt = cltts_vox_adapt,
  .prepare = cltts_vox_prepare,
  .load = load,
  .unload = unload,
  .admit = cltts_vox_admit,
  .step = cltts_vox_step,
  .release = cltts_vox_release,
  .list_slot_memory = cltts_vox_list_slot_memory,
};
