/* Saved voices. One is a safetensors file with the clip itself as the tensor
 * "samples", so that it serves every model, and the rest as metadata. */
#pragma once

#include "opencl/device/device.h"
#include "src/engine/settings.h"

#define CLTTS_VOICE_SUFFIX ".voice"

/* The limits of any clip. It is longer than any slot holds. */
#define CLTTS_CLIP_SECONDS 330
#define CLTTS_CLIP_MIN_RATE 1000
#define CLTTS_CLIP_MAX_RATE 384000

/* Refuses a clip that is empty, silent or not all numbers, by the device's fold. */
gboolean cltts_clip_check (ClttsDevice *device, GBytes *samples, const gchar *path, GError **error);

typedef struct {
  GBytes *samples; /* mono floats */
  guint rate;
  gchar *transcript; /* nullable, like the style */
  gchar *style;
  ClttsCloneMode clone_mode;
} ClttsVoiceFile;

gboolean cltts_voice_file_load (
    ClttsVoiceFile *self, const gchar *path, gboolean with_samples, GError **error);
/* Replaces the file at once, or not at all. */
gboolean cltts_voice_file_save (const ClttsVoiceFile *self, const gchar *path, GError **error);
void cltts_voice_file_clear (ClttsVoiceFile *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsVoiceFile, cltts_voice_file_clear)
