/* Saved voices. One is a safetensors file with the clip itself as the tensor
 * "samples", so that it serves every model, and the rest as metadata. */
#pragma once

#include "src/engine/settings.h"

#define CLTTS_VOICE_SUFFIX ".voice"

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
