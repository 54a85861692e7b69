/* Who speaks: from the element's properties and a text's markup to an engine, a voice and a
 * lexicon. It keeps those from one sentence to the next. For the reader's thread.
 *
 * A live stream cannot be run again. So once it has started, a property that turns out to be
 * wrong gives a warning, and the last good value stays in use. */
#pragma once

#include "gst/lib/elements/common/gstclttsshared.h"
#include "gst/lib/elements/text/gstclttslevels.h"
#include "src/text/reading/lexicon.h"
#include "src/text/sentences/composer.h"

/* All that one sentence is spoken with. */
typedef struct {
  ClttsEngine *engine;
  ClttsSettings settings;
  ClttsVoice *voice;
  const gchar *own_language;   /* of the voice, whatever the text is tagged with; nullable */
  gchar *name;                 /* tells this speaker and its model from the stream's others */
  gchar *advice;               /* nullable: see ClttsNamedVoice */
  GstClttsVoiceRecord *record; /* not owned; valid until the next choice */
} GstClttsVoiceChoice;

void gst_cltts_voice_choice_clear (GstClttsVoiceChoice *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClttsVoiceChoice, gst_cltts_voice_choice_clear)

typedef struct _GstClttsVoices GstClttsVoices;

/* @shared: (transfer none): outlives the result */
GstClttsVoices *gst_cltts_voices_new (GstClttsShared *shared);
void gst_cltts_voices_free (GstClttsVoices *self);

/* Starts the models of the element and of its speaker map, queues them for the audio side to wait
 * for, and checks their voices and the lexicon. */
gboolean gst_cltts_voices_open_all (GstClttsVoices *self, GError **error);

/* Sets who speaks the text that names nobody. @speaker: (nullable) */
void gst_cltts_voices_set_speaker (GstClttsVoices *self, const gchar *speaker);

/* It does not wait for a model's load, unless a clip has to be encoded or a voice calibrated. */
gboolean gst_cltts_voices_choose (GstClttsVoices *self, GstClttsVoiceChoice *choice,
    GstClttsConfig *config, const ClttsVoiceMarkup *markup, GCancellable *cancellable,
    GError **error);
/* Reads the lexicon of @config again if its file has changed.
 * @lexicon: (out) (transfer none) (nullable): valid until the next call */
gboolean gst_cltts_voices_get_lexicon (GstClttsVoices *self, const GstClttsConfig *config,
    const ClttsLexicon **lexicon, GError **error);

/* Warns of the letters in @text that @choice cannot read.
 * @written: the sentence that @text is the reading of. @pronunciations: (element-type ClttsNote)
 * Returns: FALSE if none of @text can be read, so that the sentence is to be left out */
gboolean gst_cltts_voices_check_script (GstClttsVoices *self, const GstClttsVoiceChoice *choice,
    const ClttsText *written, const ClttsText *text, const GArray *pronunciations);

/* The language of the voice that would be chosen, which is needed before its text is split. It
 * reports no errors, since the choice will. Returns: (nullable): interned */
const gchar *gst_cltts_voices_find_language (
    GstClttsVoices *self, GstClttsConfig *config, const ClttsVoiceMarkup *markup);
/* Each cue is a document of its own, but all are in one language. Returns: (transfer none) */
ClttsGuesser *gst_cltts_voices_get_cue_guesser (GstClttsVoices *self);

/* Sets `takes_ipa` and `alphabet` in @options, for the model that the properties name. */
void gst_cltts_voices_describe_model (const GstClttsVoices *self, ClttsTextOptions *options);
