/* What a family of models gives the engine. A model never sees a pad. */
#pragma once

#include "opencl/plan.h"
#include "src/engine/settings.h"
#include "src/text/text.h"

typedef struct _ClttsModel ClttsModel;
typedef struct _ClttsScript ClttsScript;

/* An utterance as its model needs it, in host memory. Families extend it. */
struct _ClttsScript {
  void (*free) (ClttsScript *self);
  guint64 max_samples;
};

/* An occupied slot. */
typedef struct {
  guint slot;
  const ClttsScript *script;
  /* These are set by the model. */
  gpointer state;
  guint64 n_samples; /* by admit(), if it knows them */
  GBytes *audio;     /* by step(): mono floats, if there are new ones */
  gboolean finished;
  GError *error; /* ends this row alone */
} ClttsSeat;

/* A GError from admit() or step() fails every row, and the engine with them. */
typedef struct {
  /* Reads the configuration alone, so it is quick. */
  ClttsModel *(*open) (const gchar *path, GError **error);
  /* The files that @path stands for. Returns: (transfer full) */
  GStrv (*list_files) (const gchar *path);
  void (*free) (ClttsModel *self);
  guint (*choose_slots) (ClttsModel *self, const ClttsDeviceInfo *device);

  /* On any thread, also during the load. With nothing in @text to say, it
   * checks @settings, and returns NULL without an error. */
  ClttsScript *(*prepare) (
      ClttsModel *self, const ClttsText *text, const ClttsSettings *settings, GError **error);

  /* On the loader. Returns once every program was built and launched.
   * @weights outlives the model. */
  gboolean (*load) (ClttsModel *self, ClttsWeights *weights, guint slots, GError **error);

  /* On the worker. release() follows every admit(), also one that failed. */
  gboolean (*admit) (ClttsModel *self, ClttsSeat *seat, GError **error);
  gboolean (*step) (ClttsModel *self, ClttsSeat **seats, guint n_seats, GError **error);
  void (*release) (ClttsModel *self, ClttsSeat *seat);
} ClttsModelFamily;

/* Families extend it. */
struct _ClttsModel {
  const ClttsModelFamily *family;
  guint sample_rate;
};

/* Device work that takes no slot. advance() runs one chunk on the worker,
 * between steps, and sets @finished after the last. Its users extend it. */
typedef struct _ClttsErrand ClttsErrand;

struct _ClttsErrand {
  gboolean (*advance) (ClttsErrand *self, gboolean *finished, GError **error);
  void (*free) (ClttsErrand *self);
};
