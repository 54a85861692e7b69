/* What ElevenLabs' names of voices, models, languages and formats mean here. */
#pragma once

#include "gst/server/core/synthesis.h"

/* Clients put a voice's id into a URL as it is, where "#" would end the path. */
#define CLTTS_ELEVENLABS_SEPARATOR ":"
#define CLTTS_ELEVENLABS_DEFAULT_FORMAT "mp3_44100_128"

/* The names in a request. No field is NULL, and an empty name means the default. */
typedef struct {
  const gchar *voice, *model, *language, *format, *normalization;
} ClttsElevenlabsNames;

typedef struct {
  ClttsChoice choice;
  ClttsSynthesisParams synthesis;
} ClttsElevenlabsOptions;

/* @self: zeroed. Clear it also after a failure. */
gboolean cltts_elevenlabs_options_init (ClttsElevenlabsOptions *self, const ClttsModels *models,
    const ClttsElevenlabsNames *names, GError **error);
void cltts_elevenlabs_options_clear (ClttsElevenlabsOptions *self);

/* Returns: (transfer none): the name of the kind of @error in this API */
const gchar *cltts_elevenlabs_name_error (const GError *error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsElevenlabsOptions, cltts_elevenlabs_options_clear)
