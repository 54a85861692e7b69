/* Packs a matrix as 16-bit integers; see kernels/linear-integers.h.
 *
 * A transformer has a few outlier inputs that are a thousand times larger than the rest, and small
 * weights for them. With one scale for a row, the outliers would leave the other inputs only a few
 * bits. So each input is multiplied by its "balance", the Euclidean length of its weights, and
 * those weights are divided by it. Each input is then as large as its effect on the result, and the
 * relative error does not depend on the inputs' sizes. */
#include <math.h>

#include "opencl/ops/dot.h"
#include "opencl/ops/linear-private.h"

/* The loops work on blocks of a fixed size, so that the compiler vectorises them. */
#define BLOCK CLTTS_DOT_BLOCK

static void
read_row (const ClttsArray *matrix, guint row, gfloat *values)
{
  ClttsArray slice = cltts_array_slice (*matrix, 0, row, 1);

  cltts_array_copy (&slice, 1, values);
}

/* Adds each weight's square, divided by its row's sum of squares, so that all rows count
 * equally. */
static void
add_shares (const gfloat *restrict values, gsize count, gfloat *restrict shares)
{
  gfloat parts[BLOCK] = { 0 }, squares = 0, inverse;

  for (gsize block = 0; block < count; block += BLOCK) {
    for (gsize i = 0; i < BLOCK; i++)
      parts[i] += values[block + i] * values[block + i];
  }
  for (gsize i = 0; i < BLOCK; i++)
    squares += parts[i];
  if (!isnormal (squares))
    return;
  inverse = 1 / squares;
  for (gsize block = 0; block < count; block += BLOCK) {
    for (gsize i = 0; i < BLOCK; i++)
      shares[block + i] += values[block + i] * values[block + i] * inverse;
  }
}

static void
multiply (gfloat *restrict values, const gfloat *restrict factors, gsize count)
{
  for (gsize block = 0; block < count; block += BLOCK) {
    for (gsize i = 0; i < BLOCK; i++)
      values[block + i] *= factors[block + i];
  }
}

void
cltts_linear_pack_integers (
    const ClttsLinear *self, const ClttsLinearSpec *spec, guint width, gfloat *packed)
{
  gsize inputs = self->args.inputs;
  g_autofree gfloat *values = g_new0 (gfloat, inputs);
  g_autofree gfloat *inverses = g_new0 (gfloat, inputs);
  gfloat *balance = packed + self->args.balance;
  guint column = 0;

  for (guint part = 0; part < CLTTS_LINEAR_PARTS && spec->parts[part].data; part++) {
    for (guint row = 0; row < spec->parts[part].size[0]; row++) {
      read_row (&spec->parts[part], row, values);
      add_shares (values, inputs, balance);
    }
  }
  for (guint k = 0; k < self->inputs; k++) {
    balance[k] = sqrtf (balance[k]);
    inverses[k] = balance[k] > 0 ? 1 / balance[k] : 0;
    if (spec->norm.data)
      balance[k] *= cltts_array_get (&spec->norm, k, 0, 0);
  }

  for (guint part = 0; part < CLTTS_LINEAR_PARTS && spec->parts[part].data; part++) {
    for (guint row = 0; row < spec->parts[part].size[0]; row++, column++) {
      ClttsLinearColumn c = cltts_linear_place_column (spec, width, part, row, column);
      gsize lane = c.second * width + c.lane;

      read_row (&spec->parts[part], row, values);
      multiply (values, inverses, inputs);
      packed[self->args.scales + c.panel * 2 * width + lane] = cltts_dot_round_weights (
          values, inputs, (guint32 *) packed + c.panel * inputs * width + lane, (gsize) 2 * width);
    }
  }
}
