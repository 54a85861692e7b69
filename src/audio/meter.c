#include "src/audio/meter.h"

#include <math.h>

#include "src/error.h"

#ifdef CLTTS_HAVE_EBUR128

#include <ebur128.h>

struct _ClttsMeter {
  ebur128_state *state; /* NULL at a rate that the library refuses */
};

gboolean
cltts_meter_check_support (GError **error)
{
  return TRUE;
}

ClttsMeter *
cltts_meter_new (guint rate)
{
  /* The library fills some global tables again for each new state. */
  G_LOCK_DEFINE_STATIC (tables);
  ClttsMeter *self = g_new (ClttsMeter, 1);

  G_LOCK (tables);
  self->state = ebur128_init (1, rate, EBUR128_MODE_I);
  G_UNLOCK (tables);
  return self;
}

void
cltts_meter_free (ClttsMeter *self)
{
  if (self->state)
    ebur128_destroy (&self->state);
  g_free (self);
}

void
cltts_meter_add (ClttsMeter *self, const gfloat *samples, gsize count)
{
  if (self->state)
    ebur128_add_frames_float (self->state, samples, count);
}

gdouble
cltts_meter_get_integrated (ClttsMeter *self)
{
  gdouble lufs = -HUGE_VAL;

  if (self->state)
    ebur128_loudness_global (self->state, &lufs);
  return lufs;
}

gdouble
cltts_meter_get_recent (ClttsMeter *self, guint milliseconds)
{
  gdouble lufs = -HUGE_VAL;

  if (self->state)
    ebur128_loudness_window (self->state, milliseconds, &lufs);
  return lufs;
}

#else

gboolean
cltts_meter_check_support (GError **error)
{
  return cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "loudness",
      "This build has no libebur128, which measures loudness. Set the volume instead, or build "
      "again with -Debur128=enabled.");
}

ClttsMeter *
cltts_meter_new (guint rate)
{
  return g_malloc (1);
}

void
cltts_meter_free (ClttsMeter *self)
{
  g_free (self);
}

void
cltts_meter_add (ClttsMeter *self, const gfloat *samples, gsize count)
{
}

gdouble
cltts_meter_get_integrated (ClttsMeter *self)
{
  return -HUGE_VAL;
}

gdouble
cltts_meter_get_recent (ClttsMeter *self, guint milliseconds)
{
  return -HUGE_VAL;
}

#endif
