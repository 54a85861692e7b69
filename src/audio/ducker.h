/* Ducking: computes the gain of other sound under a voice. The gain falls just before the voice
 * starts, stays down over the pauses between words, and then rises again. */
#pragma once

#include <glib.h>

typedef struct {
  gdouble reduction;            /* in dB */
  gdouble threshold;            /* the amplitude above which the voice speaks */
  gint64 attack, hold, release; /* in samples */
  gboolean is_engaged;          /* the gain falls and stays down even while the voice is silent */
} ClttsDuckerParams;

/* The ducker's state. Initialise it to zeros. */
typedef struct {
  gboolean has_started;
  gint64 down_for; /* the samples for which the gain is still to fall or to stay down */
  gdouble depth;   /* from 0 for no reduction to 1 for all of it */
} ClttsDucker;

/* Computes the next @count @gains.
 * @voice: @count samples, followed by params->attack more for looking ahead */
void cltts_ducker_process (ClttsDucker *self, const ClttsDuckerParams *params, const gdouble *voice,
    gdouble *gains, gsize count);
