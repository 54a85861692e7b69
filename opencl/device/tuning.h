/* The auto-tuner behind `cltts tune`. An op offers numbered choices of tile size for each shape,
 * which all give the same bits. Trials time them, and the fastest is kept in the disk cache. All
 * calls are thread-safe. */
#pragma once

#include "opencl/device/device.h"

ClttsTuning *cltts_tuning_new (const ClttsDevice *device);
void cltts_tuning_free (ClttsTuning *self);

/* Returns: the choice for @shape: the one on trial, else the cached winner, else @usual */
guint cltts_tuning_choose (ClttsTuning *self, const gchar *shape, guint n_choices, guint usual);

/* How many times each choice should be timed. */
#define CLTTS_TUNING_ROUNDS 3

/* Plans that are recorded from now on use, and time, choice number @trial modulo n_choices. */
void cltts_tuning_begin_trial (ClttsTuning *self, guint trial);
gboolean cltts_tuning_is_on_trial (ClttsTuning *self);
void cltts_tuning_report (
    ClttsTuning *self, const gchar *shape, guint64 nanoseconds, guint64 positions);
/* The most choices that a shape has had in the trials so far. */
guint cltts_tuning_count_choices (ClttsTuning *self);

typedef struct {
  guint shapes;    /* that were timed */
  guint changed;   /* from the usual choice */
  gdouble speedup; /* of all those shapes together */
} ClttsTuningResult;

/* Ends the trials and keeps the winners. Returns: whether they were saved */
gboolean cltts_tuning_finish (ClttsTuning *self, ClttsTuningResult *result);
