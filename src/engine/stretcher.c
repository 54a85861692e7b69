#include "src/engine/stretcher.h"

#include <sonic.h>

ClttsStretcher *
cltts_stretcher_new (guint rate, gdouble speed)
{
  ClttsStretcher *self = speed == 1 ? NULL : sonicCreateStream ((gint) rate, 1);

  if (self)
    sonicSetSpeed (self, (gfloat) speed);
  return self;
}

void
cltts_stretcher_free (ClttsStretcher *self)
{
  if (self)
    sonicDestroyStream (self);
}

GBytes *
cltts_stretcher_process (ClttsStretcher *self, GBytes *samples, gboolean last)
{
  gsize size = samples ? g_bytes_get_size (samples) : 0;
  gfloat *out;
  gint count;

  if (!self)
    return samples ? g_bytes_ref (samples) : g_bytes_new (NULL, 0);

  /* The library works in 16 bits, and would wrap what is beyond full scale. */
  if (size > 0) {
    g_autofree gfloat *in = g_memdup2 (g_bytes_get_data (samples, NULL), size);

    for (gsize i = 0; i < size / sizeof (gfloat); i++)
      in[i] = CLAMP (in[i], -1, 1);
    sonicWriteFloatToStream (self, in, (gint) (size / sizeof (gfloat)));
  }
  if (last)
    sonicFlushStream (self);

  count = sonicSamplesAvailable (self);
  out = g_new (gfloat, count);
  sonicReadFloatFromStream (self, out, count);
  return g_bytes_new_take (out, count * sizeof (gfloat));
}
