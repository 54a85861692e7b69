#include "opencl/ops/peak.h"

#include <math.h>

#include "opencl/ops/dot.h"
#include "opencl/plan/launch.h"

#define RUNS 15
#define BYTES ((guint64) 1 << 29)
#define CPU_ITEMS 16
#define GPU_ITEMS 2048
#define VECTOR_FMAS_A_UNIT (1 << 28)

/* Returns: the seconds of the best run, or 0 */
static gdouble
time_kernel (ClttsWeights *weights, ClttsBuffer *memory, guint items, gint n_vectors, gint rounds,
    guint dot, GError **error)
{
  g_autofree gchar *defines = g_strdup_printf ("-DDOT=%u", dot);
  g_autoptr (ClttsPlan) plan =
      cltts_plan_new (weights, &(ClttsPlanParams){ .rows = 1, .frames = 1 });
  ClttsTensor *y = cltts_plan_temporary (plan, &(ClttsView){ .fixed = 1 }, items);
  gint64 best = G_MAXINT64;

  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "peak",
          .defines = defines,
          .lanes = items,
          .group = { cltts_plan_get_team (plan, "peak"), 1 },
          .args = { CLTTS_TENSOR (y), CLTTS_BUFFER (memory), CLTTS_VALUE (n_vectors),
              CLTTS_VALUE (rounds) } });
  if (!cltts_plan_finish (plan, error) || !cltts_plan_warm (&plan, 1, error))
    return 0;
  for (guint i = 0; i < RUNS; i++) {
    gint64 start = g_get_monotonic_time ();

    if (!cltts_plan_run_once (plan, error))
      return 0;
    best = MIN (best, g_get_monotonic_time () - start + 1);
  }
  return (gdouble) best / G_USEC_PER_SEC;
}

static gboolean
fill (gpointer memory, GError **error)
{
  return cltts_buffer_fill (memory, 1, error);
}

gboolean
cltts_peak_measure (ClttsDevice *device, ClttsPeak *peak, GError **error)
{
  g_autoptr (ClttsWeights) weights = cltts_weights_new (device, NULL);
  const ClttsDeviceInfo *info = &device->info;
  guint each = device->kernels == CLTTS_KERNELS_CPU ? CPU_ITEMS : GPU_ITEMS;
  guint items = info->compute_units * each, rounds = VECTOR_FMAS_A_UNIT / CLTTS_PEAK_CHAINS / each;
  guint64 vector = sizeof (gfloat) * device->vector_width;
  guint n_vectors =
      MIN (info->is_cpu ? BYTES : 4 * BYTES, MIN (info->max_buffer, info->memory / 4)) / vector /
      items * items;
  g_autoptr (ClttsBuffer) memory = cltts_buffer_new (device, n_vectors * vector, error);
  gdouble computing = 0, integers = 0, reading = 0;

  cltts_dot_allow (weights);
  if (memory) {
    cltts_feed_push (weights->feed, fill, memory, NULL);
    computing = time_kernel (weights, memory, items, 0, (gint) rounds, CLTTS_DOT_NONE, error);
  }
  if (computing > 0)
    integers = weights->dot == CLTTS_DOT_NONE
        ? INFINITY
        : time_kernel (weights, memory, items, 0, (gint) rounds, weights->dot, error);
  if (integers > 0)
    reading = time_kernel (weights, memory, items, (gint) n_vectors, 0, CLTTS_DOT_NONE, error);
  cltts_feed_drain (weights->feed, NULL);
  if (reading == 0)
    return FALSE;
  peak->flops = 2.0 * items * rounds * CLTTS_PEAK_CHAINS * device->vector_width / computing;
  peak->dot = weights->dot;
  peak->integer_ops = 2 * peak->flops * computing / integers;
  peak->bytes = (gdouble) (n_vectors * vector) / reading;
  return TRUE;
}
