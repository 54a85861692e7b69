#include "src/audio/master.h"

#include <math.h>
#include <string.h>

#include "src/audio/leveller.h"
#include "src/audio/limiter.h"
#include "src/audio/meter.h"

#define PIECE 16384
/* Levels and gains are in dB. An error this small leaves an encoder room within 1 LU. */
#define TOLERANCE 0.4
#define CLOSE_ENOUGH 0.15
/* The most gain that is added to make up for limiting. More would mostly add distortion. */
#define MAX_MAKE_UP 12
#define MAX_ROUNDS 8
/* The meter gives no loudness for less than one block. */
#define BLOCK_SECONDS 0.41

/* @gain: (nullable): NULL for the samples as they are, without the limiter */
static gboolean
render_at (const ClttsMaster *self, const gdouble *gain, ClttsSamplesFunc func, gpointer user_data)
{
  g_autoptr (ClttsLimiter) limiter = cltts_limiter_new (self->rate);
  g_autoptr (GArray) piece = g_array_new (FALSE, TRUE, sizeof (gfloat));
  gsize total = self->lead + self->count + self->tail;
  /* The limiter's ceiling is fixed, so the audio is raised for the limiter and lowered again. */
  gdouble lift = CLTTS_USUAL_CEILING - self->ceiling;

  for (gsize start = 0; start < total; start += PIECE) {
    gsize end = MIN (start + PIECE, total);
    gsize from = MAX (start, self->lead), to = MIN (end, self->lead + self->count);

    g_array_set_size (piece, 0);
    g_array_set_size (piece, end - start);
    if (from < to)
      memcpy (&g_array_index (piece, gfloat, from - start), self->samples + (from - self->lead),
          (to - from) * sizeof (gfloat));
    if (gain) {
      cltts_amplify (piece, *gain + lift);
      cltts_limiter_process (limiter, piece, end == total);
      cltts_amplify (piece, -lift);
    }
    if (piece->len > 0 && !func (piece, user_data))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_to_meter (GArray *samples, gpointer meter)
{
  cltts_meter_add (meter, (const gfloat *) samples->data, samples->len);
  return TRUE;
}

static gboolean
add_squares (GArray *samples, gpointer sum)
{
  for (guint i = 0; i < samples->len; i++)
    *(gdouble *) sum += g_array_index (samples, gfloat, i) * g_array_index (samples, gfloat, i);
  return TRUE;
}

/* Returns: the level in the target's unit, which is not finite for silence */
static gdouble
measure (const ClttsMaster *self, const gdouble *gain)
{
  gsize total = self->lead + self->count + self->tail;
  g_autoptr (ClttsMeter) meter = cltts_meter_new (self->rate);
  ClttsMaster padded = *self;
  gdouble sum = 0;

  if (self->is_rms) {
    render_at (self, gain, add_squares, &sum);
    return 10 * log10 (sum / (gdouble) total);
  }
  padded.tail += MAX (total, (gsize) (BLOCK_SECONDS * self->rate)) - total;
  render_at (&padded, gain, add_to_meter, meter);
  return cltts_meter_get_integrated (meter);
}

gboolean
cltts_master_render (const ClttsMaster *self, ClttsSamplesFunc func, gpointer user_data)
{
  gdouble plain_gain = self->target == 0 ? NAN : self->target - measure (self, NULL);
  gdouble gain = plain_gain;

  if (!isfinite (gain) || (!self->is_rms && fabs (gain) < TOLERANCE))
    return render_at (self, NULL, func, user_data);
  /* More gain makes up for what the limiter takes off, and the limiter then takes a little more. */
  for (guint round = 0; round < MAX_ROUNDS && gain < plain_gain + MAX_MAKE_UP; round++) {
    gdouble missing = self->target - measure (self, &gain);

    if (!isfinite (missing) || fabs (missing) < CLOSE_ENOUGH)
      break;
    gain = MIN (gain + missing, plain_gain + MAX_MAKE_UP);
  }
  return render_at (self, &gain, func, user_data);
}
