#include "src/models/voices.h"

#include "src/error.h"
#include "src/models/store.h"
#include "src/models/voice-file.h"

/* An empty property counts as unset. */
static const gchar *
given (const gchar *value, const gchar *fallback)
{
  return value && *value ? value : fallback;
}

static gboolean
refuse (GError **error, const gchar *message)
{
  return cltts_fail (error, CLTTS_ERROR_SETTINGS, "%s", message);
}

static gboolean
check_mode (const ClttsModel *model, ClttsCloneMode mode, const gchar *clip,
    const ClttsVoice *voice, GError **error)
{
  if (voice->style && !model->has_reference_mode)
    return refuse (error, "This version of VoxCPM takes no \"style\". Unset it, or use VoxCPM2.");
  if (mode & CLTTS_CLONE_REFERENCE && !model->has_reference_mode)
    return refuse (error,
        "This version of VoxCPM has only the \"clone-mode\" continuation, which needs the clip's "
        "transcript in \"reference-text\". Set that, or use VoxCPM2.");
  if (mode & CLTTS_CLONE_CONTINUATION && clip && !voice->transcript)
    return refuse (
        error, "This \"clone-mode\" needs the clip's transcript. Set \"reference-text\".");
  if (mode & CLTTS_CLONE_CONTINUATION && voice->style)
    return refuse (error,
        "A \"style\" does not go with a continuation. Set \"clone-mode\" to reference, or unset "
        "\"style\".");
  if (!clip && voice->transcript)
    return refuse (error, "\"reference-text\" is set without its clip. Set \"reference\" too.");
  if ((voice->style && !g_utf8_validate (voice->style, -1, NULL)) ||
      (voice->transcript && !g_utf8_validate (voice->transcript, -1, NULL)))
    return refuse (error, "\"style\" or \"reference-text\" is not UTF-8. Convert it.");
  return TRUE;
}

gboolean
cltts_voices_resolve (ClttsVoice *voice, ClttsEngine *engine, const ClttsSettings *settings,
    ClttsClipReadFunc read, GCancellable *cancellable, GError **error)
{
  const ClttsModel *model = cltts_engine_get_model (engine);
  const gchar *clip = given (settings->reference, NULL);
  g_auto (ClttsVoiceFile) saved = { 0 };
  g_autofree gchar *path = NULL;
  ClttsCloneMode mode = settings->clone_mode;

  if (!model->family->encode) {
    return (!clip && !given (settings->style, NULL)) ||
        refuse (error,
            "A Piper voice can neither clone a \"reference\" nor follow a \"style\". Unset them, "
            "or set \"model\" to a VoxCPM model.");
  }

  if (given (settings->voice, NULL)) {
    if (clip)
      return refuse (error, "Both \"voice-id\" and \"reference\" name a voice. Unset one.");
    clip = path = cltts_store_find_voice (settings->voice, error);
    if (!path || !cltts_voice_file_load (&saved, path, FALSE, error))
      return FALSE;
    mode = mode ? mode : saved.clone_mode;
  }
  voice->transcript = g_strdup (given (settings->reference_text, given (saved.transcript, NULL)));
  voice->style = g_strdup (given (settings->style, given (saved.style, NULL)));

  /* With no clip the mode is that of the anchor, whose transcript is known. */
  mode = cltts_clone_mode_resolve (
      mode, model->has_reference_mode, voice->transcript || !clip, voice->style != NULL);
  if (!check_mode (model, mode, clip, voice, error))
    return FALSE;

  if (clip && mode & CLTTS_CLONE_REFERENCE) {
    voice->reference = cltts_clips_get (engine, clip, FALSE, read, cancellable, error);
    if (!voice->reference)
      return FALSE;
  }
  if (clip && mode & CLTTS_CLONE_CONTINUATION) {
    voice->prompt = cltts_clips_get (engine, clip, TRUE, read, cancellable, error);
    return voice->prompt != NULL;
  }
  return TRUE;
}
