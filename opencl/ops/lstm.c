/* The recurrence of an LSTM. The caller projects the input, with a convolution of one tap. */
#include "opencl/ops/ops.h"
#include "opencl/plan/launch.h"

#define DIRECTIONS 2
#define GATES 4
/* With the GPU's kernels, a sequence goes in launches of at most this many steps. Other work can
 * then have the device between them. */
#define MAX_STEPS 32
/* Mesa's llvmpipe ends all loops of a work-item once they have made 65,535 rounds together. The
 * innermost loop here may make this many, which leaves room for the loops that it contains. */
#define MAX_ROUNDS 8192

struct _ClttsLstm {
  guint hidden;
  ClttsBuffer *weights;
};

const ClttsLstm *
cltts_lstm_new (ClttsWeights *weights, ClttsArray recurrent)
{
  ClttsLstm *self = cltts_weights_alloc (weights, sizeof (ClttsLstm));
  gsize width = weights->device->vector_width, hidden = recurrent.size[2];
  gsize padded = CLTTS_ROUND_UP (hidden, width), count = padded * padded * DIRECTIONS * GATES;
  gfloat *packed = cltts_weights_stage (weights, count);

  if (!packed)
    return NULL;
  for (guint direction = 0; direction < DIRECTIONS; direction++) {
    for (gsize gate = 0; gate < GATES; gate++) {
      for (gsize unit = 0; unit < hidden; unit++) {
        gsize vector = (direction * padded + unit) / width;
        gfloat *to = packed + (vector * padded * GATES + gate) * width + unit % width;

        for (guint input = 0; input < hidden; input++, to += GATES * width)
          *to = cltts_array_get (&recurrent, direction, gate * hidden + unit, input);
      }
    }
  }
  self->hidden = hidden;
  self->weights = cltts_weights_upload (weights, packed, count);
  return self->weights ? self : NULL;
}

/* Returns: the steps of one launch */
static gint
choose_steps (const ClttsDevice *device, guint hidden, guint team)
{
  guint vectors = CLTTS_DIV_UP (MAX (hidden, 1), device->vector_width);
  guint rounds_per_step = CLTTS_DIV_UP (vectors, team) * vectors * device->vector_width / 2;

  if (device->kernels == CLTTS_KERNELS_CPU)
    return G_MAXINT32;
  return (gint) CLAMP (MAX_ROUNDS / rounds_per_step, 1, MAX_STEPS);
}

ClttsTensor *
cltts_lstm (ClttsPlan *plan, ClttsTensor *gates, const ClttsLstm *lstm)
{
  const ClttsDevice *device = cltts_plan_device (plan);
  guint hidden = gates->view.channels / (DIRECTIONS * GATES),
        team = cltts_plan_get_team (plan, "lstm");
  ClttsTensor *y = cltts_plan_temporary (plan, &gates->view, DIRECTIONS * hidden);
  gint steps = choose_steps (device, hidden, team);
  gboolean is_sliced = steps < G_MAXINT32;
  ClttsTensor *cells =
      is_sliced ? cltts_plan_temporary (plan, &gates->view, DIRECTIONS * hidden) : NULL;
  gsize state = 3 * sizeof (gfloat) * CLTTS_ROUND_UP ((gsize) hidden, device->vector_width);

  cltts_plan_expect_whole (plan);
  cltts_plan_expect (plan, state <= device->info.local_memory, "an LSTM that fits in local memory");
  if (!cltts_plan_expect (plan,
          lstm && lstm->hidden * DIRECTIONS * GATES == (guint) gates->view.channels,
          "four gates for each unit of an LSTM") ||
      !lstm)
    return y;
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){
          .kernel = "lstm",
          .flops = 2.0 * DIRECTIONS * GATES * hidden * hidden,
          .lanes = DIRECTIONS * team,
          .group = { team },
          .tile = steps,
          .is_sequential = is_sliced,
          .is_divisible = is_sliced,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (gates), CLTTS_TENSOR (cells),
              CLTTS_BUFFER (lstm->weights), CLTTS_VALUE (steps), CLTTS_LOCAL (state) },
      });
  return y;
}
