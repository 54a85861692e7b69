/* From the properties that describe a voice to the clips and the style that VoxCPM takes. */
#include "src/error.h"
#include "src/models/store-folder.h"
#include "src/models/voice-file.h"
#include "src/models/voxcpm/anchors.h"
#include "src/text/core/language-code.h"

/* No token is longer, so a transcript of more bytes than this for each position cannot fit. */
#define MAX_TOKEN_BYTES 32

typedef struct {
  ClttsVoice parent;
  ClttsVoiceQuery query;
  ClttsVoxCondition condition; /* owns its fields */
  ClttsVoxAnchor *anchor;      /* that the last input was made with; nullable */
} Voice;

static void
voice_free (ClttsVoice *voice)
{
  g_autofree Voice *self = (Voice *) voice;

  g_clear_pointer (&self->condition.reference, g_bytes_unref);
  g_clear_pointer (&self->condition.prompt, g_bytes_unref);
  g_free (self->condition.transcript);
  g_free (self->condition.style);
}

static void
voice_follow (ClttsVoice *voice, ClttsRequest *request, const ClttsText *text)
{
  Voice *self = (Voice *) voice;

  if (self->anchor)
    cltts_vox_anchor_offer (self->anchor, request, text);
}

/* Returns: what CLTTS_CLONE_AUTO stands for. Any other mode stays. */
static ClttsCloneMode
resolve_mode (
    const ClttsVox *model, ClttsCloneMode mode, gboolean has_transcript, gboolean has_style)
{
  if (mode != CLTTS_CLONE_AUTO)
    return mode;
  /* A style would stand in the middle of a continuation's text. */
  if (!has_transcript || has_style)
    return CLTTS_CLONE_REFERENCE;
  return model->config.v2 ? CLTTS_CLONE_BOTH : CLTTS_CLONE_CONTINUATION;
}

static gboolean
refuse (GError **error, const gchar *setting, const gchar *message)
{
  return cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, setting, "%s", message);
}

static gboolean
check_mode (const ClttsVox *model, ClttsCloneMode mode, const gchar *clip,
    const ClttsVoxCondition *voice, GError **error)
{
  if (voice->style && !model->config.v2)
    return refuse (
        error, "style", "This version of VoxCPM takes no style. Leave it out, or use VoxCPM2.");
  if (mode & CLTTS_CLONE_REFERENCE && !model->config.v2 && voice->transcript)
    return refuse (error, "clone-mode",
        "This version of VoxCPM can only continue a clip. Choose continuation, or use VoxCPM2.");
  if (mode & CLTTS_CLONE_REFERENCE && !model->config.v2)
    return refuse (error, "reference-text",
        "This version of VoxCPM can only continue a clip, for which it needs the clip's "
        "transcript. Give that, or use VoxCPM2.");
  if (mode & CLTTS_CLONE_CONTINUATION && clip && !voice->transcript)
    return refuse (
        error, "reference-text", "This way of cloning needs the clip's transcript. Give that too.");
  if (mode & CLTTS_CLONE_CONTINUATION && voice->style)
    return refuse (error, "clone-mode",
        "A style does not go with a continuation. Choose reference, or leave the style out.");
  if (!clip && voice->transcript)
    return refuse (
        error, "reference", "A transcript was given without its clip. Give the clip too.");
  if (voice->style && !g_utf8_validate (voice->style, -1, NULL))
    return refuse (error, "style", "The style is not UTF-8. Convert it.");
  if (voice->transcript && !g_utf8_validate (voice->transcript, -1, NULL))
    return refuse (error, "reference-text", "The transcript is not UTF-8. Convert it.");
  if (strlen (voice->transcript ? voice->transcript : "") +
          strlen (voice->style ? voice->style : "") >
      (gsize) MAX_TOKEN_BYTES * model->config.positions)
    return cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "reference-text",
        "The transcript or the style is far longer than the %u positions of a slot. Shorten it.",
        model->config.positions);
  return TRUE;
}

static gboolean
read_condition (
    ClttsVox *model, const ClttsVoiceQuery *query, ClttsVoxCondition *condition, GError **error)
{
  const ClttsSettings *settings = query->settings;
  const gchar *clip = cltts_setting_or (settings->reference, NULL);
  g_auto (ClttsVoiceFile) saved = { 0 };
  g_autofree gchar *path = NULL;
  ClttsCloneMode mode = settings->clone_mode;

  if (cltts_setting_or (settings->voice, NULL)) {
    if (clip)
      return refuse (
          error, "reference", "Both a saved voice and a clip to clone were given. Leave one out.");
    clip = path = cltts_store_find_voice (settings->voice, error);
    if (!path || !cltts_voice_file_load (&saved, path, FALSE, error))
      return FALSE;
    mode = mode ? mode : saved.clone_mode;
  }
  condition->transcript = g_strdup (
      cltts_setting_or (settings->reference_text, cltts_setting_or (saved.transcript, NULL)));
  condition->style =
      g_strdup (cltts_setting_or (settings->style, cltts_setting_or (saved.style, NULL)));

  /* With no clip the mode is that of the anchor, whose transcript is known. */
  mode = resolve_mode (model, mode, condition->transcript || !clip, condition->style != NULL);
  if (!check_mode (model, mode, clip, condition, error))
    return FALSE;

  if (clip && mode & CLTTS_CLONE_REFERENCE) {
    condition->reference = cltts_vox_encode_clip (model, query, clip, FALSE, error);
    if (!condition->reference)
      return FALSE;
  }
  if (clip && mode & CLTTS_CLONE_CONTINUATION) {
    condition->prompt = cltts_vox_encode_clip (model, query, clip, TRUE, error);
    return condition->prompt != NULL;
  }
  return TRUE;
}

ClttsVoice *
cltts_vox_open_voice (ClttsModel *model, const ClttsVoiceQuery *query, GError **error)
{
  Voice *self = g_new0 (Voice, 1);

  self->parent = (ClttsVoice){
    .free = voice_free,
    .follow = voice_follow,
    .language = cltts_language_code_intern (cltts_setting_or (query->settings->language, "")),
  };
  self->query = *query;
  if (!read_condition ((ClttsVox *) model, query, &self->condition, error)) {
    voice_free (&self->parent);
    return NULL;
  }
  return &self->parent;
}

void
cltts_vox_list_voices (const ClttsModel *model, GArray *voices)
{
  g_auto (GStrv) names = cltts_store_list_voices ();

  for (guint i = 0; names[i]; i++) {
    ClttsVoiceInfo voice = { .name = g_intern_string (names[i]), .languages = model->languages };

    g_array_append_val (voices, voice);
  }
}

gchar *
cltts_vox_find_voice (const ClttsModel *model, const gchar *name)
{
  g_auto (GStrv) names = cltts_store_list_voices ();

  return g_strv_contains ((const gchar *const *) names, name) ? g_strdup (name) : NULL;
}

ClttsModelInput *
cltts_vox_prepare (ClttsModel *parent, const ClttsText *text, const GArray *pronunciations,
    const ClttsSettings *settings, ClttsVoice *voice, GError **error)
{
  const ClttsVox *model = (ClttsVox *) parent;
  Voice *self = (Voice *) voice;
  ClttsVoxCondition condition = self->condition;
  g_autoptr (GBytes) latents = NULL;

  if (!condition.reference && !condition.prompt) {
    self->anchor = cltts_vox_anchor_get (model, &self->query, condition.style, error);
    if (!self->anchor)
      return NULL;
  }
  if (self->anchor && self->anchor->latents->len > 0) {
    ClttsCloneMode mode = resolve_mode (model, settings->clone_mode, TRUE, condition.style != NULL);

    latents = g_bytes_new (self->anchor->latents->data, self->anchor->latents->len);
    condition.reference = mode & CLTTS_CLONE_REFERENCE ? latents : NULL;
    condition.prompt = mode & CLTTS_CLONE_CONTINUATION ? latents : NULL;
    condition.transcript = self->anchor->transcript->str;
  }
  return cltts_vox_input_new (model, text, settings, &condition, error);
}
