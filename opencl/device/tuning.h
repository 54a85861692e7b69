/* A device's choices among tiles that give the same bits. An op numbers its
 * choices for each shape; the fastest are found by trials, and kept in the
 * kernel cache. All calls are thread-safe. */
#pragma once

#include "opencl/device/device.h"

ClttsTuning *cltts_tuning_new (const ClttsDevice *device);
void cltts_tuning_free (ClttsTuning *self);

/* Returns: the choice for @shape: the trial's, else the cached one, else @usual */
guint cltts_tuning_choose (ClttsTuning *self, const gchar *shape, guint n_choices, guint usual);

/* How often the trials should come to each choice. */
#define CLTTS_TUNING_ROUNDS 3

/* Plans that are recorded from now on take their shapes' choice @trial, counted round
 * and round, and time it. */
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
