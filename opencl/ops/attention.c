/* Grouped-query attention with rotary positions. */
#include "opencl/ops/linear-private.h"

#define GPU_LANES 64
#define GPU_CACHE_LANES 128

static ClttsAttentionArgs
make_args (const ClttsAttention *attention, guint first)
{
  return (ClttsAttentionArgs){ .heads = (gint) attention->heads,
    .kv_heads = (gint) attention->kv_heads,
    .head_size = (gint) attention->head_size,
    .sequences = (gint) MAX (attention->sequences, 1),
    .cached = attention->cache != NULL,
    .rotary = attention->rotary,
    .first = (gint) first,
    .copies = 1 };
}

static guint
count_panels (ClttsPlan *plan, const ClttsAttention *attention, guint heads)
{
  return heads * CLTTS_DIV_UP (attention->head_size / 2, cltts_plan_device (plan)->vector_width);
}

gboolean
cltts_heads_repay_parts (ClttsPlan *plan)
{
  return cltts_plan_device (plan)->kernels == CLTTS_KERNELS_CPU;
}

ClttsHeads
cltts_heads_new (ClttsPlan *plan, const ClttsAttention *attention, guint positions)
{
  const ClttsView axis = { .fixed = (gint) positions };
  guint width = 2 * attention->kv_heads * attention->head_size;
  ClttsTensor *kv = attention->cache ? attention->cache : cltts_plan_temporary (plan, &axis, width);

  cltts_plan_expect (plan,
      (guint) kv->view.channels == width && attention->head_size % 2 == 0 &&
          attention->heads % attention->kv_heads == 0,
      "whole heads for attention");
  cltts_plan_expect (
      plan, !attention->cache || positions == 1, "one position a row beside a cache");
  cltts_plan_expect (plan,
      attention->rope &&
          attention->rope->size >= sizeof (gfloat) * attention->head_size *
                  (kv->view.fixed / MAX (attention->sequences, 1)),
      "angles for every position");
  return (ClttsHeads){ .queries = cltts_plan_temporary (
                           plan, &axis, attention->heads * attention->head_size),
    .keys_and_values = kv };
}

/* Fills in the rest of @product, whose x, attention and panels are set, and launches it. */
static void
project (ClttsPlan *plan, ClttsHeads heads, const ClttsLinear *qkv, const ClttsAttention *attention,
    ClttsProduct product)
{
  gint positions = product.x->view.fixed;

  cltts_plan_expect (plan,
      product.attention.first + positions * product.attention.copies <= heads.queries->view.fixed,
      "projections within their tensor");
  if (!cltts_plan_expect (plan,
          qkv && qkv->outputs == attention->heads * attention->head_size &&
              (guint) qkv->args.panels ==
                  count_panels (plan, attention, attention->heads + 2 * attention->kv_heads),
          "whole heads for attention"))
    return;
  /* The span only sets the launch's size; the kernel works out where each position goes. */
  product.y = cltts_plan_span (plan, heads.queries, 0, positions);
  product.extra = heads.keys_and_values;
  product.rope = attention->rope;
  cltts_linear_launch (plan, qkv, &product);
}

void
cltts_project_part (ClttsPlan *plan, ClttsHeads heads, ClttsTensor *x, const ClttsLinear *qkv,
    const ClttsAttention *attention, guint first, guint copies)
{
  ClttsProduct product = { .x = x, .attention = make_args (attention, first) };

  product.attention.copies = (gint) copies;
  project (plan, heads, qkv, attention, product);
}

ClttsHeads
cltts_project_heads (ClttsPlan *plan, ClttsTensor *x, const ClttsLinear *qkv,
    const ClttsAttention *attention, guint first, guint count)
{
  ClttsHeads heads = cltts_heads_new (plan, attention, x->view.fixed);
  guint query_panels = count_panels (plan, attention, attention->heads);

  if (count == (guint) x->view.fixed || !cltts_heads_repay_parts (plan)) {
    cltts_project_part (plan, heads, x, qkv, attention, 0, 1);
    return heads;
  }
  if (count > 0)
    project (plan, heads, qkv, attention,
        (ClttsProduct){ .x = cltts_plan_span (plan, x, first, count),
            .attention = make_args (attention, first),
            .panels = query_panels });
  project (plan, heads, qkv, attention,
      (ClttsProduct){ .x = x,
          .attention = make_args (attention, 0),
          .first_panel = query_panels,
          .panels = count_panels (plan, attention, 2 * attention->kv_heads) });
  return heads;
}

ClttsTensor *
cltts_attention (
    ClttsPlan *plan, ClttsHeads heads, const ClttsAttention *attention, guint first, guint count)
{
  const ClttsDevice *device = cltts_plan_device (plan);
  guint lanes = MIN (attention->cache ? GPU_CACHE_LANES : GPU_LANES,
      cltts_plan_get_group_limit (plan, "attention-gpu"));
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
