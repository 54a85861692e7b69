#include "src/engine/model.h"

#include "src/error.h"
#include "src/formats/file.h"

gchar *
cltts_model_spec_identify (const ClttsModelSpec *self)
{
  g_auto (GStrv) files = self->family->list_files (self);
  GString *all = g_string_new (NULL);

  /* A family that takes no LoRA lists none of its files, and must still get to refuse it. */
  g_string_printf (all, "%d%s", self->precision, self->lora ? "+lora" : "");
  for (guint i = 0; files[i]; i++) {
    g_autofree gchar *identity = cltts_file_identify (files[i]);

    g_string_append_printf (all, " %s", identity);
  }
  return g_string_free (all, FALSE);
}

void
cltts_checksum_add (GChecksum *checksum, gconstpointer data, gsize size)
{
  g_checksum_update (checksum, (const guchar *) &size, sizeof (size));
  g_checksum_update (checksum, data, (gssize) size);
}

void
cltts_voice_free (ClttsVoice *self)
{
  self->free (self);
}

gboolean
cltts_sequence_check_samples (ClttsSequence *self, guint64 n_non_finite)
{
  if (n_non_finite == 0)
    return TRUE;
  return cltts_fail_setting (&self->error, CLTTS_ERROR_BAD_OUTPUT, "temperature",
      "The model made samples that are not numbers. Lower the temperature; if it happens again, "
      "its weights are damaged.");
}

ClttsModel *
cltts_model_open (const ClttsModelSpec *spec, GError **error)
{
  g_autoptr (ClttsModel) self = spec->family->open (spec, error);

  if (self && spec->lora && !(self->capabilities & CLTTS_MODEL_TAKES_LORA)) {
    cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "lora",
        "A %s voice takes no LoRA. Leave it out, or choose a VoxCPM model.", spec->family->name);
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
cltts_model_free (ClttsModel *self)
{
  self->family->free (self);
}

GArray *
cltts_model_list_voices (const ClttsModel *self)
{
  GArray *voices = g_array_new (FALSE, FALSE, sizeof (ClttsVoiceInfo));

  if (self->family->list_voices)
    self->family->list_voices (self, voices);
  return voices;
}

ClttsVoice *
cltts_model_open_voice (ClttsModel *self, const ClttsVoiceQuery *query, GError **error)
{
  const ClttsSettings *settings = query->settings;

  if (!g_regex_match_simple (
          "^[A-Za-z0-9_.@+/-]{0,35}$", cltts_setting_or (settings->language, ""), G_REGEX_RAW, 0)) {
    cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "language-code",
        "This is no language code. Give one such as en-GB.");
    return NULL;
  }
  if (!(self->capabilities & CLTTS_MODEL_CLONES) &&
      (cltts_setting_or (settings->reference, NULL) || cltts_setting_or (settings->style, NULL))) {
    cltts_fail_setting (error, CLTTS_ERROR_SETTINGS,
        cltts_setting_or (settings->reference, NULL) ? "reference" : "style",
        "A %s voice can neither clone a clip nor follow a style. Leave this setting out, or choose "
        "a VoxCPM model.",
        self->family->name);
    return NULL;
  }
  return self->family->open_voice (self, query, error);
}

void
cltts_model_input_clear (ClttsModelInput *self)
{
  g_clear_pointer (&self->phonemes, g_free);
  g_clear_pointer (&self->guesses, g_array_unref);
  g_clear_pointer (&self->words, g_array_unref);
  g_clear_pointer (&self->phones, g_array_unref);
  g_clear_pointer (&self->latents, g_bytes_unref);
}
