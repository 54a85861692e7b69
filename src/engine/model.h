/* The interface between the engine and a family of models, such as Piper. It is free of
 * GStreamer. */
#pragma once

#include "opencl/base/precision.h"
#include "opencl/plan/weights.h"
#include "src/engine/request.h"
#include "src/engine/settings.h"
#include "src/text/core/words.h"

typedef struct _ClttsEngine ClttsEngine;
typedef struct _ClttsModel ClttsModel;
typedef struct _ClttsModelFamily ClttsModelFamily;
typedef struct _ClttsDistribution ClttsDistribution;
typedef struct _ClttsVoice ClttsVoice;
typedef struct _ClttsModelInput ClttsModelInput;
typedef struct _ClttsBackgroundJob ClttsBackgroundJob;

/* All that makes one loaded model differ from another. */
typedef struct {
  const ClttsModelFamily *family;
  const gchar *path;
  const gchar *lora; /* nullable */
  ClttsPrecision precision;
} ClttsModelSpec;

/* Returns: (transfer full): a string that names the precision and the files. The string does not
 * depend on how the paths are spelled, and changes when the files change. */
gchar *cltts_model_spec_identify (const ClttsModelSpec *self);

/* Decodes an audio file or a saved voice.
 * Returns: (transfer full): mono floats at @rate */
typedef GBytes *(*ClttsClipReadFunc) (
    const gchar *path, guint rate, gpointer user_data, GCancellable *cancellable, GError **error);

/* Asks for the voice of one speaker of a stream. What it points to outlives the voice. */
typedef struct {
  ClttsEngine *engine;
  const ClttsSettings *settings;
  /* Identifies this speaker among the speakers of the stream's text. */
  const gchar *speaker;
  /* Per-stream storage, in which a family keeps what it needs from one sentence to the next. */
  GData **memory;
  ClttsClipReadFunc read_clip;
  gpointer read_clip_data;
  GCancellable *cancellable; /* nullable */
} ClttsVoiceQuery;

/* A voice, in the model's own form. Families extend this struct. */
struct _ClttsVoice {
  void (*free) (ClttsVoice *self);
  /* Optional. Called for each request in this voice, so that later sentences can imitate its
   * audio. */
  void (*follow) (ClttsVoice *self, ClttsRequest *request, const ClttsText *text);
  /* The language of its text, interned. It is NULL if nobody has named one. */
  const gchar *language;
  gboolean has_dictionary; /* a pronouncing dictionary, so a missing word is worth reporting */
  gboolean reads_kanji;    /* in Japanese; espeak-ng reads only kana */
  gboolean lacks_latin;    /* the voice cannot read Latin letters, only another script */
};

void cltts_voice_free (ClttsVoice *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsVoice, cltts_voice_free)

/* A voice that users can choose by its name. The strings are interned. */
typedef struct {
  const gchar *name;
  const gchar *languages; /* codes, with spaces between */
  gchar gender;           /* 'f', 'm', or 0 if it is not known */
} ClttsVoiceInfo;

/* An utterance as its model needs it, such as phoneme ids, in host memory. Families extend this. */
struct _ClttsModelInput {
  void (*free) (ClttsModelInput *self);
  /* Adds to @checksum all in this input that decides the samples, except for the seeds of the
   * noise, which the caller adds. A book's work folder, its cache on the disk, stores the samples
   * under that hash, so a field that is left out here would bring stale audio back. */
  void (*hash) (const ClttsModelInput *self, const ClttsModel *model, GChecksum *checksum);
  guint64 max_samples;
  /* These two are for people, in the log and in `cltts check`. A model that takes letters has
   * neither. */
  gchar *phonemes; /* in the model's own symbols */
  /* ClttsNote: the words that no dictionary or lexicon has, by index in the text, with their IPA.
   */
  GArray *guesses;
  /* A model that predicts durations sets the next four on the worker, before its first audio.
   * Other threads may read them once there is audio. */
  guint64 n_samples;
  gdouble speed;  /* the speed really reached; 0 if the model has no speed control */
  GArray *words;  /* ClttsSpan */
  GArray *phones; /* ClttsPhone; NULL also if the audio comes from a work folder */
  /* The worker sets these. Other threads may read them once the request has ended. */
  guint takes; /* how many attempts the model made at the utterance */
  GBytes
      *latents; /* nullable: the whole speech in the form that the model can clone a voice from */
};

/* For the free() of a family's input: frees the fields above. */
void cltts_model_input_clear (ClttsModelInput *self);

/* For that hash. The size goes into the checksum too, so that the bytes of two fields cannot run
 * together. */
void cltts_checksum_add (GChecksum *checksum, gconstpointer data, gsize size);
#define CLTTS_CHECKSUM_FIELD(checksum, field) \
  cltts_checksum_add (checksum, &(field), sizeof (field))

/* An utterance that is being computed. Its address never changes, but after a preemption it may be
 * in another slot. */
typedef struct {
  guint slot;
  ClttsModelInput *input;
  /* These are set by the model. */
  gpointer state;
  GBytes *audio; /* by step(): mono floats, if there are new ones */
  /* Set by step() if the model's work and its audio come at different times: the samples that this
   * step's share of the work is worth, from which the engine learns the model's speed. */
  guint64 samples_worked;
  gboolean was_skipped; /* by step(), if it left this row for a later step */
  gboolean finished;
  GError *error; /* ends this row alone, after its audio */
} ClttsSequence;

/* A device buffer that is divided into equal parts, one for each slot. */
typedef struct {
  ClttsBuffer *buffer;
  gsize size; /* the bytes at the start of a slot's part that are in use */
} ClttsSlotMemory;

/* Fails the sequence if a step made any samples that are NaN or infinite. */
gboolean cltts_sequence_check_samples (ClttsSequence *self, guint64 n_non_finite);

/* Device work that needs no slot, such as encoding a clip. advance() runs one chunk on the worker,
 * between steps, and sets @finished after the last. Families extend this struct. */
struct _ClttsBackgroundJob {
  gboolean (*advance) (ClttsBackgroundJob *self, gboolean *finished, GError **error);
  void (*free) (ClttsBackgroundJob *self);
  GBytes *result;
};

/* A GError from the worker's hooks fails every row, and the engine with them. */
struct _ClttsModelFamily {
  const gchar *name;
  const ClttsDistribution *distribution; /* see src/models/distribution.h */

  /* Reads no weights, so it is quick. */
  ClttsModel *(*open) (const ClttsModelSpec *spec, GError **error);
  /* The files that @spec stands for. Returns: (transfer full) */
  GStrv (*list_files) (const ClttsModelSpec *spec);
  void (*free) (ClttsModel *self);
  /* Chooses the number of slots. device->memory is the free memory here, not the total. */
  guint (*choose_slots) (ClttsModel *self, const ClttsDeviceInfo *device);

  /* On any thread, also during the load. */

  /* Optional: appends the named voices that are installed now. ClttsModel.speakers lists the
   * numbered ones.
   * @voices: (element-type ClttsVoiceInfo) */
  void (*list_voices) (const ClttsModel *self, GArray *voices);
  /* Looks up a @name that an untrusted client gave, and so never takes it for a path.
   * Returns: (transfer full) (nullable): the "voice-id" that it stands for */
  gchar *(*find_voice) (const ClttsModel *self, const gchar *name);
  /* All models of the family share the saved voices, so find_voice() also takes a NULL model. */
  gboolean takes_saved_voices;
  /* Checks the query's settings against the model. It may wait for the device.
   * Returns: (transfer full) */
  ClttsVoice *(*open_voice) (ClttsModel *self, const ClttsVoiceQuery *query, GError **error);
  /* Optional: rewrites text that the model would misread. Returns: (transfer full) */
  ClttsText *(*adapt) (const ClttsText *text);
  /* Turns @text into the model's input. After CLTTS_ERROR_TOO_LONG, the caller splits the text.
   * @pronunciations: (nullable) (element-type ClttsNote)
   * Returns: (transfer full) (nullable): NULL with no error if there is nothing to say */
  ClttsModelInput *(*prepare) (ClttsModel *self, const ClttsText *text,
      const GArray *pronunciations, const ClttsSettings *settings, ClttsVoice *voice,
      GError **error);

  /* On the loader. Returns once every program was built and launched.
   * @weights outlives the model. */
  gboolean (*load) (ClttsModel *self, ClttsWeights *weights, guint slots, GError **error);
  /* Frees all that load() has made, also after a failure, so that load() can be called again with
   * fewer slots or on another device. */
  void (*unload) (ClttsModel *self);

  /* On the worker. release() follows every admit(), also one that failed. */
  gboolean (*admit) (ClttsModel *self, ClttsSequence *sequence, GError **error);
  /* @sequences come the most urgent first. */
  gboolean (*step) (ClttsModel *self, ClttsSequence **sequences, guint n_sequences, GError **error);
  void (*release) (ClttsModel *self, ClttsSequence *sequence);
  /* Optional: lists the device memory of @sequence, which the engine saves when it preempts it.
   * @memory: (element-type ClttsSlotMemory) */
  void (*list_slot_memory) (ClttsModel *self, const ClttsSequence *sequence, GArray *memory);
};

typedef enum {
  CLTTS_MODEL_CLONES = 1 << 0,       /* it takes "reference" and saved voices */
  CLTTS_MODEL_TAKES_STYLE = 1 << 1,  /* it takes "style" */
  CLTTS_MODEL_TAKES_LORA = 1 << 2,   /* it takes "lora" */
  CLTTS_MODEL_ANY_LANGUAGE = 1 << 3, /* it detects a text's language by itself */
  /* Its first audio takes longer the longer the utterance is, and without low latency there is none
   * until all is computed. */
  CLTTS_MODEL_SPEAKS_WHOLE = 1 << 4,
  CLTTS_MODEL_LANGUAGE_LETTERS = 1 << 5, /* it has one-letter codes for "language-code" */
  CLTTS_MODEL_FIXED_COST = 1 << 6,       /* most of a step is reading weights, whatever its rows */
} ClttsCapabilities;

/* An opened model. Families extend this struct. These fields do not change once it is open. */
struct _ClttsModel {
  const ClttsModelFamily *family;
  ClttsCapabilities capabilities;
  guint sample_rate;
  /* The speeds that the model itself speaks well at. Beyond them, its audio is time-stretched. */
  gdouble min_speed, max_speed;
  /* What a voice speaks so that its loudness is known in advance. It is NULL where there is no
   * need, or where that would take too long. It ends with NULL. */
  const gchar *const *calibration_sentences;
  const gchar *languages; /* for people to choose by: codes, with spaces between */
  const gchar *alphabet;  /* the name of its own phonetic alphabet; nullable */
  GStrv speakers;         /* the names of its numbered speakers; NULL unless it has several */
};

/* Refuses a LoRA that the family cannot take. Returns: (transfer full) */
ClttsModel *cltts_model_open (const ClttsModelSpec *spec, GError **error);
void cltts_model_free (ClttsModel *self);

/* Returns: (transfer full) (element-type ClttsVoiceInfo) */
GArray *cltts_model_list_voices (const ClttsModel *self);
/* Refuses settings that the model lacks the capability for. Returns: (transfer full) */
ClttsVoice *cltts_model_open_voice (ClttsModel *self, const ClttsVoiceQuery *query, GError **error);

/* Returns: the speed nearest to @speed that the model can speak without time-stretching */
static inline gdouble
cltts_model_clamp_speed (const ClttsModel *self, gdouble speed)
{
  return CLAMP (speed, self->min_speed, self->max_speed);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsModel, cltts_model_free)
