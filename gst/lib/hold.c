#include "gst/lib/elements/common/gstclttsclip.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/common/gstclttsmodels.h"
#include "gst/lib/elements/gstcltts.h"
#include "gst/lib/hold-private.h"
#include "gst/lib/session-private.h"
#include "gst/lib/settings-private.h"
#include "src/engine/calibration.h"
#include "src/text/reading/lexicon.h"

/* Nothing changes after gst_cltts_model_hold_new(). */
struct _GstClttsModelHold {
  GObject parent;
  GstClttsConfig *config;
  ClttsNamedVoice voice;
  ClttsLexicon *lexicon; /* nullable */
  ClttsEngine *engine;
};

G_DEFINE_FINAL_TYPE (GstClttsModelHold, gst_cltts_model_hold, G_TYPE_OBJECT)

static void
finalize (GObject *object)
{
  GstClttsModelHold *self = GST_CLTTS_MODEL_HOLD (object);

  g_clear_pointer (&self->engine, cltts_engine_release);
  g_clear_pointer (&self->lexicon, cltts_lexicon_release);
  cltts_named_voice_clear (&self->voice);
  g_clear_pointer (&self->config, gst_cltts_config_unref);
  G_OBJECT_CLASS (gst_cltts_model_hold_parent_class)->finalize (object);
}

static void
gst_cltts_model_hold_class_init (GstClttsModelHoldClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_cltts_model_hold_init (GstClttsModelHold *self)
{
}

GstClttsModelHold *
gst_cltts_model_hold_new (GstClttsSettings *settings, GError **error)
{
  g_autoptr (GstClttsModelHold) self = NULL;
  g_autoptr (GError) problem = NULL;
  const GstClttsConfig *config;

  g_return_val_if_fail (GST_IS_CLTTS_SETTINGS (settings), NULL);
  self = g_object_new (GST_TYPE_CLTTS_MODEL_HOLD, NULL);
  config = self->config = gst_cltts_config_ref (gst_cltts_settings_get_config (settings));
  if (cltts_setting_or (config->lexicon, NULL))
    self->lexicon = cltts_lexicon_acquire (config->lexicon, &problem);
  if (!problem && gst_cltts_config_find_voice (config, &self->voice, &problem))
    self->engine = gst_cltts_config_acquire_engine (
        config, NULL, self->voice.model, config->lora, FALSE, &problem);
  if (self->engine)
    return g_steal_pointer (&self);
  g_propagate_error (error, gst_cltts_error_to_public (problem));
  return NULL;
}

/* Opens the voice as a stream would, which leaves its clip and its loudness in their caches. */
static gboolean
prepare_voice (GstClttsModelHold *self, GCancellable *cancellable, GError **error)
{
  ClttsSettings settings = self->config->settings;
  GData *memory = NULL;
  const ClttsVoiceQuery query = { .engine = self->engine,
    .settings = &settings,
    .speaker = "",
    .memory = &memory,
    .read_clip = gst_cltts_clip_read,
    .cancellable = cancellable };
  g_autoptr (ClttsVoice) voice = NULL;

  settings.voice = self->voice.voice;
  voice = cltts_model_open_voice (cltts_engine_get_model (self->engine), &query, error);
  cltts_named_voice_advise (self->voice.advice, error);
  if (voice && self->config->loudness != 0)
    cltts_calibration_get (self->engine, voice, &settings, self->config->loudness, cancellable);
  g_datalist_clear (&memory);
  return voice && !g_cancellable_set_error_if_cancelled (cancellable, error);
}

gboolean
gst_cltts_model_hold_wait (GstClttsModelHold *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) problem = NULL;
  gdouble progress = 0;

  g_return_val_if_fail (GST_IS_CLTTS_MODEL_HOLD (self), FALSE);
  while (progress < 1 && !problem)
    cltts_engine_wait (self->engine, &progress, cancellable, &problem);
  if (!problem && prepare_voice (self, cancellable, &problem))
    return TRUE;
  g_propagate_error (error, gst_cltts_error_to_public (problem));
  return FALSE;
}

ClttsEngine *
gst_cltts_model_hold_get_engine (GstClttsModelHold *self)
{
  return self->engine;
}

void
gst_cltts_model_hold_lend (GstClttsModelHold *self, GstClttsSession *session)
{
  GstClttsExtras *extras = gst_cltts_get_extras (gst_cltts_session_get_element (session));

  extras->pinned_model = g_strdup (self->voice.model);
  extras->pinned_engine = cltts_engine_ref (self->engine);
}
