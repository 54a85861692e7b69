#include "src/audio/ducker.h"

#include <math.h>

static void
listen_to (ClttsDucker *self, const ClttsDuckerParams *params, const gdouble *voice, gint64 ahead)
{
  if (fabs (voice[ahead]) > params->threshold)
    self->down_for = MAX (self->down_for, ahead + params->hold + 1);
}

void
cltts_ducker_process (ClttsDucker *self, const ClttsDuckerParams *params, const gdouble *voice,
    gdouble *gains, gsize count)
{
  gdouble lowest = pow (10, -params->reduction / 20);

  /* If the voice speaks within the first attack time, start with the gain partly down already. */
  for (gint64 ahead = params->attack; !self->has_started && ahead-- > 0;) {
    listen_to (self, params, voice, ahead);
    if (fabs (voice[ahead]) > params->threshold)
      self->depth = 1 - (gdouble) ahead / (gdouble) params->attack;
  }
  if (!self->has_started && params->is_engaged)
    self->depth = 1;
  self->has_started = TRUE;

  for (gsize i = 0; i < count; i++) {
    listen_to (self, params, voice + i, params->attack);
    /* A live voice may have come too late to be seen ahead. */
    listen_to (self, params, voice + i, 0);
    self->down_for = MAX (self->down_for, params->is_engaged);
    if (self->down_for > 0) {
      self->down_for--;
      self->depth = MIN (self->depth + 1.0 / (gdouble) MAX (params->attack, 1), 1);
    } else {
      self->depth = MAX (self->depth - 1.0 / (gdouble) MAX (params->release, 1), 0);
    }
    /* Smoothstep, so that the gain has no corner at either end of a ramp. */
    gains[i] = 1 + (lowest - 1) * self->depth * self->depth * (3 - 2 * self->depth);
  }
}
