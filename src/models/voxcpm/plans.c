/* The plans that join the network's stages. */
#include "opencl/fold.h"
#include "src/models/voxcpm/voxcpm-private.h"

enum { KIND, EVALUATIONS, SEQUENCES };
#define STEP CLTTS_VOX_N_PLANS

static ClttsTensor *
input_patch (ClttsPlan *plan, const ClttsVox *self)
{
  return cltts_plan_input (plan, self->config.latent, self->config.patch);
}

/* From the latest position, a token or the last patch, to the next patch's samples. */
static void
record_step (ClttsPlan *plan, const ClttsVox *self, guint evaluations, guint sequences)
{
  const ClttsVoxNetwork *network = self->network;
  ClttsVoxSolve solve = {
    .previous = input_patch (plan, self), .n_steps = evaluations, .sequences = sequences
  };
  ClttsTensor *token = cltts_plan_constant (plan, network->audio_start, 1, self->config.base.width);
  ClttsTensor *x = cltts_select (
      plan, CLTTS_VOX_IS_PATCH, cltts_vox_embed_patch (plan, network, solve.previous), NULL, token);

  solve.times = cltts_plan_input (plan, self->config.dit.width, evaluations);
  solve.intervals = cltts_plan_input (plan, 1, evaluations);
  solve.state = cltts_vox_advance (plan, network, x, FALSE);
  solve.noise =
      cltts_plan_retime (plan, cltts_noise (plan, self->config.latent, CLTTS_VOX_TEMPERATURE));
  x = cltts_vox_solve (plan, network, &solve);
  cltts_plan_output (plan, x);
  cltts_plan_output (plan, cltts_vox_stop (plan, network, solve.state.hidden));

  x = cltts_vox_decode (plan, self->vae, cltts_plan_retime (plan, x));
  cltts_plan_output (plan, x);
  cltts_plan_output (plan, cltts_fold_record (plan, x));
}

static void
record (ClttsPlan *plan, const ClttsVox *self, const ClttsShape *shape)
{
  const ClttsVoxConfig *config = &self->config;
  ClttsTensor *x;

  switch (shape->sizes[KIND]) {
    case CLTTS_VOX_PLAN_ENCODE:
      cltts_plan_output (plan,
          cltts_vox_encode (plan, self->vae, cltts_plan_input (plan, config->encoder.hop, 0)));
      break;
    case CLTTS_VOX_PLAN_EMBED:
      cltts_plan_output (
          plan, cltts_vox_embed_patch (plan, self->network, input_patch (plan, self)));
      break;
    case CLTTS_VOX_PLAN_PREFILL:
      cltts_vox_advance (plan, self->network, cltts_plan_input (plan, config->base.width, 1), TRUE);
      break;
    case CLTTS_VOX_PLAN_PRIME:
      cltts_vox_decode (plan, self->vae, cltts_plan_retime (plan, input_patch (plan, self)));
      break;
    case CLTTS_VOX_PLAN_TIME:
      x = cltts_plan_input (plan, config->dit.width, 1);
      cltts_plan_output (plan,
          cltts_vox_time (plan, self->network, x, cltts_plan_input (plan, config->dit.width, 1)));
      break;
    default:
      record_step (plan, self, shape->sizes[EVALUATIONS], shape->sizes[SEQUENCES]);
  }
}

static gpointer
build (const ClttsShape *shape, gpointer user_data, GError **error)
{
  ClttsVox *self = user_data;
  const ClttsPlanParams params[] = {
    [CLTTS_VOX_PLAN_ENCODE] = { 1, self->encoder_frames, 1, &self->encoder_history },
    [CLTTS_VOX_PLAN_EMBED] = { self->prefill_rows, 1 },
    [CLTTS_VOX_PLAN_PREFILL] = { self->prefill_rows, 1 },
    [CLTTS_VOX_PLAN_PRIME] = { 1, self->config.patch, self->slots, &self->decoder_history },
    [CLTTS_VOX_PLAN_TIME] = { CLTTS_VOX_TIME_ROWS, 1 },
    [STEP] = { self->step_rows, self->config.patch, self->slots, &self->decoder_history },
  };
  g_autoptr (ClttsPlan) plan = cltts_plan_new (self->weights, &params[shape->sizes[KIND]]);

  record (plan, self, shape);
  return cltts_plan_finish (plan, error) ? g_steal_pointer (&plan) : NULL;
}

ClttsPlan *
cltts_vox_get_plan (ClttsVox *self, ClttsVoxPlanKind kind, GError **error)
{
  return cltts_shape_cache_get (
      self->plans, &(ClttsShape){ .sizes = { kind } }, build, self, error);
}

ClttsPlan *
cltts_vox_get_step_plan (ClttsVox *self, guint evaluations, guint sequences, GError **error)
{
  return cltts_shape_cache_get (self->plans,
      &(ClttsShape){ .sizes = { STEP, MAX (evaluations, 1), sequences } }, build, self, error);
}
