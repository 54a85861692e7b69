/* Grouped-query attention with rotary positions. */
#include "opencl/ops/linear-private.h"

#define GPU_LANES 64
#define GPU_CACHE_LANES 128

static ClttsAttentionArgs
make_args (const ClttsAttention *attention, guint first)
{
  return (ClttsAttentionArgs){ (gint) attention->heads, (gint) attention->kv_heads,
    (gint) attention->head_size, (gint) MAX (attention->sequences, 1), attention->cache != NULL,
    attention->rotary, (gint) first };
}

ClttsHeads
cltts_project_heads (
    ClttsPlan *plan, ClttsTensor *x, const ClttsLinear *qkv, const ClttsAttention *attention)
{
  ClttsAttentionArgs args = make_args (attention, 0);
  guint width = 2 * attention->kv_heads * attention->head_size;
  guint per_head = CLTTS_DIV_UP (attention->head_size / 2, cltts_plan_device (plan)->vector_width);
  ClttsTensor *kv =
      attention->cache ? attention->cache : cltts_plan_temporary (plan, &x->view, width);

  cltts_plan_expect (plan,
      qkv && qkv->outputs == attention->heads * attention->head_size &&
          (guint) qkv->args.panels == (attention->heads + 2 * attention->kv_heads) * per_head &&
          (guint) kv->view.channels == width && attention->head_size % 2 == 0 &&
          attention->heads % attention->kv_heads == 0,
      "whole heads for attention");
  cltts_plan_expect (
      plan, !attention->cache || x->view.fixed == 1, "one position a row beside a cache");
  cltts_plan_expect (plan,
      attention->rope &&
          attention->rope->size >=
              sizeof (gfloat) * attention->head_size * (kv->view.fixed / args.sequences),
      "angles for every position");
  return (ClttsHeads){ cltts_linear_launch (plan, x, qkv, kv, attention->rope, &args), kv };
}

ClttsTensor *
cltts_attention (
    ClttsPlan *plan, ClttsHeads heads, const ClttsAttention *attention, guint first, guint count)
{
  const ClttsDevice *device = cltts_plan_device (plan);
  guint lanes = MIN (attention->cache ? GPU_CACHE_LANES : GPU_LANES, device->info.max_group_size);
  gboolean gpu =
      device->kernels == CLTTS_KERNELS_GPU && attention->head_size <= lanes * device->vector_width;
  g_autofree gchar *defines =
      g_strdup_printf ("-DHEAD=%u -DLANES=%u", attention->head_size, gpu ? lanes : 1);
  ClttsAttentionArgs args = make_args (attention, first);
  ClttsTensor *y = cltts_plan_temporary (
      plan, &(ClttsView){ .fixed = (gint) count }, attention->heads * attention->head_size);

  cltts_plan_expect (
      plan, first + count <= (guint) heads.queries->view.fixed, "queries within their tensor");
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = gpu ? "attention-gpu" : "attention-cpu",
          .defines = defines,
          .lanes = attention->heads * (gpu ? lanes : 1),
          .group = { gpu ? lanes : 0 },
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (heads.queries),
              CLTTS_TENSOR (heads.keys_and_values), CLTTS_VALUE (args) } });
  return y;
}
