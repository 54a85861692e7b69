#include "gst/lib/elements/text/gstclttsvoices.h"

#include "gst/lib/elements/common/gstclttsclip.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/common/gstclttsmodels.h"
#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/formats/file.h"
#include "src/text/core/language-code.h"
#include "src/text/reading/scripts.h"

#define GST_CAT_DEFAULT gst_cltts_text_debug

#define MAX_SPEAKER_ENGINES 32
#define MAX_NAMES 256

struct _GstClttsVoices {
  GstClttsShared *shared;
  GData *voice_memory; /* see ClttsVoiceQuery */
  GHashTable *levels;  /* see gstclttslevels.h */
  gchar *speaker;      /* nullable */

  /* Engines by their names: the one of the properties, and those of speakers. */
  GHashTable *own_engine;
  GHashTable *speaker_engines;
  /* ClttsNamedVoice, by a model and a name. To resolve a name reads files, too many for each
   * sentence. */
  GHashTable *names;

  /* The last properties whose voice could be opened, and the last whose could not. */
  GstClttsConfig *good_config, *bad_config; /* nullable */
  const gchar *language;                    /* interned */
  const gchar *alphabet;                    /* static */
  gboolean takes_ipa;
  ClttsGuesser cue_guesser;

  ClttsLexicon *lexicon;   /* nullable */
  gchar *lexicon_identity; /* of the last file that was tried */
  GHashTable *warned;      /* the interned names of the languages that were warned of */
};

/* One attempt at a choice. */
typedef struct {
  const GstClttsConfig *config;
  GstClttsConfig *voice_config; /* for the model and the voice, which may be older */
  ClttsVoiceMarkup markup;
  GCancellable *cancellable;
  gboolean announces; /* the model is queued for the audio side */
} Attempt;

void
gst_cltts_voice_choice_clear (GstClttsVoiceChoice *self)
{
  g_clear_pointer (&self->voice, cltts_voice_free);
  g_clear_pointer (&self->engine, cltts_engine_release);
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->advice, g_free);
  cltts_settings_clear (&self->settings);
}

static GHashTable *
new_engine_table (void)
{
  return g_hash_table_new_full (
      g_str_hash, g_str_equal, g_free, (GDestroyNotify) cltts_engine_release);
}

static void
named_voice_free (gpointer data)
{
  cltts_named_voice_clear (data);
  g_free (data);
}

GstClttsVoices *
gst_cltts_voices_new (GstClttsShared *shared)
{
  return cltts_new (GstClttsVoices, .shared = shared, .levels = gst_cltts_levels_new (),
      .warned = g_hash_table_new (NULL, NULL),
      .names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, named_voice_free),
      .own_engine = new_engine_table (), .speaker_engines = new_engine_table ());
}

void
gst_cltts_voices_free (GstClttsVoices *self)
{
  g_datalist_clear (&self->voice_memory);
  g_hash_table_unref (self->levels);
  g_hash_table_unref (self->warned);
  g_hash_table_unref (self->names);
  g_hash_table_unref (self->own_engine);
  g_hash_table_unref (self->speaker_engines);
  g_clear_pointer (&self->good_config, gst_cltts_config_unref);
  g_clear_pointer (&self->bad_config, gst_cltts_config_unref);
  g_clear_pointer (&self->lexicon, cltts_lexicon_release);
  g_free (self->lexicon_identity);
  g_free (self->speaker);
  g_free (self);
}

ClttsGuesser *
gst_cltts_voices_get_cue_guesser (GstClttsVoices *self)
{
  return &self->cue_guesser;
}

void
gst_cltts_voices_describe_model (const GstClttsVoices *self, ClttsTextOptions *options)
{
  options->takes_ipa = self->takes_ipa;
  options->alphabet = self->alphabet;
}

void
gst_cltts_voices_set_speaker (GstClttsVoices *self, const gchar *speaker)
{
  GST_DEBUG_OBJECT (self->shared->element, "the speaker is now %s", GST_STR_NULL (speaker));
  g_free (self->speaker);
  self->speaker = g_strdup (speaker);
}

static gboolean
is_dry (const GstClttsVoices *self)
{
  return self->shared->extras.dry_run != NULL;
}

static gboolean
keeps_last_good (const GstClttsVoices *self)
{
  return self->good_config && gst_cltts_pacer_is_live (self->shared->pacer);
}

gboolean
gst_cltts_voices_get_lexicon (GstClttsVoices *self, const GstClttsConfig *config,
    const ClttsLexicon **lexicon, GError **error)
{
  const gchar *path = cltts_setting_or (config->lexicon, NULL);
  g_autofree gchar *identity = path ? cltts_file_identify (path) : NULL;
  g_autoptr (GError) problem = NULL;
  ClttsLexicon *loaded;

  *lexicon = self->lexicon;
  if (g_strcmp0 (identity, self->lexicon_identity) == 0)
    return TRUE;

  GST_INFO_OBJECT (self->shared->element, "the lexicon is now %s", GST_STR_NULL (path));
  loaded = path ? cltts_lexicon_acquire (path, &problem) : NULL;
  if (problem && !keeps_last_good (self))
    return cltts_fail_with (error, g_steal_pointer (&problem));
  g_free (self->lexicon_identity);
  self->lexicon_identity = g_steal_pointer (&identity);
  if (problem) {
    g_prefix_error (&problem, "The last good lexicon stays in use. ");
    gst_cltts_post_error (self->shared->element, GST_MESSAGE_WARNING, problem);
    return TRUE;
  }
  g_clear_pointer (&self->lexicon, cltts_lexicon_release);
  *lexicon = self->lexicon = loaded;
  return TRUE;
}

static void
note_new_engine (GstClttsVoices *self, const GstClttsConfig *config, ClttsEngine *engine)
{
  GstElement *element = self->shared->element;
  const gchar *device = cltts_engine_get_device (engine)->info.name;
  guint slots = cltts_engine_get_slots (engine);

  GST_INFO_OBJECT (
      element, "using engine %p, with %u slots on %s", (gpointer) engine, slots, device);
  gst_cltts_shared_set_device (self->shared, device);
  if (config->slots != 0 && config->slots != slots) {
    g_autoptr (GError) warning = NULL;

    cltts_fail_setting (&warning, CLTTS_ERROR_SETTINGS, "slots",
        "%u slots were asked for, but the model already runs with %u. The model's first user fixes "
        "that number; give all users the same, or separate them by context group.",
        config->slots, slots);
    gst_cltts_post_error (element, GST_MESSAGE_WARNING, warning);
  }
}

/* Returns: (transfer none) (nullable) */
static ClttsEngine *
find_pinned (const GstClttsVoices *self, const gchar *model)
{
  const GstClttsExtras *extras = &self->shared->extras;

  return g_strcmp0 (extras->pinned_model, model) == 0 ? extras->pinned_engine : NULL;
}

/* Looks for the voice @name (nullable) in @model if that is pinned, and reads none of its files.
 * Returns: (transfer full) (nullable) */
static gchar *
find_pinned_voice (const GstClttsVoices *self, const gchar *model, const gchar *name)
{
  ClttsEngine *engine = find_pinned (self, model);
  const ClttsModel *loaded = engine ? cltts_engine_get_model (engine) : NULL;

  return loaded && name ? loaded->family->find_voice (loaded, name) : NULL;
}

/* @name: tells the engine from the stream's others. @is_speakers: @model is a speaker's own, and
 * not the element's.
 * Returns: (transfer full) */
static ClttsEngine *
find_engine (GstClttsVoices *self, const GstClttsConfig *config, const gchar *name,
    const gchar *model, gboolean is_speakers, GError **error)
{
  GHashTable *engines = is_speakers ? self->speaker_engines : self->own_engine;
  ClttsEngine *engine = g_hash_table_lookup (engines, name), *pinned = find_pinned (self, model);

  if (engine)
    return cltts_engine_ref (engine);
  engine = pinned ? cltts_engine_ref (pinned)
                  : gst_cltts_config_acquire_engine (config, self->shared->element, model,
                        is_speakers ? NULL : config->lora, is_dry (self), error);
  if (!engine)
    return NULL;
  if (g_hash_table_size (engines) == (is_speakers ? MAX_SPEAKER_ENGINES : 1))
    g_hash_table_remove_all (engines);
  g_hash_table_insert (engines, g_strdup (name), engine);
  if (!is_dry (self))
    note_new_engine (self, config, engine);
  return cltts_engine_ref (engine);
}

/* A text is not trusted to name files. */
static gboolean
check_name (const gchar *name, GError **error)
{
  g_autofree gchar *model = g_strndup (name, strcspn (name, "#"));
  const gchar *rest = cltts_families_find_known (model, NULL) ? name + strlen (model) : name;

  if (g_regex_match_simple ("^(?!.*\\.(?:onnx|voice|bin|pt))(?:#?\\w[\\w .#+()-]*)?$", rest,
          G_REGEX_DOLLAR_ENDONLY, 0))
    return TRUE;
  return cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "speaker-map",
      "A text cannot name a file. Map a name to the file, and use that name in the text.");
}

/* Checks a @name that the text has given. @name: (inout): becomes what a server maps it to */
static gboolean
allow_name (GstClttsVoices *self, const GstClttsConfig *config, const gchar **name, GError **error)
{
  GHashTable *offered = self->shared->extras.client_voices;
  const gchar *listed = offered ? g_hash_table_lookup (offered, *name) : NULL;
  g_autofree gchar *own = NULL;

  if (!offered)
    return check_name (*name, error);
  *name = listed ? listed : *name;
  return listed || (own = find_pinned_voice (self, config->model, *name)) ||
      cltts_fail (error, CLTTS_ERROR_SETTINGS, "The server does not offer that voice.");
}

/* @name: (nullable): a speaker's voice, to be looked for in @model first. Without one, the
 * properties of @config name the voice. Returns: (transfer none) (nullable) */
static const ClttsNamedVoice *
resolve (GstClttsVoices *self, const GstClttsConfig *config, const gchar *model, const gchar *name,
    GError **error)
{
  const gchar *named = cltts_setting_or (config->named_model, "");
  g_autofree gchar *key = name ? g_strjoin ("\n\n", model, name, NULL)
                               : g_strjoin ("\n", named, config->settings.voice, NULL);
  ClttsNamedVoice *found = g_hash_table_lookup (self->names, key);

  if (found)
    return found;
  found = g_new0 (ClttsNamedVoice, 1);
  found->voice = find_pinned_voice (self, model, name ? name : config->settings.voice);
  if (found->voice) {
    found->model = g_strdup (model);
  } else if (name) {
    cltts_catalogue_resolve (NULL, model, name, found);
  } else if (!gst_cltts_config_find_voice (config, found, error)) {
    named_voice_free (found);
    return NULL;
  }
  g_hash_table_insert (self->names, g_steal_pointer (&key), found);
  return found;
}

/* A speaker's voice takes the place of all that the properties say about the voice. */
static void
forget_own_voice (ClttsSettings *settings)
{
  g_clear_pointer (&settings->reference, g_free);
  g_clear_pointer (&settings->reference_text, g_free);
  g_clear_pointer (&settings->style, g_free);
  settings->clone_mode = CLTTS_CLONE_AUTO;
}

static void
copy_settings (ClttsSettings *settings, const Attempt *attempt)
{
  const ClttsSettings *voice = &attempt->voice_config->settings;
  ClttsSettings merged = attempt->config->settings;

  merged.voice = voice->voice;
  merged.reference = voice->reference;
  merged.reference_text = voice->reference_text;
  merged.style = voice->style;
  merged.language = voice->language;
  merged.clone_mode = voice->clone_mode;
  merged.speed =
      CLAMP (merged.speed * attempt->markup.prosody.rate, GST_CLTTS_MIN_SPEED, GST_CLTTS_MAX_SPEED);
  cltts_settings_copy (settings, &merged);
}

static gboolean
tells_language_itself (const GstClttsVoiceChoice *choice)
{
  return (cltts_engine_get_model (choice->engine)->capabilities & CLTTS_MODEL_ANY_LANGUAGE) != 0;
}

static ClttsVoiceQuery
make_query (GstClttsVoices *self, const GstClttsVoiceChoice *choice, const Attempt *attempt)
{
  return (ClttsVoiceQuery){
    .engine = choice->engine,
    .settings = &choice->settings,
    .speaker = choice->name,
    .memory = &self->voice_memory,
    .read_clip = gst_cltts_clip_read,
    .read_clip_data = self->shared->element,
    .cancellable = attempt->cancellable,
  };
}

/* Gives the voice the phonemes of the language that its text is tagged with. A mere other region
 * changes nothing, since most SSML names one out of habit. */
static void
follow_markup_language (GstClttsVoices *self, GstClttsVoiceChoice *choice, const Attempt *attempt)
{
  const gchar *language = attempt->markup.language;
  const ClttsVoiceQuery query = make_query (self, choice, attempt);
  g_autoptr (GError) problem = NULL;
  g_autofree gchar *usual = NULL;
  ClttsVoice *voice;

  if (!language || tells_language_itself (choice) ||
      cltts_language_code_is_same (language, choice->voice->language))
    return;
  usual = choice->settings.language;
  choice->settings.language = g_strdup (language);
  voice = cltts_model_open_voice (cltts_engine_get_model (choice->engine), &query, &problem);
  if (voice) {
    cltts_voice_free (choice->voice);
    choice->voice = voice;
    return;
  }
  g_free (choice->settings.language);
  choice->settings.language = g_steal_pointer (&usual);
  if (g_hash_table_add (self->warned, (gpointer) language))
    gst_cltts_warn (self->shared->element,
        "The text's xml:lang is %s, which the voice does not speak, so it is pronounced as %s. "
        "Choose another voice for it.",
        language, choice->voice->language);
}

static gboolean
open_voice (
    GstClttsVoices *self, GstClttsVoiceChoice *choice, const Attempt *attempt, GError **error)
{
  ClttsModel *model = cltts_engine_get_model (choice->engine);
  const ClttsVoiceQuery query = make_query (self, choice, attempt);

  /* This comes first, so that the load's progress is told while a clip waits for the model. */
  if (attempt->announces)
    gst_cltts_queue_push (self->shared->queue,
        &(GstClttsItem){ .kind = GST_CLTTS_ITEM_MODEL,
            .engine = is_dry (self) ? NULL : cltts_engine_ref (choice->engine),
            .sample_rate = model->sample_rate });
  /* A clip would be encoded on the device, and does not change how the text is read. */
  if (is_dry (self) && model->capabilities & CLTTS_MODEL_CLONES) {
    forget_own_voice (&choice->settings);
    g_clear_pointer (&choice->settings.voice, g_free);
  }
  choice->voice = cltts_model_open_voice (model, &query, error);
  if (!choice->voice) {
    cltts_named_voice_advise (choice->advice, error);
    return FALSE;
  }
  choice->own_language = choice->voice->language;
  follow_markup_language (self, choice, attempt);
  choice->record = gst_cltts_levels_find (
      self->levels, &query, choice->voice, is_dry (self) ? 0 : attempt->config->loudness, error);
  return choice->record != NULL;
}

static const gchar *
get_speaker (const Attempt *attempt)
{
  return attempt->markup.voice ? attempt->markup.voice : attempt->markup.speaker;
}

/* Whether the text or the speaker map names another voice than the properties do. */
static gboolean
names_voice (const Attempt *attempt)
{
  g_autofree gchar *mapped =
      gst_cltts_config_dup_voice_of (attempt->voice_config, get_speaker (attempt));

  return mapped || attempt->markup.voice;
}

/* Sets the engine, the settings and the name of @choice. */
static gboolean
choose_engine (
    GstClttsVoices *self, GstClttsVoiceChoice *choice, const Attempt *attempt, GError **error)
{
  GstClttsConfig *config = attempt->voice_config;
  const gchar *speaker = get_speaker (attempt);
  g_autofree gchar *mapped = gst_cltts_config_dup_voice_of (config, speaker);
  const gchar *voice_name = mapped ? mapped : attempt->markup.voice;
  const ClttsNamedVoice *own, *named;
  g_autofree gchar *engine_name = NULL;
  gboolean is_speakers;

  gst_cltts_voice_choice_clear (choice);
  copy_settings (&choice->settings, attempt);
  if (!mapped && voice_name && !allow_name (self, config, &voice_name, error))
    return FALSE;
  if (g_hash_table_size (self->names) > MAX_NAMES)
    g_hash_table_remove_all (self->names);
  own = named = resolve (self, config, config->model, NULL, error);
  if (!own)
    return FALSE;
  if (voice_name) {
    named = resolve (self, config, own->model, voice_name, NULL);
    forget_own_voice (&choice->settings);
  }
  g_free (choice->settings.voice);
  choice->settings.voice = g_strdup (named->voice);
  choice->advice = g_strdup (named->advice);

  /* A bare voice of the element's model keeps that model's LoRA, and a name with a model has none.
   */
  is_speakers = voice_name &&
      (!g_str_equal (named->model, own->model) || !named->voice || strchr (voice_name, '#'));
  engine_name = g_strjoin ("\n", named->model, is_speakers ? NULL : config->lora, NULL);
  choice->name = g_strjoin ("\n", engine_name, speaker, NULL);
  choice->engine = find_engine (self, config, engine_name, named->model, is_speakers, error);
  return choice->engine != NULL;
}

static gboolean
try_choice (
    GstClttsVoices *self, GstClttsVoiceChoice *choice, const Attempt *attempt, GError **error)
{
  if (!choose_engine (self, choice, attempt, error) || !open_voice (self, choice, attempt, error))
    return FALSE;

  if (!names_voice (attempt)) {
    gst_cltts_config_replace (&self->good_config, attempt->voice_config);
    self->language = choice->own_language;
    self->alphabet = cltts_engine_get_model (choice->engine)->alphabet;
    self->takes_ipa = !tells_language_itself (choice);
  }
  return TRUE;
}

const gchar *
gst_cltts_voices_find_language (
    GstClttsVoices *self, GstClttsConfig *config, const ClttsVoiceMarkup *markup)
{
  const gchar *setting = cltts_setting_or (config->settings.language, NULL);
  Attempt attempt = { .config = config, .voice_config = config, .markup = *markup };
  g_auto (GstClttsVoiceChoice) choice = { 0 };
  ClttsVoiceQuery query;

  /* A single letter is one of Kokoro's, which only its voice can tell the meaning of. */
  if (setting && setting[1])
    return cltts_language_code_intern (setting);
  if (!attempt.markup.speaker)
    attempt.markup.speaker = self->speaker;
  if ((self->good_config && !names_voice (&attempt)) ||
      !choose_engine (self, &choice, &attempt, NULL))
    return self->language;
  if (tells_language_itself (&choice))
    return NULL;
  query = make_query (self, &choice, &attempt);
  choice.voice = cltts_model_open_voice (cltts_engine_get_model (choice.engine), &query, NULL);
  return choice.voice ? choice.voice->language : self->language;
}

/* Changes @attempt, which has failed, to the next best one, and says so in @problem.
 * Returns: FALSE if there is none */
static gboolean
fall_back (GstClttsVoices *self, Attempt *attempt, GError **problem)
{
  g_autofree gchar *mapped =
      gst_cltts_config_dup_voice_of (attempt->voice_config, attempt->markup.speaker);

  if (g_error_matches (*problem, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return FALSE;
  if (attempt->markup.voice && (*problem)->domain == CLTTS_ERROR) {
    g_prefix_error (problem, "The text asks for the voice \"%s\", and gets the usual one. ",
        attempt->markup.voice);
    attempt->markup.voice = NULL;
    return TRUE;
  }
  if (!keeps_last_good (self))
    return FALSE;
  if (attempt->voice_config != self->good_config) {
    g_prefix_error (problem, "The last good voice stays in use. ");
    if (!mapped)
      gst_cltts_config_replace (&self->bad_config, attempt->voice_config);
    attempt->voice_config = self->good_config;
    return TRUE;
  }
  if (!mapped)
    return FALSE;
  g_prefix_error (problem, "The speaker %s gets the usual voice. ", attempt->markup.speaker);
  attempt->markup.speaker = NULL;
  return TRUE;
}

static gboolean
choose (GstClttsVoices *self, GstClttsVoiceChoice *choice, Attempt attempt, GError **error)
{
  /* Its warning was given, and to try again could mean loading another model for each sentence. */
  if (attempt.voice_config == self->bad_config && keeps_last_good (self))
    attempt.voice_config = self->good_config;

  for (;;) {
    g_autoptr (GError) problem = NULL;

    if (try_choice (self, choice, &attempt, &problem))
      return TRUE;
    if (!fall_back (self, &attempt, &problem))
      return cltts_fail_with (error, g_steal_pointer (&problem));
    gst_cltts_post_error (self->shared->element, GST_MESSAGE_WARNING, problem);
  }
}

gboolean
gst_cltts_voices_choose (GstClttsVoices *self, GstClttsVoiceChoice *choice, GstClttsConfig *config,
    const ClttsVoiceMarkup *markup, GCancellable *cancellable, GError **error)
{
  Attempt attempt = {
    .config = config, .voice_config = config, .markup = *markup, .cancellable = cancellable
  };

  if (!attempt.markup.speaker)
    attempt.markup.speaker = self->speaker;
  return choose (self, choice, attempt, error);
}

gboolean
gst_cltts_voices_open_all (GstClttsVoices *self, GError **error)
{
  g_autoptr (GstClttsConfig) config = gst_cltts_shared_dup_config (self->shared);
  g_autoptr (GCancellable) stopped = gst_cltts_queue_get_cancellable (self->shared->queue);
  g_auto (GstClttsVoiceChoice) choice = { 0 };
  Attempt attempt = { .config = config,
    .voice_config = config,
    .markup.prosody = CLTTS_USUAL_PROSODY,
    .cancellable = stopped,
    .announces = TRUE };
  gint n_speakers = config->speaker_map ? gst_structure_n_fields (config->speaker_map) : 0;
  gboolean is_first_time = self->good_config == NULL;
  const ClttsLexicon *lexicon;

  if (!gst_cltts_voices_get_lexicon (self, config, &lexicon, error) ||
      !choose (self, &choice, attempt, error))
    return FALSE;
  for (gint i = 0; i < n_speakers && !g_cancellable_is_cancelled (stopped); i++) {
    attempt.markup.speaker = gst_structure_nth_field_name (config->speaker_map, i);
    /* A map that is wrong from the start is an error, also in a live stream. */
    if (is_first_time ? !try_choice (self, &choice, &attempt, error)
                      : !choose (self, &choice, attempt, error)) {
      g_prefix_error (error, "For the speaker %s: ", attempt.markup.speaker);
      cltts_error_blame (error, "speaker-map");
      return FALSE;
    }
  }
  return TRUE;
}

/* Kokoro leaves such letters out, and espeak-ng spells them, or says "Chinese letter" for each. */
gboolean
gst_cltts_voices_check_script (GstClttsVoices *self, const GstClttsVoiceChoice *choice,
    const ClttsText *written, const ClttsText *text, const GArray *pronunciations)
{
  const gchar *language = choice->voice->language;
  ClttsForeignLetters foreign;

  if (tells_language_itself (choice))
    return TRUE;
  foreign = cltts_scripts_find_foreign (
      text, pronunciations, language, choice->voice->lacks_latin, choice->voice->reads_kanji);
  if (foreign.script) {
    g_autoptr (ClttsText) letters = cltts_text_slice (text, foreign.start, foreign.end);
    g_autoptr (GError) reason = NULL;

    cltts_fail_setting (&reason, CLTTS_ERROR_UTTERANCE, "model",
        "The voice's language is %s, and it cannot read the %s script. Choose another voice or "
        "model.",
        language, foreign.script);
    gst_cltts_warn_unspoken (self->shared->element, foreign.is_all ? written : letters, reason);
  }
  if (cltts_language_code_is_same (language, "ar") && cltts_scripts_lacks_vowel_marks (text) &&
      g_hash_table_add (self->warned, (gpointer) g_intern_static_string ("unmarked Arabic")))
    gst_cltts_warn_setting (self->shared->element, "model",
        "The Arabic text has no vowel marks, so its short vowels are guessed and its endings left "
        "out. Add the marks (tashkeel) first, or choose VoxCPM2.");
  return !foreign.is_all;
}
