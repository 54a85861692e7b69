/* Turns the durations that a model predicts for its symbols into whole frames, at a given speed.
 *
 * Dividing each duration by the speed would miss that speed, because each is then rounded and lasts
 * at least one frame. So a search finds the factor that gives the right total. */
#pragma once

#include <glib.h>

typedef struct {
  const gfloat *durations; /* in frames, at a speed of 1 */
  guint count;
  gfloat (*round) (gfloat duration); /* how the model rounds to whole frames */
} ClttsDurations;

/* Returns: the total frames, with each duration multiplied by @factor; NAN if any is NaN */
gdouble cltts_durations_sum (const ClttsDurations *self, gfloat factor);
/* Returns: the factor whose total is nearest to the normal total divided by @speed */
gfloat cltts_durations_find_factor (const ClttsDurations *self, gdouble speed);
