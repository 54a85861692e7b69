/* Each sample gets the gain that its true peak allows. The least of those gains over the attack
 * time is held, released slowly, and averaged over the attack time again. That average is smooth,
 * and is never above what any sample allows. */
#include "src/audio/limiter.h"

#include <math.h>

/* -1.5 dB, since meters differ by some tenths in what they find between the samples. */
#define CEILING 0.8414f
#define ATTACK_SECONDS 0.003
#define RELEASE_SECONDS 0.04

/* The interpolation filter, which oversamples by PHASES to find peaks between samples. */
#define PHASES 8
#define HALF_TAPS 12
#define TAPS (2 * HALF_TAPS)

struct _ClttsLimiter {
  gfloat filter[TAPS][PHASES];
  gfloat harmless; /* among samples under this, no true peak can reach the ceiling */
  guint attack;    /* in samples */
  guint delay;     /* from a sample's arrival to its output */
  guint history;   /* the samples before the newest that are still needed */
  gdouble release; /* the share of the way back to 1 that the gain goes with each sample */

  GArray *input; /* gfloat; it starts with the samples that are still needed */
  guint n_early; /* the outputs still to be dropped, which come from the initial delay */

  /* Two rings, of attack + 1 and of attack entries. */
  gfloat *allowed;
  gdouble *held;
  guint64 n_taken;
  guint64 risky_until, limited_until; /* counts of samples taken */
  gdouble last_held, held_sum;
};

/* A sinc under a Hann window. */
static void
design_filter (ClttsLimiter *self)
{
  gdouble most_gain = 0;

  for (gint phase = 0; phase < PHASES; phase++) {
    gdouble gain = 0;

    for (gint tap = 0; tap < TAPS; tap++) {
      gdouble angle = G_PI * (tap - (HALF_TAPS - 1) - (gdouble) phase / PHASES);
      gdouble sinc = angle == 0 ? 1 : sin (angle) / angle;

      self->filter[tap][phase] = (gfloat) (sinc * (0.5 + 0.5 * cos (angle / HALF_TAPS)));
      gain += fabsf (self->filter[tap][phase]);
    }
    most_gain = MAX (most_gain, gain);
  }
  self->harmless = (gfloat) (CEILING / most_gain);
}

ClttsLimiter *
cltts_limiter_new (guint rate)
{
  ClttsLimiter *self;

  g_return_val_if_fail (rate > 0, NULL);

  self = g_new0 (ClttsLimiter, 1);
  design_filter (self);
  self->attack = MAX ((guint) (ATTACK_SECONDS * rate), 1);
  self->delay = HALF_TAPS + self->attack - 1;
  self->history = MAX (self->delay, TAPS - 1);
  self->release = 1 - exp (-1 / (RELEASE_SECONDS * rate));
  self->input = g_array_new (FALSE, TRUE, sizeof (gfloat));
  g_array_set_size (self->input, self->history);
  self->n_early = self->delay;

  self->allowed = g_new (gfloat, self->attack + 1);
  self->held = g_new (gdouble, self->attack);
  for (guint i = 0; i <= self->attack; i++)
    self->allowed[i] = 1;
  for (guint i = 0; i < self->attack; i++)
    self->held[i] = 1;
  self->last_held = 1;
  self->held_sum = self->attack;
  return self;
}

void
cltts_limiter_free (ClttsLimiter *self)
{
  g_array_unref (self->input);
  g_free (self->allowed);
  g_free (self->held);
  g_free (self);
}

/* Returns: the true peak from the sample HALF_TAPS before @newest up to the next */
static gfloat
find_peak (const ClttsLimiter *self, const gfloat *newest)
{
  const gfloat *oldest = newest - (TAPS - 1);
  gfloat values[PHASES] = { 0 }, peak = 0;

  for (guint tap = 0; tap < TAPS; tap++) {
    for (guint phase = 0; phase < PHASES; phase++)
      values[phase] += self->filter[tap][phase] * oldest[tap];
  }
  for (guint phase = 0; phase < PHASES; phase++)
    peak = MAX (peak, fabsf (values[phase]));
  return peak;
}

/* Takes the sample at @newest. Returns: the gain for the sample self->delay earlier */
static gdouble
find_gain (ClttsLimiter *self, const gfloat *newest)
{
  guint64 now = self->n_taken++;
  gdouble *oldest_held = &self->held[now % self->attack];
  gfloat peak = 0;

  if (fabsf (*newest) > self->harmless)
    self->risky_until = now + (guint64) TAPS;
  if (now < self->risky_until)
    peak = find_peak (self, newest);
  if (peak > CEILING)
    self->limited_until = now + self->attack + 1;
  self->allowed[now % (self->attack + 1)] = CEILING / MAX (peak, CEILING);

  self->last_held += (1 - self->last_held) * self->release;
  for (guint i = 0; now < self->limited_until && i <= self->attack; i++)
    self->last_held = MIN (self->last_held, self->allowed[i]);
  self->held_sum += self->last_held - *oldest_held;
  *oldest_held = self->last_held;
  return self->held_sum / self->attack;
}

void
cltts_limiter_process (ClttsLimiter *self, GArray *samples, gboolean is_last)
{
  guint history = self->history, delay = self->delay, n_given = 0;

  g_array_append_vals (self->input, samples->data, samples->len);
  /* Silence pushes out what is held. */
  if (is_last)
    g_array_set_size (self->input, self->input->len + delay);

  g_array_set_size (samples, self->input->len - history);
  for (guint i = history; i < self->input->len; i++) {
    const gfloat *newest = &g_array_index (self->input, gfloat, i);
    gdouble gain = find_gain (self, newest);

    if (self->n_early > 0)
      self->n_early--;
    else
      g_array_index (samples, gfloat, n_given++) = (gfloat) (gain * *(newest - delay));
  }
  g_array_set_size (samples, n_given);
  g_array_remove_range (self->input, 0, self->input->len - history);
}
