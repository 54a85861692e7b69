#include "src/engine/durations.h"

/* The bisection searches from 1 / (REACH speed) to REACH / speed. */
#define REACH 4
#define HALVINGS 20

gdouble
cltts_durations_sum (const ClttsDurations *self, gfloat factor)
{
  gdouble sum = 0;

  for (guint i = 0; i < self->count; i++)
    sum += self->round (self->durations[i] * factor);
  return sum;
}

gfloat
cltts_durations_find_factor (const ClttsDurations *self, gdouble speed)
{
  gdouble wanted = cltts_durations_sum (self, 1) / speed;
  gfloat low = (gfloat) (1 / (REACH * speed)), high = (gfloat) (REACH / speed);

  if (speed == 1)
    return 1;
  for (guint i = 0; i < HALVINGS; i++) {
    gfloat middle = (low + high) / 2;

    if (cltts_durations_sum (self, middle) < wanted)
      low = middle;
    else
      high = middle;
  }
  return wanted - cltts_durations_sum (self, low) < cltts_durations_sum (self, high) - wanted
      ? low
      : high;
}
