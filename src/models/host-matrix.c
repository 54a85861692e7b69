#include "src/models/host-matrix.h"

#include "opencl/base/macros.h"

ClttsHostMatrix
cltts_host_matrix_new (ClttsWeights *weights, guint outputs, guint inputs)
{
  gfloat *values = cltts_weights_stage (weights, (gsize) outputs * (inputs + 1));

  if (!values)
    return (ClttsHostMatrix){ 0 };
  return (ClttsHostMatrix){ .outputs = outputs,
    .inputs = inputs,
    .weights = values,
    .bias = values + (gsize) outputs * inputs };
}

void
cltts_host_matrix_clear (ClttsHostMatrix *self)
{
  g_clear_pointer (&self->weights, g_free);
}

void
cltts_host_matrix_copy (ClttsHostMatrix *self, guint first, const ClttsConvSpec *conv)
{
  if (!self->weights)
    return;
  g_return_if_fail (first + conv->weight.size[0] <= self->outputs &&
      conv->weight.size[1] == self->inputs && conv->weight.size[2] == 1);

  cltts_array_copy (&conv->weight, 1, self->weights + (gsize) first * self->inputs);
  if (conv->bias.data)
    cltts_array_copy (&conv->bias, 1, self->bias + first);
}

ClttsHostMatrix
cltts_host_matrix_join (ClttsReader *reader, const ClttsConvSpec *parts, guint n_parts)
{
  ClttsHostMatrix self;
  guint outputs = 0;

  for (guint i = 0; i < n_parts; i++)
    outputs += parts[i].weight.size[0];
  self = cltts_host_matrix_new (reader->weights, outputs, n_parts ? parts->weight.size[1] : 0);
  for (guint i = 0, first = 0; i < n_parts; first += parts[i++].weight.size[0])
    cltts_host_matrix_copy (&self, first, &parts[i]);
  for (guint i = 0; i < n_parts; i++)
    cltts_file_drop_array (reader->file, parts[i].weight);
  return self;
}

void
cltts_host_matrix_scale_weights (ClttsHostMatrix *self, gfloat factor)
{
  for (gsize i = 0; self->weights && i < (gsize) self->outputs * self->inputs; i++)
    self->weights[i] *= factor;
}

CLTTS_DEFINE_ADD_MULTIPLE (add_multiple, gfloat)

void
cltts_host_matrix_subtract_product (
    ClttsHostMatrix *self, guint first, const ClttsConvSpec *outer, const ClttsHostMatrix *inner)
{
  gsize inputs = self->inputs;

  if (!self->weights || !inner->weights)
    return;
  g_return_if_fail (first + outer->weight.size[0] <= self->outputs &&
      outer->weight.size[1] == inner->outputs && inner->inputs == inputs);

  for (guint row = 0; row < outer->weight.size[0]; row++) {
    for (guint k = 0; k < inner->outputs; k++) {
      gfloat weight = cltts_array_get (&outer->weight, row, k, 0);

      add_multiple (
          self->weights + (first + row) * inputs, inner->weights + k * inputs, -weight, inputs);
      self->bias[first + row] -= weight * inner->bias[k];
    }
  }
}

ClttsConvSpec
cltts_host_matrix_get_spec (const ClttsHostMatrix *self)
{
  return (ClttsConvSpec){ .weight = cltts_array (self->weights, self->outputs, self->inputs, 1),
    .bias = cltts_array (self->bias, self->outputs, 1, 1) };
}
