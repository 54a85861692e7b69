/* Lays out an utterance's prefix:
 *
 *   [103, reference patches, 104]  tokens of ([transcript] [(style)] text), 101  [prompt patches]
 */
#include "src/error.h"
#include "src/models/voxcpm/voxcpm-private.h"
#include "src/text/sentences/breaks.h"

/* As in VoxCPM's own code, a take may last this many patches for each token, plus a few. */
#define PATCHES_PER_TOKEN 6
#define SPARE_PATCHES 10
/* Shorter pieces would not be speech any more. */
#define MIN_PIECE_TOKENS 8

#define OPENING "(（"
#define CLOSING ")）"

ClttsText *
cltts_vox_adapt (const ClttsText *text)
{
  ClttsText *adapted = cltts_text_new ();
  /* The model would take leading brackets for a style, and not say what they hold. */
  gboolean bracketed = cltts_char_in (cltts_text_at (text, 0), OPENING);

  for (guint i = 0; i < text->length; i++) {
    ClttsChar c = text->chars[i];

    if (adapted->length == 0 && cltts_char_in (c.c, OPENING CLOSING " "))
      continue;
    if (bracketed && cltts_char_in (c.c, CLOSING)) {
      bracketed = FALSE;
      if (g_unichar_ispunct (cltts_text_at (text, (gint64) i - 1)) ||
          g_unichar_ispunct (cltts_text_at (text, i + 1)))
        continue;
      c.c = c.c == ')' ? ',' : 0xFF0C;
    }
    cltts_text_append (adapted, c.c, c.offset);
  }
  /* Without a final mark the model tends not to stop. */
  cltts_breaks_add_stop (adapted);
  return adapted;
}

static void
input_free (ClttsModelInput *input)
{
  g_autofree ClttsVoxInput *self = (ClttsVoxInput *) input;

  g_array_unref (self->prefix);
  g_clear_pointer (&self->reference, g_bytes_unref);
  g_clear_pointer (&self->prompt, g_bytes_unref);
  cltts_model_input_clear (input);
}

/* A cloned clip and a speaker's anchor are both among the patches of the prefix. */
static void
input_hash (const ClttsModelInput *input, const ClttsModel *model, GChecksum *checksum)
{
  const ClttsVoxInput *self = (const ClttsVoxInput *) input;

  for (guint i = 0; i < self->prefix->len; i++) {
    const ClttsVoxPosition *position = &g_array_index (self->prefix, ClttsVoxPosition, i);

    CLTTS_CHECKSUM_FIELD (checksum, position->token);
    if (position->patch)
      cltts_checksum_add (
          checksum, position->patch, cltts_vox_patch_size ((const ClttsVox *) model));
  }
  CLTTS_CHECKSUM_FIELD (checksum, self->max_length);
  CLTTS_CHECKSUM_FIELD (checksum, self->steps);
  CLTTS_CHECKSUM_FIELD (checksum, self->guidance);
  CLTTS_CHECKSUM_FIELD (checksum, self->temperature);
  CLTTS_CHECKSUM_FIELD (checksum, self->max_takes);
}

static gchar *
add_style (const gchar *style, const gchar *text)
{
  g_autoptr (GString) inner = g_string_new (NULL);

  /* A bracket of its own would end the style early. */
  for (const gchar *p = style ? style : ""; *p; p = g_utf8_next_char (p)) {
    if (!cltts_char_in (g_utf8_get_char (p), OPENING CLOSING))
      g_string_append_unichar (
          inner, g_unichar_isspace (g_utf8_get_char (p)) ? ' ' : g_utf8_get_char (p));
  }
  return *g_strstrip (inner->str) ? g_strdup_printf ("(%s)%s", inner->str, text) : g_strdup (text);
}

static void
add_token (GArray *prefix, guint token)
{
  g_array_append_vals (prefix, &(ClttsVoxPosition){ .token = token }, 1);
}

static void
add_patches (const ClttsVox *self, GArray *prefix, GBytes *latents)
{
  for (gsize offset = 0; latents && offset < g_bytes_get_size (latents);
       offset += cltts_vox_patch_size (self))
    g_array_append_vals (prefix,
        &(ClttsVoxPosition){
            .patch = (const gfloat *) g_bytes_get_data (latents, NULL) + offset / sizeof (gfloat) },
        1);
}

static GArray *
lay_out (const ClttsVox *self, const gchar *target, const ClttsVoxCondition *voice)
{
  g_autofree gchar *all = g_strconcat (voice->prompt ? voice->transcript : "", target, NULL);
  g_autoptr (GArray) tokens = cltts_tokenizer_encode (self->tokenizer, all);
  GArray *prefix = g_array_new (FALSE, FALSE, sizeof (ClttsVoxPosition));

  if (voice->reference) {
    add_token (prefix, CLTTS_VOX_REFERENCE_START);
    add_patches (self, prefix, voice->reference);
    add_token (prefix, CLTTS_VOX_REFERENCE_END);
  }
  for (guint i = 0; i < tokens->len; i++)
    add_token (prefix, g_array_index (tokens, guint, i));
  add_token (prefix, CLTTS_VOX_AUDIO_START);
  add_patches (self, prefix, voice->prompt);
  return prefix;
}

static ClttsModelInput *
new_input (const ClttsVox *self, GArray *prefix, guint n_tokens, const gchar *text,
    const ClttsSettings *settings, const ClttsVoxCondition *voice)
{
  guint max_takes = MAX (settings->max_takes, 1),
        max_length = PATCHES_PER_TOKEN * n_tokens + SPARE_PATCHES;
  ClttsVoxInput *input = g_malloc0 (sizeof (ClttsVoxInput) + max_takes * sizeof (input->keys[0]));

  *input = (ClttsVoxInput){
    .parent = { .free = input_free,
        .hash = input_hash,
        .max_samples = (guint64) max_length * self->config.patch * self->config.decoder.hop },
    .prefix = g_array_ref (prefix),
    .reference = voice->reference ? g_bytes_ref (voice->reference) : NULL,
    .prompt = voice->prompt ? g_bytes_ref (voice->prompt) : NULL,
    .bad_length = PATCHES_PER_TOKEN * n_tokens,
    .max_length = max_length,
    .steps = MAX (settings->steps, 1),
    .guidance = (gfloat) settings->guidance,
    .temperature = (gfloat) settings->temperature,
    .max_takes = max_takes,
  };
  for (guint take = 0; take < max_takes; take++)
    cltts_settings_noise_key (settings, text, take, input->keys[take]);
  return &input->parent;
}

ClttsModelInput *
cltts_vox_input_new (const ClttsVox *self, const ClttsText *text, const ClttsSettings *settings,
    const ClttsVoxCondition *voice, GError **error)
{
  g_autofree gchar *utf8 = cltts_text_to_utf8 (text);
  g_autofree gchar *target = add_style (voice->style, utf8);
  g_autoptr (GArray) tokens = cltts_tokenizer_encode (self->tokenizer, target);
  g_autoptr (GArray) prefix = lay_out (self, target, voice);
  guint positions = self->config.positions, cap = PATCHES_PER_TOKEN * tokens->len + SPARE_PATCHES;

  if (prefix->len + cap > positions) {
    cltts_fail_setting (error,
        tokens->len > MIN_PIECE_TOKENS ? CLTTS_ERROR_TOO_LONG : CLTTS_ERROR_SETTINGS, "reference",
        "The voice, the text and its speech need %u positions, and a slot holds %u. Use a shorter "
        "clip or style.",
        prefix->len + cap, positions);
    return NULL;
  }
  return tokens->len > 0 ? new_input (self, prefix, tokens->len, utf8, settings, voice) : NULL;
}
