#include "src/models/piper/matrices.h"

/* The compiler vectorises loops of this fixed length. */
#define RUN 16

ClttsPiperMatrix
cltts_piper_matrix_new (ClttsWeights *weights, guint outputs, guint inputs)
{
  gfloat *values = cltts_weights_stage (weights, (gsize) outputs * (inputs + 1));

  if (!values)
    return (ClttsPiperMatrix){ 0 };
  return (ClttsPiperMatrix){ .outputs = outputs,
    .inputs = inputs,
    .weights = values,
    .bias = values + (gsize) outputs * inputs };
}

void
cltts_piper_matrix_clear (ClttsPiperMatrix *self)
{
  g_clear_pointer (&self->weights, g_free);
}

void
cltts_piper_matrix_copy (ClttsPiperMatrix *self, guint first, const ClttsConvSpec *conv)
{
  if (!self->weights)
    return;
  g_return_if_fail (first + conv->weight.size[0] <= self->outputs &&
      conv->weight.size[1] == self->inputs && conv->weight.size[2] == 1);

  cltts_array_copy (&conv->weight, 1, self->weights + (gsize) first * self->inputs);
  if (conv->bias.data)
    cltts_array_copy (&conv->bias, 1, self->bias + first);
}

void
cltts_piper_matrix_scale_weights (ClttsPiperMatrix *self, gfloat factor)
{
  for (gsize i = 0; self->weights && i < (gsize) self->outputs * self->inputs; i++)
    self->weights[i] *= factor;
}

static void
subtract_scaled (gfloat *restrict to, const gfloat *restrict from, gfloat scale, gsize count)
{
  gsize done = 0;

  for (; done + RUN <= count; done += RUN) {
    for (gsize i = 0; i < RUN; i++)
      to[done + i] -= scale * from[done + i];
  }
  for (; done < count; done++)
    to[done] -= scale * from[done];
}

void
cltts_piper_matrix_subtract_product (
    ClttsPiperMatrix *self, guint first, const ClttsConvSpec *outer, const ClttsPiperMatrix *inner)
{
  gsize inputs = self->inputs;

  if (!self->weights || !inner->weights)
    return;
  g_return_if_fail (first + outer->weight.size[0] <= self->outputs &&
      outer->weight.size[1] == inner->outputs && inner->inputs == inputs);

  for (guint row = 0; row < outer->weight.size[0]; row++) {
    for (guint k = 0; k < inner->outputs; k++) {
      gfloat weight = cltts_array_get (&outer->weight, row, k, 0);

      subtract_scaled (
          self->weights + (first + row) * inputs, inner->weights + k * inputs, weight, inputs);
      self->bias[first + row] -= weight * inner->bias[k];
    }
  }
}

ClttsConvSpec
cltts_piper_matrix_get_spec (const ClttsPiperMatrix *self)
{
  return (ClttsConvSpec){ .weight = cltts_array (self->weights, self->outputs, self->inputs, 1),
    .bias = cltts_array (self->bias, self->outputs, 1, 1) };
}
