/* VoxCPM (Zhou et al., 2025). A position holds a token or a patch of latents:
 *
 *   x = embedding of the token, or e = LocEnc (patch)
 *   u = BaseLM (x);  h = FSQ (u) at a patch, and u at a token, where e = 0
 *   ρ = ResidualLM (h + e), or in VoxCPM2, of W [h; e]
 *   next patch = Solve (DiT (· | h, ρ, patch), noise);  stop = Head (h) */
#include "src/models/voxcpm/network.h"

typedef struct {
  guint first;
  guint count;
} Span;

typedef struct {
  guint positions;
  guint sequences;
  Span wanted;      /* the only positions that the last layer computes */
  ClttsHeads heads; /* of the first layer, if the caller has them */
} Pass;

static ClttsAttention
attention_of (const ClttsVoxNetwork *self, const ClttsVoxStack *w, guint sequences)
{
  return (ClttsAttention){ .heads = w->config->heads,
    .kv_heads = self->config->kv_heads,
    .head_size = self->config->head_size,
    .rope = self->rope,
    .rotary = w->config->rotary,
    .sequences = sequences };
}

/* In each layer:  x += Attention (Norm (x));  x += SwiGLU (Norm (x)) */
static ClttsTensor *
stack (
    ClttsPlan *plan, const ClttsVoxNetwork *self, const ClttsVoxStack *w, ClttsTensor *x, Pass pass)
{
  const ClttsVoxConfig *config = self->config;
  ClttsAttention attention = attention_of (self, w, pass.sequences);

  for (guint i = 0; i < w->config->layers; i++) {
    const ClttsVoxLayer *layer = &w->layers[i];
    Span queries =
        i + 1 == w->config->layers ? pass.wanted : (Span){ .first = 0, .count = pass.positions };
    ClttsHeads heads = pass.heads;
    ClttsTensor *h;

    if (layer->cache)
      attention.cache = cltts_plan_per_slot (
          plan, layer->cache, config->positions, cltts_vox_cache_width (config));
    if (i > 0 || !heads.queries)
      heads = cltts_project_heads (plan, x, layer->qkv, &attention, queries.first, queries.count);
    if (queries.count == 0)
      return NULL;
    h = cltts_attention (plan, heads, &attention, queries.first, queries.count);
    x = cltts_linear (plan, h, layer->out, cltts_plan_span (plan, x, queries.first, queries.count));

    h = cltts_linear (plan, x, layer->gate_up, NULL);
    x = cltts_linear (plan, h, layer->down, x);
  }
  return cltts_rms_norm (plan, x, w->norm, config->epsilon);
}

void
cltts_vox_embed_token (const ClttsVoxNetwork *self, guint token, gfloat *out)
{
  ClttsArray row = cltts_array_slice (self->embedding, 0, token, 1);

  cltts_array_copy (&row, self->config->embedding_scale, out);
}

/* The output at a summary token that stands before the patch's frames. */
ClttsTensor *
cltts_vox_embed_patch (ClttsPlan *plan, const ClttsVoxNetwork *self, ClttsTensor *patch)
{
  ClttsTensor *summary =
      cltts_plan_constant (plan, self->summary_token, 1, self->config->local_encoder.width);
  ClttsTensor *x = cltts_voxcpm_join (plan,
      &(ClttsVoxcpmJoin){
          .parts = { [3] = summary, cltts_linear (plan, patch, self->encoder_in, NULL) } });

  x = stack (plan, self, &self->local_encoder, x,
      (Pass){ .positions = 1 + self->config->patch,
          .sequences = 1,
          .wanted = { .first = 0, .count = 1 } });
  return cltts_linear (plan, x, self->encoder_out, NULL);
}

ClttsVoxState
cltts_vox_advance (
    ClttsPlan *plan, const ClttsVoxNetwork *self, ClttsTensor *x, gboolean cache_only)
{
  ClttsTensor *u = stack (plan, self, &self->base, x,
      (Pass){ .positions = 1, .sequences = 1, .wanted = { .first = 0, .count = 1 } });
  ClttsTensor *quantized =
      cltts_linear (plan, cltts_linear (plan, u, self->quantize, NULL), self->dequantize, NULL);
  ClttsTensor *h = cltts_voxcpm_select (plan, CLTTS_VOX_IS_PATCH, quantized, NULL, u);
  ClttsTensor *fused;

  if (self->config->v2) {
    fused = cltts_linear (plan, cltts_voxcpm_select (plan, CLTTS_VOX_IS_PATCH, x, NULL, NULL),
        self->fuse_patch, NULL);
    fused = cltts_linear (plan, h, self->fuse_hidden, fused);
  } else {
    fused = cltts_voxcpm_select (plan, CLTTS_VOX_IS_PATCH, h, x, h);
  }
  return (ClttsVoxState){ .hidden = h,
    .residual = stack (plan, self, &self->residual, fused,
        (Pass){ .positions = 1, .sequences = 1, .wanted = { .first = 0, .count = !cache_only } }) };
}

ClttsTensor *
cltts_vox_stop (ClttsPlan *plan, const ClttsVoxNetwork *self, ClttsTensor *hidden)
{
  return cltts_linear (
      plan, cltts_linear (plan, hidden, self->stop_hidden, NULL), self->stop_out, NULL);
}

ClttsTensor *
cltts_vox_time (
    ClttsPlan *plan, const ClttsVoxNetwork *self, ClttsTensor *sinusoid, ClttsTensor *zero)
{
  ClttsTensor *delta = cltts_linear (
      plan, cltts_linear (plan, zero, self->delta_time[0], NULL), self->delta_time[1], NULL);

  return cltts_linear (
      plan, cltts_linear (plan, sinusoid, self->time[0], NULL), self->time[1], delta);
}

/* The DiT reads [a + b + τ, previous patch, x], or in VoxCPM2 [a, b, τ, previous patch, x], and
 * gives x's velocity. The unconditional half has a = b = 0. In the first layer, both halves share
 * the projections of both patches, and all steps share that of the previous patch. */
ClttsTensor *
cltts_vox_solve (ClttsPlan *plan, const ClttsVoxNetwork *self, const ClttsVoxSolve *solve)
{
  gboolean v2 = self->config->v2;
  guint sequences = solve->sequences, patch = self->config->patch * sequences,
        lead = (v2 ? 3 : 1) * sequences;
  Pass pass = { .positions = lead + 2 * patch,
    .sequences = sequences,
    .wanted = { .first = lead + patch, .count = patch } };
  const ClttsAttention attention = attention_of (self, &self->dit, sequences);
  const ClttsLinear *qkv = self->dit.layers[0].qkv;
  ClttsTensor *a = cltts_linear (plan, solve->state.hidden, self->base_to_dit, NULL);
  ClttsTensor *b = cltts_linear (plan, solve->state.residual, self->residual_to_dit, v2 ? NULL : a);
  ClttsTensor *previous = cltts_linear (plan, solve->previous, self->dit_condition, NULL);
  ClttsTensor *x = solve->noise;

  if (cltts_heads_repay_parts (plan)) {
    pass.heads = cltts_heads_new (plan, &attention, pass.positions);
    cltts_project_part (plan, pass.heads, previous, qkv, &attention, lead, sequences);
  }
  for (guint k = 0; k < solve->n_steps; k++) {
    ClttsTensor *time = cltts_plan_span (plan, solve->times, k, 1);
    ClttsTensor *next = cltts_linear (plan, x, self->dit_in, NULL), *v;

    if (v2)
      v = cltts_voxcpm_join (plan,
          &(ClttsVoxcpmJoin){ .parts = { a, b, time, previous, next },
              .addend = NULL,
              .sequences = (gint) sequences,
              .guided = 2 });
    else
      v = cltts_voxcpm_join (plan,
          &(ClttsVoxcpmJoin){ .parts = { [2] = b, previous, next },
              .addend = time,
              .sequences = (gint) sequences,
              .guided = 1 });
    if (pass.heads.queries) {
      cltts_project_part (
          plan, pass.heads, cltts_plan_span (plan, v, 0, lead), qkv, &attention, 0, 1);
      cltts_project_part (plan, pass.heads, next, qkv, &attention, lead + patch, sequences);
    }
    v = cltts_linear (plan, stack (plan, self, &self->dit, v, pass), self->dit_out, NULL);
    x = cltts_voxcpm_guided_step (
        plan, x, v, cltts_plan_span (plan, solve->intervals, k, 1), CLTTS_VOX_GUIDANCE);
  }
  return x;
}
