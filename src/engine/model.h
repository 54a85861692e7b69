/* What a family of models gives the engine. A model never sees a pad. */
#pragma once

#include "opencl/fold.h"
#include "opencl/ops/transformer.h"
#include "src/engine/settings.h"
#include "src/text/words.h"

typedef struct _ClttsModel ClttsModel;
typedef struct _ClttsModelFamily ClttsModelFamily;
typedef struct _ClttsScript ClttsScript;
typedef struct _ClttsErrand ClttsErrand;

/* All that makes one loaded model differ from another. */
typedef struct {
  const ClttsModelFamily *family;
  const gchar *path;
  const gchar *lora; /* nullable */
  ClttsPrecision precision;
} ClttsModelSpec;

/* What a model is to sound like. Any part may be NULL. */
typedef struct {
  GBytes *reference; /* the latents of a clip to imitate */
  GBytes *prompt;    /* those of a clip to go on from */
  gchar *transcript; /* of the prompt */
  gchar *style;
  const GArray *pronunciations; /* ClttsNote: IPA, for models that take phonemes */
} ClttsVoice;

void cltts_voice_clear (ClttsVoice *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsVoice, cltts_voice_clear)

/* An utterance as its model needs it, in host memory. Families extend it. */
struct _ClttsScript {
  void (*free) (ClttsScript *self);
  guint64 max_samples;
  /* If the model has durations, admit() sets these. Others may read them once
   * there is audio. */
  guint64 n_samples;
  GArray *words; /* ClttsSpan */
  /* The worker sets these. Others may read them once the request has ended. */
  guint takes;
  GBytes *latents; /* if the model clones, and the utterance came out whole */
};

/* An occupied slot. */
typedef struct {
  guint slot;
  ClttsScript *script;
  /* These are set by the model. */
  gpointer state;
  GBytes *audio; /* by step(): mono floats, if there are new ones */
  gboolean finished;
  GError *error; /* ends this row alone, after its audio */
} ClttsSeat;

/* Fails the seat unless all of a step's samples are numbers. */
gboolean cltts_seat_check_samples (ClttsSeat *self, ClttsFoldStats samples);

/* Device work that takes no slot. advance() runs one chunk on the worker,
 * between steps, and sets @finished after the last. Its users extend it. */
struct _ClttsErrand {
  gboolean (*advance) (ClttsErrand *self, gboolean *finished, GError **error);
  void (*free) (ClttsErrand *self);
  GBytes *result;
};

/* A GError from the worker's hooks fails every row, and the engine with them. */
struct _ClttsModelFamily {
  /* Reads no weights, so it is quick. */
  ClttsModel *(*open) (const ClttsModelSpec *spec, GError **error);
  /* The files that @spec stands for. Returns: (transfer full) */
  GStrv (*list_files) (const ClttsModelSpec *spec);
  void (*free) (ClttsModel *self);
  guint (*choose_slots) (ClttsModel *self, const ClttsDeviceInfo *device);

  /* On any thread, also during the load. */

  /* Optional: mends what the model would misread. Returns: (transfer full) */
  ClttsText *(*adapt) (const ClttsText *text);
  /* With nothing in @text to say, it checks the rest, and returns NULL
   * without an error. */
  ClttsScript *(*prepare) (ClttsModel *self, const ClttsText *text, const ClttsSettings *settings,
      const ClttsVoice *voice, GError **error);
  /* For models that clone: an errand whose result is the latents of @samples. */
  ClttsErrand *(*encode) (ClttsModel *self, GBytes *samples, gboolean is_prompt, GError **error);

  /* On the loader. Returns once every program was built and launched.
   * @weights outlives the model. */
  gboolean (*load) (ClttsModel *self, ClttsWeights *weights, guint slots, GError **error);

  /* On the worker. release() follows every admit(), also one that failed. */
  gboolean (*admit) (ClttsModel *self, ClttsSeat *seat, GError **error);
  gboolean (*step) (ClttsModel *self, ClttsSeat **seats, guint n_seats, GError **error);
  void (*release) (ClttsModel *self, ClttsSeat *seat);
};

/* Families extend it. It does not change once open. */
struct _ClttsModel {
  const ClttsModelFamily *family;
  guint sample_rate;
  const gchar *language;  /* NULL if it takes any */
  gboolean has_speed;     /* else its audio is stretched */
  const gchar *languages; /* for people to choose by: codes, with spaces between */
  GStrv speakers;         /* their names; NULL unless it has several */

  /* For models that clone. */
  guint clip_rate;
  gboolean has_reference_mode; /* and takes a style */
  gdouble latent_bytes_per_second;
  gsize max_anchor_bytes; /* leaves a slot room for text */
};

void cltts_model_free (ClttsModel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsModel, cltts_model_free)
