#include "opencl/plan/array.h"

#include <math.h>

#define RUN 32

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

ClttsArray
cltts_array (gconstpointer data, guint size0, guint size1, guint size2)
{
  gssize item = sizeof (gfloat);

  return (ClttsArray){ .data = data,
    .size = { size0, size1, size2 },
    .stride = { item * size1 * size2, item * size2, item } };
}

ClttsArray
cltts_array_slice (ClttsArray self, guint axis, guint first, guint count)
{
  if (self.data)
    self.data += first * self.stride[axis];
  self.size[axis] = count;
  return self;
}

ClttsArray
cltts_array_reverse (ClttsArray self, guint axis)
{
  if (self.data)
    self.data += (self.size[axis] - 1) * self.stride[axis];
  self.stride[axis] = -self.stride[axis];
  return self;
}

ClttsArray
cltts_array_swap (ClttsArray self, guint axis, guint other)
{
  ClttsArray swapped = self;

  swapped.size[axis] = self.size[other];
  swapped.size[other] = self.size[axis];
  swapped.stride[axis] = self.stride[other];
  swapped.stride[other] = self.stride[axis];
  return swapped;
}

/* Converts bfloat16 to floats in loops of a fixed length, which the compiler vectorises.
 * Returns: how many of the @count values were converted */
static guint
widen_runs (const guint8 *restrict data, guint count, gfloat scale, gfloat *restrict out)
{
  guint done = 0;

  for (; done + RUN <= count; done += RUN, data += RUN * sizeof (guint16), out += RUN) {
    guint16 halves[RUN];
    guint32 bits[RUN];

    memcpy (halves, data, sizeof (halves));
    for (guint i = 0; i < RUN; i++)
      bits[i] = (guint32) halves[i] << 16;
    memcpy (out, bits, sizeof (bits));
    for (guint i = 0; i < RUN; i++)
      out[i] *= scale;
  }
  return done;
}

/* The same for floats that are @stride bytes apart, without the tests of cltts_array_get(). */
static guint
gather_floats (const guint8 *data, gssize stride, guint count, gfloat scale, gfloat *restrict out)
{
  for (guint i = 0; i < count; i++, data += stride) {
    gfloat value;

    memcpy (&value, data, sizeof (value));
    out[i] = scale * value;
  }
  return count;
}

void
cltts_array_copy (const ClttsArray *self, gfloat scale, gfloat *out)
{
  for (guint i = 0; i < self->size[0]; i++) {
    const guint8 *row = self->data + i * self->stride[0];
    guint j = 0;

    if (self->size[2] == 1 && self->type == CLTTS_F32)
      j = gather_floats (row, self->stride[1], self->size[1], scale, out);
    else if (self->size[2] == 1 && self->type == CLTTS_BF16 && self->stride[1] == 2)
      j = widen_runs (row, self->size[1], scale, out);
    for (out += j; j < self->size[1]; j++) {
      for (guint k = 0; k < self->size[2]; k++)
        *out++ = scale * cltts_array_get (self, i, j, k);
    }
  }
}

gfloat
cltts_half_to_float (guint16 half)
{
  gint exponent = half >> 10 & 0x1F, fraction = half & 0x3FF;
  gfloat size = ldexpf ((gfloat) (exponent ? fraction + 0x400 : 2 * fraction), exponent - 25);

  if (exponent == 0x1F)
    size = fraction ? NAN : INFINITY;
  return half & 0x8000 ? -size : size;
}
