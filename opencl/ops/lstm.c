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
/* The work-items for one direction of one row. Most GPUs allow no more in a work-group. */
#define MAX_TEAM 256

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
  /* The strides of the two kernels' layouts, in floats. */
  gboolean is_cpu = weights->device->kernels == CLTTS_KERNELS_CPU;
  gsize per_gate = is_cpu ? width : padded, per_input = GATES * per_gate;
  gsize per_vector = is_cpu ? padded * per_input : width;

  if (!packed)
    return NULL;
  for (guint direction = 0; direction < DIRECTIONS; direction++) {
    for (gsize gate = 0; gate < GATES; gate++) {
      for (gsize unit = 0; unit < hidden; unit++) {
        gfloat *to = packed + direction * (count / DIRECTIONS) + unit / width * per_vector +
            gate * per_gate + unit % width;

        for (guint input = 0; input < hidden; input++, to += per_input)
          *to = cltts_array_get (&recurrent, direction, gate * hidden + unit, input);
      }
    }
  }
  self->hidden = hidden;
  self->weights = cltts_weights_upload (weights, packed, count);
  return self->weights ? self : NULL;
}

/* Divides @launch among a team of work-items, and into launches of a few steps. */
static void
add_gpu_launch (ClttsPlan *plan, ClttsLaunch launch, guint vectors)
{
  const ClttsTensor *y = launch.args[0].data;
  guint team = MIN (MAX_TEAM, cltts_plan_get_group_limit (plan, "lstm-gpu"));
  guint rounds_per_step = CLTTS_DIV_UP (GATES * vectors, team) * vectors;
  gint steps = (gint) CLAMP (MAX_ROUNDS / rounds_per_step, 1, MAX_STEPS);

  launch.kernel = "lstm-gpu";
  launch.lanes = DIRECTIONS * team;
  launch.group[0] = team;
  launch.tile = steps;
  launch.is_sequential = launch.is_divisible = TRUE;
  launch.args[4] =
      (ClttsArg) CLTTS_TENSOR (cltts_plan_temporary (plan, &y->view, y->view.channels));
  launch.args[5] = (ClttsArg) CLTTS_VALUE (steps);
  cltts_plan_add_launch (plan, &launch);
}

ClttsTensor *
cltts_lstm (ClttsPlan *plan, ClttsTensor *gates, const ClttsLstm *lstm)
{
  const ClttsDevice *device = cltts_plan_device (plan);
  guint hidden = gates->view.channels / (DIRECTIONS * GATES);
  guint vectors = CLTTS_DIV_UP (MAX (hidden, 1), device->vector_width);
  ClttsTensor *y = cltts_plan_temporary (plan, &gates->view, DIRECTIONS * hidden);
  /* h, c, and the sums of the gates. */
  gsize state = (2 + GATES) * sizeof (gfloat) * vectors * device->vector_width;
  const ClttsLaunch launch = {
    .kernel = "lstm-cpu",
    .flops = 2.0 * DIRECTIONS * GATES * hidden * hidden,
    .lanes = DIRECTIONS,
    .group = { 1 },
    .tile = G_MAXINT32,
    .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (gates), CLTTS_BUFFER (lstm ? lstm->weights : NULL),
        CLTTS_LOCAL (state) },
  };

  cltts_plan_expect_whole (plan);
  cltts_plan_expect (plan, state <= device->info.local_memory, "an LSTM that fits in local memory");
  if (!cltts_plan_expect (plan,
          lstm && lstm->hidden * DIRECTIONS * GATES == (guint) gates->view.channels,
          "four gates for each unit of an LSTM"))
    return y;
  if (device->kernels == CLTTS_KERNELS_CPU)
    cltts_plan_add_launch (plan, &launch);
  else
    add_gpu_launch (plan, launch, vectors);
  return y;
}
