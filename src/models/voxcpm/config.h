/* A VoxCPM folder's config.json. It does not change once read. */
#pragma once

#include <glib.h>

#define CLTTS_VOXCPM_MAX_RATES 12
#define CLTTS_VOXCPM_MAX_HEAD 512

typedef struct {
  guint width;
  guint hidden; /* of the feed-forward network */
  guint heads;
  guint layers;
  gboolean rotary;
} ClttsVoxStackConfig;

typedef struct {
  guint width;
  guint n_rates;
  guint rates[CLTTS_VOXCPM_MAX_RATES];
  guint hop; /* the product of the rates: the samples in a frame */
  guint sample_rate;
} ClttsVoxCoderConfig;

typedef struct {
  gboolean v2;
  guint vocabulary;
  guint positions; /* the positions in a slot's KV cache */
  guint patch;     /* the frames in a patch */
  guint latent;    /* values in a frame */
  guint quantized; /* the width of the quantiser */
  gfloat levels;

  ClttsVoxStackConfig base, residual, local_encoder, dit;
  guint kv_heads;
  guint head_size;
  gfloat epsilon;
  gfloat embedding_scale;
  gfloat depth_scale; /* 0 unless muP is used */
  /* RoPE: a pair of channels is rotated by position × frequency, and scaled by the amplitude. */
  gdouble frequencies[CLTTS_VOXCPM_MAX_HEAD / 2];
  gdouble amplitude;

  ClttsVoxCoderConfig encoder, decoder;
  gboolean depthwise;
  gint rate_class; /* the row of the decoder's conditioning, or -1 without any */
} ClttsVoxConfig;

gboolean cltts_vox_config_load (ClttsVoxConfig *self, const gchar *folder, GError **error);
