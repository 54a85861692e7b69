/* Piper's hooks for what needs no device: opening a voice, and turning text into ids. */
#include "src/models/piper/piper.h"

#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/models/piper/phonemes.h"
#include "src/models/piper/piper-private.h"
#include "src/phonemes/espeak.h"
#include "src/text/core/language-code.h"
#include "src/text/reading/spellout.h"

/* The cap on a sentence: speech takes about 0.03 s for each id. */
#define MAX_SECONDS_PER_ID 0.75
#define MAX_SECONDS 600.0

/* Most symbols last one or two frames, so a faster voice has to swallow its vowels. */
#define MIN_SPEED 0.5
#define MAX_SPEED 1.25
#define CPU_SLOTS 16
#define GPU_SLOTS 64
#define SLOT_BYTES ((guint64) 16 << 20) /* with its share of the arena */

/* A voice of another language reads these with an accent, and just as loudly. */
static const gchar *const calibration_sentences[] = {
  "The morning train was late again, so we walked along the river.",
  "Would you like a cup of tea?",
  "She opened the window and listened to the birds.",
  NULL,
};

/* Users name a voice by either of its two files. */
static GStrv
list_files (const ClttsModelSpec *spec)
{
  gsize extra = g_str_has_suffix (spec->path, ".onnx.json") ? strlen (".json") : 0;
  GStrv files = g_new0 (gchar *, 3);

  files[0] = g_strndup (spec->path, strlen (spec->path) - extra);
  files[1] = g_strconcat (files[0], ".json", NULL);
  return files;
}

static ClttsModel *
open_model (const ClttsModelSpec *spec, GError **error)
{
  g_auto (GStrv) files = list_files (spec);
  ClttsPiperConfig *config = cltts_piper_config_load (files[1], error);
  ClttsPiper *self;

  if (!config)
    return NULL;
  self = g_new0 (ClttsPiper, 1);
  self->parent = (ClttsModel){
    .family = &cltts_piper_family,
    .sample_rate = config->sample_rate,
    .min_speed = MIN_SPEED,
    .max_speed = MAX_SPEED,
    .calibration_sentences = calibration_sentences,
    .languages = config->language,
    .speakers = config->speakers,
  };
  self->path = g_strdup (files[0]);
  self->config = config;
  self->plans = cltts_shape_cache_new (CLTTS_PIPER_N_PLANS, (GDestroyNotify) cltts_plan_free);
  return &self->parent;
}

static void
free_model (ClttsModel *model)
{
  g_autofree ClttsPiper *self = (ClttsPiper *) model;

  cltts_shape_cache_free (self->plans);
  cltts_piper_config_free (self->config);
  g_free (self->path);
}

static void
unload (ClttsModel *model)
{
  ClttsPiper *self = (ClttsPiper *) model;

  cltts_shape_cache_free (self->plans);
  self->plans = cltts_shape_cache_new (CLTTS_PIPER_N_PLANS, (GDestroyNotify) cltts_plan_free);
  self->network = NULL;
  self->weights = NULL;
}

static guint
choose_slots (ClttsModel *model, const ClttsDeviceInfo *device)
{
  return CLAMP (device->memory / 4 / SLOT_BYTES, 1, device->is_cpu ? CPU_SLOTS : GPU_SLOTS);
}

static void
input_free (ClttsModelInput *input)
{
  g_array_unref (((ClttsPiperInput *) input)->ids);
  cltts_model_input_clear (input);
  g_free (input);
}

static void
input_hash (const ClttsModelInput *input, const ClttsModel *model, GChecksum *checksum)
{
  const ClttsPiperInput *self = (const ClttsPiperInput *) input;

  cltts_checksum_add (checksum, self->ids->data, self->ids->len * sizeof (guint));
  CLTTS_CHECKSUM_FIELD (checksum, self->speaker_id);
  CLTTS_CHECKSUM_FIELD (checksum, self->speed);
  CLTTS_CHECKSUM_FIELD (checksum, self->noise_scale);
  CLTTS_CHECKSUM_FIELD (checksum, self->duration_noise_scale);
}

ClttsModelInput *
cltts_piper_input_new (ClttsModel *model, GArray *ids, const gchar *text,
    const ClttsSettings *settings, GError **error)
{
  const ClttsPiperConfig *config = ((ClttsPiper *) model)->config;
  g_autoptr (GArray) own_ids = ids;
  gdouble speed = cltts_model_clamp_speed (model, settings->speed);
  gdouble seconds =
      MIN (ids->len * MAX_SECONDS_PER_ID * MAX (config->length_scale / speed, 1), MAX_SECONDS);
  ClttsPiperInput *input;
  guint speaker_id;

  if (!cltts_piper_config_find_speaker (config, settings->voice, &speaker_id, error) ||
      ids->len == 0)
    return NULL;
  if (ids->len > CLTTS_PIPER_MAX_IDS) {
    cltts_fail (error, CLTTS_ERROR_TOO_LONG, "The text has %u phoneme ids, and a slot holds %d.",
        ids->len, CLTTS_PIPER_MAX_IDS);
    return NULL;
  }

  input = cltts_new (ClttsPiperInput,
      .parent = { .free = input_free,
          .hash = input_hash,
          .max_samples = (guint64) (seconds * config->sample_rate) },
      .ids = g_steal_pointer (&own_ids), .speaker_id = speaker_id, .speed = speed,
      .noise_scale = (gfloat) (config->noise_scale * settings->temperature),
      .duration_noise_scale = (gfloat) (config->duration_noise_scale * settings->temperature));
  cltts_settings_noise_key (settings, text, 0, input->key);
  return &input->parent;
}

static gchar *
find_voice (const ClttsModel *model, const gchar *name)
{
  if (!model->speakers)
    return NULL;
  if (g_strv_contains ((const gchar *const *) model->speakers, name) ||
      g_ascii_string_to_unsigned (name, 10, 0, g_strv_length (model->speakers) - 1, NULL, NULL))
    return g_strdup (name);
  return NULL;
}

/* Returns: (transfer full) (nullable): NULL if the phonemes are the text's characters */
static gchar *
choose_espeak_voice (const ClttsPiperConfig *config, const ClttsSettings *settings)
{
  const gchar *language = cltts_setting_or (settings->language, NULL);

  if (!config->espeak_voice || !language)
    return g_strdup (config->espeak_voice);
  /* Only in English does a user choose between accents. Elsewhere, a client that names the voice's
   * own language means the phonemes that it was trained on, whatever espeak-ng calls them. */
  if (cltts_language_code_is_same (language, config->espeak_voice) &&
      !cltts_language_code_is_same (language, "en") &&
      (!strpbrk (language, "-_") || cltts_language_code_equals (language, config->language)))
    return g_strdup (config->espeak_voice);
  return cltts_espeak_name_voice (language);
}

static ClttsVoice *
open_voice (ClttsModel *model, const ClttsVoiceQuery *query, GError **error)
{
  const ClttsPiperConfig *config = ((ClttsPiper *) model)->config;
  g_autofree gchar *espeak_voice = choose_espeak_voice (config, query->settings);
  ClttsVoice *voice;
  guint speaker_id;

  if (espeak_voice && !cltts_espeak_check_voice (espeak_voice, error))
    return NULL;
  if (!cltts_piper_config_find_speaker (config, query->settings->voice, &speaker_id, error))
    return NULL;
  voice = g_new0 (ClttsVoice, 1);
  voice->free = (void (*) (ClttsVoice *)) g_free;
  voice->language = cltts_language_code_intern (cltts_setting_or (query->settings->language, ""));
  if (!voice->language)
    voice->language = g_intern_string (config->language);
  voice->lacks_latin = !espeak_voice && !cltts_piper_config_has_phoneme (config, "a");
  return voice;
}

/* A voice whose phonemes are the text's characters. */
typedef struct {
  const ClttsPiperConfig *config;
  const gchar *language; /* in which digits are spelled out, or NULL to leave them */
} TextVoice;

/* Such a voice was trained on words alone, and has no espeak-ng to read digits for it. */
static gchar *
convert_text (const gchar *utf8, gconstpointer user_data)
{
  const TextVoice *voice = user_data;
  g_autoptr (ClttsText) text = cltts_text_from_utf8 (utf8);
  g_autofree gchar *words = NULL;

  cltts_spellout_digits (text, voice->language);
  words = cltts_text_to_utf8 (text);
  return cltts_piper_phonemes_from_text (voice->config, words);
}

static ClttsModelInput *
prepare (ClttsModel *model, const ClttsText *text, const GArray *pronunciations,
    const ClttsSettings *settings, ClttsVoice *voice, GError **error)
{
  const ClttsPiperConfig *config = ((ClttsPiper *) model)->config;
  g_autofree gchar *utf8 = cltts_text_to_utf8 (text);
  g_autofree gchar *espeak_voice = choose_espeak_voice (config, settings);
  g_autoptr (GArray) in_ipa = cltts_notes_select (pronunciations, NULL);
  const TextVoice text_voice = {
    .config = config,
    .language =
        settings->normalize ? cltts_setting_or (settings->language, config->language) : NULL,
  };
  const ClttsTranscriptParams params = {
    .voice = espeak_voice,
    .convert = espeak_voice ? NULL : convert_text,
    .user_data = &text_voice,
    .pronunciations = in_ipa,
    .max_phonemes = CLTTS_PIPER_MAX_IDS,
  };
  g_autoptr (GArray) words = NULL;
  g_autoptr (GArray) transcript = cltts_transcribe (text, &params, &words, error);
  g_autoptr (GArray) phonemes = NULL;
  g_autoptr (GArray) guesses = NULL;
  g_autoptr (GArray) phones = cltts_phones_new ();
  ClttsModelInput *input;

  if (!transcript)
    return NULL;
  phonemes = cltts_apply_pronunciations (transcript, text, words, &params, settings->normalize);
  guesses = espeak_voice ? cltts_piper_phonemes_list_guesses (phonemes, text, words, in_ipa) : NULL;
  input = cltts_piper_input_new (
      model, cltts_piper_phonemes_to_ids (config, phonemes, words, phones), utf8, settings, error);
  if (!input)
    return NULL;
  input->words = g_steal_pointer (&words);
  input->phones = g_steal_pointer (&phones);
  input->guesses = g_steal_pointer (&guesses);
  input->phonemes = cltts_piper_phonemes_to_utf8 (phonemes);
  return input;
}

const ClttsModelFamily cltts_piper_family = {
  .name = "Piper",
  .distribution = &cltts_piper_distribution,
  .open = open_model,
  .list_files = list_files,
  .free = free_model,
  .choose_slots = choose_slots,
  .find_voice = find_voice,
  .open_voice = open_voice,
  .prepare = prepare,
  .load = cltts_piper_load,
  .unload = unload,
  .admit = cltts_piper_admit,
  .step = cltts_piper_step,
  .release = cltts_piper_release,
  .list_slot_memory = cltts_piper_list_slot_memory,
};
