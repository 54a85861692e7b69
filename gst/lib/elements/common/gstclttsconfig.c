#include "gst/lib/elements/common/gstclttsconfig.h"

#include "gst/lib/elements/common/gstclttsfields.h"
#include "opencl/base/macros.h"
#include "src/engine/engine.h"
#include "src/text/core/speakers.h"
#include "src/voices/store.h"

#define READY (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)
#define PLAYING (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define FIELD(name) G_STRUCT_OFFSET (GstClttsConfig, name)

#define MAX_PAUSE 600000
#define MIN_LOUDNESS (-60)
#define MAX_STEPS 200
#define MAX_TAKES 100
#define MAX_COMPRESSION 10

static const GEnumValue clone_modes[] = {
  { CLTTS_CLONE_AUTO, "The best that the model and the transcript allow", "auto" },
  { CLTTS_CLONE_REFERENCE, "Imitate the clip", "reference" },
  { CLTTS_CLONE_CONTINUATION, "Go on from the clip", "continuation" },
  { CLTTS_CLONE_BOTH, "Imitate the clip and go on from it", "both" },
  { 0 },
};

static const GEnumValue precisions[] = {
  { CLTTS_PRECISION_AUTO, "The fastest that sounds the same", "auto" },
  { CLTTS_PRECISION_F32, "32-bit floats", "f32" },
  { CLTTS_PRECISION_Q8, "8 bits for VoxCPM's language models", "q8" },
  { CLTTS_PRECISION_BF16, "bfloat16 for VoxCPM's matrices, whatever their file holds", "bf16" },
  { 0 },
};

static const GEnumValue input_modes[] = {
  { GST_CLTTS_INPUT_STREAM, "Pieces of one text", "stream" },
  { GST_CLTTS_INPUT_MESSAGE, "Whole messages", "message" },
  { 0 },
};

static const GEnumValue low_latencies[] = {
  { GST_CLTTS_LOW_LATENCY_AUTO, "On behind a live source", "auto" },
  { GST_CLTTS_LOW_LATENCY_ON, "Speak the first clause at once, and the rest after a timeout",
      "on" },
  { GST_CLTTS_LOW_LATENCY_OFF, "Speak whole sentences", "off" },
  { 0 },
};

static const GEnumValue overflows[] = {
  { GST_CLTTS_OVERFLOW_CLIP, "Cut it off", "clip" },
  { GST_CLTTS_OVERFLOW_OVERLAP, "Mix it with the next cue", "overlap" },
  { GST_CLTTS_OVERFLOW_SHIFT, "Start the next cue later", "shift" },
  { GST_CLTTS_OVERFLOW_COMPRESS, "Speed it up, and past the maximum shift", "compress" },
  { GST_CLTTS_OVERFLOW_FIT, "Speed it up to end with its cue, and past the maximum clip", "fit" },
  { 0 },
};

/* The properties that the first class installed. They live as long as it. */
static GstClttsField *properties;
static guint n_properties;

/* Classes are initialised one at a time. */
static GType
get_enum (const gchar *name, const GEnumValue *values)
{
  return g_type_from_name (name) ? g_type_from_name (name) : g_enum_register_static (name, values);
}

static void
list_voice_properties (GArray *all)
{
  const GstClttsField these[] = {
    { FIELD (named_model),
        g_param_spec_string ("model", "Model",
            "A Piper .onnx file, a Kokoro or VoxCPM folder, or the name of a model from `cltts "
            "pull` (NULL = the user's default voice, or else " CLTTS_DEFAULT_MODEL ")",
            NULL, PLAYING) },
    { FIELD (settings.voice),
        g_param_spec_string ("voice-id", "Voice ID",
            "Any name that `cltts voices` lists, or model#voice; a voice's file; or a blend of "
            "Kokoro's voices such as af_bella(2)+af_sky",
            NULL, PLAYING) },
    { FIELD (settings.reference),
        g_param_spec_string (
            "reference", "Reference", "A clip of speech for VoxCPM to clone", NULL, PLAYING) },
    { FIELD (settings.reference_text),
        g_param_spec_string (
            "reference-text", "Reference text", "The transcript of the reference", NULL, PLAYING) },
    { FIELD (settings.clone_mode),
        g_param_spec_enum ("clone-mode", "Clone mode", "How VoxCPM uses the reference",
            get_enum ("GstClttsCloneMode", clone_modes), CLTTS_CLONE_AUTO, PLAYING) },
    { FIELD (settings.style),
        g_param_spec_string ("style", "Style",
            "A description of the voice or its manner, for VoxCPM2", NULL, PLAYING) },
    { FIELD (lora), g_param_spec_string ("lora", "LoRA", "A VoxCPM LoRA folder", NULL, PLAYING) },
    { FIELD (speaker_map),
        g_param_spec_boxed ("speaker-map", "Speaker map",
            "For each speaker's name, a voice, a model, or model#voice", GST_TYPE_STRUCTURE,
            PLAYING) },
    { FIELD (settings.language),
        g_param_spec_string ("language-code", "Language code",
            "The text's language, such as en-GB, if it is not the voice's", NULL, PLAYING) },
    { FIELD (lexicon),
        g_param_spec_string ("lexicon", "Lexicon", "A file of pronunciations", NULL, PLAYING) },
    { FIELD (settings.normalize),
        g_param_spec_boolean ("normalize", "Normalize",
            "Whether to spell out numbers, drop Markdown and the like", TRUE, PLAYING) },
    { FIELD (skip_code),
        g_param_spec_boolean ("skip-code", "Skip code",
            "Whether Markdown's fenced blocks of code are left out", FALSE, PLAYING) },
    { FIELD (settings.steps),
        g_param_spec_uint (
            "steps", "Steps", "The steps of VoxCPM's solver", 1, MAX_STEPS, 10, PLAYING) },
    { FIELD (settings.guidance),
        g_param_spec_double ("guidance", "Guidance", "The strength of VoxCPM's guidance (1 = none)",
            0, 100, 2, PLAYING) },
    { FIELD (settings.max_takes),
        g_param_spec_uint ("max-takes", "Maximum takes",
            "1 streams; more holds each VoxCPM utterance until a take stops in time (0 = "
            "automatic)",
            0, MAX_TAKES, 0, PLAYING) },
    { FIELD (weights),
        g_param_spec_enum ("weights", "Weights", "The type in which the device holds the weights",
            get_enum ("GstClttsWeights", precisions), CLTTS_PRECISION_AUTO, READY) },
    { FIELD (encoding),
        g_param_spec_string ("encoding", "Encoding",
            "The character encoding of input that has no caps", "UTF-8", READY) },
    { FIELD (settings.speed),
        g_param_spec_double ("speed", "Speed", "The rate of speech; the pitch is kept",
            GST_CLTTS_MIN_SPEED, GST_CLTTS_MAX_SPEED, 1, PLAYING) },
    { FIELD (settings.seed),
        g_param_spec_int64 ("seed", "Seed", "The seed of the model's noise (-1 = random)", -1,
            G_MAXINT64, 0, PLAYING) },
    { FIELD (settings.temperature),
        g_param_spec_double ("temperature", "Temperature",
            "Scales all of the model's noise (0 = none)", 0, 10, 1, PLAYING) },
  };

  g_array_append_vals (all, these, G_N_ELEMENTS (these));
}

static void
list_sound_properties (GArray *all)
{
  const GstClttsField these[] = {
    { FIELD (volume),
        g_param_spec_double ("volume", "Volume", "A factor for the samples, after \"loudness\"", 0,
            GST_CLTTS_MAX_VOLUME, 1, PLAYING) },
    { FIELD (loudness),
        g_param_spec_double ("loudness", "Loudness",
            "The level that every voice is brought to, in LUFS, with true peaks under -1 dB (0 = "
            "off)",
            MIN_LOUDNESS, 0, 0, PLAYING) },
    { FIELD (pitch),
        g_param_spec_double ("pitch", "Pitch", "A shift in semitones; the speed is kept",
            -GST_CLTTS_MAX_PITCH, GST_CLTTS_MAX_PITCH, 0, PLAYING) },
    { FIELD (sentence_pause),
        g_param_spec_uint ("sentence-pause", "Sentence pause",
            "The silence between sentences, in ms", 0, MAX_PAUSE, 200, PLAYING) },
    { FIELD (paragraph_pause),
        g_param_spec_uint ("paragraph-pause", "Paragraph pause",
            "The silence between paragraphs, in ms", 0, MAX_PAUSE, 600, PLAYING) },
    { FIELD (chapter_pause),
        g_param_spec_uint ("chapter-pause", "Chapter pause",
            "The silence after the event cltts/end-of-chapter, in ms", 0, MAX_PAUSE, 2000,
            PLAYING) },
    { FIELD (leading_silence),
        g_param_spec_uint ("leading-silence", "Leading silence",
            "The silence before the first speech, unless that is a cue, in ms", 0, MAX_PAUSE, 0,
            PLAYING) },
    { FIELD (trailing_silence),
        g_param_spec_uint ("trailing-silence", "Trailing silence",
            "The silence after the last speech, in ms", 0, MAX_PAUSE, 0, PLAYING) },
  };

  g_array_append_vals (all, these, G_N_ELEMENTS (these));
}

static void
list_stream_properties (GArray *all)
{
  const GstClttsField these[] = {
    { FIELD (start_offset),
        g_param_spec_uint64 ("start-offset", "Start offset",
            "The character of a stream that speech starts at, as a message has given it", 0,
            G_MAXUINT64, 0, READY) },
    { FIELD (phoneme_times),
        g_param_spec_boolean ("phoneme-times", "Phoneme times",
            "Whether cltts-started gives each phoneme's time and viseme, for lip sync", FALSE,
            PLAYING) },
    { FIELD (input_mode),
        g_param_spec_enum ("input-mode", "Input mode", "What untimed buffers are",
            get_enum ("GstClttsInputMode", input_modes), GST_CLTTS_INPUT_STREAM, PLAYING) },
    { FIELD (low_latency),
        g_param_spec_enum ("low-latency", "Low latency", "When to speak a stream's text",
            get_enum ("GstClttsLowLatency", low_latencies), GST_CLTTS_LOW_LATENCY_AUTO, PLAYING) },
    { FIELD (turn_timeout),
        g_param_spec_uint ("turn-timeout", "Turn timeout",
            "With low latency, how long unfinished text waits for more, in ms", 0, G_MAXUINT, 500,
            PLAYING) },
    { FIELD (overflow),
        g_param_spec_enum ("overflow", "Overflow",
            "What to do with speech that is longer than its cue",
            get_enum ("GstClttsOverflow", overflows), GST_CLTTS_OVERFLOW_COMPRESS, PLAYING) },
    { FIELD (max_overflow),
        g_param_spec_uint ("max-overflow", "Maximum overflow",
            "How far speech may run past its cue before it is clipped or compressed, in ms", 0,
            G_MAXUINT, 0, PLAYING) },
    { FIELD (max_lateness),
        g_param_spec_int ("max-lateness", "Maximum lateness",
            "A live cue that would start later than this is dropped, in ms; -1 drops none", -1,
            G_MAXINT, -1, PLAYING) },
    { FIELD (max_compression),
        g_param_spec_double ("max-compression", "Maximum compression",
            "How much faster speech may be made to fit its cue", 1, MAX_COMPRESSION, 1.5,
            PLAYING) },
    { FIELD (latency),
        g_param_spec_uint ("latency", "Latency",
            "The time that a live cue has to become speech, in ms", 0, G_MAXUINT, 200, PLAYING) },
    { FIELD (settings.priority),
        g_param_spec_int ("priority", "Priority",
            "Streams with a higher one are admitted to the batch first", G_MININT, G_MAXINT, 0,
            PLAYING) },
    { FIELD (device),
        g_param_spec_string ("device", "Device",
            "The OpenCL device: auto, gpu, cpu, an index from `cltts devices`, or part of a name",
            "auto", READY) },
    { FIELD (slots),
        g_param_spec_uint ("slots", "Slots",
            "The width of the batch, which its first user fixes (0 = automatic)", 0,
            CLTTS_MAX_SLOTS, 0, READY) },
    { FIELD (scratch_limit),
        g_param_spec_int64 ("scratch-limit", "Scratch limit",
            "The bytes of temporary device memory kept between steps (-1 = what a step needs)", -1,
            G_MAXINT64, -1, READY) },
    { FIELD (keep_alive),
        g_param_spec_uint ("keep-alive", "Keep alive",
            "How long the model stays loaded after its last user, in seconds", 0, G_MAXUINT, 60,
            READY) },
  };

  g_array_append_vals (all, these, G_N_ELEMENTS (these));
}

void
gst_cltts_config_install (GObjectClass *klass, guint first_id)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (GstClttsField));

  list_voice_properties (all);
  list_sound_properties (all);
  list_stream_properties (all);
  for (guint i = 0; i < all->len; i++)
    g_object_class_install_property (
        klass, first_id + i, g_array_index (all, GstClttsField, i).pspec);
  if (g_once_init_enter (&properties)) {
    n_properties = all->len;
    g_once_init_leave (&properties, (GstClttsField *) g_array_steal (all, NULL));
  }
}

void
gst_cltts_config_get (const GstClttsConfig *self, guint index, GValue *value)
{
  g_value_copy (&self->values[index], value);
}

GstClttsConfig *
gst_cltts_config_with (const GstClttsConfig *self, guint index, const GValue *value)
{
  GstClttsConfig *changed = g_atomic_rc_box_new0 (GstClttsConfig);

  changed->values = g_new0 (GValue, n_properties);
  for (guint i = 0; i < n_properties; i++) {
    GParamSpec *pspec = properties[i].pspec;
    const GValue *old = self ? &self->values[i] : g_param_spec_get_default_value (pspec);

    gst_cltts_field_set (G_STRUCT_MEMBER_P (changed, properties[i].offset),
        g_value_init (&changed->values[i], pspec->value_type), pspec, i == index ? value : old);
  }
  changed->model = cltts_setting_or (changed->named_model, CLTTS_DEFAULT_MODEL);
  return changed;
}

GstClttsConfig *
gst_cltts_config_new (void)
{
  return gst_cltts_config_with (NULL, G_MAXUINT, NULL);
}

static void
config_clear (GstClttsConfig *self)
{
  for (guint i = 0; i < n_properties; i++)
    g_value_unset (&self->values[i]);
  g_free (self->values);
}

CLTTS_DEFINE_REF_COUNTING (GstClttsConfig, gst_cltts_config, config_clear)

void
gst_cltts_config_replace (GstClttsConfig **place, GstClttsConfig *config)
{
  GstClttsConfig *old = *place;

  *place = config ? gst_cltts_config_ref (config) : NULL;
  g_clear_pointer (&old, gst_cltts_config_unref);
}

GstClockTime
gst_cltts_config_get_pause (const GstClttsConfig *self, ClttsBreak strength)
{
  const guint milliseconds[] = {
    [CLTTS_BREAK_LINE] = self->sentence_pause,
    [CLTTS_BREAK_SENTENCE] = self->sentence_pause,
    [CLTTS_BREAK_PARAGRAPH] = self->paragraph_pause,
    [CLTTS_BREAK_SCENE] = self->paragraph_pause * 5 / 2,
    [CLTTS_BREAK_CHAPTER] = self->chapter_pause,
  };

  return milliseconds[strength] * GST_MSECOND;
}

gchar *
gst_cltts_config_dup_voice_of (const GstClttsConfig *self, const gchar *speaker)
{
  const GstStructure *map = self->speaker_map;
  /* gst_structure_get_value() would intern any name that a text gives, for ever. */
  const GValue *value =
      map && g_quark_try_string (speaker) ? gst_structure_get_value (map, speaker) : NULL;
  g_autofree gchar *wanted = map && speaker ? cltts_speaker_simplify (speaker) : NULL;

  for (gint i = 0; wanted && !value && i < gst_structure_n_fields (map); i++) {
    g_autofree gchar *name = cltts_speaker_simplify (gst_structure_nth_field_name (map, i));

    if (g_str_equal (name, wanted))
      value = gst_structure_get_value (map, gst_structure_nth_field_name (map, i));
  }
  if (!value)
    return NULL;
  return G_VALUE_HOLDS_STRING (value) ? g_value_dup_string (value) : gst_value_serialize (value);
}

GStrv
gst_cltts_config_list_speakers (const GstClttsConfig *self)
{
  gint count = self->speaker_map ? gst_structure_n_fields (self->speaker_map) : 0;
  GStrv names = g_new0 (gchar *, count + 1);

  for (gint i = 0; i < count; i++)
    names[i] = g_strdup (gst_structure_nth_field_name (self->speaker_map, i));
  return names;
}
