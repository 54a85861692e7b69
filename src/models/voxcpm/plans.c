/* The plans that join the network's stages. */
#include "opencl/ops/fold.h"
#include "src/models/voxcpm/voxcpm-private.h"

static ClttsTensor *
input_patch (ClttsPlan *plan, const ClttsVox *self)
{
  return cltts_plan_input (plan, self->config.latent, self->config.patch);
}

/* Feeds the LMs the latest position, which is a token or the last patch. */
static void
record_advance (ClttsPlan *plan, const ClttsVox *self)
{
  const ClttsVoxNetwork *network = self->network;
  ClttsTensor *token = cltts_plan_constant (plan, network->audio_start, 1, self->config.base.width);
  ClttsTensor *patch = cltts_vox_embed_patch (plan, network, input_patch (plan, self));
  ClttsVoxState state = cltts_vox_advance (
      plan, network, cltts_voxcpm_select (plan, CLTTS_VOX_IS_PATCH, patch, NULL, token), FALSE);

  cltts_plan_output (plan, state.hidden);
  cltts_plan_output (plan, state.residual);
  cltts_plan_output (plan, cltts_noise (plan, self->config.latent, CLTTS_VOX_TEMPERATURE));
  cltts_plan_output (plan, cltts_vox_stop (plan, network, state.hidden));
}

static void
record_solve (ClttsPlan *plan, const ClttsVox *self, guint evaluations, guint sequences)
{
  ClttsVoxSolve solve = { .n_steps = evaluations, .sequences = sequences };

  solve.state.hidden = cltts_plan_input (plan, self->config.base.width, 1);
  solve.state.residual = cltts_plan_input (plan, self->config.base.width, 1);
  solve.previous = input_patch (plan, self);
  solve.noise = input_patch (plan, self);
  solve.times = cltts_plan_input (plan, self->config.dit.width, evaluations);
  solve.intervals = cltts_plan_input (plan, 1, evaluations);
  cltts_plan_output (plan, cltts_vox_solve (plan, self->network, &solve));
}

static void
record (ClttsPlan *plan, const ClttsVox *self, ClttsVoxPlanKind kind)
{
  const ClttsVoxConfig *config = &self->config;
  ClttsTensor *x;

  switch (kind) {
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
    case CLTTS_VOX_PLAN_ADVANCE:
      record_advance (plan, self);
      break;
    case CLTTS_VOX_PLAN_DECODE:
      x = cltts_vox_decode (plan, self->vae, cltts_plan_retime (plan, input_patch (plan, self)));
      cltts_plan_output (plan, x);
      cltts_plan_output (plan, cltts_fold_record (plan, x));
      break;
    case CLTTS_VOX_PLAN_TIME:
      x = cltts_plan_input (plan, config->dit.width, 1);
      cltts_plan_output (plan,
          cltts_vox_time (plan, self->network, x, cltts_plan_input (plan, config->dit.width, 1)));
      break;
    case CLTTS_VOX_PLAN_SOLVE_ONE:
    case CLTTS_VOX_PLAN_SOLVE_ONE_UNGUIDED:
      record_solve (plan, self, 1, kind == CLTTS_VOX_PLAN_SOLVE_ONE ? 2 : 1);
      break;
    default:
      record_solve (plan, self, cltts_vox_count_evaluations (CLTTS_VOX_USUAL_STEPS),
          kind == CLTTS_VOX_PLAN_SOLVE_USUAL ? 2 : 1);
  }
}

static ClttsPlanParams
choose_params (ClttsVox *self, ClttsVoxPlanKind kind)
{
  switch (kind) {
    case CLTTS_VOX_PLAN_ENCODE:
      return (ClttsPlanParams){ .rows = 1, .frames = self->encoder_frames, .slots = 1 };
    case CLTTS_VOX_PLAN_EMBED:
    case CLTTS_VOX_PLAN_PREFILL:
      return (ClttsPlanParams){ .rows = self->prefill_rows, .frames = 1 };
    case CLTTS_VOX_PLAN_TIME:
      return (ClttsPlanParams){ .rows = CLTTS_VOX_TIME_ROWS, .frames = 1 };
    case CLTTS_VOX_PLAN_ADVANCE:
    case CLTTS_VOX_PLAN_DECODE:
      return (ClttsPlanParams){
        .rows = self->step_rows, .frames = self->config.patch, .slots = self->slots
      };
    default:
      return (ClttsPlanParams){ .rows = self->step_rows, .frames = 1 };
  }
}

static gpointer
build (const ClttsShape *shape, gpointer user_data, GError **error)
{
  ClttsVox *self = user_data;
  const ClttsPlanParams params = choose_params (self, shape->sizes[0]);
  g_autoptr (ClttsPlan) plan = cltts_plan_new (self->weights, &params);

  record (plan, self, shape->sizes[0]);
  return cltts_plan_finish (plan, error) ? g_steal_pointer (&plan) : NULL;
}

gboolean
cltts_vox_record_plans (ClttsVox *self, GError **error)
{
  ClttsPlan *plans[CLTTS_VOX_N_PLANS];

  self->plans = cltts_shape_cache_new (CLTTS_VOX_N_PLANS, (GDestroyNotify) cltts_plan_free);
  for (guint i = 0; i < G_N_ELEMENTS (plans); i++) {
    plans[i] =
        cltts_shape_cache_get (self->plans, &(ClttsShape){ .sizes = { i } }, build, self, error);
    if (!plans[i])
      return FALSE;
  }
  self->decoder_history = cltts_plan_get_history (plans[CLTTS_VOX_PLAN_DECODE]);
  return cltts_plan_warm (plans, G_N_ELEMENTS (plans), error);
}

ClttsPlan *
cltts_vox_get_plan (ClttsVox *self, ClttsVoxPlanKind kind)
{
  return cltts_shape_cache_get (self->plans, &(ClttsShape){ .sizes = { kind } }, build, self, NULL);
}
