/* Grouped-query attention with rotary positions. */
#include "opencl/launch.h"
#include "opencl/ops/transformer.h"

static ClttsAttentionArgs
make_args (const ClttsAttention *attention, guint first)
{
  return (ClttsAttentionArgs){ (gint) attention->heads, (gint) attention->kv_heads,
    (gint) MAX (attention->sequences, 1), attention->cache != NULL, attention->rotary,
    (gint) first };
}

ClttsTensor *
cltts_rope_append (ClttsPlan *plan, ClttsTensor *qkv, const ClttsAttention *attention)
{
  g_autofree gchar *defines = g_strdup_printf ("-DHEAD=%u", attention->head_size);
  ClttsAttentionArgs args = make_args (attention, 0);
  guint width = 2 * attention->kv_heads * attention->head_size;
  ClttsTensor *kv =
      attention->cache ? attention->cache : cltts_plan_temporary (plan, &qkv->view, width);

  cltts_plan_expect (plan,
      (guint) qkv->view.channels == attention->heads * attention->head_size + width &&
          (guint) kv->view.channels == width && attention->head_size % 2 == 0 &&
          attention->heads % attention->kv_heads == 0,
      "whole heads for attention");
  cltts_plan_expect (
      plan, !attention->cache || qkv->view.fixed == 1, "one position a row beside a cache");
  cltts_plan_expect (plan,
      attention->rope &&
          attention->rope->size >=
              sizeof (gfloat) * attention->head_size * (kv->view.fixed / args.sequences),
      "angles for every position");
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "append",
          .defines = defines,
          .lanes = attention->kv_heads,
          .args = { CLTTS_TENSOR (qkv), CLTTS_TENSOR (kv), CLTTS_BUFFER (attention->rope),
              CLTTS_VALUE (args) } });
  return kv;
}

ClttsTensor *
cltts_attention (ClttsPlan *plan, ClttsTensor *qkv, ClttsTensor *kv,
    const ClttsAttention *attention, guint first, guint count)
{
  g_autofree gchar *defines = g_strdup_printf ("-DHEAD=%u", attention->head_size);
  ClttsAttentionArgs args = make_args (attention, first);
  ClttsTensor *y = cltts_plan_temporary (
      plan, &(ClttsView){ .fixed = (gint) count }, attention->heads * attention->head_size);

  cltts_plan_expect (plan, first + count <= (guint) qkv->view.fixed, "queries within their tensor");
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "grouped-attention",
          .defines = defines,
          .lanes = attention->heads,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (qkv), CLTTS_TENSOR (kv),
              CLTTS_BUFFER (attention->rope), CLTTS_VALUE (args) } });
  return y;
}
