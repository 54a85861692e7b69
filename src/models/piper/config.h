/* A voice's .onnx.json. It does not change once read. */
#pragma once

#include "src/formats/json.h"

typedef struct {
  gchar *path;
  guint sample_rate;
  const gchar *espeak_voice; /* NULL if the phonemes are the text's characters */
  const gchar *language;
  gfloat noise_scale;
  gfloat length_scale;
  gfloat duration_noise_scale;
  guint n_speakers;
  GStrv speakers; /* by speaker id: the name, or else the id; NULL for one speaker */
  guint highest_id;
  GPtrArray *clusters; /* runs of vowels that count as one phoneme */
  /*< private >*/
  JsonNode *root;
} ClttsPiperConfig;

ClttsPiperConfig *cltts_piper_config_load (const gchar *path, GError **error);
void cltts_piper_config_free (ClttsPiperConfig *self);

gboolean cltts_piper_config_has_phoneme (const ClttsPiperConfig *self, const gchar *phoneme);
/* Appends the ids of @phoneme. Returns: whether the voice has it */
gboolean cltts_piper_config_append_ids (
    const ClttsPiperConfig *self, const gchar *phoneme, GArray *ids);

/* Finds the speaker id in a multi-speaker model. @voice: (nullable): a speaker's name or id */
gboolean cltts_piper_config_find_speaker (
    const ClttsPiperConfig *self, const gchar *voice, guint *speaker, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsPiperConfig, cltts_piper_config_free)
