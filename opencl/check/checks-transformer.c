/* The self-tests of the transformer's ops. */
#include <math.h>

#include "opencl/check/trial.h"

#define SETTING 2

static guint
choose_width (const ClttsTrial *trial)
{
  return trial->is_large ? 1024 : 76;
}

/* Starts the plan. Returns: (transfer none): some positions */
static const ClttsMatrix *
begin (ClttsTrial *trial)
{
  cltts_trial_begin (trial, 1, FALSE);
  trial->row.value[SETTING] = 2.5f;
  return cltts_trial_random (trial, 5, choose_width (trial), 1);
}

/* The upper half of a float is a bfloat16. */
static ClttsArray
as_bfloat16 (const ClttsMatrix *matrix)
{
  ClttsArray array = cltts_matrix_as_array (matrix);

  array.data += 2;
  array.type = CLTTS_BF16;
  return array;
}

/* The large trial is a gated layer of VoxCPM's solver, for one stream. */
void
cltts_check_linear (ClttsTrial *trial, guint bits)
{
  guint width = choose_width (trial), outputs = trial->is_large ? 4096 : 35;
  const ClttsMatrix *x = cltts_trial_random (trial, 11, width, 1);
  ClttsLinearSpec spec = { .activation = CLTTS_ACT_SWIGLU,
    .scale = 0.7f,
    .precision = bits == 32 ? CLTTS_PRECISION_F32 : CLTTS_PRECISION_AUTO,
    .allows_integers = TRUE,
    .norm = cltts_matrix_as_vector (cltts_trial_random (trial, 1, width, 1)),
    .epsilon = 0.1f };
  ClttsPlan *plan = cltts_trial_begin (trial, 1, FALSE);
  ClttsTensor *y;

  /* The 8-bit twin is slow, since it finds a group's scale again for each weight. */
  if (bits == 8) {
    spec.precision = CLTTS_PRECISION_Q8;
    outputs = MIN (outputs, 512);
  }
  for (guint i = 0; i < 2; i++)
    spec.parts[i] = as_bfloat16 (cltts_trial_random (trial, outputs, width, 3 / sqrt (width)));
  y = cltts_linear (
      plan, cltts_trial_fixed_input (trial, x), cltts_linear_new (trial->weights, &spec), NULL);
  cltts_trial_check (trial, y, cltts_twin_linear (x, &spec, NULL));
}

/* Two heads of queries share one of keys and one of values. */
enum { HEADS = 2, ALL_HEADS = HEADS + 2, POSITIONS = 11 };

typedef struct {
  const ClttsMatrix *qkv, *rope;
  ClttsAttention attention;
} Attention;

static Attention
begin_attention (ClttsTrial *trial, guint head_size)
{
  Attention a = { .qkv = cltts_trial_random (trial, POSITIONS, ALL_HEADS * head_size, 1.5) };

  a.rope = cltts_trial_random (trial, POSITIONS, head_size, 1);
  a.attention = (ClttsAttention){ .heads = HEADS,
    .kv_heads = 1,
    .head_size = head_size,
    .rope = cltts_weights_upload_array (trial->weights, cltts_matrix_as_array (a.rope), 1),
    .rotary = TRUE,
    .sequences = 1 };
  cltts_trial_begin (trial, 1, FALSE);
  return a;
}

/* The projection is the identity, so @x holds the queries, keys and values themselves. */
static ClttsTensor *
attend (ClttsTrial *trial, const ClttsMatrix *x, const ClttsAttention *attention, guint first)
{
  ClttsMatrix *identity = cltts_trial_keep (trial, cltts_matrix_new (x->channels, x->channels));
  guint queries = HEADS * attention->head_size, count = x->length - first;
  const ClttsLinearSpec spec = {
    .parts = { cltts_array_slice (as_bfloat16 (identity), 0, 0, queries),
        cltts_array_slice (as_bfloat16 (identity), 0, queries, x->channels - queries) },
    .activation = CLTTS_ACT_ROTATE,
    .head_size = attention->head_size,
  };
  ClttsHeads heads;

  for (guint i = 0; i < x->channels; i++)
    CLTTS_AT (identity, i, i) = 1;
  heads = cltts_project_heads (trial->plan, cltts_trial_fixed_input (trial, x),
      cltts_linear_new (trial->weights, &spec), attention, first, count);
  return cltts_attention (trial->plan, heads, attention, first, count);
}

void
cltts_check_attention (ClttsTrial *trial, guint head_size)
{
  const Attention a = begin_attention (trial, head_size);
  ClttsTensor *y = attend (trial, a.qkv, &a.attention, POSITIONS - 2);

  cltts_trial_check (trial, y, cltts_twin_attention (a.qkv, a.rope, &a.attention, POSITIONS - 2));
}

/* Each run adds one position. The last attends to all of them, as it would without a cache. */
void
cltts_check_cached_attention (ClttsTrial *trial, guint head_size)
{
  Attention a = begin_attention (trial, head_size);
  ClttsMatrix *latest = cltts_trial_keep (trial, cltts_matrix_new (1, a.qkv->channels));
  ClttsBuffer *cache = cltts_weights_reserve (trial->weights, (guint64) POSITIONS * 2 * head_size);
  const ClttsMatrix *actual = NULL;
  ClttsTensor *y;

  a.attention.cache = cltts_plan_per_slot (trial->plan, cache, POSITIONS, 2 * head_size);
  y = attend (trial, latest, &a.attention, 0);
  for (guint p = 0; p < POSITIONS; p++) {
    memcpy (latest->values, &CLTTS_AT (a.qkv, p, 0), sizeof (gfloat) * latest->channels);
    trial->row.position = (gint) p;
    actual = p == 0 ? cltts_trial_run (trial, y) : cltts_trial_run_again (trial);
  }
  cltts_trial_compare (
      trial, actual, cltts_twin_attention (a.qkv, a.rope, &a.attention, POSITIONS - 1));
}

void
cltts_check_rms_norm (ClttsTrial *trial, guint unused)
{
  const ClttsMatrix *x = begin (trial);
  const ClttsMatrix *gain = cltts_trial_random (trial, 1, x->channels, 2);
  ClttsTensor *y = cltts_rms_norm (trial->plan, cltts_trial_fixed_input (trial, x),
      cltts_weights_upload_array (trial->weights, cltts_matrix_as_vector (gain), 1), 0.5f);

  cltts_trial_check (trial, y, cltts_twin_rms_norm (x, gain, 0.5));
}

void
cltts_check_select (ClttsTrial *trial, guint unused)
{
  const ClttsMatrix *x = begin (trial);
  ClttsTensor *input = cltts_trial_fixed_input (trial, x);
  ClttsTensor *y = cltts_voxcpm_select (trial->plan, SETTING, input, input, input);

  cltts_trial_check (trial, y, cltts_twin_select (TRUE, x, x, x));
}

void
cltts_check_join (ClttsTrial *trial, guint unused)
{
  const ClttsMatrix *x = begin (trial);
  const ClttsMatrix *addend = cltts_trial_random (trial, 1, x->channels, 1);
  ClttsTensor *input = cltts_trial_fixed_input (trial, x);
  const ClttsVoxcpmJoin join = { .parts = { [1] = input, [4] = input },
    .addend = cltts_trial_fixed_input (trial, addend),
    .sequences = 2,
    .guided = (gint) x->length };

  cltts_trial_check (trial, cltts_voxcpm_join (trial->plan, &join), cltts_twin_join (x, x, addend));
}

void
cltts_check_guided_step (ClttsTrial *trial, guint unused)
{
  const ClttsMatrix *x = begin (trial);
  const ClttsMatrix *v = cltts_trial_random (trial, 2 * x->length, x->channels, 1);
  const ClttsMatrix *dt = cltts_trial_random (trial, 1, 1, 1);
  ClttsTensor *input = cltts_trial_fixed_input (trial, x);
  ClttsTensor *velocities = cltts_trial_fixed_input (trial, v);
  ClttsTensor *y = cltts_voxcpm_guided_step (
      trial->plan, input, velocities, cltts_trial_fixed_input (trial, dt), SETTING);

  cltts_trial_check (
      trial, y, cltts_twin_guided_step (x, v, dt->values[0], trial->row.value[SETTING]));
}
