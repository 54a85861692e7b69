#include "src/audio/leveller.h"

#include <math.h>

#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "src/audio/limiter.h"
#include "src/audio/meter.h"

/* Gains are in dB here. */
#define MAX_GAIN 50
/* With more limiting than this, extra gain would add distortion and little loudness. */
#define MAX_LIMITER_LOSS 9
#define CLOSE_ENOUGH 0.05
#define MAX_ROUNDS 8

/* The meter's block length, and the silence that is measured after an utterance for its pause. */
#define BLOCK_MS 400
#define PAUSE_MS 100

/* The typical loudness that is assumed for a voice that has not been measured. */
#define ASSUMED_LUFS (-23)
#define TICK_MS 20
/* Early in an utterance, a quieter sound is taken for a breath and not for a quiet voice. */
#define BREATH_LUFS (-45)
#define BREATH_MS 1500

struct _ClttsVoiceLevel {
  gdouble target;
  gdouble seconds;
  gdouble energy; /* the sum of each measurement's power times its seconds */
};

struct _ClttsLeveller {
  ClttsVoiceLevel *level;
  guint rate;
  gboolean learns;
  ClttsLimiter *limiter;
  /* Measures an utterance that arrives in pieces: its input during a glide, else its output. NULL
   * if the utterance is not measured, or came in one piece. */
  ClttsMeter *meter;
  guint64 n_taken;
  gdouble gain;

  /* A "glide" is the first utterance of an unmeasured voice, during which the gain adapts
   * gradually. */
  gboolean glides;
  gdouble slope;  /* in dB a sample */
  guint heard_ms; /* since speech began */
};

static gdouble
to_factor (gdouble gain)
{
  return pow (10, gain / 20);
}

void
cltts_amplify (GArray *samples, gdouble gain)
{
  gfloat factor = (gfloat) to_factor (gain);

  for (guint i = 0; i < samples->len; i++)
    g_array_index (samples, gfloat, i) *= factor;
}

/* @count: the samples that @meter has had. @gain: what they were amplified by */
static ClttsLoudness
finish_measuring (ClttsMeter *meter, guint64 count, guint rate, gdouble gain)
{
  guint64 block = (guint64) rate * BLOCK_MS / 1000 + 4, pause = (guint64) rate * PAUSE_MS / 1000;
  gsize n_silent = MAX (count + pause, block) - count;
  g_autofree gfloat *silence = g_new0 (gfloat, n_silent);
  gdouble lufs;

  cltts_meter_add (meter, silence, n_silent);
  lufs = cltts_meter_get_integrated (meter);
  if (!isfinite (lufs))
    return (ClttsLoudness){ 0 };
  return (ClttsLoudness){ .lufs = lufs - gain, .seconds = (gdouble) count / rate };
}

static ClttsLoudness
measure_at_gain (const GArray *samples, guint rate, gdouble gain)
{
  g_autoptr (ClttsMeter) meter = cltts_meter_new (rate);

  cltts_meter_add (meter, (const gfloat *) samples->data, samples->len);
  return finish_measuring (meter, samples->len, rate, gain);
}

ClttsLoudness
cltts_loudness_measure (const GArray *samples, guint rate, gdouble target)
{
  ClttsLoudness plain = measure_at_gain (samples, rate, 0), result = plain;

  /* More gain makes up for what the limiter takes off, and the limiter then takes a little more. */
  for (guint round = 0; plain.seconds > 0 && round < MAX_ROUNDS; round++) {
    g_autoptr (GArray) output = g_array_copy ((GArray *) samples);
    g_autoptr (ClttsLimiter) limiter = cltts_limiter_new (rate);
    gdouble before = result.lufs;
    ClttsLoudness limited;

    cltts_amplify (output, target - before);
    cltts_limiter_process (limiter, output, TRUE);
    limited = measure_at_gain (output, rate, target - before);
    if (limited.seconds == 0)
      break;
    result.lufs = MAX (limited.lufs, plain.lufs - MAX_LIMITER_LOSS);
    if (before - result.lufs < CLOSE_ENOUGH)
      break;
  }
  return result;
}

static void
voice_level_add (ClttsVoiceLevel *self, ClttsLoudness loudness)
{
  self->energy += loudness.seconds * pow (10, loudness.lufs / 10);
  self->seconds += loudness.seconds;
}

static gdouble
voice_level_get_gain (const ClttsVoiceLevel *self)
{
  gdouble lufs = self->seconds > 0 ? 10 * log10 (self->energy / self->seconds) : ASSUMED_LUFS;

  return MIN (self->target - lufs, MAX_GAIN);
}

ClttsVoiceLevel *
cltts_voice_level_new (gdouble target, ClttsLoudness known)
{
  ClttsVoiceLevel *self = g_atomic_rc_box_new0 (ClttsVoiceLevel);

  self->target = target;
  voice_level_add (self, known);
  return self;
}

CLTTS_DEFINE_REF_COUNTING (ClttsVoiceLevel, cltts_voice_level, NULL)

ClttsLeveller *
cltts_leveller_new (ClttsVoiceLevel *level, guint rate, gboolean learns)
{
  ClttsLeveller *self;

  g_return_val_if_fail (level != NULL && rate > 0, NULL);

  self = g_new0 (ClttsLeveller, 1);
  self->level = cltts_voice_level_ref (level);
  self->rate = rate;
  self->learns = learns || level->seconds == 0;
  return self;
}

void
cltts_leveller_free (ClttsLeveller *self)
{
  cltts_voice_level_unref (self->level);
  g_clear_pointer (&self->limiter, cltts_limiter_free);
  g_clear_pointer (&self->meter, cltts_meter_free);
  g_free (self);
}

/* @whole: (nullable): all of the utterance, if it is at hand */
static void
start (ClttsLeveller *self, const GArray *whole)
{
  ClttsVoiceLevel *level = self->level;

  if (self->learns && whole)
    voice_level_add (level, cltts_loudness_measure (whole, self->rate, level->target));
  else if (self->learns)
    self->meter = cltts_meter_new (self->rate);
  self->glides = self->meter && level->seconds == 0;
  self->gain = voice_level_get_gain (level);
  self->limiter = cltts_limiter_new (self->rate);
  CLTTS_DEBUG (ENGINE, "a gain of %.2f dB, from %.1f s of the voice", self->gain, level->seconds);
}

/* Returns: the most dB that a glide may move in one tick. The limit is high at first, when no
 * listener could notice, and soon becomes inaudibly low. A gain that is too high falls faster. */
static gdouble
get_max_change (const ClttsLeveller *self, gboolean is_falling)
{
  gdouble seconds = self->heard_ms / 1000.0;
  gdouble per_second = is_falling ? 300 * exp (-seconds / 0.2) : 60 * exp (-seconds / 0.7);

  return (1 + per_second) * TICK_MS / 1000;
}

/* Sets the slope of the next tick. */
static void
steer (ClttsLeveller *self, guint tick)
{
  gboolean is_early = self->n_taken * 1000 / self->rate < BREATH_MS;
  gdouble lufs, change;

  self->slope = 0;
  if (self->heard_ms == 0) {
    lufs = cltts_meter_get_recent (self->meter, TICK_MS);
    if (!isfinite (lufs) || (is_early && lufs < BREATH_LUFS))
      return;
  }
  self->heard_ms += TICK_MS;
  lufs = self->heard_ms <= BLOCK_MS ? cltts_meter_get_recent (self->meter, self->heard_ms)
                                    : cltts_meter_get_integrated (self->meter);
  if (!isfinite (lufs))
    return;

  change = MIN (self->level->target - lufs, MAX_GAIN) - self->gain;
  /* The start of a word is always quiet, so it is no reason to turn up. */
  if (self->heard_ms < BLOCK_MS)
    change = MIN (change, 0);
  self->slope = CLAMP (change, -get_max_change (self, TRUE), get_max_change (self, FALSE)) / tick;
}

static void
glide (ClttsLeveller *self, GArray *samples)
{
  guint tick = MAX (self->rate * TICK_MS / 1000, 1);

  for (guint done = 0, count; done < samples->len; done += count) {
    gfloat *piece = &g_array_index (samples, gfloat, done);

    count = MIN (samples->len - done, tick - self->n_taken % tick);
    cltts_meter_add (self->meter, piece, count);
    for (guint i = 0; i < count; i++) {
      self->gain += self->slope;
      piece[i] *= (gfloat) to_factor (self->gain);
    }
    self->n_taken += count;
    if (self->n_taken % tick == 0)
      steer (self, tick);
  }
}

void
cltts_leveller_process (ClttsLeveller *self, GArray *samples, gboolean is_last)
{
  if (!self->limiter)
    start (self, is_last ? samples : NULL);

  if (self->glides) {
    glide (self, samples);
  } else {
    cltts_amplify (samples, self->gain);
    self->n_taken += samples->len;
  }
  cltts_limiter_process (self->limiter, samples, is_last);

  if (self->meter && !self->glides)
    cltts_meter_add (self->meter, (const gfloat *) samples->data, samples->len);
  if (self->meter && is_last)
    voice_level_add (self->level,
        finish_measuring (self->meter, self->n_taken, self->rate, self->glides ? 0 : self->gain));
}
