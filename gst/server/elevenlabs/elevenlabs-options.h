/* What ElevenLabs' names of voices, models, languages and formats mean here. */
#pragma once

#include "gst/server/core/synthesis.h"
#include "src/formats/json.h"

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
  guint bytes_per_second; /* of the audio; 0 if the format has no constant rate */

  /* Of a dialogue. Both arrays are NULL for other requests. */
  GPtrArray *voice_ids;    /* as the client gave them; the first is the choice */
  GPtrArray *other_voices; /* for the synthesis */
  gint speaking;           /* the index of the last line's voice, or -1 */
  gboolean ends_in_space;
} ClttsElevenlabsOptions;

/* @self: zeroed. Clear it also after a failure. */
gboolean cltts_elevenlabs_options_init (ClttsElevenlabsOptions *self, const ClttsModels *models,
    const ClttsElevenlabsNames *names, GError **error);
/* The same for a dialogue. Its voices are the strings in the array @voices, or the "voice_id" of
 * each object there, and names->voice is ignored. */
gboolean cltts_elevenlabs_options_init_dialogue (ClttsElevenlabsOptions *self,
    const ClttsModels *models, const ClttsElevenlabsNames *names, JsonNode *voices, GError **error);
/* Gives @synthesis one of a dialogue's inputs, which has a "text" and a "voice_id".
 * @starts_line: whether the input starts a line even if its voice is that of the input before */
gboolean cltts_elevenlabs_push_input (ClttsElevenlabsOptions *self, ClttsSynthesis *synthesis,
    JsonNode *input, gboolean starts_line, GError **error);
void cltts_elevenlabs_options_clear (ClttsElevenlabsOptions *self);

/* Returns: (transfer none): the name of the kind of @error in this API */
const gchar *cltts_elevenlabs_name_error (const GError *error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsElevenlabsOptions, cltts_elevenlabs_options_clear)
